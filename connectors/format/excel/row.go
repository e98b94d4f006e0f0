package excel

import (
	"fmt"
	"math"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// The size of a sheet in Excel. Some programs write more rows, and those are read.
const (
	mostColumns = excelize.MaxColumns
	mostRows    = excelize.TotalRows
)

// doubt is a reason not to take a cell at its word.
type doubt uint8

const (
	sure doubt = iota
	// uncalculated is a formula that was saved with no result.
	uncalculated
	// placeholder is a formula's result that looks like what a library writes in place of one.
	placeholder
	// before1900 is a date whose day 0 depends on the program that wrote it.
	before1900
	doubts
)

// cell is a cell that is not NULL. Its text is a part of its row's.
type cell struct {
	column     int
	start, end int
	spelling   value.Evidence
	doubt      doubt
}

// empty reports whether the cell is the empty string, which looks like no cell at all.
func (c *cell) empty() bool { return c.start == c.end && c.doubt != uncalculated }

// row holds the cells of one row, from left to right.
type row struct {
	index int
	cells []cell
	text  []byte
	// progress is the share of the sheet that has been read.
	progress float64
}

func (r *row) reset(index int) { r.index, r.cells, r.text = index, r.cells[:0], stream.Keep(r.text) }

func (r *row) textOf(c *cell) []byte { return r.text[c.start:c.end] }

// pending returns the text that has been appended since the last cell.
func (r *row) pending() []byte {
	if len(r.cells) == 0 {
		return r.text
	}
	return r.text[r.cells[len(r.cells)-1].end:]
}

// add makes a cell of the pending text.
func (r *row) add(column int, spelling value.Evidence, d doubt) {
	r.cells = append(r.cells, cell{column, len(r.text) - len(r.pending()), len(r.text), spelling, d})
}

func (r *row) addString(column int) { r.add(column, value.ClassifyString(r.pending()), sure) }

func (r *row) addBool(column int, truth bool) {
	r.text = strconv.AppendBool(r.text, truth)
	r.add(column, value.SawBool, sure)
}

// addNumber adds a stored double as what its number format says that it is.
func (r *row) addNumber(column int, f float64, m meaning, epoch1904 bool) {
	if m != plainNumber && r.addSerial(column, f, m, epoch1904) {
		return
	}
	switch size := math.Abs(f); {
	case size < 1<<53 && f == math.Trunc(f):
		r.text = strconv.AppendInt(r.text, int64(f), 10)
	case size >= 1e-5 && size < 1e21:
		r.text = strconv.AppendFloat(r.text, f, 'f', -1, 64)
	default:
		v := value.OfFloat(f)
		r.text = value.AppendText(r.text, &v)
	}
	r.add(column, value.ClassifyNumber(r.pending()), sure)
}

func (r *row) blank() bool { return r.lastFilled() < 0 }

// lastFilled returns the column of the last cell that is not empty, or -1.
func (r *row) lastFilled() int {
	for i := len(r.cells) - 1; i >= 0; i-- {
		if !r.cells[i].empty() {
			return r.cells[i].column
		}
	}
	return -1
}

// size is about the room that the row takes in a batch, or in a CSV file.
func (r *row) size() int { return len(r.text) + 4*len(r.cells) }

// columnName returns the letters of a column.
func columnName(column int) string {
	letters, _ := excelize.ColumnNumberToName(min(column+1, mostColumns)) // It is in range.
	return letters
}

func cellName(row, column int) string { return fmt.Sprintf("%s%d", columnName(column), row+1) }

// parseCellName reads a reference such as B7.
func parseCellName(name []byte) (row, column int, ok bool) {
	i := 0
	for ; i < len(name) && i < 3 && name[i]|0x20-'a' < 26; i++ {
		column = 26*column + int(name[i]|0x20-'a') + 1
	}
	row, ok = parseCount(name[i:])
	return row - 1, column - 1, ok && row > 0 && column > 0 && column <= mostColumns
}

// parseCount reads a number that is only digits.
func parseCount(digits []byte) (int, bool) {
	n, rest, ok := value.ScanDigits(digits, 1, 9)
	return n, ok && len(rest) == 0
}
