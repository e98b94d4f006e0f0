package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/databasetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// create makes a database, and returns a way to write to it.
func create(t *testing.T) (path string, exec func(string)) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "test.db")
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	check(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	return path, func(statement string) {
		_, err := db.Exec(statement)
		check(t, err)
	}
}

func serverAt(t *testing.T, path string) *database.Server {
	t.Helper()
	uri, err := database.ParseURI("sqlite://"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(), "")
	check(t, err)
	server, err := Server(uri)
	check(t, err)
	return server
}

func want(t *testing.T, path string, relation database.Relation, want string) {
	t.Helper()
	if got, err := databasetest.Shown(t, serverAt(t, path), relation); err != nil || got != want {
		t.Errorf("%+v:\n got %s (%v)\nwant %s", relation, got, err, want)
	}
}

func refused(t *testing.T, path string, relation database.Relation, phrase string) {
	t.Helper()
	if got, err := databasetest.Shown(t, serverAt(t, path), relation); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%+v: got %.80s (%v), want an error with %s", relation, got, err, phrase)
	}
}

func TestSuite(t *testing.T) {
	path, exec := create(t)
	databasetest.Suite(t, &databasetest.Database{Server: serverAt(t, path), Exec: exec, Integer: "INTEGER", Text: "TEXT", Float: "REAL"})
}

func TestTypes(t *testing.T) {
	path, exec := create(t)
	for i, c := range [][3]string{
		{"INTEGER", "-9223372036854775808; NULL", "Int64: -9223372036854775808, NULL"},
		{"UNSIGNED BIG INT", "1; 2.5", "late Float64: 1.0, 2.5"},
		{"INTEGER", "1; 'N/A'; ''; 2.5; X'31'", `late String: "1", "N/A", "", "2.5", "X'31'"`},
		{"REAL", "0.30000000000000004; 9e999; 3", "Float64: 0.30000000000000004, inf, 3.0"},
		{"NUMERIC", "19.99; 9007199254740992", "Float64: 19.99, 9007199254740992.0"},
		{"NUMERIC", "9007199254740993; 1", "late Int64: 9007199254740993, 1"},
		{"DECIMAL(30,2)", "9007199254740993; 0.1; -9e999", "late Decimal: 9007199254740993, 0.1, -inf"},
		{"VARCHAR(3)", "'a' || char(0) || 'b'; ''; 12; X'61'", `String: "a\x00b", "", "12", "X'61'"`},
		{"BLOB", "X''; X'00FF'; NULL", "Binary: 0x, 0x00ff, NULL"},
		{"BLOB", "'a'; X'61'", `late String: "a", "X'61'"`},
		{"BOOLEAN", "0; 1", "Boolean: false, true"},
		{"BOOLEAN", "1; -1; 2", "late Int64: 1, -1, 2"},
		{"BOOLEAN", "1; 't'", `late String: "true", "t"`},
		{"DATE", "'2024-01-02'; '0001-01-01 00:00:00'", "Date: 2024-01-02, 0001-01-01"},
		{"DATE", "'2024-01-02'; '2024-01-02T03:04'", "late Datetime(us): 2024-01-02 00:00:00.000000, 2024-01-02 03:04:00.000000"},
		{"DATE", "'2024-1-2'; '2024-02-30'; 2460311.5", `late String: "2024-01-02", "2024-02-30", "2460311.5"`},
		{"DATETIME", "'9999-12-31 23:59:59.999999'", "Datetime(us): 9999-12-31 23:59:59.999999"},
		{"DATETIME", "'9999-12-31 23:59:59.999999999'", "late Datetime(ns): 9999-12-31 23:59:59.999999999"},
		{"TIMESTAMP", "'2024-01-02 12:00:00+02:00'; '2024-01-02 12:00'", "late Datetime(us, UTC): 2024-01-02 10:00:00.000000+00:00, 2024-01-02 12:00:00.000000+00:00"},
		{"DATETIME", "1704164645", "late Int64: 1704164645"},
		{"DATETIME", "'2024-01-02 03:04:05'; '2024-01-02 03:04:05 soon'", `late String: "2024-01-02 03:04:05.000000", "2024-01-02 03:04:05 soon"`},
		{"TIME", "'03:04:05.5'", "Time: 03:04:05.5"},
		{"TIME", "'03:04'; '25:00'", `late String: "03:04:00", "25:00"`},
		{"", "NULL; NULL", "Null: NULL, NULL"},
		{"", "NULL; 7", "late Int64: NULL, 7"},
		{"", "1152921504606847000; 1152921504606846976.0", "late Decimal: 1152921504606847000, 1152921504606846976"},
		{"UUID", "NULL; '2024-01-02'", `late String: NULL, "2024-01-02"`},
	} {
		table := fmt.Sprint("t", i)
		exec(fmt.Sprintf("CREATE TABLE %s (c %s); INSERT INTO %[1]s VALUES (%[3]s)", table, c[0], strings.ReplaceAll(c[1], "; ", "), (")))
		want(t, path, database.Relation{Table: table}, c[2])
		want(t, path, database.Relation{Query: "SELECT * FROM " + table}, c[2])
	}
	want(t, path, database.Relation{Query: "SELECT count(*), 1.5, 'a', X'00', NULL FROM t0; -- done"}, `Int64: 2 | Float64: 1.5 | String: "a" | Binary: 0x00 | Null: NULL`)
}

