//go:build !linux

package spill

import "time"

// cpuTimeOf finds no cost, so tables always stay in the cache.
func cpuTimeOf(call func()) time.Duration {
	call()
	return 0
}

func startWriting(uintptr) {}

func dropWhenWritten(uintptr) {}

func drop(uintptr, int64, int64) {}
