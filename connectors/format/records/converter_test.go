package records

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// convert reads an array as a table of one column.
func convert(tb testing.TB, env *connectors.Env, data arrow.ArrayData, byCell bool, each func(*stream.Batch, *stream.Vector)) error {
	tb.Helper()
	schema, err := NewSchema("input", arrow.NewSchema([]arrow.Field{{Name: "c", Type: data.DataType()}}, nil))
	if err != nil {
		return err
	}
	c := NewConverter(schema, []connectors.Column{{}}, env)
	c.byCell = byCell
	arrays := []Array{borrow(data)}
	defer arrays[0].giveBack()
	var rows int64
	return c.Arrays(tb.Context(), data.Len(), arrays, func(b *stream.Batch) error {
		defer b.Release()
		if b.First != rows || b.Rows < 1 || b.Rows > env.MaxRows() || b.Columns[0].Len() != b.Rows {
			tb.Fatalf("after %d rows came a batch of %d from row %d", rows, b.Rows, b.First)
		}
		rows += int64(b.Rows)
		v := stream.View(&schema.Fields[0].Type, b.Columns[0])
		each(b, &v)
		return nil
	})
}

func read(t *testing.T, env *connectors.Env, data arrow.ArrayData, byCell bool) (shown []string, cells [][]byte, err error) {
	t.Helper()
	err = convert(t, env, data, byCell, func(_ *stream.Batch, v *stream.Vector) {
		for row := range v.Rows {
			var loaded value.Value
			v.Load(&loaded, row)
			cell := slices.Clone(v.Cell(row))
			if v.IsNull(row) && v.Dictionary != nil {
				cell = nil
			}
			shown, cells = append(shown, string(value.AppendShown(nil, &loaded))), append(cells, cell)
		}
	})
	return shown, cells, err
}

func TestBulkPathsAgreeWithTheirTwin(t *testing.T) {
	env := connectortest.Env(t)
	for seed := range uint64(1500) {
		r := sampler{rand.New(rand.NewPCG(seed, 0))}
		s := r.column(r.IntN(70), r.IntN(4))
		env.BatchRows = []int{0, 1, 7, 24}[r.IntN(4)]
		var cells [2][][]byte
		for i, byCell := range []bool{false, true} {
			shown, got, err := read(t, env, s.data, byCell)
			if cells[i] = got; err != nil || !slices.Equal(shown, s.shown) {
				t.Fatalf("seed %d, %v, by cell %t: %v\n got %q\nwant %q", seed, s.data.DataType(), byCell, err, shown, s.shown)
			}
		}
		if !slices.EqualFunc(cells[0], cells[1], bytes.Equal) {
			t.Fatalf("seed %d, %v: the cells differ:\n%x\n%x", seed, s.data.DataType(), cells[0], cells[1])
		}
	}
}

func withDictionary(indexes []int, values arrow.ArrayData) arrow.ArrayData {
	t := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: values.DataType()}
	data := assemble(t, len(indexes), [][]byte{nil, integers(4, indexes...)})
	data.SetDictionary(values)
	return data
}

func texts(words ...string) arrow.ArrayData {
	offsets := []int{0}
	for i, word := range words {
		offsets = append(offsets, offsets[i]+len(word))
	}
	return assemble(arrow.BinaryTypes.String, len(words), [][]byte{nil, integers(4, offsets...), []byte(strings.Join(words, ""))})
}

