package untyped

import (
	"bytes"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Row is the cells of one row from the start of a table, as text.
type Row [][]byte

// Filled counts the cells that hold something, and those up to the last such.
func (r Row) Filled() (count, extent int) {
	for i, cell := range r {
		if len(bytes.TrimSpace(cell)) > 0 {
			count, extent = count+1, i+1
		}
	}
	return count, extent
}

// Blank reports whether no cell holds anything but spaces.
func (r Row) Blank() bool {
	count, _ := r.Filled()
	return count == 0
}

// UsualWidth returns the number of cells that most rows have.
func UsualWidth(rows []Row) (width int) {
	counts, agreeing := map[int]int{}, 0
	for _, r := range rows {
		if n := len(r); !r.Blank() {
			if counts[n]++; counts[n] > agreeing || counts[n] == agreeing && n > width {
				width, agreeing = n, counts[n]
			}
		}
	}
	return width
}

// CountTitles returns how many rows lie above the header: rows that are mostly empty,
// over one that is full and reads like names. One that touches the table may be a header
// with gaps, and is passed over only if the row below it cannot be data.
func CountTitles(rows []Row) int {
	const mostTitles = 30
	usual, width := UsualWidth(rows), 0
	for _, r := range rows {
		if _, extent := r.Filled(); len(r) == usual {
			width = max(width, extent)
		}
	}
	apart := true // whether the rows so far are sure to be no part of the table
	for i, r := range rows[:min(len(rows), mostTitles)] {
		count, extent := r.Filled()
		switch {
		case count == 0:
			apart = true
		case count == 1 && extent == 1 && width > 1:
		case 2*count <= width || count < width && len(r) < usual:
			apart = false
		case len(r) == usual && readsLikeNames(r) && (apart || count == width && headsValues(r, rows[i+1:])):
			return i
		default:
			return 0
		}
	}
	return 0
}

func readsLikeNames(r Row) bool {
	seen := map[string]bool{}
	for _, cell := range r {
		if len(cell) > 0 && (seen[string(cell)] || !isWord(cell)) {
			return false
		}
		seen[string(cell)] = true
	}
	return true
}

// isWord reports whether a cell is neither a number, even with a decimal comma, nor a boolean or a date.
func isWord(cell []byte) bool {
	return value.Classify(bytes.Replace(cell, []byte(","), []byte("."), 1)) == value.SawText
}

// headsValues reports whether several columns have no word below a row of words. One
// would not do, since a first row of data may well say n/a in it.
func headsValues(header Row, below []Row) bool {
	columns := 0
	for i := range header {
		var words, values bool
		for _, r := range below {
			if i < len(r) && len(r[i]) > 0 {
				words, values = words || isWord(r[i]), true
			}
		}
		if values && !words {
			columns++
		}
	}
	return columns > 1
}
