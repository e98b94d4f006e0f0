package bench

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stream"
)

// The store is used as the join uses it: runs of full blocks go in, and single blocks come out in another order.
const (
	blockBytes = 32<<10 - stream.Slack
	runBlocks  = 512
	spillRuns  = 8
	spillBytes = spillRuns * runBlocks * blockBytes
)

// BenchmarkSpill measures the store alone. Its bytes are the blocks'.
func BenchmarkSpill(b *testing.B) {
	benchmark(b, []scenario{{name: "put", prepare: putting}, {name: "get", prepare: getting}})
}

func randomRun(tb testing.TB) [][]byte {
	data := make([]byte, runBlocks*blockBytes)
	_, err := rand.NewChaCha8([32]byte{}).Read(data)
	must(tb, err)
	return slices.Collect(slices.Chunk(data, blockBytes))
}

// fillStore returns a store that holds a run many times over, the first ID of each copy, and a way to delete it.
func fillStore(tb testing.TB, parent string, pool *stream.Pool, run [][]byte) (store *spill.Store, firsts []spill.ID, remove func()) {
	folder, err := spill.NewFolder(parent)
	must(tb, err)
	store = spill.NewStore(folder, pool)
	for range spillRuns {
		first, err := store.Put(tb.Context(), run)
		must(tb, err)
		firsts = append(firsts, first)
	}
	if store.Bytes() != spillBytes {
		tb.Fatalf("the store holds %d bytes, want %d", store.Bytes(), spillBytes)
	}
	return store, firsts, func() { must(tb, errors.Join(store.Close(), folder.Close())) }
}

func putting(tb testing.TB, _ int64) workload {
	run, parent, pool := randomRun(tb), tb.TempDir(), connectortest.Env(tb).Pool
	return workload{bytes: spillBytes, run: func() int64 {
		_, _, remove := fillStore(tb, parent, pool, run)
		remove()
		return spillBytes
	}}
}

func getting(tb testing.TB, _ int64) workload {
	run, pool := randomRun(tb), connectortest.Env(tb).Pool
	store, firsts, remove := fillStore(tb, tb.TempDir(), pool, run)
	tb.Cleanup(remove)
	return workload{bytes: spillBytes, run: func() int64 {
		for i, want := range run {
			for _, first := range firsts {
				block, err := store.Get(first + spill.ID(i))
				if err != nil || !bytes.Equal(block, want) {
					tb.Fatalf("block %d did not come back as it was put; error: %v", first+spill.ID(i), err)
				}
				pool.Free(block)
			}
		}
		return 0
	}}
}
