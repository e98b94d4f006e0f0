//go:build (amd64 || arm64) && !purego

package stream

// Prefetch starts loading the memory at some addresses into the cache, and does not wait for
// it. Several times as many of these can be under way as of real loads. No address can fault.
//
//go:noescape
func Prefetch(addresses []uintptr)

// PrefetchToWrite is Prefetch for memory that will be changed, which other cores must give up.
//
//go:noescape
func PrefetchToWrite(addresses []uintptr)

// PrefetchAll is Prefetch for every cache line of a buffer.
//
//go:noescape
func PrefetchAll(buffer []byte)
