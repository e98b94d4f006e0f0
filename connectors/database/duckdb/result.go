//go:build full

package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

type result struct {
	env       *connectors.Env
	ctx       context.Context
	unwatch   func()
	statement duck.PreparedStatement
	rows      *duck.Result
	shapes    []*columnLayout
	columns   []database.Column
}

func (r *result) execute(how func(duck.PreparedStatement, *duck.Result) duck.State) error {
	if r.rows = new(duck.Result); how(r.statement, r.rows) == duck.StateError {
		return failure(duck.ResultError(r.rows))
	}
	return nil
}

// describe learns the columns. One that was planned as opaque keeps the name of that type.
func (r *result) describe(planned []*columnLayout) error {
	if duck.ResultReturnType(*r.rows) != duck.ResultTypeQueryResult {
		return nil
	}
	for i := range duck.ColumnCount(r.rows) {
		s := shapeOf(duck.ColumnName(r.rows, i), duck.ColumnLogicalType(r.rows, i), 0)
		if s.opaque {
			return &stream.ConnectorError{
				Cause: fmt.Sprintf("column %q is %s, which is read as text only from a single SELECT", s.Name, s.native), Fix: "cast it to VARCHAR",
			}
		}
		if int(i) < len(planned) && planned[i].opaque {
			s.native = planned[i].native
		}
		r.shapes, r.columns = append(r.shapes, s), append(r.columns, database.Column{Field: s.Field, Native: s.spelled()})
	}
	return nil
}

func (r *result) Columns() []database.Column { return r.columns }

func (r *result) discard() {
	if r.rows != nil {
		duck.DestroyResult(r.rows)
	}
	r.rows = nil
	duck.DestroyPrepare(&r.statement)
}

func (r *result) Close() error {
	if r.unwatch != nil {
		r.unwatch()
	}
	r.unwatch = nil
	r.discard()
	return nil
}

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	c := &chunkBatcher{env: r.env, emit: emit, vectors: make([]vector, len(columns)), builders: make([]*stream.Builder, len(columns))}
	for i, column := range columns {
		c.vectors[i].columnLayout = r.shapes[column.Index]
		if t := &c.vectors[i].Type; t.Width() == 0 {
			c.builders[i], c.varying = stream.NewBuilder(r.env.Pool, t), append(c.varying, i)
			defer c.builders[i].Discard()
		} else {
			c.fixedBytes += t.Width()
		}
	}
	for r.ctx.Err() == nil {
		chunk := duck.FetchChunk(*r.rows)
		if chunk.Ptr == nil { // A failure ends the chunks too.
			if message := duck.ResultError(r.rows); strings.HasPrefix(message, "INTERRUPT") {
				// A thread that fails stops the others, and DuckDB may report only that.
				return &stream.ConnectorError{Cause: "the statement failed in another of DuckDB's threads", Fix: "run it with --threads 1 to see the cause"}
			} else if message != "" {
				return failure(message)
			}
			break
		}
		rows := int(duck.DataChunkGetSize(chunk))
		for i, column := range columns {
			c.vectors[i].view(duck.DataChunkGetVector(chunk, duck.IdxT(column.Index)), rows)
		}
		err := c.cut(rows)
		if duck.DestroyDataChunk(&chunk); err != nil {
			return err
		}
	}
	return r.ctx.Err()
}

// chunkBatcher cuts chunks into batches.
type chunkBatcher struct {
	env     *connectors.Env
	emit    connectors.Emit
	vectors []vector
	// builders has one for each column whose cells vary in length, and varying lists those.
	builders   []*stream.Builder
	varying    []int
	fixedBytes int
	done       int64
	scratch    []byte
}

func (c *chunkBatcher) cut(rows int) error {
	for from := 0; from < rows; {
		to, err := c.appendVarying(from, min(rows, from+c.env.MaxRows()))
		if err != nil {
			return err
		}
		batch := &stream.Batch{Rows: to - from, First: c.done, Columns: make([]arrow.ArrayData, len(c.vectors))}
		for i, builder := range c.builders {
			if builder != nil {
				batch.Columns[i] = builder.Finish()
			} else {
				batch.Columns[i] = c.vectors[i].fixedColumn(c.env.Pool, from, to)
			}
		}
		c.done, from, c.scratch = c.done+int64(batch.Rows), to, stream.Keep(c.scratch)
		if err := c.emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// appendVarying gives rows to the builders until they fill a batch, and returns the row that is next.
func (c *chunkBatcher) appendVarying(from, end int) (int, error) {
	room, largest := c.env.BatchBytes(len(c.vectors)), int(c.env.Budget.Row())
	row := from
	for ; row < end && room > 0; row++ {
		size := c.fixedBytes
		for _, i := range c.varying {
			v := &c.vectors[i]
			if v.null(row) {
				c.builders[i].AppendNull()
				continue
			}
			var cell []byte
			if v.verbatim {
				cell = v.bytes(row)
			} else {
				c.scratch = v.appendCell(c.scratch[:0], row)
				cell = c.scratch
			}
			if size += len(cell); size > largest {
				return row, c.env.Budget.CheckRow(fmt.Sprintf("row %d", c.done+int64(row-from)+1), int64(size))
			}
			c.builders[i].Append(cell)
		}
		room -= size
	}
	return row, nil
}
