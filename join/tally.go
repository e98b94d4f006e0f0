package join

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stages"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Change is the way in which a row differs.
type Change uint8

// The changes. A removed row is in the source only, and an added one in the target only.
const (
	Removed Change = iota
	Added
	Changed
)

func (c Change) String() string { return [...]string{"removed", "added", "changed"}[c] }

// side returns a side that has a row with this change.
func (c Change) side() stream.Side { return stream.Side(c & 1) }

// Tally is the differences that were found. Each worker keeps one, and they are merged at the end.
type Tally struct {
	Rows                    [2]int64
	Added, Removed, Changed int64
	// Mismatches counts the changed rows by column of the plan.
	Mismatches []int64
	// Examples are the differences with the lowest keys, in order.
	Examples []Example

	join     *join
	matchers []*stages.Matcher
	repeated [2]repeats
	cells    [2][][]byte
	// bound is a key that no example still to come can reach, once there are enough.
	bound []byte
}

// Example is one differing row, with its values written for a person.
type Example struct {
	Change Change
	// Key holds the key columns or the row number. By content it holds the whole row.
	Key []string
	// Cells are the columns that do not match in a changed row.
	Cells []Cell

	key []byte
}

// Cell is the two values of a column.
type Cell struct {
	Column int
	Values [2]string
}

// repeats counts the keys that one side has more than once.
type repeats struct {
	keys   int64
	lowest []byte
}

func (r *repeats) add(keys int64, lowest []byte) {
	if keys > 0 && (r.keys == 0 || bytes.Compare(lowest, r.lowest) < 0) {
		r.lowest = append(r.lowest[:0], lowest...)
	}
	r.keys += keys
}

func newTally(j *join) *Tally {
	columns := j.Plan.Columns
	t := &Tally{join: j, Mismatches: make([]int64, len(columns))}
	t.cells = [2][][]byte{make([][]byte, len(columns)), make([][]byte, len(columns))}
	for i := range columns {
		t.matchers = append(t.matchers, stages.NewMatcher(&columns[i]))
	}
	return t
}

// pair compares two packed rows that have one key.
func (t *Tally) pair(source, target *row) {
	changed := false
	for i := range source.tuples {
		if len(source.tuples[i]) == 0 || i == like && bytes.Equal(source.tuples[like], target.tuples[like]) {
			continue
		}
		tuples := &t.join.layout.sides
		tuples[stream.Source][i].unpack(source.tuples[i], t.cells[stream.Source])
		tuples[stream.Target][i].unpack(target.tuples[i], t.cells[stream.Target])
		for _, s := range tuples[stream.Source][i].slots {
			if !t.matches(s.column) {
				t.Mismatches[s.column]++
				changed = true
			}
		}
	}
	if changed {
		if t.Changed++; t.wants(source.key) {
			t.keep(Changed, source, target)
		}
	}
}

func (t *Tally) matches(column int) bool {
	return t.matchers[column].Match(t.cells[stream.Source][column], t.cells[stream.Target][column])
}

// lone counts copies of a row that is added or removed.
func (t *Tally) lone(change Change, r *row, copies int64) {
	source, target := r, (*row)(nil)
	if change == Added {
		t.Added += copies
		source, target = nil, r
	} else {
		t.Removed += copies
	}
	for ; copies > 0 && t.wants(r.key); copies-- {
		t.keep(change, source, target)
	}
}

// wants reports whether the values of a differing row are needed.
func (t *Tally) wants(key []byte) bool {
	return t.join.Examples > 0 && (t.bound == nil || bytes.Compare(key, t.bound) < 0)
}

// keep takes a differing row that wants has asked for. The side without a row is nil.
func (t *Tally) keep(change Change, source, target *row) {
	rows := [2]*row{source, target}
	for side, r := range rows {
		if r != nil {
			t.join.layout.unpack(stream.Side(side), r, t.cells[side])
		}
	}
	side := change.side()
	example := Example{Change: change, key: slices.Clone(rows[side].key), Key: t.showKey(rows[side].key, side)}
	for column := t.join.Plan.Keys; column < len(t.matchers); column++ {
		if t.join.keys.wholeRow() {
			example.Key = append(example.Key, t.show(side, column))
		} else if change == Changed && !t.matches(column) {
			example.Cells = append(example.Cells, Cell{column, [2]string{t.show(stream.Source, column), t.show(stream.Target, column)}})
		}
	}
	if t.Examples = append(t.Examples, example); len(t.Examples)/2 >= t.join.Examples {
		t.trimExamples()
		t.bound = t.Examples[len(t.Examples)-1].key
	}
}

func (t *Tally) show(side stream.Side, column int) string {
	var v value.Value
	if cell := t.cells[side][column]; cell != nil {
		v.Load(&t.join.Plan.Columns[column].Sides[side].Type, cell)
	}
	return value.Brief(&v)
}

func (t *Tally) showKey(key []byte, side stream.Side) (shown []string) {
	for _, v := range t.join.keys.decode(nil, key, side) {
		shown = append(shown, value.Brief(&v))
	}
	return shown
}

func (t *Tally) trimExamples() {
	slices.SortFunc(t.Examples, func(a, b Example) int { return bytes.Compare(a.key, b.key) })
	t.Examples = t.Examples[:min(len(t.Examples), t.join.Examples)]
}

func (t *Tally) merge(other *Tally) {
	t.Added, t.Removed, t.Changed = t.Added+other.Added, t.Removed+other.Removed, t.Changed+other.Changed
	for i, count := range other.Mismatches {
		t.Mismatches[i] += count
	}
	for side, r := range other.repeated {
		t.repeated[side].add(r.keys, r.lowest)
	}
	t.Examples = append(t.Examples, other.Examples...)
}

// finish returns the merged tally, unless a key repeats.
func (t *Tally) finish() (*Tally, error) {
	for _, side := range stream.Sides() {
		r := &t.repeated[side]
		if r.keys == 0 {
			continue
		}
		count := fmt.Sprintf("%d keys occur more than once, and the lowest is", r.keys)
		if r.keys == 1 {
			count = "1 key occurs more than once:"
		}
		return nil, &stream.DataIntegrityError{
			Place: side.String(),
			Cause: fmt.Sprintf("the key (%s) is not unique: %s %s",
				stream.QuoteNames(t.join.Plan.KeyNames()), count, strings.Join(t.showKey(r.lowest, side), ", ")),
			Fix: "remove the duplicate rows, add a column to the key, or check the rules that clean it",
		}
	}
	t.trimExamples()
	return t, nil
}
