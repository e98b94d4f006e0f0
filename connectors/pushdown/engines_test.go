//go:build full

package pushdown_test

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/database/databasetest"
	"github.com/rowdiff/rowdiff/connectors/database/duckdb/duckdbtest"
	"github.com/rowdiff/rowdiff/connectors/warehouse/spark/sparktest"
	"github.com/rowdiff/rowdiff/dialect/dialecttest"
)

// engine is a running engine, and the little of its SQL that loads a table.
type engine struct {
	name string
	// source lacks only its table.
	source rowdiff.Source
	exec   func(t *testing.T, statement string)
	// unhex is the text that some hex digits spell, so that loading does not rest on the quoting under test.
	unhex  string
	quote  string
	tables atomic.Int64
}

// onEachEngine runs a test on Postgres, DuckDB and Spark, and on each warehouse that the environment names.
func onEachEngine(t *testing.T, test func(*testing.T, *engine)) {
	for _, start := range []struct {
		name string
		with func(*testing.T) *engine
	}{{"postgres", postgres}, {"duckdb", duckdb}, {"spark", spark}} {
		t.Run(start.name, func(t *testing.T) { test(t, start.with(t)) })
	}
	for _, name := range []string{"snowflake", "databricks", "bigquery"} {
		if block := os.Getenv("ROWDIFF_TEST_" + strings.ToUpper(name)); block != "" {
			t.Run(name, func(t *testing.T) { test(t, warehouse(t, name, block)) })
		}
	}
}

func postgres(t *testing.T) *engine {
	uri := databasetest.Postgres(t)
	return &engine{
		name: "postgres", source: rowdiff.Source{Type: "database", URI: uri, Pushdown: true}, quote: `"`,
		unhex: "convert_from(decode(%s, 'hex'), 'UTF8')", exec: func(t *testing.T, sql string) { databasetest.ExecPostgres(t, uri, sql) },
	}
}

func duckdb(t *testing.T) *engine {
	path := filepath.Join(t.TempDir(), "parity.duckdb")
	return &engine{
		name: "duckdb", source: rowdiff.Source{Type: "duckdb", Database: path, Pushdown: true}, quote: `"`,
		unhex: "decode(unhex(%s))", exec: func(t *testing.T, sql string) { duckdbtest.Exec(t, path, "SET TimeZone = 'UTC'; "+sql) },
	}
}

func spark(t *testing.T) *engine {
	remote := sparktest.Start(t)
	return &engine{
		name: "spark", source: rowdiff.Source{Type: "spark", Remote: remote}, quote: "`",
		unhex: "CAST(unhex(%s) AS STRING)", exec: func(t *testing.T, sql string) { sparktest.Exec(t, remote, sql) },
	}
}

// stored is one column of a table to load.
type stored struct {
	name, kind string
	cells      []string
}

// load creates a table, in which a column that is short of cells has NULLs, and returns it as a source.
func (e *engine) load(t *testing.T, columns ...stored) rowdiff.Source {
	t.Helper()
	source := e.source
	source.Table = fmt.Sprintf("parity_%d_%d", os.Getpid(), e.tables.Add(1))
	// A row is one string of fields between commas, which engines parse far faster than as many literals.
	field := map[string]string{"bigquery": "SPLIT(line, ',')[ORDINAL(%d)]"}[e.name]
	var items, lines []string
	longest := 0
	for i, c := range columns {
		cell := fmt.Sprintf(e.unhex, fmt.Sprintf("NULLIF("+cmp.Or(field, "split_part(line, ',', %d)")+", '-')", i+1))
		items = append(items, fmt.Sprintf("%s AS %s", converted(cell, c.kind), e.quote+strings.ReplaceAll(c.name, e.quote, e.quote+e.quote)+e.quote))
		longest = max(longest, len(c.cells))
	}
	for row := range longest {
		fields := slices.Repeat([]string{"-"}, len(columns))
		for i, c := range columns {
			if row < len(c.cells) && c.cells[row] != dialecttest.Null {
				fields[i] = hex.EncodeToString([]byte(c.cells[row]))
			}
		}
		lines = append(lines, "'"+strings.Join(fields, ",")+"'")
	}
	from := "(VALUES ('skip'), (" + strings.Join(append(lines, "'skip'"), "), (") + ")) AS lines (line)"
	if e.name == "bigquery" {
		from = "UNNEST(['skip', " + strings.Join(append(lines, "'skip'"), ", ") + "]) AS line"
	}
	e.exec(t, fmt.Sprintf("CREATE TABLE %s AS SELECT %s FROM %s WHERE line <> 'skip'", source.Table, strings.Join(items, ", "), from))
	return source
}

// converted casts text to a type. A type with a ? in it is instead an expression of the text.
func converted(text, kind string) string {
	if strings.Contains(kind, "?") {
		return strings.ReplaceAll(kind, "?", text)
	}
	return fmt.Sprintf("CAST(%s AS %s)", text, kind)
}
