package parquet

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/stream"
)

var errIndex = errors.New("a page points outside its dictionary")

// dictionary is the distinct values of a chunk, as a column that batches may share.
type dictionary struct {
	memory  lease
	column  arrow.ArrayData
	cells   stream.Vector
	longest int // of the cells, if they vary
}

// newDictionary decodes a dictionary page with buffers from scratch. It returns nil for an empty one.
func newDictionary(l *leaf, scratch *lease, h *format.DictionaryPageHeader, body []byte) (*dictionary, error) {
	if h.NumValues < 0 || h.Encoding != format.Plain && h.Encoding != plainDictionary {
		return nil, fmt.Errorf("a dictionary has %d values in the encoding %s", h.NumValues, h.Encoding)
	}
	if h.NumValues == 0 {
		return nil, nil
	}
	values, err := l.decodeValues(scratch, format.Plain, body, int(h.NumValues))
	if err != nil {
		return nil, err
	}
	d := &dictionary{memory: lease{account: scratch.account}}
	parts := stream.Parts{Rows: int(h.NumValues)}
	if l.typ.Width() == 0 {
		err = d.copyVarying(&parts, values)
	} else {
		parts.Values, err = d.memory.allocate(int64(len(values)))
		copy(parts.Values, values)
	}
	if err != nil {
		d.memory.release()
		return nil, err
	}
	d.memory.disown()
	d.column = scratch.account.pool.Column(l.typ, parts)
	d.cells = stream.View(l.typ, d.column)
	return d, nil
}

func (d *dictionary) copyVarying(parts *stream.Parts, values []byte) (err error) {
	size := int64(len(values)) - 4*int64(parts.Rows)
	if size < 0 {
		return errFewValues
	}
	if parts.Offsets, err = d.memory.allocate(4 * (int64(parts.Rows) + 1)); err != nil {
		return err
	}
	if parts.Values, err = d.memory.allocate(size); err != nil {
		return err
	}
	offsets := stream.As[int32](parts.Offsets)
	offsets[0] = 0
	rows, rest := copyCells(parts.Values, offsets, values, nil, 0)
	if rows < parts.Rows {
		return errFewValues
	}
	parts.Values = parts.Values[:offsets[rows]]
	for i := range rows {
		d.longest = max(d.longest, int(offsets[i+1]-offsets[i]))
	}
	return checkPadding(rest)
}

// release does nothing to nil.
func (d *dictionary) release() {
	if d != nil {
		d.memory.release()
		d.column.Release()
	}
}
