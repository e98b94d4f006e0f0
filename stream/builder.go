package stream

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Builder makes columns of one type a cell at a time, in buffers from the pool.
// After Finish it starts the next column with room for as much as the last held.
type Builder struct {
	pool    *Pool
	typ     *value.Type
	width   int
	parts   Parts
	offsets []int32 // the view of parts.Offsets
	room    int     // rows that Valid and Offsets can take
	scratch []byte

	lastRows, lastBytes int
}

// NewBuilder returns an empty builder, which holds no memory until it is used.
func NewBuilder(pool *Pool, t *value.Type) *Builder {
	return &Builder{pool: pool, typ: t, width: t.Width()}
}

// Rows returns the number of cells appended since the last Finish.
func (b *Builder) Rows() int { return b.parts.Rows }

// Bytes returns the size of the cells appended since the last Finish.
func (b *Builder) Bytes() int { return len(b.parts.Values) }

// Append adds a cell in the layout of the builder's type.
func (b *Builder) Append(cell []byte) {
	p := &b.parts
	if p.Rows == b.room || len(cell) > cap(p.Values)-Slack-len(p.Values) {
		b.grow(len(cell))
	}
	p.Values = append(p.Values, cell...)
	p.Rows++
	if b.width == 0 {
		b.offsets[p.Rows] = int32(len(p.Values))
	}
}

// AppendNull adds a NULL.
func (b *Builder) AppendNull() {
	var zeros [32]byte
	b.Append(zeros[:b.width])
	b.parts.SetNull(b.parts.Rows - 1)
}

// AppendValue adds a value that is NULL or of the builder's type.
func (b *Builder) AppendValue(v *value.Value) {
	if v.Kind == value.Null {
		b.AppendNull()
		return
	}
	b.scratch = value.AppendCell(b.scratch[:0], b.typ, v)
	b.Append(b.scratch)
}

func (b *Builder) grow(cell int) {
	p := &b.parts
	if p.Rows == b.room {
		b.room = max(64, 2*b.room, b.lastRows)
		valid := b.pool.AllValid(b.room)
		copy(valid, p.Valid)
		b.pool.Free(p.Valid)
		p.Valid = valid
		if b.width == 0 {
			p.Offsets = b.pool.Reallocate(4*(b.room+1), p.Offsets)
			b.offsets = As[int32](p.Offsets)
			b.offsets[0] = 0
		}
	}
	if used := len(p.Values); used+cell > cap(p.Values)-Slack {
		p.Values = b.pool.Reallocate(max(used+cell, used+used/2, b.lastBytes), p.Values)[:used]
	}
}

// Finish returns the column, and leaves the builder empty.
func (b *Builder) Finish() arrow.ArrayData {
	if b.room == 0 {
		b.grow(0)
	}
	p := b.parts
	p.Valid = p.Valid[:(p.Rows+7)/8]
	if b.width == 0 {
		p.Offsets = p.Offsets[:4*(p.Rows+1)]
	}
	b.lastRows, b.lastBytes = p.Rows, min(len(p.Values), BatchBytes)
	b.parts, b.offsets, b.room, b.scratch = Parts{}, nil, 0, Keep(b.scratch)
	return b.pool.Column(b.typ, p)
}

// Discard frees an unfinished column. It does nothing after Finish.
func (b *Builder) Discard() {
	b.pool.Free(b.parts.Valid)
	b.pool.Free(b.parts.Offsets)
	b.pool.Free(b.parts.Values)
	b.parts, b.offsets, b.room = Parts{}, nil, 0
}

// Keep empties a scratch buffer for reuse, or drops it if a huge cell has grown it.
func Keep(scratch []byte) []byte {
	if cap(scratch) > 4*BatchBytes {
		return nil
	}
	return scratch[:0]
}
