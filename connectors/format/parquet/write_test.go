package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
	"github.com/rowdiff/rowdiff/connectors/format/parquet"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// The Arrow writers share their types and their contract with Parquet's, and so these tests.
type outputFormat struct {
	name string
	new  stream.NewWriter
	open connectors.Opener
}

var formats = []outputFormat{
	{"parquet", parquet.NewWriter, parquet.Open},
	{"arrow", arrowipc.NewFileWriter, arrowipc.Open},
	{"arrows", arrowipc.NewStreamWriter, arrowipc.Open},
}

func eachFormat(t *testing.T, test func(*testing.T, outputFormat)) {
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) { test(t, f) })
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (f outputFormat) write(out io.Writer, fields []value.Field, rows [][]value.Value) error {
	w, err := f.new(out, fields)
	for i := 0; err == nil && i < len(rows); i++ {
		if err = w.Write(rows[i]); err == nil && (i == 0 || i == 36) {
			err = w.Flush()
		}
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// read passes each cell to visit, and returns the columns and the number of rows.
func (f outputFormat) read(t *testing.T, data []byte, visit func(row, column int, v *value.Value)) ([]value.Field, int) {
	t.Helper()
	table, err := f.open(t.Context(), connectortest.Bytes(data), nil, connectortest.Env(t))
	check(t, err)
	defer table.Close()
	req, rows := connectortest.Request(table), 0
	check(t, table.Read(t.Context(), req, func(b *stream.Batch) error {
		defer b.Release()
		for c, column := range b.Columns {
			var v value.Value
			vector := stream.View(&req.Columns[c].Type, column)
			for i := range b.Rows {
				vector.Load(&v, i)
				visit(rows+i, c, &v)
			}
		}
		rows += b.Rows
		return nil
	}))
	return table.Info().Fields, rows
}

func randomTable(columns []sample, count int) (fields []value.Field, rows [][]value.Value) {
	r := rand.New(rand.NewPCG(1, uint64(count)))
	rows = make([][]value.Value, count)
	for _, c := range columns {
		fields = append(fields, c.Field)
		for i := range rows {
			rows[i] = append(rows[i], randomValue(r, &c.Type))
		}
	}
	return fields, rows
}

func roundTrip(t *testing.T, f outputFormat, columns []sample, fields []value.Field, rows [][]value.Value) {
	t.Helper()
	var file bytes.Buffer
	check(t, f.write(&file, fields, rows))
	got, count := f.read(t, file.Bytes(), func(row, c int, v *value.Value) {
		if written := &rows[row][c]; v.Kind == value.Binary && written.Kind == v.Kind && bytes.Equal(v.Bytes, written.Bytes) {
			return
		}
		if got, want := exact(v), columns[c].want(f.name, &rows[row][c]); got != want {
			t.Fatalf("row %d of %q is %.200s, want %.200s", row, columns[c].Name, got, want)
		}
	})
	if count != len(rows) || len(got) != len(columns) {
		t.Fatalf("read %d rows of %d columns, want %d of %d", count, len(got), len(rows), len(columns))
	}
	for i, c := range columns {
		if got[i].Name != c.Name || got[i].Type.String() != c.typeIn(f.name) {
			t.Errorf("read %q as %s, want %q as %s", got[i].Name, &got[i].Type, c.Name, c.typeIn(f.name))
		}
	}
}

func TestEveryTypeComesBack(t *testing.T) {
	columns := append(samples(), sample{Field: value.Field{Name: "", Type: text}})
	eachFormat(t, func(t *testing.T, f outputFormat) {
		for _, count := range []int{0, 1, 9, 200} {
			fields, rows := randomTable(columns, count)
			roundTrip(t, f, columns, fields, rows)
		}
	})
}

func TestPartsHoldWhatWholeWritersDo(t *testing.T) {
	fields, rows := randomTable(samples(), 50)
	eachFormat(t, func(t *testing.T, f outputFormat) {
		var files [2]bytes.Buffer
		check(t, f.write(&files[0], fields, rows))
		w, err := f.new(&files[1], fields)
		check(t, err)
		parts := [...]stream.Part{w.NewPart(), w.NewPart()}
		for i, row := range rows {
			part := parts[i/10%2]
			if check(t, part.Write(row)); i%10 == 9 {
				check(t, part.Encode())
				check(t, part.Append())
			}
		}
		check(t, w.Close())
		cells := [2]map[[2]int]string{{}, {}}
		for i := range files {
			f.read(t, files[i].Bytes(), func(row, column int, v *value.Value) { cells[i][[2]int{row, column}] = exact(v) })
		}
		if !maps.Equal(cells[0], cells[1]) {
			t.Error("the cells differ")
		}
	})
}

func noise(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // It never fails.
	return b
}

func TestManyPagesAndRowGroups(t *testing.T) {
	columns := append([]sample{{Field: value.Field{Name: "long", Type: value.Type{Kind: value.Binary}}}}, samples()...)
	fields, rows := randomTable(columns, 90)
	long := noise(100_000)
	for i := range rows {
		rows[i][0] = value.Value{Kind: value.Binary, Bytes: long[i:]}
	}
	eachFormat(t, func(t *testing.T, f outputFormat) { roundTrip(t, f, columns, fields, rows) })
}

func TestStructFieldsAreFoundByName(t *testing.T) {
	members := value.AppendNested(value.AppendFieldName(nil, "x"), &value.Value{Kind: value.Int, Int: 1})
	members = value.AppendNested(value.AppendFieldName(members, "z"), &value.Value{Kind: value.Int, Int: 2})
	fields := []value.Field{{Name: "s", Type: nested(value.Struct, integer, integer, integer)}}
	eachFormat(t, func(t *testing.T, f outputFormat) {
		var file bytes.Buffer
		check(t, f.write(&file, fields, [][]value.Value{{{Kind: value.Struct, Bytes: members}}}))
		var got []byte
		f.read(t, file.Bytes(), func(_, _ int, v *value.Value) { got = value.AppendJSON(got, v) })
		if want := `{"z":2,"y":null,"x":1}`; string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestValuesThatCannotBeWrittenNameTheirColumn(t *testing.T) {
	refused := func(t *testing.T, f outputFormat, typ value.Type, v value.Value, cause string) {
		err := f.write(io.Discard, []value.Field{{Name: "odd", Type: typ}}, [][]value.Value{{v}})
		if err == nil || !strings.Contains(err.Error(), `column "odd": has `+cause) {
			t.Errorf("got %v, want an error about %s", err, cause)
		}
	}
	eachFormat(t, func(t *testing.T, f outputFormat) {
		refused(t, f, nested(value.Map, text, text), value.Value{Kind: value.Map, Bytes: []byte{0, 0}}, "a map with a NULL key")
	})
	refused(t, formats[0], value.Type{Kind: value.Timestamp}, value.Value{Kind: value.Timestamp, Int: 1 << 62}, "a timestamp")
}

var errFull = errors.New("no space left")

// smallDisk takes as many bytes as its value.
type smallDisk int

func (d *smallDisk) Write(p []byte) (int, error) {
	n := min(len(p), int(*d))
	if *d -= smallDisk(n); n < len(p) {
		return n, errFull
	}
	return n, nil
}

func TestAFailedWriteIsReturnedAsItIs(t *testing.T) {
	fields, rows := randomTable(samples()[:8], 50)
	eachFormat(t, func(t *testing.T, f outputFormat) {
		var file bytes.Buffer
		check(t, f.write(&file, fields, rows))
		for room := file.Len() - 1; room >= 0; room -= 97 {
			disk := smallDisk(room)
			if err := f.write(&disk, fields, rows); !errors.Is(err, errFull) || err.Error() != errFull.Error() {
				t.Fatalf("with room for %d bytes, got %v", room, err)
			}
		}
	})
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryStaysSmallAsLongCellsMoveAcrossAWideTable(t *testing.T) {
	fields, long := make([]value.Field, 1500), noise(100_000)
	for i := range fields {
		fields[i] = value.Field{Name: fmt.Sprint(i), Type: value.Type{Kind: value.Binary}}
	}
	for _, f := range formats[:2] {
		row, before := make([]value.Value, len(fields)), liveHeap()
		w, err := f.new(io.Discard, fields)
		check(t, err)
		for i := range 200 {
			row[i], row[i+1] = value.Value{}, value.Value{Kind: value.Binary, Bytes: long}
			check(t, w.Write(row))
		}
		if held := liveHeap() - before; held > 16<<20 {
			t.Errorf("%s holds %d bytes", f.name, held)
		}
		check(t, w.Close())
	}
}

// ordinaryTable has the shape of a table of changed rows: a key, then source, target and verdict.
func ordinaryTable(count int) ([]value.Field, [][]value.Value) {
	types := []value.Type{integer, text, {Kind: value.Float, Bits: 64}, decimal(18, 2), {Kind: value.Timestamp, Unit: value.Micro}}
	columns := []sample{{Field: value.Field{Name: "id", Type: integer}}}
	for i := range 11 {
		for _, t := range []value.Type{types[i%5], types[i%5], {Kind: value.Bool}} {
			columns = append(columns, sample{Field: value.Field{Name: fmt.Sprint(len(columns)), Type: t}})
		}
	}
	return randomTable(columns, count)
}

func TestFlatRowsAllocateNothing(t *testing.T) {
	fields, rows := ordinaryTable(1000)
	eachFormat(t, func(t *testing.T, f outputFormat) {
		w, err := f.new(io.Discard, fields)
		check(t, err)
		next := 0
		write := func() {
			check(t, w.Write(rows[next%len(rows)]))
			next++
		}
		if allocations := testing.AllocsPerRun(2000, write); allocations > 0 {
			t.Errorf("%v allocations for each row", allocations)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	fields, rows := ordinaryTable(10_000)
	for _, f := range formats[:2] {
		b.Run(f.name, func(b *testing.B) {
			b.ReportAllocs()
			before := liveHeap()
			w, err := f.new(io.Discard, fields)
			check(b, err)
			for i := 0; b.Loop(); i++ {
				if err := w.Write(rows[i%len(rows)]); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rows/s")
			b.ReportMetric(float64(liveHeap()-before)/(1<<20), "MiB-held")
			check(b, w.Close())
		})
	}
}
