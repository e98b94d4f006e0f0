package json

import (
	"io"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type writer struct {
	w     io.Writer
	array bool
	// leads holds the text before each value: its key, and a comma for all but the first.
	leads   [][]byte
	pending []byte
	begun   bool
}

// NewArrayWriter writes one array, with a record on each line. It is a stream.NewWriter.
func NewArrayWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	return newWriter(w, fields, true), nil
}

// NewLinesWriter writes NDJSON. It is a stream.NewWriter.
func NewLinesWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	return newWriter(w, fields, false), nil
}

func newWriter(w io.Writer, fields []value.Field, array bool) *writer {
	out := &writer{w: w, array: array}
	for i := range fields {
		var lead []byte
		if i > 0 {
			lead = []byte{','}
		}
		out.leads = append(out.leads, append(value.AppendJSONString(lead, []byte(fields[i].Name)), ':'))
	}
	if array {
		out.pending = []byte{'['}
	}
	return out
}

func (w *writer) Write(row []value.Value) error {
	if w.pending, w.begun = w.appendRecord(w.pending, row, w.begun), true; len(w.pending) < 64<<10 {
		return nil
	}
	return w.Flush()
}

func (w *writer) appendRecord(out []byte, row []value.Value, follows bool) []byte {
	if w.array {
		if follows {
			out = append(out, ',')
		}
		out = append(out, '\n')
	}
	out = append(out, '{')
	var last []byte
	for i := range row {
		out = append(out, w.leads[i]...)
		// In a table of differences a target's value follows its source's, and most often equals it.
		if start := len(out); i > 0 && row[i].Kind == row[i-1].Kind && row[i].Identical(&row[i-1]) {
			out = append(out, last...)
		} else {
			out = value.AppendJSON(out, &row[i])
			last = out[start:]
		}
	}
	if out = append(out, '}'); !w.array {
		out = append(out, '\n')
	}
	return out
}

func (w *writer) NewPart() stream.Part { return &part{whole: w} }

// part holds records as they are written after others.
type part struct {
	whole   *writer
	records []byte
}

func (p *part) Write(row []value.Value) error {
	p.records = p.whole.appendRecord(p.records, row, true)
	return nil
}

func (p *part) Encode() error { return nil }

func (p *part) Append() error {
	w, records := p.whole, p.records
	if p.records = records[:0]; len(records) == 0 {
		return nil
	}
	if w.array && !w.begun {
		records = records[len(","):]
	}
	w.begun = true
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := w.w.Write(records)
	return err
}

func (w *writer) Flush() (err error) {
	if len(w.pending) > 0 {
		_, err = w.w.Write(w.pending)
	}
	w.pending = stream.Keep(w.pending)
	return err
}

func (w *writer) Close() error {
	if w.array {
		w.pending = append(w.pending, "\n]\n"...)
	}
	return w.Flush()
}
