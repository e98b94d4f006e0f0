package arrow

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// pipe is an input that keeps to the rules of a pipe, and notes whether it was spooled.
type pipe struct {
	connectortest.Bytes
	spent, spooled, open bool
}

func (p *pipe) Once() bool { return !p.spooled }

func (p *pipe) Stream(_ context.Context, last bool) (io.ReadCloser, error) {
	if p.spent || p.open {
		return nil, errors.New("the pipe cannot start again")
	}
	p.spent, p.open = last, true
	return struct {
		io.Reader
		io.Closer
	}{bytes.NewReader(p.Bytes), p}, nil
}

func (p *pipe) Close() error {
	p.open = false
	return nil
}

func (p *pipe) Random(ctx context.Context) (io.ReaderAt, int64, error) {
	if p.spent || p.open {
		return nil, 0, errors.New("the pipe cannot be spooled")
	}
	p.spooled = true
	return p.Bytes.Random(ctx)
}

func open(tb testing.TB, in connectors.Input, env *connectors.Env) connectors.Table {
	tb.Helper()
	table, err := Open(tb.Context(), in, nil, env)
	if err != nil {
		tb.Fatal(err)
	}
	return table
}

func readAll(ctx context.Context, in connectors.Input, env *connectors.Env) ([][]string, error) {
	table, err := Open(ctx, in, nil, env)
	if err != nil {
		return nil, err
	}
	rows, err := connectortest.Rows(ctx, table, connectortest.Request(table))
	return rows, errors.Join(err, table.Close())
}

// describe writes a line for each requested column: its name, type and values.
func describe(t *testing.T, table connectors.Table, req *connectors.Request) []string {
	t.Helper()
	rows, err := connectortest.Rows(t.Context(), table, req)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for i, column := range req.Columns {
		line := fmt.Sprintf("%s %s", table.Info().Fields[column.Index].Name, &column.Type)
		for _, row := range rows {
			line += " | " + row[i]
		}
		lines = append(lines, line+"\n")
	}
	return lines
}

// Fixtures whose names differ only after a hyphen or dot hold one table, and share a golden file.
func TestFixtures(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.arrow*")
	if err != nil || len(paths) == 0 {
		t.Fatal("no fixtures", err)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			golden := name[:strings.IndexAny(name, "-.")] + ".golden"
			env, in := connectortest.Env(t), &pipe{Bytes: fixture(t, name)}
			table := open(t, in, env)
			all := connectortest.Request(table)
			all.Preview = true
			lines := describe(t, table, all)
			if *update {
				if err := os.WriteFile(filepath.Join("testdata", golden), []byte(strings.Join(lines, "")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got, want := strings.Join(lines, ""), string(fixture(t, golden)); got != want {
				t.Fatalf("got\n%s\nwant\n%s", got, want)
			}
			for i := range all.Columns {
				if got := describe(t, table, &connectors.Request{Columns: all.Columns[i : i+1], Preview: true}); got[0] != lines[i] {
					t.Errorf("alone: got %s, want %s", got[0], lines[i])
				}
			}
			env.BatchRows, all.Preview = 1, false
			slices.Reverse(all.Columns)
			slices.Reverse(lines)
			if got := describe(t, table, all); !slices.Equal(got, lines) {
				t.Errorf("reversed, a row at a time: got %q", got)
			}
			if isStream := strings.HasSuffix(name, "s"); in.open || in.spooled == isStream || table.Info().Once != isStream {
				t.Errorf("left open: %t, spooled: %t, once: %t", in.open, in.spooled, table.Info().Once)
			}
		})
	}
}

func TestNoColumnsCountRows(t *testing.T) {
	table := open(t, connectortest.Bytes(fixture(t, "small-lz4.arrow")), connectortest.Env(t))
	if rows, err := connectortest.Rows(t.Context(), table, &connectors.Request{}); err != nil || len(rows) != 4 {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestReadStops(t *testing.T) {
	stop := errors.New("stop")
	for _, name := range []string{"small.arrow", "small-zstd.arrows"} {
		table := open(t, connectortest.Bytes(fixture(t, name)), connectortest.Env(t))
		ctx, cancel := context.WithCancelCause(t.Context())
		for _, emit := range []connectors.Emit{
			func(b *stream.Batch) error { b.Release(); return stop },
			func(b *stream.Batch) error { b.Release(); cancel(stop); return nil },
		} {
			if err := table.Read(ctx, connectortest.Request(table), emit); !errors.Is(err, stop) || isConnectorError(err) {
				t.Errorf("%s: got %v, want the cause as it is", name, err)
			}
		}
		cancel(nil)
	}
}

func TestChangedInput(t *testing.T) {
	in := &pipe{Bytes: fixture(t, "small.arrows")}
	table := open(t, in, connectortest.Env(t))
	in.Bytes = fixture(t, "replaced.arrows")
	if _, err := connectortest.Rows(t.Context(), table, connectortest.Request(table)); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %v", err)
	}
}
