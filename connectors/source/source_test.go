package source_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/source"
	"github.com/rowdiff/rowdiff/stream"
)

func TestSourceBlocksAreRefusedAtLoad(t *testing.T) {
	const db = "type: database, uri: 'postgresql://ann@db/x', "
	for block, phrase := range map[string]string{
		"type: oracle":                                             "use one of file, database",
		"path: a.csv, table: t":                                    "source.table does not apply to type file",
		db + "table: t, path: ''":                                  "source.path does not apply to type database",
		db + "table: t, query: SELECT 1":                           "so is table",
		db + "table: a.b.c.d":                                      "one to three names",
		db + "table: 'a; DROP TABLE b'":                            "one to three names",
		db + "table: t, partitions: 4":                             "source.partition_on is missing",
		db + "table: t, partition_on: id":                          "source.partitions is missing",
		db + "table: t, partition_on: id, partitions: 0":           "cannot be 0",
		db + "query: SELECT 1, partition_on: id, partitions: 2":    "cannot split a query",
		"type: database, uri: 'db2://db/x', table: t":              "cannot be read; start it with one of clickhouse://",
		"type: database, uri: 'mysql://a:hush@db/x', password: b":  "keep one of them",
		"type: duckdb, database: 'md:x?motherduck_token=hush'":     "move the token",
		"type: delta, table_uri: d, version: '3'":                  "must be a whole number",
		"type: delta, table_uri: d, version: -1":                   "cannot be -1",
		"type: delta, table_uri: d, snapshot_id: 1":                "does not apply to type delta",
		"type: iceberg, table_uri: d, snapshot_id: 1, version: 1 ": "does not apply to type iceberg",
	} {
		_, err := Parse("c.yaml", []byte("source: {"+block+"}"))
		if wantError[*ConfigError](t, err, "c.yaml:1", phrase); strings.Contains(err.Error(), "hush") {
			t.Errorf("%q shows a secret", err)
		}
	}
}

func TestARunNeedsEachTypesFields(t *testing.T) {
	for phrase, source := range map[string]Source{
		"source.uri is missing": {Type: "database", Table: "t"}, "source.table is missing": {Type: "database", URI: "mysql://db/x"},
		"source.database is missing": {Type: "duckdb", Table: "t"}, "source.table_uri is missing": {Type: "delta"},
	} {
		_, err := Run(t.Context(), &Config{Source: source, Target: Source{Path: "a.csv"}, PrimaryKeys: []string{"id"}}, Options{})
		wantError[*ConfigError](t, err, phrase)
	}
}

func TestSourceAt(t *testing.T) {
	literal := writeFile(t, "odd.db#1", "id\n")
	for address, want := range map[string]Source{
		"postgresql://ann@db/sales#public.orders": {Type: "database", URI: "postgresql://ann@db/sales", Table: "public.orders"},
		"mysql://ann:a#b@db/sales":                {Type: "database", URI: "mysql://ann:a#b@db/sales"},
		"100%.sqlite#orders":                      {Type: "database", URI: "sqlite://100%25.sqlite", Table: "orders"},
		"w.duckdb#main.orders":                    {Type: "duckdb", Database: "w.duckdb", Table: "main.orders"},
		"duckdb://w.db#orders":                    {Type: "duckdb", Database: "w.db", Table: "orders"},
		"md:sales#orders":                         {Type: "duckdb", Database: "md:sales", Table: "orders"},
		"https://host/a.db#b":                     {Path: "https://host/a.db#b"},
		"key=1/**/*.csv":                          {Path: "key=1/**/*.csv"},
		"report#2.csv":                            {Path: "report#2.csv"},
		literal:                                   {Path: literal},
	} {
		if got := SourceAt(address); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", address, got, want)
		}
	}
}

func TestAPrintedConfigurationHasNoCredential(t *testing.T) {
	t.Setenv("SECRET", "hush")
	for _, block := range []string{
		"type: database, uri: 'postgresql://ann@db/x', password: '${SECRET}', table: shown",
		"type: database, uri: 'postgresql://ann:${SECRET}@db/x?sslpassword=hush', table: shown",
		"type: duckdb, database: 'md:x', motherduck_token: hush, table: shown",
		"type: delta, table_uri: shown, storage_options: {key: hush}",
		"path: 'https://ann:hush@host/a.csv', options: {sheet_name: shown, storage_options: {key: hush}}",
	} {
		config := must(Parse("c.yaml", []byte("source: {"+block+"}\nrules: [{pattern: a, null_values: [1], regex_replace: {a: b}, pad_zeros: 2}]")))
		var out bytes.Buffer
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %v %#[2]v %+v", config, *config, config.Source)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("loaded", "config", config, "source", &config.Source)
		if text := out.String(); strings.Contains(text, "hush") || strings.Count(text, "shown") != 8 {
			t.Errorf("%s is printed as %s", block, text)
		}
	}
}

