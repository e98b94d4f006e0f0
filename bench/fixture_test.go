package bench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/all"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/file"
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
	if t.Side == stream.Source { // Datasets that differ only in the target share a source.
		t.Removed, t.Added, t.Changed, t.Gap, t.Noise, t.Typos = 0, 0, 0, 0, false, false
	} else {
		t.Legacy = false
	}
	folder := os.Getenv(dataVariable)
	path := filepath.Join(folder, fmt.Sprintf("%x.%s", xxhash.Sum64(fmt.Append(nil, t)), t.Format))
	if _, err := os.Stat(path); err != nil {
		f, err := os.CreateTemp(folder, "partial")
		must(tb, err)
		must(tb, errors.Join(t.Write(f), f.Close()))
		must(tb, os.Rename(f.Name(), path))
	}
	return path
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
	table, err := file.Open(tb.Context(), &file.Spec{Path: path, Options: &connectors.FileOptions{}, Formats: all.Formats()}, env)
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
