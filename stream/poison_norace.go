//go:build !race

package stream

func poison([]byte) {}
