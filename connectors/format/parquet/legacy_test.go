package parquet

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
)

func converted(e format.SchemaElement, to deprecated.ConvertedType) format.SchemaElement {
	e.ConvertedType.Set(to)
	return e
}

func TestOlderListShapes(t *testing.T) {
	list := converted(groupOf("a", format.Required, 1), deprecated.List)
	oldMap := converted(groupOf("a", format.Required, 1), deprecated.MapKeyValue)
	x, xs := leafOf("x", format.Required, format.Int32), leafOf("x", format.Repeated, format.Int32)
	repeated := func(name string, children int) format.SchemaElement { return groupOf(name, format.Repeated, children) }
	for name, c := range map[string]struct {
		schema []format.SchemaElement
		want   string
	}{
		"bare":               {[]format.SchemaElement{xs}, `[1, 2]`},
		"bare group":         {[]format.SchemaElement{repeated("a", 1), x}, `[{"x": 1}, {"x": 2}]`},
		"two levels":         {[]format.SchemaElement{list, xs}, `[1, 2]`},
		"three levels":       {[]format.SchemaElement{list, repeated("bag", 1), x}, `[1, 2]`},
		"array":              {[]format.SchemaElement{list, repeated("array", 1), x}, `[{"x": 1}, {"x": 2}]`},
		"tuple":              {[]format.SchemaElement{list, repeated("a_tuple", 1), x}, `[{"x": 1}, {"x": 2}]`},
		"two fields":         {[]format.SchemaElement{list, repeated("list", 2), x, x}, `[{"x": 1, "x": 1}, {"x": 2, "x": 2}]`},
		"map":                {[]format.SchemaElement{oldMap, repeated("map", 2), x, x}, `{1: 1, 2: 2}`},
		"map without values": {[]format.SchemaElement{oldMap, repeated("map", 1), x}, `[1, 2]`},
	} {
		t.Run(name, func(t *testing.T) {
			file := craft(1, c.schema...).group(1)
			for _, e := range c.schema {
				if e.Type.Valid { // The row goes on in a second page.
					file.chunk(format.Int32, format.Uncompressed,
						dataPage(1, format.Plain, levelsOf(1, 0), levelsOf(1, 1), int32s(1)),
						dataPage(1, format.Plain, levelsOf(1, 1), levelsOf(1, 1), int32s(2)))
				}
			}
			wantRows(t, connectortest.Env(t), file.bytes(), []string{c.want})
		})
	}
}

func TestHabitsOfOlderWriters(t *testing.T) {
	number := leafOf("n", format.Required, format.Int32)
	oldLevels := dataPage(3, format.Plain, []byte{0b1010_0000}, int32s(1, 2))
	oldLevels.header.DataPageHeader.V.DefinitionLevelEncoding = format.BitPacked

	lz4Page := func(blocks ...[]byte) *crafted {
		p := dataPage(2, format.Plain, blocks...)
		p.header.UncompressedPageSize = 8
		return oneColumn(number, 2, format.Lz4, p)
	}
	literal := func(b []byte) []byte { return append([]byte{byte(len(b)) << 4}, b...) }
	hadoop := func(b []byte) []byte {
		return append(binary.BigEndian.AppendUint64(nil, uint64(len(b))<<32|uint64(len(b)+1)), literal(b)...)
	}

	decimal := converted(leafOf("d", format.Required, format.ByteArray), deprecated.Decimal)
	decimal.Precision.Set(4)
	decimal.Scale.Set(2)
	minusOne := slices.Repeat([]byte{0xFF}, 20)

	noTotal := oneColumn(number, 2, format.Uncompressed, dataPage(0, format.Plain), dataPage(2, format.Plain, int32s(1, 2, 0, 0)))
	noTotal.meta.NumRows = 0

	for name, c := range map[string]struct {
		file *crafted
		want []string
	}{
		"bit-packed levels":             {oneColumn(leafOf("n", format.Optional, format.Int32), 3, format.Uncompressed, oldLevels), []string{"1", "NULL", "2"}},
		"bare LZ4":                      {lz4Page(literal(int32s(1, 2))), []string{"1", "2"}},
		"Hadoop LZ4":                    {lz4Page(hadoop(int32s(1)), hadoop(int32s(2))), []string{"1", "2"}},
		"no total, empty page, padding": {noTotal, []string{"1", "2"}},
		"decimals of any length": {
			oneColumn(decimal, 2, format.Uncompressed, dataPage(2, format.Plain, prefixed([]byte{1, 0}, minusOne))),
			[]string{"2.56", "-0.01"},
		},
	} {
		t.Run(name, func(t *testing.T) { wantRows(t, connectortest.Env(t), c.file.bytes(), c.want) })
	}
}
