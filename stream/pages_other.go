//go:build !linux

package stream

func adviseHugePages([]byte) {}

func returnPages([]byte) {}
