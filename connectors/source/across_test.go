//go:build full

package source_test

import (
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/database/databasetest"
	"github.com/rowdiff/rowdiff/connectors/database/duckdb/duckdbtest"
)

// The engines, in the order of a column's types.
const (
	postgres = iota
	mysql
	sqlite
	duckdb
)

// column has a value for each of three rows, and a fourth that is as near to the first as the type allows.
type column struct {
	name   string
	types  [4]string
	values [4]string
}

func everyType() []column {
	return []column{
		{"small", [4]string{"smallint", "SMALLINT", "INTEGER", "SMALLINT"}, [4]string{"-32768", "0", "32767", "-32767"}},
		{"big", [4]string{"bigint", "BIGINT", "INTEGER", "BIGINT"}, [4]string{"9007199254740993", "-9223372036854775807", "0", "9007199254740992"}},
		{"huge", [4]string{"numeric(20,0)", "BIGINT UNSIGNED", "TEXT", "UBIGINT"}, [4]string{"'18446744073709551615'", "'0'", "'1'", "'18446744073709551614'"}},
		{"amount", [4]string{"numeric(38,18)", "DECIMAL(38,18)", "TEXT", "DECIMAL(38,18)"}, [4]string{
			"'12345678901234567890.123456789012345678'", "'-0.000000000000000001'", "'1.500000000000000000'", "'12345678901234567890.123456789012345679'"}},
		{"ratio", [4]string{"float8", "DOUBLE", "REAL", "DOUBLE"}, [4]string{"0.1e0", "-1.7976931348623157e308", "1e-300", "0.10000000000000002e0"}},
		{"flag", [4]string{"boolean", "BOOLEAN", "BOOLEAN", "BOOLEAN"}, [4]string{"TRUE", "FALSE", "TRUE", "FALSE"}},
		{"label", [4]string{"varchar(20)", "VARCHAR(20)", "TEXT", "VARCHAR"}, [4]string{"'Zoë 😀'", "''", "'it''s'", "'Zoë 😀 '"}},
		{"born", [4]string{"date", "DATE", "DATE", "DATE"}, [4]string{"'1969-12-31'", "'1000-01-01'", "'9999-12-31'", "'1970-01-01'"}},
		{"clock", [4]string{"time", "TIME(6)", "TIME", "TIME"}, [4]string{"'23:59:59.999999'", "'00:00:00'", "'12:30:00'", "'23:59:59.999998'"}},
		{"seen", [4]string{"timestamp", "DATETIME(6)", "DATETIME", "TIMESTAMP"}, [4]string{
			"'1969-12-31 23:59:59.999999'", "'1000-01-01 00:00:00'", "'9999-12-31 23:59:59'", "'1969-12-31 23:59:59.999998'"}},
		{"paid", [4]string{"timestamptz", "TIMESTAMP(6) NULL", "DATETIME", "TIMESTAMPTZ"}, [4]string{
			"'2024-03-31 02:30:00+02:00'", "'1999-12-31 23:00:00.5-05:30'", "'2030-01-01 00:00:00+00:00'", "'2024-03-31 02:30:00+01:00'"}},
		{"token", [4]string{"uuid", "CHAR(36)", "TEXT", "UUID"}, [4]string{
			"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'00000000-0000-0000-0000-000000000000'", "'ffffffff-ffff-ffff-ffff-ffffffffffff'", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'"}},
		{"doc", [4]string{"jsonb", "JSON", "TEXT", "JSON"}, [4]string{`'{"a": [1, null], "b": "x"}'`, "'[]'", `'"text"'`, `'{"a": [null, 1], "b": "x"}'`}},
		{"photo", [4]string{"bytea", "BLOB", "BLOB", "BLOB"}, [4]string{"x00ff80", "x", "x5c27", "x00ff8000"}},
		// MySQL and SQLite have none of the rest.
		{"odd", [4]string{postgres: "float8", duckdb: "DOUBLE"}, [4]string{"'NaN'", "'Infinity'", "'-Infinity'", "NULL"}},
		{"never", [4]string{postgres: "timestamp", duckdb: "TIMESTAMP"}, [4]string{"'infinity'", "'-infinity'", "'2000-01-01'", "'9999-12-31'"}},
		{"span", [4]string{postgres: "interval", duckdb: "INTERVAL"}, [4]string{"'14 months -3 days'", "'-100 hours -0.5 seconds'", "'0 days'", "'14 months -72 hours'"}},
		{"tags", [4]string{postgres: "int[]", duckdb: "INTEGER[]"}, [4]string{"ARRAY[1, NULL, 3]", "ARRAY[0]", "ARRAY[2, 2]", "ARRAY[1, 3]"}},
	}
}

// script creates orders, with a row of NULLs, and planted, which has one more row for each
// column to differ in by itself, lacks the row of NULLs, and has a row of its own.
func script(engine int) (statements []string) {
	columns, definitions := everyType(), []string{"id INTEGER"}
	for _, c := range columns {
		if c.types[engine] != "" {
			definitions = append(definitions, c.name+" "+c.types[engine])
		}
	}
	row := func(id int, pick func(*column) string) string {
		cells := []string{fmt.Sprint(id)}
		for _, c := range columns {
			cell := pick(&c)
			if digits, binary := strings.CutPrefix(cell, "x"); binary {
				cell = fmt.Sprintf([]string{"decode('%s', 'hex')", "x'%s'", "x'%s'", "unhex('%s')"}[engine], digits)
			}
			if c.types[engine] != "" {
				cells = append(cells, cell)
			}
		}
		return "(" + strings.Join(cells, ", ") + ")"
	}
	for table, planted := range map[string]bool{"orders": false, "planted": true} {
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s)", table, strings.Join(definitions, ", ")))
		rows := []string{row(map[bool]int{false: 3, true: 4}[planted], func(*column) string { return "NULL" })}
		for i := range 3 {
			rows = append(rows, row(i, func(c *column) string { return c.values[i] }))
		}
		for i, odd := range columns {
			rows = append(rows, row(100+i, func(c *column) string {
				if planted && c.name == odd.name {
					return c.values[3]
				}
				return c.values[0]
			}))
		}
		for _, row := range rows {
			statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES %s", table, row))
		}
	}
	return statements
}

func TestATableOfEveryTypeIsEqualAcrossDatabases(t *testing.T) {
	folder, pg, my := t.TempDir(), databasetest.Postgres(t), databasetest.MySQL(t)
	lite, duck := filepath.Join(folder, "a.sqlite"), filepath.Join(folder, "a.duckdb")
	databasetest.ExecPostgres(t, pg, strings.Join(script(postgres), "; "))
	for _, statement := range script(mysql) {
		databasetest.ExecMySQL(t, my, statement)
	}
	db, err := sql.Open("sqlite", lite)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), strings.Join(script(sqlite), "; ")); err != nil {
		t.Fatal(err)
	}
	duckdbtest.Exec(t, duck, strings.Join(script(duckdb), "; ")+
		fmt.Sprintf("; COPY (SELECT * EXCLUDE span FROM orders) TO '%s/orders.parquet'; COPY (SELECT * EXCLUDE span FROM planted) TO '%[1]s/planted.parquet'", folder))

	type place struct {
		engine  int
		address string
	}
	places := map[string]place{
		"postgres": {postgres, pg + "#%"}, "mysql": {mysql, my + "#%"}, "sqlite": {sqlite, lite + "#%"},
		"duckdb": {duckdb, duck + "#%"}, "parquet": {duckdb, folder + "/%.parquet"},
	}
	at := func(p place, table string) rowdiff.Source {
		i := strings.LastIndex(p.address, "%")
		return rowdiff.SourceAt(p.address[:i] + table + p.address[i+1:])
	}
	for from, source := range places {
		for to, target := range places {
			t.Run(from+" to "+to, func(t *testing.T) {
				want := map[string]int64{}
				for _, c := range everyType() {
					if c.types[source.engine] != "" && c.types[target.engine] != "" && (c.name != "span" || from != "parquet" && to != "parquet") { // Parquet has no negative interval.
						want[c.name] = 1
					}
				}
				if r := compare(t, at(source, "orders"), at(target, "orders")); !r.IsPerfectMatch || len(r.Columns) != 1+len(want) {
					t.Errorf("%s%+v", r.ReportSummary, r.Examples)
				}
				r := compare(t, at(source, "orders"), at(target, "planted"))
				if r.AddedCount != 1 || r.RemovedCount != 1 || r.ChangedCount != int64(len(want)) || !maps.Equal(r.ColumnMismatches, want) {
					t.Errorf("%s%v", r.ReportSummary, r.ColumnMismatches)
				}
			})
		}
	}
}

func compare(t *testing.T, source, target rowdiff.Source) *rowdiff.Result {
	t.Helper()
	// No database has every type.
	config := &rowdiff.Config{Source: source, Target: target, PrimaryKeys: []string{"id"}, SchemaMode: "intersection"}
	result, err := rowdiff.Run(t.Context(), config, rowdiff.Options{Examples: 2})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
