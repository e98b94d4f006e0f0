package connectors_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// piece is some batches, each of as many rows as the piece's number plus one.
type piece struct {
	batches, batchBytes int
	needsAllMemory      bool
	damaged             bool
}

// One thread, which reads every piece in its turn, is the twin of many.
func TestPiecesGiveTheSameRowsAndErrorsOnAnyThreads(t *testing.T) {
	var early, again atomic.Int64
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		pieces := make([]piece, 1+r.IntN(20))
		for i := range pieces {
			pieces[i] = piece{r.IntN(4), []int{100, 100, 100, 4 * stream.MiB}[r.IntN(4)], r.IntN(8) == 0, r.IntN(30) == 0}
		}
		var outcomes []string
		for _, threads := range []int{1, 2, 16} {
			env := connectortest.Env(t)
			env.Threads, env.BatchRows, env.Budget = threads, 1, stream.Budget{Limit: 1 << 30}
			tried := make([]bool, len(pieces))
			read := func(_ context.Context, first, end int, own *connectors.Env, _ *connectors.Request, emit connectors.Emit) error {
				rows := int64(0)
				for i := first; i < end; i++ {
					if own != env {
						early.Add(1)
					} else if tried[i] {
						again.Add(1)
					}
					tried[i] = true
					for range pieces[i].batches {
						cells := stream.Parts{Rows: i + 1, Values: own.Pool.Allocate(pieces[i].batchBytes)}
						b := &stream.Batch{Rows: i + 1, First: rows, Columns: []arrow.ArrayData{own.Pool.Column(&value.Type{Kind: value.Bool}, cells)}}
						if rows += int64(b.Rows); emit(b) != nil {
							return errors.New("not taken")
						}
					}
					if pieces[i].damaged || pieces[i].needsAllMemory && own.Budget != env.Budget {
						return fmt.Errorf("piece %d", i)
					}
				}
				return nil
			}
			var got [][2]int64
			var alone atomic.Bool
			all := connectors.Pieces{Sizes: slices.Repeat([]int64{1}, len(pieces)), Read: read}
			err := all.Emit(t.Context(), env, &connectors.Request{Alone: &alone}, func(b *stream.Batch) error {
				got = append(got, [2]int64{b.First, int64(b.Rows)})
				alone.Store(len(got) > 5)
				b.Release()
				return nil
			})
			outcomes = append(outcomes, fmt.Sprint(got, err))
		}
		if len(slices.Compact(outcomes)) != 1 {
			t.Errorf("seed %d: 1, 2 and 16 threads give %q", seed, outcomes)
		}
	}
	if again.Load() == 0 || early.Load() <= again.Load() {
		t.Errorf("%d pieces were read early, and %d again", early.Load(), again.Load())
	}
}
