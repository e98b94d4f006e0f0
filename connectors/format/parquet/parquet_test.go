package parquet

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

var _ connectors.Opener = Open

func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func fixtureNames(tb testing.TB) []string {
	tb.Helper()
	paths, err := filepath.Glob("testdata/*.parquet")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no fixtures: %v", err)
	}
	for i := range paths {
		paths[i] = filepath.Base(paths[i])
	}
	return paths
}

func open(tb testing.TB, env *connectors.Env, data []byte) connectors.Table {
	tb.Helper()
	table, err := Open(tb.Context(), connectortest.Bytes(data), nil, env)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = table.Close() })
	return table
}

// readAll returns each row with tabs between its values.
func readAll(env *connectors.Env, data []byte) ([]string, error) {
	ctx := context.Background()
	table, err := Open(ctx, connectortest.Bytes(data), nil, env)
	if err != nil {
		return nil, err
	}
	rows, err := connectortest.Rows(ctx, table, connectortest.Request(table))
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, "\t")
	}
	return lines, errors.Join(err, table.Close())
}

func wantRows(t *testing.T, env *connectors.Env, data []byte, want []string) {
	t.Helper()
	got, err := readAll(env, data)
	if err != nil {
		t.Fatal(err)
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %.900s\nwant %.900s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func TestFilesFromOtherWriters(t *testing.T) {
	for _, name := range fixtureNames(t) {
		t.Run(name, func(t *testing.T) {
			table, _, _ := strings.Cut(name, ".")
			want := strings.FieldsFunc(string(fixture(t, table+".tsv")), func(r rune) bool { return r == '\n' || r == '\r' })
			for _, tuning := range []struct{ rows, threads int }{{0, 1}, {1, 2}, {13, 4}} {
				env := connectortest.Env(t)
				env.BatchRows, env.Threads = tuning.rows, tuning.threads
				wantRows(t, env, fixture(t, name), want)
			}
		})
	}
}

func typesOf(table connectors.Table) string {
	var names []string
	for _, field := range table.Info().Fields {
		names = append(names, field.Type.String())
	}
	return strings.Join(names, "; ")
}

func TestTypes(t *testing.T) {
	const all = "Null; Boolean; Int8; Int16; Int32; Int64; UInt8; UInt16; UInt32; UInt64; Float16; Float32; Float64; " +
		"Decimal(5, 2); Decimal(18, 2); Decimal(20, 2); Decimal(38, 2); Decimal(76, 10); " +
		"String; String; Binary; Binary; String; String; Date; Time; Time; " +
		"Datetime(ms); Datetime(ns, Europe/Paris); Duration(s); Duration(ms)"
	for name, want := range map[string]string{
		"types.dictionary": all,
		"types.plain":      all,
		"int96":            "Datetime(ns)",
		"int128":           "Decimal(39, 0); Decimal(39, 0)",
		"polars":           "Null; String; List(Duration(us)); Struct(at: Datetime(us, Asia/Tokyo)); List(UInt8)",
		"duckdb":           "String; String; String; UInt32; Decimal(4, 1); Decimal(30, 1); Datetime(us, UTC); Time; Binary",
		"nested.v1": "List(Int64); List(List(String)); Struct(x: Int32, tags: List(String)); " +
			"List(Struct(x: Int32, tags: List(String))); Map(String, List(Boolean))",
	} {
		if got := typesOf(open(t, connectortest.Env(t), fixture(t, name+".parquet"))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestReadsOnlyWhatIsAsked(t *testing.T) {
	data := fixture(t, "orders.checksums.parquet")
	data[40] ^= 1 // in the first column
	env := connectortest.Env(t)
	env.BatchRows = 64
	table := open(t, env, data)
	req := connectortest.Request(table)

	req.Columns = []connectors.Column{req.Columns[6], req.Columns[1]}
	rows, err := connectortest.Rows(t.Context(), table, req)
	first := strings.Split(strings.Split(string(fixture(t, "orders.tsv")), "\n")[0], "\t")
	if err != nil || len(rows) != 150 || !slices.Equal(rows[0], []string{first[6], first[1]}) {
		t.Fatalf("two columns: %d rows, %v", len(rows), err)
	}

	var starts []int64
	var progress float64
	req.Columns, req.Progress = nil, func(fraction float64) { progress = fraction }
	err = table.Read(t.Context(), req, func(b *stream.Batch) error {
		starts = append(starts, b.First)
		b.Release()
		return nil
	})
	if err != nil || !slices.Equal(starts, []int64{0, 64, 100}) || progress != 1 {
		t.Fatalf("no columns: batches start at %v, progress %v, %v", starts, progress, err)
	}
}

func TestBatchesShareADictionaryAndZeroTheirNulls(t *testing.T) {
	env := connectortest.Env(t)
	env.BatchRows = 32
	table := open(t, env, fixture(t, "orders.snappy.parquet"))
	req := connectortest.Request(table)
	var batches []*stream.Batch
	if err := table.Read(t.Context(), req, func(b *stream.Batch) error {
		batches = append(batches, b)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	const weight, status = 2, 5
	shared := batches[0].Columns[status].Dictionary()
	for _, b := range batches {
		if text := stream.View(&req.Columns[status].Type, b.Columns[status]); text.Dictionary != shared || shared.Len() != 3 {
			t.Errorf("the batch at row %d has a dictionary of its own", b.First)
		}
		numbers := stream.View(&req.Columns[weight].Type, b.Columns[weight])
		for row, cell := range stream.As[uint64](numbers.Values) {
			if numbers.IsNull(row) && cell != 0 {
				t.Errorf("a NULL holds %#x", cell)
			}
		}
		b.Release()
	}
}

func TestStoppingEarlyFreesEverything(t *testing.T) {
	data, _ := randomFile(1, 3000)
	stop := errors.New("stop")
	for _, threads := range []int{1, 4} {
		for _, byContext := range []bool{false, true} {
			env := connectortest.Env(t)
			env.BatchRows, env.Threads = 100, threads
			table := open(t, env, data)
			req := connectortest.Request(table)
			ctx, cancel := context.WithCancelCause(t.Context())
			err := table.Read(ctx, req, func(b *stream.Batch) error {
				defer b.Release()
				if b.First > 0 && !byContext {
					return stop
				} else if b.First > 0 {
					cancel(stop)
				}
				return nil
			})
			cancel(nil)
			if !errors.Is(err, stop) || err.Error() != "stop" {
				t.Errorf("got %v, want the cause as it is", err)
			}
			if metered := req.Meter.Busy.Total() != 0; threads == 1 && metered {
				t.Error("a reader on one goroutine fed the meter")
			}
		}
	}
}

func BenchmarkRead(b *testing.B) {
	data, _ := randomFile(1, 100_000)
	table := open(b, connectortest.Env(b), data)
	req := connectortest.Request(table)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if err := table.Read(b.Context(), req, func(batch *stream.Batch) error {
			batch.Release()
			return nil
		}); err != nil {
			b.Fatal(err)
		}
	}
}
