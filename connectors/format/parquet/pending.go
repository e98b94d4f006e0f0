package parquet

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// pending is the decoded rows of a column whose cells vary in length. How many rows fit
// a batch is known only once every such column has been decoded, so rows can be left over.
type pending struct {
	pool *stream.Pool
	typ  *value.Type
	// parts has Valid and Offsets, or Values if they are indexes, at their full size.
	parts      stream.Parts
	dictionary *dictionary // what the rows are indexes into, or nil
	// cellSize is a running average of the bytes in a cell.
	cellSize float64
}

// reserve makes room for a number of rows in all. The dictionary must be that of the rows already held.
func (p *pending) reserve(rows int, d *dictionary) {
	parts := &p.parts
	p.dictionary = d
	if had := len(parts.Valid); 8*had < rows {
		parts.Valid = p.pool.Reallocate((rows+7)/8, parts.Valid)
		setAll(parts.Valid[had:])
	}
	switch {
	case d != nil:
		parts.Values = p.pool.Reallocate(max(4*rows, len(parts.Values)), parts.Values)
	case len(parts.Offsets) < 4*(rows+1):
		parts.Offsets = p.pool.Reallocate(4*(rows+1), parts.Offsets)
		p.offsets()[0] = 0
		p.growTo(len(parts.Values) + int(float64(rows-parts.Rows)*p.cellSize*1.05))
	}
}

// growTo makes room for a number of bytes of cells in all.
func (p *pending) growTo(size int) {
	p.parts.Values = p.pool.Reallocate(size, p.parts.Values)[:len(p.parts.Values)]
}

func (p *pending) offsets() []int32 { return stream.As[int32](p.parts.Offsets) }

// add appends a cell to a column without a dictionary.
func (p *pending) add(cell []byte) {
	parts := &p.parts
	if used := len(parts.Values); used+len(cell) > cap(parts.Values)-stream.Slack {
		p.growTo(max(used+len(cell), used+used/2))
	}
	parts.Values = append(parts.Values, cell...)
	parts.Rows++
	p.offsets()[parts.Rows] = int32(len(parts.Values))
}

// fit returns how many of the first rows to put in a batch: up to the one that reaches the limit in bytes.
func (p *pending) fit(rows, limit int) int {
	rows = min(rows, p.parts.Rows)
	var size int
	switch d := p.dictionary; {
	case d == nil:
		offsets := p.offsets()
		for rows > 1 && int(offsets[rows-1]) >= limit {
			rows--
		}
		size = int(offsets[rows])
	case d.longest <= limit/rows:
		size = len(d.cells.Values) / d.cells.Rows * rows
	default:
		rows, size = p.fitIndexes(rows, limit)
	}
	p.cellSize = (p.cellSize + float64(size)/float64(rows)) / 2
	return rows
}

// fitIndexes counts cells as they would be written out, since a later stage may do that.
func (p *pending) fitIndexes(rows, limit int) (fitting, size int) {
	offsets, valid := p.dictionary.cells.Offsets, p.parts.Valid
	for i, index := range stream.As[int32](p.parts.Values)[:rows] {
		size += int(offsets[index+1]-offsets[index]) * int(valid[i>>3]>>(i&7)&1)
		if size >= limit {
			return i + 1, size
		}
	}
	return rows, size
}

// take makes a column of the first rows, and keeps the others.
func (p *pending) take(rows int) arrow.ArrayData {
	head, left := p.parts, p.parts.Rows-rows
	p.parts = stream.Parts{}
	if left > 0 {
		p.keepTail(&head, rows, left)
	}
	head.Rows, head.Nulls, head.Valid = rows, head.Nulls-p.parts.Nulls, head.Valid[:(rows+7)/8]
	if p.dictionary != nil {
		head.Values, head.Dictionary = head.Values[:4*rows], p.dictionary.column
	} else {
		head.Values, head.Offsets = head.Values[:stream.As[int32](head.Offsets)[rows]], head.Offsets[:4*(rows+1)]
	}
	return p.pool.Column(p.typ, head)
}

func (p *pending) keepTail(all *stream.Parts, from, rows int) {
	tail := stream.Parts{Rows: rows, Valid: p.pool.AllValid(rows)}
	tail.Nulls = copyZeros(tail.Valid, 0, all.Valid, from, rows)
	var cells []byte
	if p.dictionary != nil {
		cells = all.Values[4*from : 4*all.Rows]
	} else {
		offsets := stream.As[int32](all.Offsets)[from : all.Rows+1]
		cells, tail.Offsets = all.Values[offsets[0]:], p.pool.Allocate(4*len(offsets))
		moved := stream.As[int32](tail.Offsets)
		for i, offset := range offsets {
			moved[i] = offset - offsets[0]
		}
	}
	tail.Values = append(p.pool.Allocate(len(cells))[:0], cells...)
	p.parts = tail
}

func (p *pending) discard() {
	p.pool.Free(p.parts.Valid)
	p.pool.Free(p.parts.Offsets)
	p.pool.Free(p.parts.Values)
	p.parts = stream.Parts{}
}
