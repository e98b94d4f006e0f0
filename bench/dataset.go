// Package bench generates pairs of tables with known differences, and holds the
// benchmarks that run on them. It is internal to rowdiff.
//
// Every cell is a function of the seed and the row's number, and an order is a
// permutation of those numbers. So either side can be written alone, at any size, in
// fixed memory, and the true counts come from the same function, not from a comparison.
//
//	go test ./bench -run '^$' -bench . -benchtime 1x   # one pass over the benchmarks
//	go run ./bench/generate -help                      # write one side
//	go run ./bench/guard main                          # fail on a slowdown since main
package bench

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

// Dataset describes a source table of orders and the way in which its target differs.
type Dataset struct {
	// Rows is the number of rows in the source.
	Rows int64
	Seed uint64
	// Removed, Added and Changed are the chances, from 0 to 1, that the target lacks a
	// row, has a new one after it, or has another value in one of its cells.
	Removed, Added, Changed float64
	// Gap is the share of the rows that the target lacks as one block of keys, in the middle.
	Gap float64

	// The counts of Truth hold for the next three only under rules that forgive them.

	// Legacy writes the source as an old system would, with work for all seven stages.
	Legacy bool
	// Noise moves every price in the target by less than a millionth.
	Noise bool
	// Typos changes one letter of every email in the target.
	Typos bool

	// ExtraColumns follow the usual twelve.
	ExtraColumns int
	// Only, if set, names the columns to keep, with commas between them.
	Only string
	// NoteBytes, if above zero, is the size of every note.
	NoteBytes int
}

// Orders returns a dataset in which about one row in fifty differs.
func Orders(rows int64) Dataset {
	return Dataset{Rows: rows, Seed: 1, Removed: 0.005, Added: 0.005, Changed: 0.01}
}

// Check refuses a dataset that cannot be generated.
func (d *Dataset) Check() error {
	if d.Rows < 0 || d.ExtraColumns < 0 || d.NoteBytes < 0 {
		return errors.New("the rows, the extra columns and the size of a note cannot be negative")
	}
	for _, share := range []float64{d.Removed, d.Added, d.Changed, d.Gap} {
		if !(share >= 0 && share <= 1) {
			return fmt.Errorf("a share cannot be %v; give one from 0 to 1", share)
		}
	}
	all := d.allColumns(stream.Source)
	for name := range strings.SplitSeq(d.Only, ",") {
		if d.Only != "" && !slices.ContainsFunc(all, func(c column) bool { return c.name == name }) {
			return fmt.Errorf("there is no column %q; choose from the header of the whole table", name)
		}
	}
	return nil
}

func (d *Dataset) keeps(name string) bool {
	return d.Only == "" || slices.Contains(strings.Split(d.Only, ","), name)
}

// Counts are the outcome of a comparison, under the names that rowdiff's JSON has.
type Counts struct {
	SourceRows int64            `json:"total_rows_source"`
	TargetRows int64            `json:"total_rows_target"`
	Added      int64            `json:"added_count"`
	Removed    int64            `json:"removed_count"`
	Changed    int64            `json:"changed_count"`
	Columns    map[string]int64 `json:"column_mismatches"`
}

// Truth returns the counts that a comparison must find.
func (d *Dataset) Truth() Counts {
	c := Counts{SourceRows: d.Rows, Columns: map[string]int64{}}
	var changes [newPrice + 1]int64
	for n := range d.Rows {
		f := d.fateOf(n)
		if f.followed {
			c.Added++
		}
		if f.removed {
			c.Removed++
		} else {
			changes[f.change]++
		}
	}
	for change := newStatus; change <= newPrice; change++ {
		if count := changes[change]; count > 0 && d.keeps(change.column()) {
			c.Changed, c.Columns[change.column()] = c.Changed+count, count
		}
	}
	c.TargetRows = c.SourceRows + c.Added - c.Removed
	return c
}

// change is the cell of a row that differs in the target.
type change uint8

const (
	unchanged change = iota
	newStatus
	newQuantity
	newPrice
)

func (c change) column() string { return [...]string{"", "status", "quantity", "price"}[c] }

// fate is what becomes of a source row in the target.
type fate struct {
	removed bool
	// followed says that the target has a new row with the next key.
	followed bool
	change   change
}

func (d *Dataset) fateOf(n int64) fate {
	const bits = 20
	dice := mix(mix(^d.Seed) + uint64(n))
	happens := func(chance float64) bool {
		roll := dice % (1 << bits)
		dice >>= bits
		return float64(roll) < chance*(1<<bits)
	}
	gap := int64(d.Gap * float64(d.Rows))
	intoGap := n - (d.Rows-gap)/2
	f := fate{removed: happens(d.Removed) || intoGap >= 0 && intoGap < gap}
	if f.followed = happens(d.Added); happens(d.Changed) {
		f.change = newStatus + change(dice%3)
	}
	return f
}

// row is all that the cells of a row are made from.
type row struct {
	// serial is unique and rises with the key. It is odd in an added row.
	serial uint64
	dice   uint64
	change change
}

// appendRows adds the rows that one side has for the source's row n: none, one or two.
func (d *Dataset) appendRows(rows []row, side stream.Side, n int64) []row {
	var f fate
	if side == stream.Target {
		f = d.fateOf(n)
	}
	serial, salt := 2*uint64(n), mix(d.Seed)
	if !f.removed {
		rows = append(rows, row{serial, mix(salt + serial), f.change})
	}
	if f.followed {
		rows = append(rows, row{serial + 1, mix(salt + serial + 1), unchanged})
	}
	return rows
}

// draw returns a number below limit. Draws with different labels are independent.
func (r *row) draw(label, limit uint64) uint64 {
	return mix(r.dice+label) >> 32 * limit >> 32
}

// mix is the output function of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}
