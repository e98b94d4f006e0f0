package bench

import (
	"bytes"
	"io"
)

type csvEncoder struct {
	w       io.Writer
	columns []column
	// risky marks the columns in which some cell of the chunk needs quotes.
	risky   []bool
	pending []byte
}

func newCSV(w io.Writer, columns []column) encoder {
	e := &csvEncoder{w: w, columns: columns, risky: make([]bool, len(columns))}
	for i := range columns {
		e.pending = append(append(e.pending, columns[i].name...), ',')
	}
	e.pending[len(e.pending)-1] = '\n'
	return e
}

func (e *csvEncoder) write(rows int) error {
	for i := range e.columns {
		e.risky[i] = needsQuotes(e.columns[i].chars)
	}
	out := e.pending
	for r := range rows {
		for i := range e.columns {
			if c := &e.columns[i]; e.risky[i] && needsQuotes(c.text(r)) {
				out = appendQuoted(out, c.text(r))
			} else {
				out = c.appendCell(out, r)
			}
			out = append(out, ',')
		}
		out[len(out)-1] = '\n'
	}
	e.pending = out
	return e.flush()
}

// close still has the header to write if there were no rows.
func (e *csvEncoder) close() error { return e.flush() }

func (e *csvEncoder) flush() (err error) {
	if len(e.pending) > 0 {
		_, err = e.w.Write(e.pending)
	}
	e.pending = e.pending[:0]
	return err
}

func needsQuotes(b []byte) bool {
	return bytes.IndexByte(b, ',') >= 0 || bytes.IndexByte(b, '"') >= 0 || bytes.IndexByte(b, '\n') >= 0
}

func appendQuoted(dst, cell []byte) []byte {
	dst = append(dst, '"')
	for at := bytes.IndexByte(cell, '"'); at >= 0; at = bytes.IndexByte(cell, '"') {
		dst, cell = append(append(dst, cell[:at+1]...), '"'), cell[at+1:]
	}
	return append(append(dst, cell...), '"')
}
