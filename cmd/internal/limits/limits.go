// Package limits holds the process to the memory and the cores that a run is given.
package limits

import (
	"runtime"
	"runtime/debug"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/source"
	"github.com/rowdiff/rowdiff/stream"
)

// Hold sets the Go runtime's limits for reading some sources, and returns what undoes that.
func Hold(options rowdiff.Options, sources ...rowdiff.Source) (undo func()) {
	engines := 0
	for i := range sources {
		engines += source.Engines(&sources[i])
	}
	dropCode()
	budget, _ := stream.Budget{Limit: options.MemoryLimit}.Lending(engines) // The run refuses a limit that is too low.
	memory := debug.SetMemoryLimit(budget.Heap())
	threads := runtime.GOMAXPROCS(min(options.Threads, runtime.GOMAXPROCS(0)))
	// A collection stalls every core, and a heap that only grows would be collected each time that it
	// doubles. With many cores, this block puts the first one off. It is never touched, so it is not resident.
	ballast := make([]byte, min(int64(max(0, runtime.GOMAXPROCS(0)-2))*32*stream.MiB, budget.Heap()/16))
	return func() {
		runtime.KeepAlive(ballast)
		debug.SetMemoryLimit(memory)
		runtime.GOMAXPROCS(threads)
	}
}
