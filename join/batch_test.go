package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// randomPairs returns a worker whose tally has a sorter, and pairs of packed rows that differ in a few cells.
func randomPairs(t *testing.T, seed uint64) (*worker, [2][]row) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 1))
	types := []value.Type{textType, textType, int32Type, int64Type, floatType, {Kind: value.Bool}, {Kind: value.Decimal, Precision: 38}}
	columns := [][2]value.Type{both(int64Type)}
	for range 1 + r.IntN([]int{4, 20}[seed%2]) {
		columns = append(columns, both(types[r.IntN(len(types))]))
	}
	p, count := planOf(1, columns...), 1+r.IntN(40)
	rows, picked := [2][][]value.Value{make([][]value.Value, count), make([][]value.Value, count)}, make([]int32, count)
	for i := range p.Columns {
		p.Columns[i].NullsMatch = r.IntN(4) > 0
		nulls := []float64{0, 0.3}[r.IntN(2)]
		for n := range count {
			v := integer(int64(n))
			for side := range rows {
				if i > 0 && (side == 0 || r.IntN(5) == 0) {
					v = randomValue(r, &columns[i][0], nulls)
				}
				rows[side][n], picked[n] = append(rows[side][n], v), int32(n)
			}
		}
	}
	o := &Options{Plan: p, Pool: newPool(t), Budget: stream.Budget{Limit: 1 << 30}, Threads: 1, Hooks: Hooks{Sorted: func(int) []RowWriter { return nil }}}
	w := newWorker(t.Context(), &join{Options: o, keys: newKeyCodec(p), layout: newLayout(p), storage: newStorage(o)})
	var pairs [2][]row
	for side := range pairs {
		_, k := keyedOf(t, p, rows[side])
		w.packers[side].pack(k, picked, stretchBytes, func(c *chunk) {
			var packed row
			for rest := slices.Grow(slices.Clone(c.bytes()), stream.Slack); len(rest) > 0; rest = rest[len(packed.whole):] {
				packed.parse(rest)
				pairs[side] = append(pairs[side], packed)
			}
		})
	}
	return w, pairs
}

func TestUnequalCellsHoldEveryMismatch(t *testing.T) {
	found := 0
	for seed := range uint64(60) {
		w, pairs := randomPairs(t, seed)
		for n, tally := 0, w.tally; n < len(pairs[0]); n++ {
			source, target := &pairs[stream.Source][n], &pairs[stream.Target][n]
			tally.failed = nil
			tally.matchAll(like, source, target)
			want := tally.failed
			tally.failed = nil
			tally.matchUnequal(&w.layout.sides[stream.Source][like], source.tuples[like], target.tuples[like])
			if found += len(want); !slices.Equal(tally.failed, want) {
				t.Fatalf("seed %d: row %d differs in %v, want %v", seed, n, tally.failed, want)
			}
		}
	}
	if found == 0 {
		t.Error("no cell differed")
	}
}

// describer is a RowWriter that keeps its rows as text.
type describer struct {
	RowWriter
	rows []string
}

func (d *describer) Write(r *Row) error {
	d.rows = append(d.rows, fmt.Sprint(r.Key, describe(nil, r.Cells[0]), describe(nil, r.Cells[1]), r.Mismatch))
	return nil
}

func TestBatchesHoldWhatRowsDo(t *testing.T) {
	for seed := range uint64(60) {
		w, pairs := randomPairs(t, seed)
		change, columns := Change(seed%3), len(w.Plan.Columns)
		for n := range pairs[0] {
			rows := [2]*row{&pairs[stream.Source][n], &pairs[stream.Target][n]}
			if change != Changed {
				rows[change.Side().Other()] = nil
			}
			w.tally.keep(change, rows[stream.Source], rows[stream.Target])
		}
		var got, want describer
		piece, size := &pieceWorker{replay: &replay{join: w.join, change: change}, tally: w.tally, out: &want, batcher: batcher{join: w.join}}, 0
		err := w.storage.mergeSorters(t.Context(), []*sorter{w.tally.sorter}, func(record []byte) error {
			var r row
			r.parse(slices.Grow(slices.Clone(record), stream.Slack))
			piece.group, size = append(piece.group, r), size+r.weight()
			return piece.writeRows([]row{r})
		})
		if err != nil {
			t.Fatal(err)
		}
		b := piece.batcher.unpack(change, piece.group, size)
		for n := range b.Rows {
			r := Row{Key: b.Key(n), Cells: [2][][]byte{make([][]byte, columns), make([][]byte, columns)}, Mismatch: make([]bool, columns)}
			for column := 1; column < columns; column++ {
				for _, side := range stream.Sides() {
					if change == Changed || side == change.Side() {
						r.Cells[side][column] = b.Cells[side][column].CellOrNil(n)
					}
				}
				r.Mismatch[column] = change == Changed && b.Matches[column].Values[n] == 0
			}
			_ = got.Write(&r) // It never fails.
		}
		if piece.Close(); len(got.rows) != len(pairs[0]) || !slices.Equal(got.rows, want.rows) {
			t.Fatalf("seed %d: the batch holds %.300q, want %.300q", seed, got.rows, want.rows)
		}
	}
}
