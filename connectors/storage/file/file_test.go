package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/format/csv"
	"github.com/rowdiff/rowdiff/stream"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openUnlimited is a CSV reader that, like most formats, leaves n_rows to this package.
func openUnlimited(ctx context.Context, in connectors.Input, _ *connectors.FileOptions, env *connectors.Env) (connectors.Table, error) {
	return csv.Open(ctx, in, &connectors.FileOptions{}, env)
}

func specFor(path string, stdin io.Reader) *Spec {
	return &Spec{
		Path: path, Options: &connectors.FileOptions{}, Pipes: &Pipes{Stdin: stdin},
		Formats: []connectors.Format{{Name: "csv", Open: openUnlimited}},
	}
}

func writeFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

func readTable(ctx context.Context, spec *Spec, env *connectors.Env) ([][]string, error) {
	table, err := Open(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	rows, err := connectortest.Rows(ctx, table, connectortest.Request(table))
	return rows, errors.Join(err, table.Close())
}

func checkFailure(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.As(err, new(*stream.ConnectorError)) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a ConnectorError with %q", err, want)
	}
}

func gzipped(t *testing.T, text string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Name = "table.csv"
	_, err := io.WriteString(w, text)
	check(t, errors.Join(err, w.Close()))
	return out.Bytes()
}

func zstdCompressed(t *testing.T, text string) []byte {
	t.Helper()
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	check(t, err)
	return w.EncodeAll([]byte(text), nil)
}

func TestChoose(t *testing.T) {
	formats := []connectors.Format{{Name: "csv", Suffixes: []string{".csv"}}, {Name: "parquet", Suffixes: []string{".pq"}, Magic: []string{"PAR1"}}}
	for _, c := range []struct{ named, path, head, want string }{
		{"csv", "a.pq", "PAR1", "csv"},
		{"", "a.csv", "PAR1", "csv"},
		{"", "A.PQ.GZ", "", "parquet"},
		{"", "a.pq.zst?name=b.csv", "", "parquet"},
		{"", "a.pq.bz2", "", "parquet"},
		{"", "a.pq.xz", "", "parquet"},
		{"", "a.pq.ZIP", "", "parquet"},
		{"", "a.csv/b", "PAR1", "parquet"},
		{"", "standard input", "PAR", "csv"},
	} {
		if got := choose(formats, c.named, []byte(c.head), c.path).Name; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPathsThatHoldNoTable(t *testing.T) {
	env := connectortest.Env(t)
	for path, want := range map[string]string{
		"missing.csv":                "there is no such file; check the path, which is relative to the working directory",
		t.TempDir():                  "is a folder",
		writeFile(t, nil):            "is empty",
		writeFile(t, gzipped(t, "")): "is empty",
		"-":                          "standard input: is empty",
	} {
		_, err := readTable(t.Context(), specFor(path, strings.NewReader("")), env)
		checkFailure(t, err, want)
	}
}

func TestCommonOptions(t *testing.T) {
	path := writeFile(t, []byte("a,b,c\n1,x,\n2,y,5\n3,z,6\n"))
	for want, options := range map[string]connectors.FileOptions{
		"[[NULL 1] [5 2] [6 3]] <nil>":           {Columns: []string{"c", "a", "c"}, NRows: new(4)},
		"[[NULL] [5]] <nil>":                     {Columns: []string{"c"}, NRows: new(2)},
		`[[1 "x" NULL]] <nil>`:                   {NRows: new(1)},
		"[] <nil>":                               {NRows: new(0)},
		`[] the option columns lists "B"`:        {Columns: []string{"B"}},
		"[] the option separator does not apply": {Separator: ";"},
	} {
		for batchRows := range 3 {
			spec, env := specFor(path, nil), connectortest.Env(t)
			spec.Options, env.BatchRows = &options, batchRows
			if got := fmt.Sprintln(readTable(t.Context(), spec, env)); !strings.HasPrefix(got, want) {
				t.Errorf("in batches of %d: got %s, want %s", batchRows, got, want)
			}
		}
	}
}

func TestFileThatShrinksIsNotAShorterTable(t *testing.T) {
	path := writeFile(t, []byte("a\n1\n2\n"))
	table, err := Open(t.Context(), specFor(path, nil), connectortest.Env(t))
	check(t, err)
	check(t, os.Truncate(path, 4))
	_, err = connectortest.Rows(t.Context(), table, connectortest.Request(table))
	checkFailure(t, err, "shrank while it was being read")
	check(t, table.Close())
}

// Each input has several members, and no format can tell a cut between two of them.
func TestDamagedCompressedInput(t *testing.T) {
	first, second := "a,b\n"+strings.Repeat("1,x\n", 20), strings.Repeat("2,y\n", 20)
	skippable := []byte("\x50\x2A\x4D\x18\x02\x00\x00\x00hi")
	env := connectortest.Env(t)
	read := func(data []byte) ([][]string, error) {
		return readTable(t.Context(), specFor("-", bytes.NewReader(data)), env)
	}
	for name, members := range map[string][][]byte{
		"gzip": {gzipped(t, first), gzipped(t, second)},
		"zstd": {skippable, zstdCompressed(t, first), skippable, zstdCompressed(t, second)},
	} {
		whole := slices.Concat(members...)
		want, err := readTable(t.Context(), specFor(writeFile(t, whole), nil), env)
		if err != nil || len(want) != 40 {
			t.Fatalf("%s: %d rows, %v", name, len(want), err)
		}
		const magic = 4 // Without it the input is not known to be compressed.
		for at := magic; at < len(whole); at++ {
			between := false
			for n := range members {
				between = between || at == len(slices.Concat(members[:n]...))
			}
			if rows, err := read(whole[:at]); !between && !errors.As(err, new(*stream.ConnectorError)) {
				t.Errorf("%s cut at %d of %d gives %d rows, %v", name, at, len(whole), len(rows), err)
			}
			flipped := slices.Clone(whole)
			flipped[at] ^= 0x11
			if rows, err := read(flipped); !errors.As(err, new(*stream.ConnectorError)) && !slices.EqualFunc(rows, want, slices.Equal) {
				t.Errorf("%s flipped at %d gives %v, %v", name, at, rows, err)
			}
		}
	}
}

func TestZstdWindowAboveTheBudget(t *testing.T) {
	frame := []byte("\x28\xB5\x2F\xFD\x00\x88\x01\x00\x00") // An empty frame with a window of 128 MiB.
	_, err := readTable(t.Context(), specFor(writeFile(t, frame), nil), connectortest.Env(t))
	checkFailure(t, err, "set --memory-limit to at least")
}
