package file

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/format/parquet"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

type tree = map[string]string

func plant(t *testing.T, files tree) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(name), 0o700))
		check(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func parquetOf[T int64 | string](t *testing.T, v *T) string {
	t.Helper()
	var out bytes.Buffer
	check(t, parquetgo.Write(&out, []struct{ V *T }{{v}}))
	return out.String()
}

func TestManyFilesAreOneTable(t *testing.T) {
	const one, two = "a,b\n1,2\n", "b,a\n4,3\n"
	number, text, null := parquetOf(t, new(int64(1))), parquetOf(t, new("x")), parquetOf[string](t, nil)
	for _, c := range []struct {
		path  string
		files tree
		want  string
	}{
		{"d", tree{"d/2": two, "d/1": one, "d/3": "", "d/_SUCCESS": "", "d/.1.crc": "x", "d/_temporary/1": one}, "[[1 2] [3 4]]"},
		{"**/[!x]?.csv", tree{"a1.csv": one, "d/e/a2.csv": two, "x1.csv": one}, "[[1 2] [3 4]]"},
		{"a[1].csv", tree{"a[1].csv": one, "a1.csv": two}, "[[1 2]]"},
		{"d[1]/*", tree{"d[1]/x": one, "d1/x": two}, "[[1 2]]"},
		{"k=0/*", tree{"k=0/a=9/z=x%2Fy/1": one, "k=0/a=9/z=__HIVE_DEFAULT_PARTITION__/1": one}, `[[1 2 NULL] [1 2 "x/y"]]`},
		{"d", tree{"d/k=/1": one, "d/k=__HIVE_DEFAULT_PARTITION__/1": one}, `[[1 2 ""] [1 2 NULL]]`},
		{"d", tree{"d/1.csv": one, "d/_2.csv": two}, "_2.csv: has the suffix of the table's files"},
		{"d/[!_]*.csv", tree{"d/1.csv": one, "d/_2.csv": two}, "[[1 2]]"},
		{"*", tree{"1": null, "2": number, "3": null}, "[[NULL] [1] [NULL]]"},
		{"*", tree{"1": number, "2": text}, `2: column "V" is String, but in 1 it is Int64`},
		{"*", tree{"1": number, "2.parquet": ""}, "2.parquet: is empty"},
		{"*", tree{"1": one, "2": "a,c\n1,2\n"}, `2: has different columns from 1: it lacks "b" and adds "c"`},
		{"d/*.csv", tree{"e": one}, "d/*.csv: no file matches"},
		{"d/k=1/*", tree{"d/k=1/1": one, "d/_delta_log/0.json": "{}"}, "is a Delta table"},
		{"d", tree{"d/data/1": one, "d/metadata/v1.metadata.json": "{}"}, "is an Iceberg table"},
		{"s3://me:secret@bucket/key", nil, "go install -tags full ./cmd/rowdiff"},
	} {
		plant(t, c.files)
		spec := specFor(c.path, nil)
		spec.Stores = []remote.Store{{Schemes: []string{"s3"}}}
		spec.Formats = append(spec.Formats, connectors.Format{Name: "parquet", Suffixes: []string{".parquet"}, Magic: []string{"PAR1"}, Open: parquet.Open})
		rows, err := readTable(t.Context(), spec, connectortest.Env(t))
		if got := fmt.Sprint(rows, err); !strings.Contains(got, c.want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %s, want %s", c.path, got, c.want)
		}
	}
}

func TestLateValueAndLateChangeInALaterFile(t *testing.T) {
	plant(t, tree{"1": "a\n1\n", "2": "a\n" + strings.Repeat("1234567\n", 400_000) + "word\n"})
	table, err := Open(t.Context(), specFor("*", nil), connectortest.Env(t))
	check(t, err)
	defer table.Close()
	var rows int64
	read := func() error {
		rows = 0
		return table.Read(t.Context(), connectortest.Request(table), func(b *stream.Batch) error {
			defer b.Release()
			if b.First != rows {
				t.Errorf("a batch starts at %d after %d rows", b.First, rows)
			}
			rows += int64(b.Rows)
			return nil
		})
	}
	if err := read(); !errors.As(err, new(*connectors.LateValue)) {
		t.Fatalf("got %v, want a late value", err)
	}
	check(t, connectors.Survey(t.Context(), table))
	if check(t, read()); rows != 400_002 || table.Info().Partial {
		t.Errorf("got %d rows and %+v", rows, table.Info())
	}
	check(t, os.WriteFile("2", []byte("a\n"), 0o600))
	checkFailure(t, read(), "2: changed while")
}
