package arrow

import (
	"context"
	"errors"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/records"
	"github.com/rowdiff/rowdiff/stream"
)

// decoder turns the messages of one read into batches.
type decoder struct {
	loader
	schema       *schema
	converter    *records.Converter
	slots        []int               // the place of each column in a batch, or -1
	dictionaries map[int]*dictionary // those that the requested columns use
	// replaceable says that a dictionary may be sent anew, as in a stream and not in a file.
	replaceable bool
}

type dictionary struct {
	records.Dictionary
	holding holding
	sent    bool
}

// source yields the dictionaries and record batches of an input.
type source interface {
	// next returns a message that is valid until the next call, or nil after the last.
	next(ctx context.Context) (*message, error)
	// progress returns the share of the input that has been read, given that of the
	// current message, and whether that is known.
	progress(part float64) (float64, bool)
	close()
}

func newDecoder(t *table, m *memory, columns []connectors.Column) *decoder {
	d := &decoder{
		loader: loader{memory: m}, schema: t.schema, replaceable: !t.file,
		converter:    records.NewConverter(t.converted, columns, t.env),
		slots:        slices.Repeat([]int{-1}, len(t.schema.columns)),
		dictionaries: map[int]*dictionary{},
	}
	for slot, column := range columns {
		d.slots[column.Index] = slot
		d.need(t.schema.columns[column.Index])
	}
	return d
}

// need notes the dictionaries that a field uses.
func (d *decoder) need(f *field) {
	if f.values != nil && d.dictionaries[f.id] == nil {
		d.dictionaries[f.id] = new(dictionary)
		d.need(d.schema.dictionaries[f.id])
	}
	for _, child := range f.children {
		d.need(child)
	}
}

func (d *decoder) close() {
	for _, dict := range d.dictionaries {
		dict.Reset()
		d.release(&dict.holding)
	}
	d.expander.close()
}

// run decodes every message. An error from emit is returned as it is.
func (d *decoder) run(ctx context.Context, src source, req *connectors.Request, emit connectors.Emit) error {
	report := func(part float64) {
		if share, known := src.progress(part); known && req.Progress != nil {
			req.Progress(share)
		}
	}
	for ctx.Err() == nil {
		m, err := src.next(ctx)
		switch {
		case err != nil:
		case m == nil:
			report(1)
			return nil
		case m.kind == dictionaryMessage:
			err = d.dictionary(m)
		case m.kind == recordMessage:
			if err := d.record(ctx, m, report, emit); err != nil {
				return err
			}
		default:
			err = errors.New("a message after the schema is neither a record batch nor a dictionary")
		}
		if err != nil {
			return unreadable(ctx, d.name, err)
		}
	}
	return context.Cause(ctx)
}

func (d *decoder) dictionary(m *message) error {
	id, delta := m.header.number(0, 8, 0), m.header.number(2, 1, 0) != 0
	values, dict := d.schema.dictionaries[id], d.dictionaries[id]
	if values == nil {
		return errors.New("a dictionary belongs to no column")
	}
	slot := 0
	if dict == nil {
		slot = -1
	}
	lay, err := parseLayout(m, m.header.child(1), []*field{values}, []int{slot}, d.dictionaries)
	switch {
	case err != nil || dict == nil:
		return err
	case delta && !dict.sent:
		return errors.New("a dictionary is extended before it is sent")
	case !delta && dict.sent && !d.replaceable:
		return errors.New("a dictionary is replaced, which only a stream may do")
	case !delta:
		dict.Reset()
		d.release(&dict.holding)
	}
	if err := d.whole("the dictionaries", lay, &m.body, &dict.holding); err != nil {
		return err
	}
	dict.Append(lay.arrays[0])
	dict.sent = true
	return nil
}

func (d *decoder) record(ctx context.Context, m *message, report func(part float64), emit connectors.Emit) error {
	var h holding
	defer d.release(&h)
	lay, err := parseLayout(m, m.header, d.schema.columns, d.slots, d.dictionaries)
	if err == nil {
		err = d.loader.record(lay, &m.body, &h)
	}
	if err != nil {
		return unreadable(ctx, d.name, err)
	}
	done, spare := 0, d.spare()
	return d.converter.Arrays(ctx, lay.rows, lay.arrays, func(b *stream.Batch) error {
		if d.spare() < spare/2 { // Long cells have left their windows wide.
			d.dropWindows(&h)
		}
		done += b.Rows
		report(float64(done) / float64(lay.rows))
		return emit(b)
	})
}
