package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// overflow says that cells need at least so many bytes more than there is room for.
type overflow int

func (overflow) Error() string { return "is too large" }

// Converter cuts the records of one read into batches, which are copies in buffers
// from the pool. It holds none of the pool's memory between calls.
//
// The size of a nested or encoded cell is not known until it has been written out.
// So the rows for a batch are guessed from the batch before, and a batch that
// reaches twice the size aimed for is dropped and tried again with fewer.
type Converter struct {
	schema  *Schema
	env     *connectors.Env
	columns []column
	target  int // bytes to aim for in a batch
	fixed   int // bytes that a row takes whatever its values
	guess   int // rows to try in the next batch
	done    int64
	byCell  bool // turns the bulk paths off, for their tests

	scratch [64]byte // one scalar cell; the longest is an interval
	nested  []byte
}

type column struct {
	name    string
	index   int
	shape   *shape
	builder *stream.Builder
}

// NewConverter returns a converter for some columns of a table, from its first row.
func NewConverter(schema *Schema, columns []connectors.Column, env *connectors.Env) *Converter {
	c := &Converter{schema: schema, env: env, target: env.BatchBytes(len(columns))}
	for _, wanted := range columns {
		s := schema.shapes[wanted.Index]
		c.columns = append(c.columns, column{schema.Fields[wanted.Index].Name, wanted.Index, s, stream.NewBuilder(env.Pool, &s.typ)})
		if width := s.typ.Width(); width > 0 {
			c.fixed += width
		} else {
			c.fixed += 4
		}
	}
	c.guess = c.rowsFor(c.fixed)
	return c
}

func (c *Converter) rowsFor(rowBytes int) int {
	return max(1, min(c.env.MaxRows(), c.target/max(1, rowBytes)))
}

// Record emits the rows of the table's next record, which it only borrows.
// An error from emit is returned as it is.
func (c *Converter) Record(ctx context.Context, record arrow.Record, emit connectors.Emit) error {
	if !c.schema.describes(record.Schema()) {
		return &stream.ConnectorError{
			Place: c.schema.name,
			Cause: fmt.Sprintf("the record after row %d has other columns or types than the schema", c.done),
			Fix:   "give every record the same schema",
		}
	}
	arrays := make([]Array, len(c.columns))
	for i, column := range c.columns {
		arrays[i] = borrow(record.Column(column.index).Data())
	}
	defer func() {
		for i := range arrays {
			arrays[i].giveBack()
		}
	}()
	return c.Arrays(ctx, int(record.NumRows()), arrays, emit)
}

// Arrays is like Record, for one array for each of the converter's columns.
// No window of theirs is in use while emit runs.
func (c *Converter) Arrays(ctx context.Context, rows int, arrays []Array, emit connectors.Emit) error {
	for i := range arrays {
		column, a := &c.columns[i], &arrays[i]
		if a.Len < rows {
			return c.damaged(column, errShort)
		}
		if err := a.check(column.shape); err != nil {
			return c.damaged(column, err)
		}
		if s := column.shape; rows > 0 && s.layout == indexed && (s.typ.Kind == value.Text || s.typ.Kind == value.Binary) {
			c.share(s.children[0], a.Dictionary, rows)
		}
	}
	for from := 0; from < rows; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		batch, err := c.next(arrays, from, rows-from)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err) // A pager fails when the context ends.
		}
		from += batch.Rows
		c.done += int64(batch.Rows)
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// next returns a batch of at least one of the rows that are left.
func (c *Converter) next(arrays []Array, from, left int) (*stream.Batch, error) {
	defer func() { c.nested = stream.Keep(c.nested) }()
	for {
		rows := min(c.guess, left)
		room := min(2*c.target, int(c.env.Budget.Row()))
		if rows == 1 {
			room = int(min(c.env.Budget.Row(), math.MaxInt32))
		}
		batch, size, err := c.batch(arrays, from, rows, room)
		if err == nil {
			c.guess = min(4*c.guess, c.rowsFor((size+rows-1)/rows))
			return batch, nil
		}
		excess, ok := errors.AsType[overflow](err)
		if !ok {
			return nil, err
		}
		if rows == 1 {
			return nil, c.tooLarge(int64(room) + min(int64(excess), 1<<50))
		}
		c.guess = max(1, rows/4)
	}
}

// batch converts rows, unless they take more than room bytes.
func (c *Converter) batch(arrays []Array, from, rows, room int) (*stream.Batch, int, error) {
	batch := &stream.Batch{Rows: rows, First: c.done, Columns: make([]arrow.ArrayData, len(arrays))}
	size := rows * c.fixed
	for i := range arrays {
		column := &c.columns[i]
		varies, left := column.shape.typ.Width() == 0, math.MaxInt
		if varies {
			left = room - size
		}
		data, used, err := c.column(column, &arrays[i], from, rows, left)
		if err != nil {
			batch.Release()
			if _, ok := errors.AsType[overflow](err); !ok {
				err = c.damaged(column, err)
			}
			return nil, 0, err
		}
		if batch.Columns[i] = data; varies {
			size += used
		}
	}
	return batch, size, nil
}

func (c *Converter) column(column *column, a *Array, from, rows, room int) (data arrow.ArrayData, size int, err error) {
	if !c.byCell {
		b := bulk{Parts: stream.Parts{Rows: rows}, pool: c.env.Pool, shape: column.shape, array: a, first: a.Offset + from, room: room}
		if err = b.fill(); err == nil {
			return c.env.Pool.Column(&column.shape.typ, b.Parts), b.size, nil
		}
		if b.discard(); !errors.Is(err, errIrregular) {
			return nil, 0, err
		}
	}
	defer column.builder.Discard()
	for row := from; row < from+rows; row++ {
		if err := c.appendCell(column.builder, cell{column.shape, a, row}, room); err != nil {
			return nil, 0, err
		}
	}
	size = column.builder.Bytes()
	return column.builder.Finish(), size, nil
}

func (c *Converter) damaged(column *column, err error) error {
	return connectors.Unreadable(c.schema.name, "Arrow", fmt.Errorf("column %q %w", column.name, err))
}

func (c *Converter) tooLarge(size int64) error {
	place := fmt.Sprintf("%s, row %d", c.schema.name, c.done+1)
	if err := c.env.Budget.CheckRow(place, size); err != nil {
		return err
	}
	return &stream.ConnectorError{Place: place, Cause: "a row is larger than 2 GiB, which is the limit", Fix: "ignore its largest column"}
}
