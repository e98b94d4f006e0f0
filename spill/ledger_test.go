package spill

import (
	"testing"
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

// The costs are made up, in nanoseconds for a byte, so no clock is read.
func TestTablesPassOnlyWhileThatPays(t *testing.T) {
	const table, tables = 16 * stream.MiB, 1000
	for name, c := range map[string]struct {
		cache       float64
		disk        func(table int) float64
		least, most int // tables that pass
	}{
		"a cheap cache":                {0.5, func(int) float64 { return 0.1 }, 0, 0},
		"a dear cache, a quick disk":   {3, func(int) float64 { return 0.7 }, 990, 995},
		"a dear cache, a slow disk":    {3, func(int) float64 { return 8 }, 1, 15},
		"a disk that stalls once":      {3, func(n int) float64 { return map[bool]float64{true: 500, false: 0.7}[n == 100] }, 950, 970},
		"a disk that slows down later": {3, func(n int) float64 { return map[bool]float64{true: 8, false: 0.7}[n >= 500] }, 490, 520},
	} {
		var l ledger
		passed := 0
		for n := range tables {
			if l.passing() {
				passed++
				l.passed(table, time.Duration(c.disk(n)*table))
			} else {
				l.stayed(table, time.Duration(c.cache*table))
			}
		}
		if passed < c.least || passed > c.most {
			t.Errorf("%s: %d tables passed, want from %d to %d", name, passed, c.least, c.most)
		}
	}
}
