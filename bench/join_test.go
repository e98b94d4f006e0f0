package bench

import (
	"errors"
	"testing"

	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stream"
)

// roomy is a memory limit that every table here fits in, whatever the machine's default.
const roomy = 2048 * stream.MiB

// BenchmarkJoin joins batches that are already in memory. Its bytes are both sides' cells.
func BenchmarkJoin(b *testing.B) { benchmark(b, joinScenarios()) }

func joinScenarios() []scenario {
	of := func(name string, order Order, limit int64) scenario {
		return scenario{name: name, prepare: func(tb testing.TB, rows int64) workload {
			return joining(tb, pair(Orders(rows), order, "parquet"), stream.Budget{Limit: limit})
		}}
	}
	return []scenario{of("ordered", Sorted, roomy), of("shuffled", Shuffled, roomy), of("spilled", Shuffled, stream.MinLimit)}
}

func joining(tb testing.TB, tables [2]Table, budget stream.Budget) workload {
	l, truth, parent := load(tb, tables), tables[stream.Source].Truth(), tb.TempDir()
	return workload{rows: truth.SourceRows + truth.TargetRows, bytes: cellBytes(tb, tables[:]...), canSpill: true, run: func() int64 {
		var in [2]chan *stream.Batch
		for side, batches := range l.batches {
			in[side] = make(chan *stream.Batch, len(batches))
			defer stream.Drain(in[side])
			for _, b := range batches {
				in[side] <- borrow(b)
			}
			close(in[side])
		}
		folder, err := spill.NewFolder(parent)
		must(tb, err)
		// The input has a pool of its own, so it takes nothing from the join's budget.
		pool := stream.NewPool(budget.Data())
		store := spill.NewStore(folder, pool)
		tally, err := join.Run(tb.Context(), &join.Options{
			Plan: l.plan, Pool: pool, Budget: budget, Store: store, Meters: new(stream.Meters), Threads: l.env.Threads,
		}, in)
		spilled := store.Bytes()
		must(tb, errors.Join(err, store.Close(), folder.Close()))

		got := Counts{tally.Rows[stream.Source], tally.Rows[stream.Target], tally.Added, tally.Removed, tally.Changed, map[string]int64{}}
		for i, count := range tally.Mismatches {
			if count > 0 {
				got.Columns[l.plan.Columns[i].Name] = count
			}
		}
		checkCounts(tb, got, truth)
		return spilled
	}}
}
