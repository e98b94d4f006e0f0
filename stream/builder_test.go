package stream

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stream/value"
)

// buildRandom returns a column and its cells, with nil for NULL.
func buildRandom(random *rand.Rand, b *Builder, rows int) (arrow.ArrayData, [][]byte) {
	cells := make([][]byte, rows)
	for row := range cells {
		if random.IntN(4) == 0 {
			b.AppendNull()
			continue
		}
		size := b.typ.Width()
		if size == 0 {
			size = random.IntN(1 << random.IntN(9))
		}
		cells[row] = bytes.Repeat([]byte{byte(row)}, size)
		b.Append(cells[row])
	}
	return b.Finish(), cells
}

func checkCells(t *testing.T, typ *value.Type, data arrow.ArrayData, cells [][]byte) {
	t.Helper()
	v, nulls := View(typ, data), 0
	for row, want := range cells {
		if got := v.CellOrNil(row); !bytes.Equal(got, want) || (got == nil) != (want == nil) {
			t.Fatalf("%s row %d is %#v, want %#v", typ, row, got, want)
		}
		if want == nil {
			nulls++
		}
	}
	if v.Rows != len(cells) || data.NullN() != nulls {
		t.Fatalf("%s has %d rows and %d NULLs, want %d and %d", typ, v.Rows, data.NullN(), len(cells), nulls)
	}
}

func TestBuiltColumnsReadBackWholeAndTruncated(t *testing.T) {
	pool, random := checkedPool(t), rand.New(rand.NewPCG(6, 1))
	for _, typ := range []value.Type{
		{Kind: value.Bool}, {Kind: value.Date}, {Kind: value.Float, Bits: 64}, {Kind: value.Decimal, Precision: 76}, {Kind: value.Text},
	} {
		builder := NewBuilder(pool, &typ)
		for _, rows := range []int{0, 1, 63, 64, 65, 1000, 9} {
			column, cells := buildRandom(random, builder, rows)
			checkCells(t, &typ, column, cells)
			batch := &Batch{Rows: rows, Columns: []arrow.ArrayData{column}}
			batch.Truncate(rows / 2)
			checkCells(t, &typ, batch.Columns[0], cells[:rows/2])
			batch.Release()
		}
		builder.AppendNull()
		builder.Discard()
	}
}

func TestDictionaryColumnHoldsItsDictionary(t *testing.T) {
	pool, text := checkedPool(t), &value.Type{Kind: value.Text}
	builder := NewBuilder(pool, text)
	builder.Append(nil)
	builder.AppendValue(&value.Value{Kind: value.Text, Bytes: []byte("b")})
	parts := Parts{Rows: 3, Valid: pool.AllValid(3), Values: pool.Allocate(12), Dictionary: builder.Finish()}
	copy(As[int32](parts.Values), []int32{1, 1, 0})
	parts.SetNull(1)
	batch := &Batch{Rows: 3, Columns: []arrow.ArrayData{pool.Column(text, parts)}}
	parts.Dictionary.Release()

	batch.Retain()
	batch.Release()
	checkCells(t, text, batch.Columns[0], [][]byte{[]byte("b"), nil, {}})
	batch.Truncate(2)
	checkCells(t, text, batch.Columns[0], [][]byte{[]byte("b"), nil})
	batch.Release()
}

func TestColumnOfTypeNullIsAllNull(t *testing.T) {
	pool, typ := checkedPool(t), &value.Type{Kind: value.Null}
	column := pool.Column(typ, Parts{Rows: 9, Values: pool.Allocate(9)})
	defer column.Release()
	checkCells(t, typ, column, make([][]byte, 9))
}
