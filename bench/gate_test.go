package bench

import (
	"testing"

	"github.com/rowdiff/rowdiff"
)

// usualAllocations is the most allowed for each row. Batches and buffers cost well
// under it, and one allocation for each row of only one side would cost a half.
const usualAllocations = 0.25

func TestAllocationsPerRow(t *testing.T) {
	if raceDetector {
		t.Skip("the race detector changes what escapes to the heap, and makes sync.Pool drop items")
	}
	for _, group := range []struct {
		name      string
		scenarios []scenario
	}{
		{"Read", readScenarios()}, {"Stage", stageScenarios(t)}, {"Match", matchScenarios()},
		{"Join", joinScenarios()}, {"Run", runScenarios()}, {"Write", writeScenarios()},
	} {
		for _, s := range group.scenarios {
			t.Run(group.name+"/"+s.name, func(t *testing.T) {
				got, most := allocationsPerRow(s.prepare(t, gateRows)), max(s.allocations, usualAllocations)
				if t.Logf("%.3f allocations a row", got); got > most {
					t.Errorf("want at most %v", most)
				}
			})
		}
	}
}

func allocationsPerRow(w workload) float64 {
	before := mallocs()
	w.run()
	return float64(mallocs()-before) / float64(w.rows)
}

func TestAllocationsOfOneSideWouldFailTheGate(t *testing.T) {
	kept := make([]*[64]byte, 1000)
	w := workload{rows: 2 * int64(len(kept)), run: func() int64 {
		done := make(chan struct{})
		go func() { // The pipeline's work is not on the caller's goroutine.
			defer close(done)
			for i := range kept {
				kept[i] = new([64]byte)
			}
		}()
		<-done
		return 0
	}}
	if got := allocationsPerRow(w); got <= usualAllocations {
		t.Errorf("measured %.3f allocations a row, which would pass", got)
	}
}

func TestBytesSpilled(t *testing.T) {
	if raceDetector {
		t.Skip("tables that outgrow the lowest memory limit take too long under the race detector")
	}
	// packing is the most that a packed row adds to its cells: sizes, NULL bits and the key's encoding.
	const packing = 16
	for _, c := range []struct {
		name   string
		order  Order
		limit  int64
		spills bool
	}{
		{"shuffled and fits", Shuffled, roomy, false},
		{"sorted and does not fit", Sorted, rowdiff.MinMemoryLimit, false},
		{"in the same order and does not fit", Unsorted, rowdiff.MinMemoryLimit, false},
		{"shuffled and does not fit", Shuffled, rowdiff.MinMemoryLimit, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := shape{limit: c.limit}.running(t, variant{"parquet", c.order}, benchRows)
			var least, most int64
			if c.spills {
				least, most = 1, w.bytes+packing*w.rows
			}
			spilled := w.run()
			if t.Logf("spilled %d bytes for %d of cells", spilled, w.bytes); spilled < least || spilled > most {
				t.Errorf("want from %d to %d", least, most)
			}
		})
	}
}
