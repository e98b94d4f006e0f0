package csv

import (
	"bytes"
	"math/bits"

	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream/value"
)

// record is one row from the start of a file.
type record struct {
	cells untyped.Row // without their quotes
	// line is the row as it is written, without its line end, and end is where the next row starts.
	line []byte
	end  int
	// tight says that a value without quotes follows a separator with no space between.
	tight bool
	// quoting says that a value on one line needed its quotes, or that the first has them.
	quoting bool
}

func (r record) blank() bool { return r.cells.Blank() }

func cellsOf(records []record) []untyped.Row {
	rows := make([]untyped.Row, len(records))
	for i, r := range records {
		rows[i] = r.cells
	}
	return rows
}

// fields calls use with the end of each field in text, until it returns false.
func (d *dialect) fields(text []byte, ended bool, use func(end int, last bool) bool) {
	scan := scanner{dialect: d}
	var block [1]marks
	lastLine := 0
	for i := 0; i*blockSize < len(text); i++ {
		scan.scanPlain(text, i, block[:])
		for ends := block[0].ends; ends != 0; ends &= ends - 1 {
			end, last := i*blockSize+bits.TrailingZeros64(ends), block[0].lineEnds&ends&-ends != 0
			if !use(end, last) {
				return
			}
			if last {
				lastLine = end + 1
			}
		}
	}
	if ended && lastLine < len(text) && !scan.inside {
		use(len(text), true)
	}
}

// skip returns where the text goes on after some rows. Comments do not count as rows.
func (d *dialect) skip(text []byte, ended bool, rows int) (at int) {
	d.fields(text, ended, func(end int, last bool) bool {
		if rows > 0 && last {
			if d.comment == nil || !bytes.HasPrefix(text[at:], d.comment) {
				rows--
			}
			at = min(end+1, len(text))
		}
		return rows > 0
	})
	if rows > 0 {
		return len(text)
	}
	return at
}

// records parses up to most whole rows after the first few, leaving out comments.
func (d *dialect) records(text []byte, ended bool, above, most int) (records []record) {
	offset := d.skip(text, ended, above)
	text = text[offset:]
	var r record
	start, from, total := 0, 0, 0
	d.fields(text, ended, func(end int, last bool) bool {
		cell, first := d.bare(text, from, end), from == start
		r.tight = r.tight || !first && len(cell) > 0 && text[from] != ' ' && text[from] != d.quote
		if from = end + 1; first && d.comment != nil && bytes.HasPrefix(text[start:], d.comment) {
			start = from
			return true
		}
		if first && !last && d.boxed && len(cell) == 0 {
			return true
		}
		if d.escape != 0 {
			cell = d.appendPlain(nil, cell)
		}
		if d.encloses() && len(cell) > 0 && cell[0] == d.quote {
			written := len(cell)
			cell, _ = d.unquote(nil, cell)
			r.quoting = r.quoting || len(cell) < written && bytes.IndexByte(cell, d.lineEnd) < 0 && (first || bytes.IndexByte(cell, d.separator) >= 0)
		}
		// A row with too many cells is ended here, to be refused without reading on.
		if r.cells = append(r.cells, cell); last || len(r.cells) > value.MaxColumns {
			r.line, r.end = bytes.TrimSuffix(text[start:end], []byte{'\r'}), offset+min(from, len(text))
			records, total, r, start = append(records, r), total+len(r.cells), record{cells: make(untyped.Row, 0, len(r.cells))}, from
		}
		return len(records) < most && total <= 2*value.MaxColumns
	})
	return records
}
