package bench

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// arrowEncoder writes the IPC stream format, which a pipe can carry without being spooled.
type arrowEncoder struct {
	w       *ipc.Writer
	columns []column
	builder *array.RecordBuilder
}

func newArrow(w io.Writer, columns []column) encoder {
	types := [...]arrow.DataType{
		integer: arrow.PrimitiveTypes.Int64, float: arrow.PrimitiveTypes.Float64, boolean: arrow.FixedWidthTypes.Boolean,
		date: arrow.FixedWidthTypes.Date32, timestamp: &arrow.TimestampType{Unit: arrow.Microsecond}, text: arrow.BinaryTypes.String,
	}
	fields := make([]arrow.Field, len(columns))
	for i := range columns {
		fields[i] = arrow.Field{Name: columns[i].name, Type: types[columns[i].kind], Nullable: columns[i].nullable}
	}
	schema := arrow.NewSchema(fields, nil)
	return &arrowEncoder{ipc.NewWriter(w, ipc.WithSchema(schema)), columns, array.NewRecordBuilder(memory.DefaultAllocator, schema)}
}

func (e *arrowEncoder) write(rows int) error {
	e.builder.Reserve(rows)
	for i := range e.columns {
		appendArrow(e.builder.Field(i), &e.columns[i], rows)
	}
	record := e.builder.NewRecord()
	defer record.Release()
	return e.w.Write(record)
}

func appendArrow(builder array.Builder, c *column, rows int) {
	switch b := builder.(type) {
	case *array.Int64Builder:
		b.AppendValues(c.ints, nil)
	case *array.Float64Builder:
		b.AppendValues(c.floats, nil)
	case *array.BooleanBuilder:
		for _, n := range c.ints {
			b.UnsafeAppend(n != 0)
		}
	case *array.Date32Builder:
		for _, n := range c.ints {
			b.UnsafeAppend(arrow.Date32(n))
		}
	case *array.TimestampBuilder:
		for _, n := range c.ints {
			b.UnsafeAppend(arrow.Timestamp(n))
		}
	case *array.StringBuilder:
		b.ReserveData(len(c.chars))
		for i := range rows {
			if c.isNull(i) {
				b.AppendNull()
			} else {
				b.BinaryBuilder.Append(c.text(i))
			}
		}
	}
}

func (e *arrowEncoder) close() error {
	e.builder.Release()
	return e.w.Close()
}