func TestAnOptionAsTypedEqualsItsYAML(t *testing.T) {
	for typed, written := range map[string]string{
		"separator=,": `","`, "separator=|": `"|"`, `separator=\t`: `"\t"`, `separator="\t"`: `"\t"`, "separator=\t": `"\t"`,
		"separator= ": `" "`, "separator=:": `":"`, "separator=~": `"~"`, `separator=\x01`: `"\x01"`, "separator=||": `"||"`, "separator==": `"="`,
		"thousands=,": `","`, "thousands='": `"'"`, "comment_prefix=#": `"#"`, "comment_prefix=--": `"--"`, `escape=\`: `'\'`,
		`quote_char="`: `'"'`, "quote_char=": "null", "quote_char=null": "null", "sheet_name=[Q1] a: b": `"[Q1] a: b"`, "sheet_name=2024": `"2024"`,
		"null_values=NULL": `"NULL"`, `null_values=\N`: `'\N'`, "null_values=#N/A": `"#N/A"`, "null_values=-": `"-"`, "null_values=a,b": `"a,b"`,
		"null_values=[NULL, '', NA]": `["NULL", "", NA]`, "null_values={a: NULL}": `{a: "NULL"}`, "null_values=${HOME}": `"$${HOME}"`,
		"has_header=false": "false", "skip_rows=0": "0", "new_columns=[a, b]": "[a, b]", "schema_overrides={a: String}": "{a: String}",
	} {
		name, value, _ := strings.Cut(typed, "=")
		var source Source
		want := must(Parse("c.yaml", []byte("source: {options: {"+name+": "+written+"}}"))).Source.Options
		if err := source.SetOption(name, value); err != nil || !reflect.DeepEqual(source.Options, want) {
			t.Errorf("%s: got %v, %v, want %+v", typed, source, err, want)
		}
	}
}

func FuzzSetOption(f *testing.F) {
	for _, name := range []string{"null_values", "separator", "n_rows", "schema_overrides", "format"} {
		f.Add(name, "&a [*a, {b: ~}]")
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		if err := new(Config).SetOption(name, value); err != nil {
			wantError[*ConfigError](t, err, "")
		}
	})
}

// This only reads the settings: nothing is looked up or connected to.
func TestEveryHostOfASourceIsAskedAbout(t *testing.T) {
	t.Setenv("BIGQUERY_EMULATOR_HOST", "")
	key := writeFile(t, "key.json", `{"token_uri": "http://b.test/token"}`)
	uri := func(text string) Source { return Source{Type: "database", URI: text} }
	for _, c := range []struct {
		source Source
		want   string
	}{
		{Source{Path: "a.csv"}, ""},
		{uri("sqlite://a.db"), ""},
		{Source{Type: "duckdb", Database: "a.duckdb"}, ""},
		{Source{Path: "HTTPS://a.test@b.test/x.csv"}, "b.test 443;"},
		{uri("postgresql://u@a.test:1,b.test:2/db"), "a.test 1;b.test 2;"},
		{uri("postgresql://u@[::1]:1/db"), "::1 1;"},
		{uri("postgresql://u@a.test:1/db?%68ost=b.test,c.test&port=2"), "a.test ;b.test ;c.test ;"},
		{uri("redshift://u@a.test/db?hostaddr=192.0.2.1"), "a.test ;192.0.2.1 ;"},
		{uri("postgresql://u@/db?host=%2Fsockets"), "/sockets ;"},
		{uri("postgresql://u@a.test/db?service=other"), "could name any host"},
		{uri("postgresql://u@/db"), "leaves its host to the driver"},
		{uri("postgresql://u@a.test/db?host="), "leaves its host to the driver"},
		{uri("mysql://u@a.test/db?HOST=b.test&Socket=/my.sock"), "a.test 3306;b.test ;/my.sock ;"},
		{uri("mysql://u@a.test/db?socket=a.test"), "a relative path"},
		{uri(`mssql://u@a.test\reports/db`), "a.test ;"},
		{uri("clickhouse://a.test:9000/db"), "a.test 9000;"},
		{uri("oracle://u@a.test/db?SERVER=b.test:1522"), "a.test 1521;b.test 1522;"},
		{uri("oracle://u@a.test/db?connStr=x"), "could name any host"},
		{Source{Type: "duckdb", Database: "md:db"}, "api.motherduck.com 443;"},
		{Source{Type: "duckdb", Database: "md:db?host=b.test"}, "could name another host"},
		{Source{Type: "snowflake", Account: "org-a"}, "org-a.snowflakecomputing.com 443;"},
		{Source{Type: "databricks", ServerHostname: "a.test"}, "a.test 443;"},
		{Source{Type: "bigquery", CredentialsPath: key}, "bigquery.googleapis.com 443;b.test 80;"},
		{Source{Type: "spark", Remote: "sc://a.test/;token=x", Path: "https://b.test/x"}, "a.test 15002;"},
	} {
		var got string
		err := source.Pair{Sides: [2]*Source{&c.source}}.CheckHosts(stream.Source, func(host, port string) bool {
			got += host + " " + port + ";"
			return true
		}, nil)
		if err == nil && got != c.want || err != nil && (c.want == "" || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%v: got %q, %v, want %q", c.source, got, err, c.want)
		}
	}
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantError fails unless err is an E whose message has every phrase.
func wantError[E error](t *testing.T, err error, phrases ...string) {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got %T (%v), want a %T", err, err, typed)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q lacks %q", err, phrase)
		}
	}
}
