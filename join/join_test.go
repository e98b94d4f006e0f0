package join

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream"
)

func rising(rows int) []int64 {
	ids := make([]int64, rows)
	for i := range ids {
		ids[i] = int64(i)
	}
	return ids
}

func shuffled(rows int, seed uint64) []int64 {
	ids := rising(rows)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(rows, func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids
}

func TestRepeatedKeyIsFoundAnywhere(t *testing.T) {
	const rows, batchRows = 300, 100
	sorted, mixed := rising(rows), shuffled(rows, 1)
	with := func(ids []int64, at int, more ...int64) []int64 { return slices.Insert(slices.Clone(ids), at, more...) }
	const once = "1 key occurs more than once: "
	for name, c := range map[string]struct {
		faulty, other []int64
		want          string
	}{
		"first row":              {with(sorted, 0, 0), sorted, once + "0"},
		"last row":               {with(sorted, rows, rows-1), sorted, once + "299"},
		"first and last rows":    {with(sorted, rows, 0), sorted, once + "0"},
		"either side of a batch": {with(sorted, batchRows, batchRows-1), sorted, once + "99"},
		"in an unsorted order":   {with(mixed, rows, mixed[0]), mixed, once + fmt.Sprint(mixed[0])},
		"in unrelated orders":    {with(mixed, rows, 7), sorted, once + "7"},
		"with no partner":        {with(with(sorted, rows, -1), 0, -1), sorted, once + "-1"},
		"facing no rows":         {with(sorted, 5, 5), nil, once + "5"},
		"several keys":           {with(sorted, rows, 200, 9, 200, 200, 30), sorted, "3 keys occur more than once, and the lowest is 9"},
		"one key throughout":     {slices.Repeat([]int64{4}, 3*rows), sorted, once + "4"},
	} {
		for _, forceSpill := range []bool{false, true} {
			for side, ids := range map[string][2][]int64{"source": {c.faulty, c.other}, "target": {c.other, c.faulty}, "both": {c.faulty, c.faulty}} {
				t.Run(fmt.Sprintf("%s/%s/spill=%v", name, side, forceSpill), func(t *testing.T) {
					tr := &trial{ids: ids, batchRows: batchRows, forceSpill: forceSpill}
					_, err := tr.run(t)
					got, ok := errors.AsType[*stream.DataIntegrityError](err)
					if !ok || got.Place != strings.Replace(side, "both", "source", 1) || !strings.HasSuffix(got.Cause, c.want) {
						t.Errorf("got %v, want %s", err, c.want)
					}
					if forceSpill && tr.meter("spill").Bytes.Load() == 0 {
						t.Error("nothing was spilled")
					}
				})
			}
		}
	}
}

// Only some partitions are split when a spill is forced, so many keys are tried.
func TestKeyThatFillsTheInputSurvivesSplitting(t *testing.T) {
	var ids []int64
	for id := range int64(100) {
		ids = append(ids, slices.Repeat([]int64{id}, 50)...)
	}
	_, err := (&trial{ids: [2][]int64{rising(100), ids}, batchRows: 1000, forceSpill: true}).run(t)
	if want := "100 keys occur more than once, and the lowest is 0"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSidesInOneOrderRealignAfterAGap(t *testing.T) {
	const rows, batchRows, gapAt = 200_000, 512, 10_000
	orders := map[string][]int64{"sorted": rising(rows), "unsorted": shuffled(rows, 2)}
	for _, c := range []struct {
		order string
		// most is how many rows may go to the partitions. The longest gap outlasts the credit for searching.
		gap, most int64
	}{
		{"sorted", 50_000, 50_000},
		{"unsorted", 0, 0},
		{"unsorted", 100, 100 + 4*batchRows},
		{"unsorted", 5000, 3*5000 + 4*batchRows},
		{"unsorted", 40_000, 220_000},
	} {
		for _, side := range stream.Sides() {
			t.Run(fmt.Sprintf("%s/%d rows missing from the %s", c.order, c.gap, side), func(t *testing.T) {
				all := orders[c.order]
				tr := &trial{ids: [2][]int64{all, all}, batchRows: batchRows}
				tr.ids[side] = slices.Concat(all[:gapAt], all[gapAt+c.gap:])
				tally, err := tr.run(t)
				if err != nil {
					t.Fatal(err)
				}
				if lone := [2]int64{tally.Added, tally.Removed}; lone[side] != c.gap || lone[side.Other()] != 0 {
					t.Errorf("added and removed are %v", lone)
				}
				if got := tr.meter("partition").Rows.Load(); got > c.most {
					t.Errorf("%d rows went to the partitions, want at most %d", got, c.most)
				}
			})
		}
	}
}
