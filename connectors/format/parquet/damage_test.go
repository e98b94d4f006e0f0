package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// countRows loads every cell, which panics if a batch is malformed. It stops after a
// number of rows that no fixture has, since a few bytes can rightly hold billions.
func countRows(env *connectors.Env, data []byte) (rows int, err error) {
	enough := errors.New("enough")
	table, err := Open(context.Background(), connectortest.Bytes(data), nil, env)
	if err != nil {
		return 0, err
	}
	req := connectortest.Request(table)
	err = table.Read(context.Background(), req, func(b *stream.Batch) error {
		defer b.Release()
		for i, column := range b.Columns {
			var v value.Value
			cells := stream.View(&req.Columns[i].Type, column)
			for row := range b.Rows {
				cells.Load(&v, row)
			}
		}
		if rows += b.Rows; rows > 100_000 {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return rows, errors.Join(err, table.Close())
}

// isRefusal reports whether an error comes from a check, names the input and offers a fix.
func isRefusal(err error) bool {
	var refusal *stream.ConnectorError
	return errors.As(err, &refusal) && refusal.Place == "input" && refusal.Fix != "" && !errors.Is(err, errPanic)
}

func wantRefusal(t *testing.T, data []byte, words string) {
	t.Helper()
	env := connectortest.Env(t)
	env.Budget.Limit = stream.MinLimit
	if _, err := countRows(env, data); !isRefusal(err) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestCutAtEveryOffset(t *testing.T) {
	env, data := connectortest.Env(t), fixture(t, "orders.snappy.parquet")
	footer := len(data) - trailerSize - int(binary.LittleEndian.Uint32(data[len(data)-trailerSize:]))
	for size := range data {
		if _, err := countRows(env, data[:size]); !isRefusal(err) {
			t.Fatalf("cut to %d bytes: %v", size, err)
		}
		if size < footer && size%7 == 0 {
			if _, err := countRows(env, slices.Concat(data[:size], data[footer:])); !isRefusal(err) {
				t.Fatalf("pages cut to %d bytes: %v", size, err)
			}
		}
	}
}

func TestFlippedBytesNeverChangeTheRowCount(t *testing.T) {
	for _, name := range fixtureNames(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, data := connectortest.Env(t), fixture(t, name)
			want, _ := countRows(env, data)
			const flips = 300
			for at := 0; at < len(data); at += 1 + len(data)/flips {
				flip := []byte{1, 2, 4, 8, 16, 32, 64, 128, 255}[at%9]
				data[at] ^= flip
				if rows, err := countRows(env, data); err == nil && rows != want || err != nil && !isRefusal(err) {
					t.Fatalf("byte %d ^ %d: %d rows, %v", at, flip, rows, err)
				}
				data[at] ^= flip
			}
		})
	}
}

func TestChecksumsCatchFlippedValues(t *testing.T) {
	env, data := connectortest.Env(t), fixture(t, "orders.checksums.parquet")
	want, _ := readAll(env, data)
	for at := 0; at < len(data); at += 11 {
		data[at] ^= 1 << (at % 8)
		if got, err := readAll(env, data); err == nil && !slices.Equal(got, want) {
			t.Errorf("a flip in byte %d changed the rows", at)
		}
		data[at] ^= 1 << (at % 8)
	}
}

func TestRefusals(t *testing.T) {
	number, numbers := leafOf("n", format.Required, format.Int32), leafOf("n", format.Repeated, format.Int32)
	text := leafOf("s", format.Required, format.ByteArray)
	two := dataPage(2, format.Plain, int32s(1, 2))
	file := func(e format.SchemaElement, rows int, pages ...craftedPage) []byte {
		return oneColumn(e, rows, format.Uncompressed, pages...).bytes()
	}
	edited := func(edit func(*format.FileMetaData)) []byte {
		c := oneColumn(number, 2, format.Uncompressed, two)
		edit(&c.meta)
		return c.bytes()
	}
	claiming := func(rows int64) []byte {
		return edited(func(m *format.FileMetaData) {
			m.NumRows, m.RowGroups[0].NumRows, m.RowGroups[0].Columns[0].MetaData.NumValues = rows, rows, rows
		})
	}
	list := func(repetitions ...byte) craftedPage {
		return dataPage(2, format.Plain, levelsOf(1, repetitions...), levelsOf(1, 1, 1), int32s(1, 2))
	}
	disagreeing := craft(1, groupOf("s", format.Optional, 2), number, number).group(1).
		chunk(format.Int32, format.Uncompressed, dataPage(1, format.Plain, levelsOf(1, 0))).
		chunk(format.Int32, format.Uncompressed, dataPage(1, format.Plain, levelsOf(1, 1), int32s(1)))

	for name, c := range map[string]struct {
		data  []byte
		words string
	}{
		"empty":          {nil, "input: is empty"},
		"CSV":            {[]byte("id,name\n1,a\n2,b\n"), "does not start with PAR1; set format"},
		"no footer":      {[]byte("PAR1 and some pages"), "cut short"},
		"encrypted":      {[]byte("PARE........PARE"), "encrypted"},
		"LZO":            {oneColumn(number, 2, format.LZO, two).bytes(), "LZO"},
		"summary":        {edited(func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].FilePath = "a" }), "name the data files"},
		"lost row group": {edited(func(m *format.FileMetaData) { m.RowGroups = nil }), "claims 2 rows"},
		"short group":    {edited(func(m *format.FileMetaData) { m.RowGroups[0].NumRows = 1 }), "2 values for 1 rows"},
		"Arrow schema": {edited(func(m *format.FileMetaData) {
			m.KeyValueMetadata = []format.KeyValue{{Key: "ARROW:schema", Value: "AAAAAP//"}}
		}), "Arrow schema"},
		"fewer in pages":   {claiming(3), `column "n" in row group 1: its pages have fewer values`},
		"more in pages":    {claiming(1), "more values than the footer"},
		"short page":       {file(number, 3, dataPage(3, format.Plain, int32s(1, 2))), "fewer values"},
		"long page":        {file(number, 1, dataPage(1, format.Plain, int32s(1, 2))), "more values"},
		"long text page":   {file(text, 1, dataPage(1, format.Plain, prefixed([]byte("a"), []byte("b")))), "more values"},
		"text overruns":    {file(text, 1, dataPage(1, format.Plain, int32s(5, 0))), "fewer values"},
		"no dictionary":    {file(number, 1, dataPage(1, format.RLEDictionary, indexesOf(0))), "outside its dictionary"},
		"number index":     {file(number, 1, dictionaryPage(1, int32s(7)), dataPage(1, format.RLEDictionary, indexesOf(1))), "outside its dictionary"},
		"text index":       {file(text, 1, dictionaryPage(1, prefixed(nil)), dataPage(1, format.RLEDictionary, indexesOf(1))), "outside its dictionary"},
		"late dictionary":  {file(number, 4, two, dictionaryPage(1, int32s(7)), two), "out of place"},
		"fewer lists":      {file(numbers, 2, list(0, 1)), "fewer rows"},
		"more lists":       {file(numbers, 1, list(0, 0)), "more rows"},
		"starts in a list": {file(numbers, 1, list(1, 0)), "valid nested value"},
		"leaves disagree":  {disagreeing.bytes(), "valid nested value"},
		"wrong annotation": {file(annotated(number, &format.UUIDType{}), 2, two), "UUID stored as INT32"},
		"decimal overflow": {
			file(annotated(text, &format.DecimalType{Precision: 9}), 1, dataPage(1, format.Plain, prefixed(bytes.Repeat([]byte{1}, 9)))),
			"more digits",
		},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.data, c.words) })
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range fixtureNames(f) {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := countRows(connectortest.Env(t), data); err != nil && !isRefusal(err) {
			t.Fatal(err)
		}
	})
}
