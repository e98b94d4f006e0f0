package database

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// Batcher makes batches for a driver that yields a row at a time. The driver appends a
// cell to each of Columns and calls EndRow, calls Flush after the last row, and defers Discard.
type Batcher struct {
	// Columns are those that were asked for, in order.
	Columns []*stream.Builder

	env         *connectors.Env
	emit        connectors.Emit
	rows, bytes int
	done        int64
	maxRows     int
	maxBytes    int
}

// NewBatcher returns a batcher that holds no memory yet.
func NewBatcher(env *connectors.Env, columns []connectors.Column, emit connectors.Emit) *Batcher {
	b := &Batcher{env: env, emit: emit, maxRows: env.MaxRows(), maxBytes: env.BatchBytes(len(columns))}
	for i := range columns {
		b.Columns = append(b.Columns, stream.NewBuilder(env.Pool, &columns[i].Type))
	}
	return b
}

// Row returns the number, from 1, of the row being appended.
func (b *Batcher) Row() int64 { return b.done + int64(b.rows) + 1 }

// EndRow completes a row, and emits the batch if that fills it.
func (b *Batcher) EndRow() error {
	before := b.bytes
	b.bytes = 0
	for _, column := range b.Columns {
		b.bytes += column.Bytes()
	}
	if size := int64(b.bytes - before); size > b.env.Budget.Row() {
		return b.env.Budget.CheckRow(fmt.Sprintf("row %d", b.Row()), size)
	}
	if b.rows++; b.rows < b.maxRows && b.bytes < b.maxBytes {
		return nil
	}
	return b.Flush()
}

// Flush emits the rows that are complete, if there are any.
func (b *Batcher) Flush() error {
	if b.rows == 0 {
		return nil
	}
	batch := &stream.Batch{Rows: b.rows, First: b.done, Columns: make([]arrow.ArrayData, len(b.Columns))}
	for i, column := range b.Columns {
		batch.Columns[i] = column.Finish()
	}
	b.done, b.rows, b.bytes = b.done+int64(b.rows), 0, 0
	return b.emit(batch)
}

// Discard frees the rows that have not been emitted.
func (b *Batcher) Discard() {
	for _, column := range b.Columns {
		column.Discard()
	}
}

// Unreadable is the error for a value in the current row that a warehouse sent in a form that cannot be read exactly.
func (b *Batcher) Unreadable(c *Column) error {
	return &stream.ConnectorError{
		Place: fmt.Sprintf("row %d", b.Row()),
		Cause: fmt.Sprintf("column %q has a %s value that rowdiff cannot read exactly", c.Name, c.Native),
		Fix:   "ignore the column, or cast it to text in a view",
	}
}
