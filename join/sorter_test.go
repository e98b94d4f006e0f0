package join

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// randomSorters fills some sorters with keys that share starts of many lengths, and returns their records in order.
func randomSorters(t *testing.T, seed uint64) (sorters []*sorter, want [][]byte) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 3))
	s := newStorage(&Options{Plan: &plan.Plan{}, Pool: newPool(t), Budget: stream.Budget{Limit: 1 << 30}})
	for range 1 + r.IntN(5) {
		sorters = append(sorters, &sorter{storage: s, limit: 1 << 30})
	}
	count, alphabet, shared := r.IntN(1500), 1+r.IntN(1+r.IntN(256)), r.IntN([]int{1, 20, 300}[seed%3])
	if seed%10 == 0 { // These are dealt in place.
		sorters, count = sorters[:1], 4*cachedEntries
	}
	filler := make([]byte, 2*heavyRecord)
	for rank := range count {
		key, change := make([]byte, shared), Change(r.IntN(3))
		for range r.IntN(24) {
			key = append(key, byte(r.IntN(alphabet)))
		}
		rows := [2][]byte{filler[:r.IntN(40)]}
		if r.IntN(700) == 0 {
			rows[0] = filler[:r.IntN(len(filler))]
		}
		one := sorters[r.IntN(len(sorters))]
		if seed%4 == 1 { // The runs then hold ranges that do not overlap.
			key, one = append([]byte{byte(rank * len(sorters) / count)}, key...), sorters[rank*len(sorters)/count]
		}
		if err := one.add(t.Context(), change, key, rows, int64(count-rank)); err != nil {
			t.Fatal(err)
		}
		want = append(want, slices.Concat(appendHeader(nil, 1+len(key), len(rows[0]), 0, int64(count-rank)), []byte{byte(change)}, key, rows[0]))
	}
	slices.SortFunc(want, compareRecords)
	return sorters, want
}

// The pieces are also the same whichever sorter had a record, and so are a Parquet file's row groups.
func TestRecordsAreCutAndMergedAsComparisonsSortThem(t *testing.T) {
	for seed := range uint64(60) {
		sorters, want := randomSorters(t, seed)
		records, err := sorters[0].newMerger(t.Context(), sorters)
		if err != nil {
			t.Fatal(err)
		}
		var got [][]byte
		shared := replay{meter: new(stream.Meter), records: records, pieceBytes: 1 << (5 + seed%16), rowBytes: int(seed % 7)}
		for shared.change = Added; shared.change <= Changed; shared.change++ {
			merged, cut := &pieceWorker{replay: new(shared)}, &pieceWorker{replay: new(shared)}
			cut.cutter = newCutter(records.runs, shared.change, shared.rowBytes)
			for more := true; more; got = append(got, cut.piece...) {
				more, _ = merged.Take(t.Context()) // Nothing is on disk, so nothing can fail.
				also, _ := cut.Take(t.Context())
				if cut.gather(); also != more || !slices.EqualFunc(cut.piece, merged.piece, func(a, b []byte) bool { return &a[0] == &b[0] }) {
					t.Fatalf("seed %d: a piece that was cut differs from the one that was merged", seed)
				}
			}
		}
		if !slices.EqualFunc(got, want, bytes.HasPrefix) {
			t.Fatalf("seed %d: the order differs", seed)
		}
		records.free()
	}
}

func FuzzEdit(f *testing.F) {
	f.Add([]byte("the same start, old, and the same end"), []byte("the same start, newer, and the same end"))
	f.Add([]byte("aaaaaaaaaaaaaaaa"), []byte("aaaaaaaaaaaaaaaaaaaaaaaa"))
	f.Add([]byte("same"), []byte("same"))
	f.Fuzz(func(t *testing.T, from, to []byte) {
		if got := appendEdited(nil, from, appendEdit(nil, from, to)); !bytes.Equal(got, to) {
			t.Errorf("got %q, want %q", got, to)
		}
	})
}
