//go:build full

package snowflake

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// result is a statement that has finished, so giving it up needs no word to the server.
type result struct {
	ctx     context.Context
	env     *connectors.Env
	loader  gosnowflake.ArrowStreamLoader
	columns []column

	wanted  []connectors.Column
	batcher *database.Batcher
	scratch []byte
}

func (r *result) Close() error { return nil }

func (r *result) Columns() []database.Column { return database.Columns(r.columns) }

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	r.wanted, r.batcher = columns, database.NewBatcher(r.env, columns, emit)
	defer r.batcher.Discard()
	chunks, err := r.loader.GetBatches()
	if err != nil {
		return damaged(err)
	}
	if format, ok := r.loader.(gosnowflake.QueryResultFormatProvider); ok && format.QueryResultFormat() != "arrow" {
		err = r.readText(len(chunks) > 0)
	} else {
		err = r.readChunks(chunks)
	}
	if err != nil {
		return err
	}
	if rows := r.batcher.Row() - 1; rows != r.loader.TotalRows() {
		return miscounted("the result", rows, r.loader.TotalRows())
	}
	return r.batcher.Flush()
}

func damaged(err error) error {
	return &stream.ConnectorError{Cause: fmt.Sprintf("the result is damaged: %v", err), Fix: "run again"}
}

func miscounted(what string, rows, stated int64) error {
	return &stream.ConnectorError{
		Cause: fmt.Sprintf("%s has %s, and Snowflake said that it has %d", what, stream.Count(rows, "row"), stated), Fix: "run again",
	}
}

func (r *result) readChunks(chunks []gosnowflake.ArrowStreamBatch) error {
	held := spool{env: r.env}
	defer held.close()
	for i := range chunks {
		stated, before := chunks[i].NumRows(), r.batcher.Row()
		content, err := held.fetch(r.ctx, &chunks[i])
		if err != nil {
			return err
		}
		if err := r.readChunk(content); err != nil {
			return err
		}
		if rows := r.batcher.Row() - before; rows != stated {
			return miscounted(fmt.Sprintf("part %d of the result", i+1), rows, stated)
		}
	}
	return nil
}

func (r *result) readChunk(content io.Reader) error {
	memory := &allocator{env: r.env}
	defer func() { memory.charge(-memory.held) }()
	reader, err := ipc.NewReader(content, ipc.WithAllocator(memory), ipc.WithBodySizeLimit(0), ipc.WithMetadataSizeLimit(r.env.Budget.Reader()))
	if err != nil {
		return damaged(err)
	}
	defer reader.Release()
	if reader.Schema().NumFields() != len(r.columns) {
		return damaged(fmt.Errorf("a part has %d columns in place of %d", reader.Schema().NumFields(), len(r.columns)))
	}
	for reader.Next() {
		if err := cmp.Or(r.ctx.Err(), r.readRecord(reader.RecordBatch())); err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return cmp.Or(memory.refusal, damaged(err))
	}
	return nil
}

func (r *result) readRecord(record arrow.RecordBatch) error {
	arrays, readers := make([]arrow.Array, len(r.wanted)), make([]cells, len(r.wanted))
	for i, c := range r.wanted {
		arrays[i] = record.Column(c.Index)
		readers[i] = r.columns[c.Index].cells(arrays[i])
	}
	for row := range int(record.NumRows()) {
		if err := r.appendRow(arrays, readers, row); err != nil {
			return err
		}
		if err := r.batcher.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

func (r *result) appendRow(arrays []arrow.Array, readers []cells, row int) (err error) {
	defer func() { // The library does not check that an array's buffers are as long as it says.
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	for i, builder := range r.batcher.Columns {
		fits := false
		if arrays[i].IsNull(row) {
			builder.AppendNull()
		} else if r.scratch, fits = readers[i](stream.Keep(r.scratch), row); fits {
			builder.Append(r.scratch)
		} else {
			return r.batcher.Unreadable(&r.columns[r.wanted[i].Index].Column)
		}
	}
	return nil
}

// readText reads a result in JSON, which is how a status or a count may come. Snowflake
// rounds floats in it, so anything more is refused.
func (r *result) readText(chunked bool) error {
	notArrow := &stream.ConnectorError{
		Cause: "Snowflake sent the rows as JSON, which loses digits, though it was asked for Arrow",
		Fix:   "ask the account's administrator to let GO_QUERY_RESULT_FORMAT be ARROW",
	}
	if chunked {
		return notArrow
	}
	for _, row := range r.loader.JSONData() {
		if len(row) != len(r.columns) {
			return damaged(fmt.Errorf("a row has %d columns in place of %d", len(row), len(r.columns)))
		}
		for i, c := range r.wanted {
			convert, fits := sqldriver.Bytes, false
			switch {
			case row[c.Index] == nil:
				r.batcher.Columns[i].AppendNull()
				continue
			case c.Type.Kind == value.Decimal:
				convert = sqldriver.Decimal
			case c.Type.Kind != value.Text:
				return notArrow
			}
			if r.scratch, fits = convert(r.scratch[:0], &r.wanted[i].Type, *row[c.Index]); !fits {
				return r.batcher.Unreadable(&r.columns[r.wanted[i].Index].Column)
			}
			r.batcher.Columns[i].Append(r.scratch)
		}
		if err := r.batcher.EndRow(); err != nil {
			return err
		}
	}
	return nil
}
