//go:build !(amd64 || arm64) || purego

package stream

// Prefetch does nothing where there is no assembly for it.
func Prefetch([]uintptr) {}

// PrefetchToWrite does nothing either.
func PrefetchToWrite([]uintptr) {}

// PrefetchAll does nothing either.
func PrefetchAll([]byte) {}