func TestRangesNeedIntegers(t *testing.T) {
	path, exec := create(t)
	exec("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (50), (50.5), (100), (NULL)")
	refused(t, path, database.Relation{Table: "t", PartitionOn: "n", Partitions: 3}, "is Float64")
}

func TestQueryChangesNothing(t *testing.T) {
	path, exec := create(t)
	exec("CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1)")
	before, err := os.ReadFile(path)
	check(t, err)
	other := filepath.Join(filepath.Dir(path), "other.db")
	for query, phrase := range map[string]string{
		"DELETE FROM t RETURNING a": "would write", "VACUUM INTO '" + other + "'": "would write", "ATTACH '" + other + "' AS o": "no columns",
		"PRAGMA journal_mode = WAL": "would write", "SELECT 1; DELETE FROM t": "more than one", "SELECT 1; oops": "more than one",
		"-- nothing": "no columns", "SELECT :a": "parameter", "SELECT 1\x00 WHERE 0": "NUL", `SELECT "b" FROM t`: "no such column",
		"SELECT zeroblob(100000000)": "memory limit", "SELECT 1 UNION ALL SELECT abs(-9223372036854775808)": "overflow",
	} {
		refused(t, path, database.Relation{Query: query}, phrase)
	}
	after, err := os.ReadFile(path)
	check(t, err)
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || !bytes.Equal(before, after) {
		t.Errorf("the database changed, or the folder now has more than it: %v", files)
	}
}

func TestViewWithStringsInDoubleQuotes(t *testing.T) {
	path, exec := create(t)
	exec(`CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('x'), ('y'); CREATE VIEW v AS SELECT a FROM t WHERE a = "x"`)
	want(t, path, database.Relation{Table: "v"}, `String: "x"`)
}

func TestFiles(t *testing.T) {
	path, exec := create(t)
	exec("PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('Zoë'); CREATE TABLE big (b BLOB); INSERT INTO big VALUES (randomblob(20000))")
	whole, err := os.ReadFile(path)
	check(t, err)
	write := func(name string, data []byte) string {
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, data, 0o400))
		return path
	}
	big := database.Relation{Table: "big"}
	want(t, write("é #1 100%&mode=rw.db", whole), database.Relation{Table: "t"}, `String: "Zoë"`)
	refused(t, write("bytes", whole[:len(whole)-10]), big, "cut short")
	refused(t, write("page", whole[:len(whole)-4096]), big, "malformed")
	refused(t, write("text", bytes.Repeat([]byte("id,name\n"), 512)), big, "not a database")
	refused(t, write("empty", nil), big, "no such table")
	refused(t, t.TempDir(), big, "not a regular file")
	t.Chdir(t.TempDir())
	for _, name := range []string{"absent.db", "file:absent.db"} {
		refused(t, name, big, "does not exist")
	}
	if files, _ := os.ReadDir("."); len(files) != 0 {
		t.Errorf("files were made: %v", files)
	}
}

func TestRowsStillInTheLog(t *testing.T) {
	path, exec := create(t)
	exec("PRAGMA journal_mode = WAL; CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2)")
	want(t, path, database.Relation{Table: "t"}, "Int64: 1")
	exec("COMMIT")
	want(t, path, database.Relation{Table: "t"}, "Int64: 1, 2")
}

func TestInterruptBeforeTheFirstRow(t *testing.T) {
	path, exec := create(t)
	exec("CREATE TABLE t (a)")
	for _, after := range []time.Duration{0, 30 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), after)
		endless := "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
		if _, err := database.Open(ctx, serverAt(t, path), database.Relation{Query: endless}, connectortest.Env(t)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
		cancel()
	}
}

func TestValuesThatAreSpelledAlikeAreRefused(t *testing.T) {
	path, exec := create(t)
	exec(`CREATE TABLE n (c); INSERT INTO n VALUES (1), ('1'); CREATE TABLE b (c TEXT); INSERT INTO b VALUES ('X''61'''), (X'61')`)
	refused(t, path, database.Relation{Table: "n"}, `row 2: column "c" holds both`)
	refused(t, path, database.Relation{Table: "b"}, `row 2: column "c" holds both`)
	want(t, path, database.Relation{Query: "SELECT quote(c) FROM n"}, `String: "1", "'1'"`)
}