func TestTypesThatPyarrowCannotWrite(t *testing.T) {
	for want, data := range map[string]arrow.ArrayData{
		`"P-14M0DT0S"`: assemble(arrow.FixedWidthTypes.MonthInterval, 1, [][]byte{nil, integers(4, -14)}),
		`"P0M2DT1.5S"`: assemble(arrow.FixedWidthTypes.DayTimeInterval, 1, [][]byte{nil, integers(4, 2, 1500)}),
		`"P-2147483648M-2147483648DT-9223372036.854775808S"`: assemble(arrow.FixedWidthTypes.MonthDayNanoInterval, 1,
			[][]byte{nil, append(integers(4, math.MinInt32, math.MinInt32), integers(8, math.MinInt64)...)}),
		"7": assemble(&extension{arrow.ExtensionBase{Storage: arrow.PrimitiveTypes.Int16}}, 1, [][]byte{nil, integers(2, 7)}),
	} {
		if got, _, err := read(t, connectortest.Env(t), data, false); err != nil || got[0] != want {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
}

type extension struct{ arrow.ExtensionBase }

func (*extension) ArrayType() reflect.Type                  { return nil }
func (*extension) ExtensionName() string                    { return "test" }
func (*extension) ExtensionEquals(arrow.ExtensionType) bool { return true }
func (*extension) Serialize() string                        { return "" }
func (e *extension) Deserialize(arrow.DataType, string) (arrow.ExtensionType, error) {
	return e, nil
}

func TestDamagedArrays(t *testing.T) {
	int32s, text, view := arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String, arrow.BinaryTypes.StringView
	numbers := func(n ...int) arrow.ArrayData { return assemble(int32s, len(n), [][]byte{nil, integers(4, n...)}) }
	member := []arrow.Field{{Name: "a", Type: int32s}}
	union, runs := arrow.DenseUnionOf(member, []arrow.UnionTypeCode{1}), arrow.RunEndEncodedOf(int32s, int32s)
	for name, c := range map[string]struct {
		want error
		data arrow.ArrayData
	}{
		"short values":      {errShort, assemble(int32s, 2, [][]byte{nil, integers(4, 1)})},
		"short bitmap":      {errShort, assemble(int32s, 9, [][]byte{{1}, make([]byte, 36)})},
		"short member":      {errShort, assemble(arrow.StructOf(member...), 2, [][]byte{nil}, numbers(1))},
		"short fixed list":  {errShort, assemble(arrow.FixedSizeListOf(2, int32s), 1, [][]byte{nil}, numbers(1))},
		"offset past end":   {errOffset, assemble(text, 1, [][]byte{nil, integers(4, 0, 3), []byte("ab")})},
		"offsets backwards": {errOffset, assemble(text, 3, [][]byte{{0b101}, integers(4, 0, 2, 1, 2), []byte("ab")})},
		"list past end":     {errOffset, assemble(arrow.ListOf(int32s), 1, [][]byte{nil, integers(4, 0, 2)}, numbers(1))},
		"view of no buffer": {errView, assemble(view, 1, [][]byte{nil, integers(4, 13, 0, 1, 0), make([]byte, 13)})},
		"view too long":     {errView, assemble(view, 1, [][]byte{nil, integers(4, 1<<30, 0, 0, 0), make([]byte, 13)})},
		"view prefix":       {errView, assemble(view, 1, [][]byte{nil, integers(4, 13, 1, 0, 0), make([]byte, 13)})},
		"not UTF-8":         {errText, texts("\xFF")},
		"split character":   {errText, texts("\xC3", "\xA9")},
		"index too high":    {errIndex, withDictionary([]int{0, 1}, texts("a"))},
		"index negative":    {errIndex, withDictionary([]int{-1}, numbers(1))},
		"runs end early":    {errRuns, assemble(runs, 3, [][]byte{nil}, numbers(1, 2), numbers(7, 8))},
		"runs backwards":    {errRuns, assemble(runs, 3, [][]byte{nil}, numbers(2, 1, 3), numbers(7, 8, 9))},
		"union code":        {errMember, assemble(union, 1, [][]byte{nil, {0}, integers(4, 0)}, numbers(1))},
		"union offset":      {errOffset, assemble(union, 1, [][]byte{nil, {1}, integers(4, 1)}, numbers(1))},
		"decimal overflows": {errPrecision, assemble(&arrow.Decimal128Type{Precision: 5}, 1, [][]byte{nil, integers(8, 5, 1)})},
		"date with a time":  {errTimeOfDay, assemble(arrow.FixedWidthTypes.Date64, 1, [][]byte{nil, integers(8, 1)})},
	} {
		for _, byCell := range []bool{false, true} {
			_, _, err := read(t, connectortest.Env(t), c.data, byCell)
			if _, ok := errors.AsType[*stream.ConnectorError](err); !ok || !errors.Is(err, c.want) {
				t.Errorf("%s, by cell %t: got %v, want %v", name, byCell, err, c.want)
			}
		}
	}
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	words, indexes, ends := make([]string, 3000), make([]int, 3000), make([]int, 3001)
	for i := range words {
		if ends[i+1] = i + 1; i >= 2000 {
			words[i], indexes[i] = strings.Repeat("x", 3000), 1
		}
	}
	words[1000] = strings.Repeat("x", 3*stream.BatchBytes)
	for name, data := range map[string]arrow.ArrayData{
		"text":       texts(words...),
		"list":       assemble(arrow.ListOf(arrow.BinaryTypes.String), len(words), [][]byte{nil, integers(4, ends...)}, texts(words...)),
		"dictionary": withDictionary(indexes, texts("", words[2000])),
	} {
		rows, batches := 0, 0
		err := convert(t, connectortest.Env(t), data, false, func(_ *stream.Batch, v *stream.Vector) {
			size := 0
			for row := range v.Rows {
				size += len(v.Cell(row))
			}
			if v.Rows > 1 && size > 2*stream.BatchBytes || (v.Dictionary != nil) != (name == "dictionary") {
				t.Errorf("%s: a batch of %d rows has %d bytes and dictionary %v", name, v.Rows, size, v.Dictionary)
			}
			rows, batches = rows+v.Rows, batches+1
		})
		if err != nil || rows != len(words) || batches > 50 {
			t.Errorf("%s: %d rows in %d batches, %v", name, rows, batches, err)
		}
	}
}

func TestLimits(t *testing.T) {
	env := connectortest.Env(t)
	env.Budget.Limit = 8 * stream.MiB
	deep := arrow.Null
	for range value.MaxDepth + 1 {
		deep = arrow.ListOf(deep)
	}
	endless := assemble(arrow.LargeListOf(arrow.Null), 1, [][]byte{nil, integers(8, 0, 1<<60)}, assemble(arrow.Null, 1<<60, nil))
	for want, data := range map[string]arrow.ArrayData{
		"row 2: a row is larger than 1 MiB": texts("a", strings.Repeat("x", stream.MiB+1)),
		"row 1: a row is larger than 1 MiB": endless,
		"nested more than 100 deep":         assemble(deep, 0, nil),
	} {
		if _, _, err := read(t, env, data, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// benchmarkColumns has a column for each bulk path, and two for the plain one.
func benchmarkColumns(rows int) map[string]arrow.ArrayData {
	r, valid := sampler{rand.New(rand.NewPCG(1, 0))}, slices.Repeat([]bool{true}, rows)
	words := texts(r.text(valid, 0).shown...)
	return map[string]arrow.ArrayData{
		"int64":      assemble(arrow.PrimitiveTypes.Int64, rows, [][]byte{nil, make([]byte, 8*rows)}),
		"decimal":    assemble(&arrow.Decimal128Type{Precision: 18}, rows, [][]byte{nil, make([]byte, 16*rows)}),
		"boolean":    r.boolean(valid, 0).data,
		"text":       words,
		"views":      r.views(valid, 0).data,
		"dictionary": withDictionary(make([]int, rows), texts("a")),
		"list":       assemble(arrow.FixedSizeListOf(1, words.DataType()), rows, [][]byte{nil}, words),
		"interval":   assemble(arrow.FixedWidthTypes.MonthInterval, rows, [][]byte{nil, make([]byte, 4*rows)}),
	}
}

func TestNothingIsAllocatedPerRow(t *testing.T) {
	const rows = 4000
	env := connectortest.Env(t)
	for name, data := range benchmarkColumns(rows) {
		allocations := testing.AllocsPerRun(2, func() {
			if err := convert(t, env, data, false, func(*stream.Batch, *stream.Vector) {}); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > rows/20 {
			t.Errorf("%s: %.0f allocations for %d rows", name, allocations, rows)
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	for name, data := range benchmarkColumns(1 << 17) {
		for path, byCell := range map[string]bool{"bulk": false, "cell": true} {
			b.Run(name+"/"+path, func(b *testing.B) {
				env := connectortest.Env(b)
				b.ReportAllocs()
				b.SetBytes(int64(data.SizeInBytes()))
				for b.Loop() {
					if err := convert(b, env, data, byCell, func(*stream.Batch, *stream.Vector) {}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
