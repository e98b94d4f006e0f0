package bench

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/format"
	"github.com/rowdiff/rowdiff/connectors/storage/file"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// dataVariable names a folder in which generated files outlast the process. The guard
// sets it, since it starts a process for every sample.
const dataVariable = "ROWDIFF_BENCH_DATA"

func TestMain(m *testing.M) {
	if os.Getenv(dataVariable) == "" {
		folder, err := os.MkdirTemp("", "rowdiff-bench-")
		if err = cmp.Or(err, os.Setenv(dataVariable, folder)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		defer func() { _ = os.RemoveAll(folder) }()
	}
	m.Run()
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// pair returns both sides of a dataset. As in most migrations, only the target is shuffled.
func pair(d Dataset, order Order, format string) [2]Table {
	tables := [2]Table{{d, stream.Source, order, format}, {d, stream.Target, order, format}}
	if order == Shuffled {
		tables[stream.Source].Order = Sorted
	}
	return tables
}

// pathOf returns the file that holds a table, and writes it on first use.
func pathOf(tb testing.TB, t Table) string {
	tb.Helper()
	return stored(tb, t, "", func(t Table, path string) error { return create(path, t.Write) })
}

// gzipOf is pathOf for a compressed file.
func gzipOf(tb testing.TB, t Table) string {
	tb.Helper()
	return stored(tb, t, ".gz", func(t Table, path string) error {
		return create(path, func(file io.Writer) error {
			w := gzip.NewWriter(file)
			return errors.Join(t.Write(w), w.Close())
		})
	})
}

// folderOf is pathOf for a folder of zstd Parquet files, with a few thousand rows in each.
func folderOf(tb testing.TB, t Table) string {
	tb.Helper()
	return stored(tb, t, ".parts", func(t Table, path string) error {
		if err := os.Mkdir(path, 0o700); err != nil {
			return err
		}
		columns, parts := t.columns(t.Side), 0
		_, err := t.generate(columns, func(rows int) error {
			parts++
			return create(filepath.Join(path, fmt.Sprintf("part-%04d.parquet", parts)), func(file io.Writer) error {
				e := newParquetIn(&parquet.Zstd, file, columns)
				return errors.Join(e.write(rows), e.close())
			})
		})
		return err
	})
}

// stored returns the path of one form of a table, and calls write if nothing is there yet.
func stored(tb testing.TB, t Table, suffix string, write func(t Table, path string) error) string {
	tb.Helper()
	if t.Side == stream.Source { // Datasets that differ only in the target share a source.
		t.Removed, t.Added, t.Changed, t.Gap, t.Noise, t.Typos = 0, 0, 0, 0, false, false
	} else {
		t.Legacy = false
	}
	folder := os.Getenv(dataVariable)
	path := filepath.Join(folder, fmt.Sprintf("%x.%s%s", xxhash.Sum64(fmt.Append(nil, t)), t.Format, suffix))
	if _, err := os.Stat(path); err != nil {
		partial := filepath.Join(folder, "partial-"+rand.Text())
		must(tb, write(t, partial))
		must(tb, os.Rename(partial, path))
	}
	return path
}

func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func cellBytes(tb testing.TB, tables ...Table) (total int64) {
	tb.Helper()
	for _, t := range tables {
		size, err := t.CellBytes()
		must(tb, err)
		total += size
	}
	return total
}

func open(tb testing.TB, path string, env *connectors.Env) connectors.Table {
	tb.Helper()
	table, err := file.Open(tb.Context(), &file.Spec{Path: path, Options: &connectors.FileOptions{}, Formats: format.All()}, env)
	must(tb, err)
	return table
}

// loaded is two tables in memory, for measuring what comes after the readers.
type loaded struct {
	env     *connectors.Env
	plan    *plan.Plan
	batches [2][]*stream.Batch
}

// load reads the tables as a run keyed by order_id would.
func load(tb testing.TB, tables [2]Table, rules ...plan.Rule) *loaded {
	tb.Helper()
	l := &loaded{env: connectortest.Env(tb)}
	var opened [2]connectors.Table
	var schemas [2]plan.Schema
	for side, t := range tables {
		opened[side] = open(tb, pathOf(tb, t), l.env)
		defer func() { must(tb, opened[side].Close()) }()
		schemas[side] = plan.Schema{Fields: opened[side].Info().Fields}
	}
	var err error
	l.plan, err = plan.Resolve(&plan.Settings{
		PairBy: plan.ByKey, Keys: []string{"order_id"}, SchemaMode: "intersection",
		Default: plan.Rule{Match: plan.Match{NullsMatch: true}}, Rules: rules,
	}, schemas)
	must(tb, err)
	for side, table := range opened {
		req := &connectors.Request{Meter: new(stream.Meter), Progress: func(float64) {}}
		for i := range l.plan.Columns {
			s := &l.plan.Columns[i].Sides[side]
			req.Columns = append(req.Columns, connectors.Column{Index: s.Index, Type: s.Read, Allowed: s.Allowed})
		}
		must(tb, table.Read(tb.Context(), req, func(b *stream.Batch) error {
			tb.Cleanup(b.Release)
			l.batches[side] = append(l.batches[side], b)
			return nil
		}))
	}
	return l
}

// borrow returns a batch with the same columns, which its owner may replace or release.
func borrow(b *stream.Batch) *stream.Batch {
	borrowed := &stream.Batch{Rows: b.Rows, First: b.First}
	borrowed.Columns = append(borrowed.Columns, b.Columns...)
	for _, column := range b.Columns {
		column.Retain()
	}
	return borrowed
}

func checkCounts(tb testing.TB, got, want Counts) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Fatalf("the counts are %+v, want %+v", got, want)
	}
}
