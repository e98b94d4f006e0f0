// Package stream is what flows through the pipeline and what bounds it: batches of
// Arrow arrays, the pool that backs them, the memory budget, channel plumbing, stage
// statistics and the three error types. It is internal to rowdiff.
//
// A batch has one owner at a time. Sending it on a channel passes it on. A channel
// is closed only on success, so a failure never looks like a short table.
package stream

import (
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
)

// Side is one of the two tables.
type Side int

// The sides, usable as indexes.
const (
	Source Side = iota
	Target
)

// Sides lists both sides, for ranging over.
func Sides() [2]Side { return [2]Side{Source, Target} }

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

func (s Side) String() string { return [...]string{"source", "target"}[s] }

// Batch is some rows of a table, as one Arrow array per column.
//
// It differs from an arrow.Record in having no schema of its own: the plan holds
// the types, and a text column may be dictionary-encoded in one batch and plain
// in the next. Every array is made by [Pool.Column].
type Batch struct {
	Rows    int
	Columns []arrow.ArrayData
	// First counts the rows of the table that came before this batch.
	First int64

	shares atomic.Int32 // holders besides the first
	gate   *Gate
	held   int64
}

// Retain adds a holder, who may only read the batch and must call Release.
func (b *Batch) Retain() { b.shares.Add(1) }

// Release drops one holder. The last one frees the columns.
func (b *Batch) Release() {
	if b.shares.Add(-1) >= 0 {
		return
	}
	for _, column := range b.Columns {
		if column != nil {
			column.Release()
		}
	}
	b.Columns = nil
	if b.gate != nil {
		b.gate.leave(b.held)
	}
}

// Truncate keeps only the first rows of a batch that has one holder.
func (b *Batch) Truncate(rows int) {
	for i, column := range b.Columns {
		cut := array.NewSliceData(column, 0, int64(rows))
		if valid := cut.Buffers()[0]; valid != nil {
			cut.(*array.Data).SetNullN(rows - bitutil.CountSetBits(valid.Bytes(), 0, rows))
		}
		column.Release()
		b.Columns[i] = cut
	}
	b.Rows = rows
}

// Prefetch draws the batch into this core's cache. That is several times quicker than
// missing on each line, for a loop that reads all the columns at once.
func (b *Batch) Prefetch() {
	for _, column := range b.Columns {
		for _, buffer := range column.Buffers() {
			if buffer != nil && buffer.Len() <= BatchBytes {
				PrefetchAll(buffer.Bytes())
			}
		}
	}
}

// Bytes returns the size of the batch with every dictionary written out, near enough.
func (b *Batch) Bytes() int64 {
	var total int64
	for _, column := range b.Columns {
		for _, buffer := range column.Buffers() {
			if buffer != nil {
				total += int64(buffer.Len())
			}
		}
		if dictionary := dictionaryOf(column); dictionary != nil {
			total += int64(dictionary.Buffers()[2].Len()) * int64(b.Rows) / int64(max(b.Rows, dictionary.Len()))
		}
	}
	return total
}
