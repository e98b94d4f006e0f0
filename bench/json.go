package bench

import (
	"io"

	"github.com/rowdiff/rowdiff/stream/value"
)

// jsonEncoder writes a record on each line, in an array or not.
type jsonEncoder struct {
	w       io.Writer
	columns []column
	keys    [][]byte
	// before is the text ahead of the next record, between that of later ones, and after the end.
	before, between, after string
	pending                []byte
}

func newJSON(w io.Writer, columns []column) encoder {
	return &jsonEncoder{w: w, columns: columns, keys: jsonKeys(columns), pending: []byte("["), between: ",\n", after: "]\n"}
}

func newNDJSON(w io.Writer, columns []column) encoder {
	return &jsonEncoder{w: w, columns: columns, keys: jsonKeys(columns), between: "\n", after: "\n"}
}

func jsonKeys(columns []column) (keys [][]byte) {
	for i := range columns {
		keys = append(keys, append(value.AppendJSONString(nil, []byte(columns[i].name)), ':'))
	}
	return keys
}

func (e *jsonEncoder) write(rows int) error {
	out := e.pending
	for r := range rows {
		out, e.before = append(append(out, e.before...), '{'), e.between
		for i := range e.columns {
			switch c := &e.columns[i]; {
			case c.isNull(r):
				out = append(append(out, e.keys[i]...), "null"...)
			case c.kind == text:
				out = value.AppendJSONString(append(out, e.keys[i]...), c.text(r))
			case c.kind == date || c.kind == timestamp:
				out = append(c.appendCell(append(append(out, e.keys[i]...), '"'), r), '"')
			default:
				out = c.appendCell(append(out, e.keys[i]...), r)
			}
			out = append(out, ',')
		}
		out[len(out)-1] = '}'
	}
	e.pending = out[:0]
	_, err := e.w.Write(out)
	return err
}

func (e *jsonEncoder) close() error {
	_, err := e.w.Write(append(e.pending, e.after...))
	return err
}
