// Package connectortest helps to test and benchmark connectors. It is internal to rowdiff.
package connectortest

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Env returns an environment with a 256 MiB limit, and fails the test if a buffer leaks.
func Env(tb testing.TB) *connectors.Env {
	tb.Helper()
	budget := stream.Budget{Limit: 256 * stream.MiB}
	pool := stream.NewPool(budget.Data())
	tb.Cleanup(func() {
		if leaked := pool.InUse(); leaked != 0 {
			tb.Errorf("%d bytes were not returned to the pool", leaked)
		}
	})
	return &connectors.Env{
		Pool: pool, Budget: budget, Threads: 2, Log: slog.New(slog.DiscardHandler),
		TempFile: func() (*os.File, error) { return os.CreateTemp(tb.TempDir(), "spool") },
	}
}

// Bytes is a connectors.Input in memory, named "input".
type Bytes []byte

// Name implements connectors.Input.
func (Bytes) Name() string { return "input" }

// Once implements connectors.Input.
func (Bytes) Once() bool { return false }

// Stream implements connectors.Input.
func (b Bytes) Stream(context.Context, bool) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(b)), nil
}

// Random implements connectors.Input.
func (b Bytes) Random(context.Context) (io.ReaderAt, int64, error) {
	return bytes.NewReader(b), int64(len(b)), nil
}

// Request asks for every column of a table. An untyped one gets the plainest
// type that its evidence allows.
func Request(table connectors.Table) *connectors.Request {
	req := &connectors.Request{Meter: new(stream.Meter), Progress: func(float64) {}}
	for i, field := range table.Info().Fields {
		column := connectors.Column{Index: i, Type: field.Type}
		if field.Untyped {
			column.Type, column.Allowed = field.Seen.Plain()
		}
		req.Columns = append(req.Columns, column)
	}
	return req
}

// Rows reads a whole table, with each value as reports show it.
func Rows(ctx context.Context, table connectors.Table, req *connectors.Request) ([][]string, error) {
	var rows [][]string
	err := table.Read(ctx, req, func(b *stream.Batch) error {
		defer b.Release()
		for i := range b.Rows {
			row := make([]string, len(b.Columns))
			for c, column := range b.Columns {
				var v value.Value
				vector := stream.View(&req.Columns[c].Type, column)
				vector.Load(&v, i)
				row[c] = string(value.AppendShown(nil, &v))
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}
