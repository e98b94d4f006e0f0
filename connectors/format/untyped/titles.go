package untyped

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Row is the cells of one row from the start of a table, as text.
type Row [][]byte

func filled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

// Filled counts the cells that hold something, and those up to the last such.
func (r Row) Filled() (count, extent int) {
	for i, cell := range r {
		if filled(cell) {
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

// CountTitles returns how many rows lie above what looks like the header: rows that are mostly
// empty, over one that is full and reads like names. They may be skipped only if it is sure.
// If it is not, they could as well be the header and first rows of the table.
func CountTitles(rows []Row) (titles int, sure bool) {
	const mostRows = 30
	usual, width := UsualWidth(rows), 0
	for _, r := range rows {
		if _, extent := r.Filled(); len(r) == usual {
			width = max(width, extent)
		}
	}
	apart := true // whether the rows so far are single cells, or end in a blank row
	for i, r := range rows[:min(len(rows), mostRows)] {
		count, extent := r.Filled()
		switch {
		case count == 0:
			apart = true
		case count == 1 && extent == 1 && width > 1:
		case 2*count <= width || count < width && len(r) < usual:
			apart = false
		case len(r) == usual && readsLikeNames(r) && (apart || count == width && ValueColumns(r, rows[i+1:]) > 1):
			// One column of values would not do, since a first row of data may well say n/a in it.
			return i, onlyTitles(rows[:i], r, rows[i+1:])
		default:
			return 0, true
		}
	}
	return 0, true
}

// onlyTitles reports whether no row above a header could be data.
func onlyTitles(above []Row, header Row, below []Row) bool {
	const mostTitles = 4
	gap := len(above) > 0 && above[len(above)-1].Blank()
	above = slices.DeleteFunc(slices.Clone(above), Row.Blank)
	if len(above) == 0 {
		return true
	}
	headsValues := ValueColumns(header, below) > 0
	if len(above) > mostTitles || !headsValues && (!gap || len(above) > 1) {
		return false
	}
	wide := 0
	for i, r := range above {
		count, _ := r.Filled()
		if count > 1 {
			wide++
		}
		switch {
		case wide > 1: // They are a small table of their own.
			return false
		case !isWord(r[slices.IndexFunc(r, filled)]) && (i == 0 || fits(r, below)):
			return false
		case i > 0 && !gap && fits(r, below):
			return false
		case !gap && len(r) == len(header) && fits(r, below) && ValueColumns(header, below) < 2:
			// It could be the header or a row, over a row that says n/a in the one column of values.
			return false
		}
	}
	return true
}

// fits reports whether a row has words only in columns where other rows have them.
func fits(r Row, others []Row) bool {
	for i, cell := range r {
		if filled(cell) && isWord(cell) && holdsValues(others, i) {
			return false
		}
	}
	return true
}

// DoubtfulTitles is the error for rows that may be titles or data. above counts them.
func DoubtfulTitles(place string, above int) error {
	return &stream.ConnectorError{
		Place: place,
		Cause: fmt.Sprintf("row %d looks like a header, but what lies above it could be titles or a part of the table", above+1),
		Fix:   fmt.Sprintf("set the option skip_rows to %d if that row is the header, or to 0 if the first row is", above),
	}
}

func readsLikeNames(r Row) bool {
	seen := map[string]bool{}
	for _, cell := range r {
		if filled(cell) && (seen[string(cell)] || !isWord(cell)) {
			return false
		}
		seen[string(cell)] = true
	}
	return true
}

// isWord reports whether a cell is text, as a name is, and not a boolean or a number or date in some spelling.
func isWord(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	if bytes.ContainsAny(cell, "0123456789") && len(bytes.Trim(cell, "0123456789 .,:/+-")) == 0 {
		return false
	}
	return value.Classify(cell) == value.SawText
}

// IsValue reports whether a cell holds a number, a date or a boolean.
func IsValue(cell []byte) bool { return filled(cell) && !isWord(cell) }

// ValueColumns counts the columns in which a row has a word, and the rows below have values but no word.
func ValueColumns(header Row, below []Row) (columns int) {
	for i, name := range header {
		if filled(name) && isWord(name) && holdsValues(below, i) {
			columns++
		}
	}
	return columns
}

func holdsValues(rows []Row, column int) (values bool) {
	for _, r := range rows {
		if column < len(r) && filled(r[column]) {
			if values = true; isWord(r[column]) {
				return false
			}
		}
	}
	return values
}
