package parquet

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestClaimsAreCheckedBeforeAllocating(t *testing.T) {
	number := leafOf("n", format.Required, format.Int32)
	huge := dataPage(1, format.Plain, int32s(1))
	huge.header.UncompressedPageSize = 1 << 30

	const members = 1 << 20
	longList := oneColumn(leafOf("l", format.Repeated, format.ByteArray), 1, format.Uncompressed,
		dictionaryPage(1, prefixed(make([]byte, 64<<10))),
		dataPage(members, format.RLEDictionary, prefixed(append(repeatedRun(1, 0), repeatedRun(members-1, 1)...)),
			prefixed(repeatedRun(members, 1)), []byte{1}, repeatedRun(members, 0)))

	text := leafOf("s", format.Required, format.ByteArray)
	nineMiB := dataPage(1, format.Plain, prefixed(make([]byte, 9*stream.MiB)))
	longRow := craft(2, text, text).group(1).chunk(format.ByteArray, format.Snappy, nineMiB).chunk(format.ByteArray, format.Snappy, nineMiB)

	deep := append(slices.Repeat([]format.SchemaElement{groupOf("g", format.Optional, 1)}, value.MaxDepth+1), number)

	for name, c := range map[string]struct {
		data  []byte
		words string
	}{
		"page":        {oneColumn(number, 1, format.Zstd, huge).bytes(), "--memory-limit"},
		"long list":   {longList.bytes(), "a row is larger"},
		"long row":    {longRow.bytes(), "a row is larger"},
		"columns":     {craft(value.MaxColumns + 1).bytes(), "more than 100000 columns"},
		"deep schema": {craft(1, deep...).bytes(), "nested more than 100 deep"},
		"deep footer": {withFooter([]byte(magic), bytes.Repeat([]byte{0x1C}, 1<<20)), "footer is damaged"},
		"footer list": {withFooter([]byte(magic), []byte{0x29, 0xFC, 0xFF, 0xFF, 0xFF, 0xFF, 0x07, 0}), "footer is damaged"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.data, c.words) })
	}
}

func TestTheAdvisedLimitIsEnoughForAWideTable(t *testing.T) {
	const columns, rows = 500, 20_000
	var schema []format.SchemaElement
	for i := range columns {
		schema = append(schema, leafOf(fmt.Sprint("c", i), format.Required, format.Int32))
	}
	file := craft(columns, schema...).group(rows).chunk(format.Int32, format.Snappy, dataPage(rows, format.Plain, make([]byte, 4*rows)))
	file.meta.RowGroups[0].Columns = slices.Repeat(file.meta.RowGroups[0].Columns, columns)

	env := connectortest.Env(t)
	env.Budget.Limit = stream.MinLimit
	table := open(t, env, file.bytes())
	read := func() error {
		return table.Read(t.Context(), connectortest.Request(table), func(b *stream.Batch) error {
			b.Release()
			return nil
		})
	}
	err := read()
	advice := regexp.MustCompile(`each of 500 columns.*at least (\d+)MiB`).FindStringSubmatch(fmt.Sprint(err))
	if advice == nil {
		t.Fatalf("got %v, want advice on the limit", err)
	}
	mebibytes, _ := strconv.ParseInt(advice[1], 10, 64)
	env.Budget.Limit = mebibytes * stream.MiB
	if err := read(); err != nil || mebibytes > 256 {
		t.Fatalf("at %d MiB: %v", mebibytes, err)
	}
}

func TestBatchesStaySmallWhenCellsTurnLarge(t *testing.T) {
	const small, large, cellSize = 3000, 40, 100 << 10
	cells := slices.Concat(slices.Repeat([][]byte{{1}}, small), slices.Repeat([][]byte{make([]byte, cellSize)}, large))
	indexes := slices.Concat(make([]int32, small), slices.Repeat([]int32{1}, large))
	rows, text := small+large, leafOf("s", format.Required, format.ByteArray)
	for name, file := range map[string]*crafted{
		"plain": oneColumn(text, rows, format.Snappy, dataPage(rows, format.Plain, prefixed(cells...))),
		"dictionary": oneColumn(text, rows, format.Snappy,
			dictionaryPage(2, prefixed(cells[0], cells[small])), dataPage(rows, format.RLEDictionary, indexesOf(indexes...))),
		"nested": craft(1, groupOf("g", format.Required, 1), text).group(rows).
			chunk(format.ByteArray, format.Snappy, dataPage(rows, format.Plain, prefixed(cells...))),
	} {
		env := connectortest.Env(t)
		table := open(t, env, file.bytes())
		req, seen := connectortest.Request(table), 0
		err := table.Read(t.Context(), req, func(b *stream.Batch) error {
			defer b.Release()
			column, size := stream.View(&req.Columns[0].Type, b.Columns[0]), 0
			for row := range b.Rows {
				size += len(column.Cell(row))
			}
			if seen += b.Rows; size > 2*env.BatchBytes(1)+cellSize {
				t.Errorf("%s: a batch has %d bytes", name, size)
			}
			return nil
		})
		if err != nil || seen != rows {
			t.Errorf("%s: %d rows, %v", name, seen, err)
		}
	}
}
