package file

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/format/parquet"
	"github.com/rowdiff/rowdiff/stream"
)

func withParquet(spec *Spec) *Spec {
	spec.Formats = append(spec.Formats, connectors.Format{Name: "parquet", Magic: []string{"PAR1"}, Open: parquet.Open})
	return spec
}

// rewrite writes a file's bytes again, until a coarse clock shows it.
func rewrite(t *testing.T, path string) {
	t.Helper()
	before, err := os.Stat(path)
	check(t, err)
	data, err := os.ReadFile(path)
	check(t, err)
	for now := before; now.ModTime().Equal(before.ModTime()); {
		time.Sleep(20 * time.Millisecond)
		check(t, os.WriteFile(path, data, 0o600))
		now, err = os.Stat(path)
		check(t, err)
	}
}

func grow(t *testing.T, path string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	check(t, err)
	_, err = file.WriteString("2\n")
	check(t, errors.Join(err, file.Close()))
}

// readWhile reads a table, and makes a change when its last row has arrived or, with early set, before the read.
func readWhile(t *testing.T, spec *Spec, rows int, early bool, change func()) error {
	t.Helper()
	table, err := Open(t.Context(), spec, connectortest.Env(t))
	check(t, err)
	defer table.Close()
	if early {
		change()
	}
	return table.Read(t.Context(), connectortest.Request(table), func(b *stream.Batch) error {
		if rows -= b.Rows; rows == 0 && !early {
			change()
		}
		b.Release()
		return nil
	})
}

func TestFileThatChangesIsAnError(t *testing.T) {
	const table = "a\n1\n"
	changes := map[string]func(*testing.T, string){"grown": grow, "rewritten": rewrite}
	if runtime.GOOS != "windows" {
		changes["replaced"] = func(t *testing.T, path string) { check(t, os.Rename(writeFile(t, []byte(table)), path)) }
		changes["backdated"] = func(t *testing.T, path string) {
			before, err := os.Stat(path)
			check(t, err)
			rewrite(t, path)
			check(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
		}
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			for _, content := range []string{table, string(gzipped(t, table)), zipOf(t, "t", table), parquetOf(t, new("x"))} {
				for _, early := range []bool{true, false} {
					path := writeFile(t, []byte(content))
					checkFailure(t, readWhile(t, withParquet(specFor(path, nil)), 1, early, func() { change(t, path) }), "while it was being read")
				}
			}
		})
	}
}

func TestRedirectedFileThatChangesIsAnError(t *testing.T) {
	for _, early := range []bool{true, false} {
		path := writeFile(t, []byte("a\n1\n"))
		stdin, err := os.Open(path)
		check(t, err)
		checkFailure(t, readWhile(t, specFor("-", stdin), 1, early, func() { grow(t, path) }), "standard input: grew while")
		check(t, stdin.Close())
	}
}

func TestFileThatChangesBeforeItsSurvey(t *testing.T) {
	path := writeFile(t, []byte("a\n"+strings.Repeat("1234567\n", 400_000)))
	table, err := Open(t.Context(), specFor(path, nil), connectortest.Env(t))
	check(t, err)
	defer table.Close()
	rewrite(t, path)
	checkFailure(t, connectors.Survey(t.Context(), table), "changed while")
}

// The lakehouse formats open their files so.
func TestFileOfAVolumeThatChanges(t *testing.T) {
	path := writeFile(t, []byte("some bytes"))
	volume, err := Mount(t.Context(), specFor(path, nil), connectortest.Env(t))
	check(t, err)
	stored, err := volume.Open(t.Context(), volume.Path)
	check(t, err)
	defer stored.Close()
	r, size, err := stored.Random(t.Context())
	check(t, err)
	rewrite(t, path)
	_, err = io.ReadAll(io.NewSectionReader(r, 0, size))
	checkFailure(t, err, "changed while")
}

func TestFolderThatChangesIsAnError(t *testing.T) {
	const table = "a\n1\n"
	for want, change := range map[string]func(){
		"d: gained the file 0 while": func() { check(t, os.WriteFile("d/0", []byte(table), 0o600)) },
		"d: gained the file 3 while": func() { check(t, os.WriteFile("d/3", []byte(table), 0o600)) },
		"d: lost the file 1 while":   func() { check(t, os.Remove("d/1")) },
		"1: changed while":           func() { rewrite(t, "d/1") },
	} {
		for _, early := range []bool{true, false} {
			plant(t, tree{"d/1": table, "d/2": table})
			checkFailure(t, readWhile(t, specFor("d", nil), 2, early, change), want)
		}
	}
	plant(t, tree{"d/1": table})
	check(t, readWhile(t, specFor("d", nil), 1, false, func() { check(t, os.WriteFile("d/_SUCCESS", nil, 0o600)) }))
}
