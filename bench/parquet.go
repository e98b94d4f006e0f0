package bench

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

// rowGroupBytes bounds the cells that the writer holds. Only the footer grows with the table.
const rowGroupBytes = 16 << 20

// parquetEncoder writes a dictionary for text that has few values.
type parquetEncoder struct {
	// The library takes a schema that is made at run time only with this type argument.
	w       *parquet.GenericWriter[any]
	columns []column
	values  []parquet.Value
	held    int
}

func newParquet(w io.Writer, columns []column) encoder {
	return newParquetIn(&parquet.Snappy, w, columns)
}

func newParquetIn(codec compress.Codec, w io.Writer, columns []column) encoder {
	root := orderedGroup{Group: parquet.Group{}}
	for i := range columns {
		name, node := columns[i].name, parquetNode(&columns[i])
		root.Group[name], root.fields = node, append(root.fields, parquet.Group{name: node}.Fields()...)
	}
	return &parquetEncoder{
		w:       parquet.NewGenericWriter[any](w, parquet.NewSchema("orders", root), parquet.Compression(codec)),
		columns: columns,
	}
}

// orderedGroup keeps the order of its fields, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetNode(c *column) parquet.Node {
	node := [...]parquet.Node{
		integer: parquet.Int(64), float: parquet.Leaf(parquet.DoubleType), boolean: parquet.Leaf(parquet.BooleanType),
		date: parquet.Date(), timestamp: parquet.TimestampAdjusted(parquet.Microsecond, false), text: parquet.String(),
	}[c.kind]
	if c.few {
		node = parquet.Encoded(node, &parquet.RLEDictionary)
	} else { // Most writers fall back on this, where the library would pick a delta encoding for text.
		node = parquet.Encoded(node, &parquet.Plain)
	}
	if c.nullable {
		return parquet.Optional(node)
	}
	return node
}

func (e *parquetEncoder) write(rows int) error {
	e.values = slices.Grow(e.values[:0], rows)[:rows]
	for i, w := range e.w.ColumnWriters() {
		c := &e.columns[i]
		for r := range e.values {
			e.values[r] = parquetValue(c, r)
		}
		if _, err := w.WriteRowValues(e.values); err != nil {
			return err
		}
		e.held += len(c.chars) + 8*rows
	}
	if e.held < rowGroupBytes {
		return nil
	}
	e.held = 0
	return e.w.Flush()
}

func parquetValue(c *column, i int) parquet.Value {
	switch {
	case c.isNull(i):
		return parquet.NullValue()
	case c.nullable:
		return parquet.ByteArrayValue(c.text(i)).Level(0, 1, 0)
	case c.kind == text:
		return parquet.ByteArrayValue(c.text(i))
	case c.kind == float:
		return parquet.DoubleValue(c.floats[i])
	case c.kind == boolean:
		return parquet.BooleanValue(c.ints[i] != 0)
	case c.kind == date:
		return parquet.Int32Value(int32(c.ints[i]))
	}
	return parquet.Int64Value(c.ints[i])
}

func (e *parquetEncoder) close() error { return e.w.Close() }
