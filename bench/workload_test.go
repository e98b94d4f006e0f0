package bench

import (
	"runtime"
	"testing"
)

// The source's rows in a benchmark, and in a test of allocations. The first is enough
// for shuffled tables to spill under the lowest memory limit.
const (
	benchRows = 400_000
	gateRows  = 100_000
)

// workload is work that is ready to be measured, by a benchmark or by a test.
type workload struct {
	// rows and bytes are what one call of run gets through.
	rows, bytes int64
	// run does the work once and checks the result. It returns the bytes spilled.
	run func() int64
	// canSpill says that the bytes spilled are worth reporting.
	canSpill bool
}

// scenario is a workload before its data is made.
type scenario struct {
	name    string
	prepare func(tb testing.TB, rows int64) workload
	// allocations, if set, replaces usualAllocations as the most allowed for each row.
	allocations float64
}

func benchmark(b *testing.B, scenarios []scenario) {
	for _, s := range scenarios {
		b.Run(s.name, func(b *testing.B) {
			w := s.prepare(b, benchRows)
			b.SetBytes(w.bytes)
			b.ReportAllocs()
			runtime.GC() // The garbage from making the data is no cost of the work.
			var spilled int64
			before := mallocs()
			for b.Loop() {
				spilled += w.run()
			}
			if w.rows > 0 {
				b.ReportMetric(float64(mallocs()-before)/float64(b.N)/float64(w.rows), "allocs/row")
			}
			if w.canSpill {
				b.ReportMetric(float64(spilled)/float64(b.N), "spilled-B/op")
			}
		})
	}
}

func mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}
