package arrow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

// largeRecord returns a record of about 250 bytes a row, and its rows as reports show them.
func largeRecord(rows int) (arrow.Record, [][]string) {
	b := array.NewRecordBuilder(arrowmemory.NewGoAllocator(), arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		{Name: "text", Type: arrow.BinaryTypes.String},
		{Name: "view", Type: arrow.BinaryTypes.StringView},
		{Name: "list", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32)},
	}, nil))
	defer b.Release()
	list := b.Field(3).(*array.ListBuilder)
	shown := make([][]string, rows)
	for row := range rows {
		id, text := strconv.Itoa(row), strings.Repeat(strconv.Itoa(row), row%50)
		if row%7 == 0 {
			id = "NULL"
			b.Field(0).AppendNull()
		} else {
			b.Field(0).(*array.Int64Builder).Append(int64(row))
		}
		b.Field(1).(*array.StringBuilder).Append(text)
		b.Field(2).(*array.StringViewBuilder).Append(text)
		list.Append(true)
		list.ValueBuilder().(*array.Int32Builder).AppendValues([]int32{int32(row), 1}, nil)
		shown[row] = []string{id, strconv.Quote(text), strconv.Quote(text), fmt.Sprintf("[%d, 1]", row)}
	}
	return b.NewRecord(), shown
}

type recordWriter interface {
	Write(arrow.Record) error
	io.Closer
}

func write(tb testing.TB, w recordWriter, record arrow.Record) {
	tb.Helper()
	if err := w.Write(record); err != nil {
		tb.Fatal(err)
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
}

func asStream(tb testing.TB, record arrow.Record, options ...ipc.Option) connectortest.Bytes {
	tb.Helper()
	var b bytes.Buffer
	write(tb, ipc.NewWriter(&b, append(options, ipc.WithSchema(record.Schema()))...), record)
	return b.Bytes()
}

func asFile(tb testing.TB, record arrow.Record, options ...ipc.Option) connectortest.Bytes {
	tb.Helper()
	file, err := os.Create(filepath.Join(tb.TempDir(), "table.arrow"))
	if err != nil {
		tb.Fatal(err)
	}
	w, err := ipc.NewFileWriter(file, append(options, ipc.WithSchema(record.Schema()))...)
	if err != nil {
		tb.Fatal(err)
	}
	write(tb, w, record)
	data, err := os.ReadFile(file.Name())
	if err := errors.Join(err, file.Close()); err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestRecordBatchLargerThanMemory(t *testing.T) {
	record, want := largeRecord(12000)
	defer record.Release()
	for name, in := range map[string]connectortest.Bytes{"file": asFile(t, record), "stream": asStream(t, record)} {
		env := tightEnv(t)
		env.BatchRows = 301
		table := open(t, in, env)
		var peak int64
		var shares []float64
		req := connectortest.Request(table)
		req.Progress = func(share float64) { peak, shares = max(peak, env.Pool.InUse()), append(shares, share) }
		got, err := connectortest.Rows(t.Context(), table, req)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%s: the %d rows differ, %v", name, len(got), err)
		}
		if peak > env.Budget.Reader()+stream.BatchBytes || int64(len(in)) < 4*env.Budget.Reader() {
			t.Errorf("%s: held %d bytes of %d, with a share of %d", name, peak, len(in), env.Budget.Reader())
		}
		if !slices.IsSorted(shares) || shares[0] > 0.1 || shares[len(shares)-1] != 1 {
			t.Errorf("%s: progress went %v", name, shares)
		}
	}
}

func TestWhatMustBeHeldWholeIsChecked(t *testing.T) {
	record, want := largeRecord(4000)
	defer record.Release()
	for name, data := range map[string]connectortest.Bytes{
		"pipe": asStream(t, record),
		"lz4":  asFile(t, record, ipc.WithLZ4()),
		"zstd": asStream(t, record, ipc.WithZstd()),
	} {
		if _, err := readAll(t.Context(), &pipe{Bytes: data}, tightEnv(t)); err == nil || !strings.Contains(err.Error(), "--memory-limit") {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
		if got, err := readAll(t.Context(), &pipe{Bytes: data}, connectortest.Env(t)); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: with room, the %d rows differ, %v", name, len(got), err)
		}
	}
	table := open(t, asFile(t, record, ipc.WithZstd()), tightEnv(t))
	req := &connectors.Request{Columns: connectortest.Request(table).Columns[:1]}
	if _, err := connectortest.Rows(t.Context(), table, req); err != nil {
		t.Errorf("columns that were not asked for were charged: %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	record, _ := largeRecord(1 << 16)
	defer record.Release()
	plain := asFile(b, record)
	for name, in := range map[string]connectortest.Bytes{
		"plain": plain, "lz4": asFile(b, record, ipc.WithLZ4()), "zstd": asFile(b, record, ipc.WithZstd()),
	} {
		b.Run(name, func(b *testing.B) {
			table := open(b, in, connectortest.Env(b))
			b.ReportAllocs()
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				if err := table.Read(b.Context(), connectortest.Request(table), func(batch *stream.Batch) error { batch.Release(); return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
