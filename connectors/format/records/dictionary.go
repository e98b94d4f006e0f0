package records

import (
	"sort"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stream"
)

// mostEntries is the length of the largest dictionary that stays one in a batch. The
// stages work on every entry, so a longer one would cost more than the batch's rows.
const mostEntries = 8192

// Dictionary is the values that encoded arrays index. The zero value has none.
// Its buffers must be whole. Reset it when it is no longer needed.
type Dictionary struct {
	parts   []part
	entries int

	// column is the values as batches share them, if converted is set and they suit.
	column    arrow.ArrayData
	converted bool
}

// part is a dictionary's first values, or a later addition to them.
type part struct {
	values  Array
	first   int
	checked bool
}

// Append adds values after those that the dictionary has.
func (d *Dictionary) Append(values Array) {
	d.forget()
	d.parts = append(d.parts, part{values: values, first: d.entries})
	d.entries += values.Len
}

// Reset empties the dictionary. Batches that were made from it stay valid.
func (d *Dictionary) Reset() {
	d.forget()
	d.parts, d.entries = nil, 0
}

func (d *Dictionary) forget() {
	if d.column != nil {
		d.column.Release()
	}
	d.column, d.converted = nil, false
}

// find returns where an entry is.
func (d *Dictionary) find(s *shape, index int) (cell, error) {
	if index < 0 || index >= d.entries {
		return cell{}, errIndex
	}
	p := &d.parts[0]
	if len(d.parts) > 1 {
		p = &d.parts[sort.Search(len(d.parts), func(i int) bool { return d.parts[i].first > index })-1]
	}
	if !p.checked {
		if err := p.values.check(s); err != nil {
			return cell{}, err
		}
		p.checked = true
	}
	return cell{s, &p.values, index - p.first}, nil
}

// share converts a dictionary of text or bytes for batches to share, if that is
// worth it for a record with so many rows. Otherwise each row's value is written out.
func (c *Converter) share(s *shape, d *Dictionary, rows int) {
	if d.converted || d.entries <= 0 || d.entries > min(rows, mostEntries) {
		return
	}
	d.converted = true
	builder := stream.NewBuilder(c.env.Pool, &s.typ)
	defer builder.Discard()
	for index := range d.entries {
		entry, err := d.find(s, index)
		// A bad entry is reported by the row that uses it, if any does.
		if err != nil || c.appendCell(builder, entry, stream.BatchBytes) != nil {
			return
		}
	}
	if d.column = builder.Finish(); d.column.NullN() > 0 {
		d.column.Release()
		d.column = nil
	}
}
