package json

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// column is what one worker knows of a field.
type column struct {
	// lead is the text, already checked, that last ran from this field's value to that of next.
	lead []byte
	next *column
	// record is the latest record to have the field.
	record int64
	// builder is nil unless the column is read.
	builder *stream.Builder
	untyped.Converter
	name string
}

// longestLead keeps long keys and deep indents from being held once for every column.
const longestLead = 128

// record reads the object that opens at a place.
func (w *worker) record(at int) (end int, err error) {
	data, start, previous, filled := w.data, at, &w.opening, 0
	w.records++
	for at++; ; {
		c, lead := previous.next, previous.lead
		if c != nil && len(lead) <= len(data)-at && string(data[at:at+len(lead)]) == string(lead) {
			at = skipSpace(data, at+len(lead))
		} else if c, at, err = w.member(at, previous); err != nil {
			return 0, err
		} else if c == nil {
			break
		}
		if c.record == w.records {
			return 0, repeatedKey(w.place(at), []byte(c.name))
		}
		if c.record, previous = w.records, c; c.builder != nil {
			filled++
		}
		if at, err = w.cell(at, c); err != nil {
			return 0, err
		}
	}
	if filled < len(w.wanted) {
		for _, c := range w.wanted {
			if c.record != w.records {
				c.builder.AppendNull()
			}
		}
	}
	return at, w.checkRow(start, at-start)
}

// member reads up to the next value of a record, and learns the way there. At the
// record's end it returns no column.
func (w *worker) member(from int, previous *column) (c *column, end int, err error) {
	at := skipSpace(w.data, from)
	switch {
	case w.peek(at) == '}':
		return nil, at + 1, nil
	case previous == &w.opening:
	case w.peek(at) == ',':
		at = skipSpace(w.data, at+1)
	default:
		return nil, 0, w.unexpected(at, "a comma or }")
	}
	name, end, err := w.key(at)
	if err != nil {
		return nil, 0, err
	}
	if c = w.byName[string(name)]; c == nil {
		if c, err = w.discover(at, string(name)); err != nil {
			return nil, 0, err
		}
	}
	if end-from <= longestLead {
		previous.lead, previous.next = append(previous.lead[:0], w.data[from:end]...), c
	}
	return c, end, nil
}

// discover meets a field that the table did not have when the pass began.
func (w *worker) discover(at int, name string) (*column, error) {
	listed := w.options.Columns == nil || slices.Contains(w.options.Columns, name)
	if w.pass.emit != nil && listed {
		return nil, &connectors.LateValue{ConnectorError: w.fault(at,
			fmt.Sprintf("has the field %q, which the first records lack, and the input cannot be read again", name),
			fmt.Sprintf("declare it with the option schema_overrides: {%q: String}, or read it from a file", name))}
	}
	if err := w.env.CheckColumns(w.info.Name, len(w.columns)+1); err != nil {
		return nil, err
	}
	if w.nameBytes += int64(len(name)); w.nameBytes > w.env.Budget.Reader()/4 {
		return nil, w.env.Budget.CheckReader(w.info.Name, "the names of its fields", 4*w.nameBytes+4)
	}
	return w.add(name), nil
}

func (w *worker) add(name string) *column {
	c := &column{name: name}
	w.columns, w.byName[name] = append(w.columns, c), c
	return c
}

// cell reads a field's value.
func (w *worker) cell(at int, c *column) (end int, err error) {
	var text []byte
	var spelling value.Evidence
	switch w.peek(at) {
	case '"':
		if text, end, err = w.text(at); err != nil {
			return 0, err
		}
		switch {
		case c.builder != nil && c.Column.Type.Kind == value.Text:
			c.builder.Append(text)
			return end, nil
		case c.builder != nil && c.Field.Untyped && c.Column.Type.Kind.Instant():
			if cell, ok := c.ConvertInstant(text, 0); ok {
				c.builder.Append(cell)
				return end, nil
			}
		case c.builder == nil && w.pass.emit != nil:
			return end, nil
		}
		spelling = value.ClassifyString(text)
	case '[', '{':
		return w.nestedCell(at, c)
	default:
		if spelling, end, err = w.bare(at); err != nil {
			return 0, err
		}
		text = w.data[at:end]
	}
	switch {
	case c.builder == nil:
		c.Seen, w.scalars = c.Seen|spelling, true
	case spelling == 0:
		c.builder.AppendNull()
	case c.Column.Type.Kind == value.Number && c.Admits(spelling):
		c.builder.Append(text)
	default:
		err = w.convert(at, c, text, spelling)
	}
	return end, err
}

func (w *worker) nestedCell(at int, c *column) (end int, err error) {
	if w.huge && w.room == nil { // Growing to this size step by step would leave several times as much garbage.
		w.room = w.env.Pool.Allocate(len(w.data) + len(w.data)/16)
		w.nested = w.room
	}
	w.nested, w.keys = w.nested[:0], w.keys[:0]
	if end, err = w.encode(at, 0); err != nil {
		return 0, err
	}
	v, _ := value.NextNested(w.nested)
	spelling := value.SawStruct
	if v.Kind == value.List {
		spelling = value.SawList
	}
	switch {
	case c.builder == nil:
		c.Seen |= spelling
	case c.Column.Type.Kind == v.Kind && c.Admits(spelling):
		c.builder.Append(w.nested)
	default:
		w.compact = value.AppendJSON(w.compact[:0], &v)
		err = w.convert(at, c, w.compact, spelling)
	}
	return end, err
}

func (w *worker) convert(at int, c *column, text []byte, spelling value.Evidence) error {
	if cell, ok := c.Convert(text, spelling); ok {
		c.builder.Append(cell)
		return nil
	}
	err := c.Refusal(w.place(at), text)
	var refusal *stream.ConnectorError
	if !c.Field.Untyped && errors.As(err, &refusal) { // The usual advice names an option that only CSV has.
		refusal.Fix = "read it as String and clean it with a rule"
	}
	return err
}
