package records

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"go.uber.org/goleak"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const allRows = `[[1 "a"] [2 NULL] [3 "b"]]`

// scripted is a reader that runs a hook before each record, and may fail at its end.
type scripted struct {
	array.RecordReader
	before func()
	schema *arrow.Schema
	fail   error
	ended  bool
}

func (s *scripted) Schema() *arrow.Schema { return s.schema }

func (s *scripted) Next() bool {
	s.before()
	s.ended = !s.RecordReader.Next()
	return !s.ended
}

func (s *scripted) Err() error {
	if s.ended {
		return s.fail
	}
	return nil
}

// newReader returns a reader of allRows, and fails the test if a record leaks.
func newReader(t *testing.T) *scripted {
	t.Helper()
	allocator := memory.NewCheckedAllocator(memory.NewGoAllocator())
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "kind", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true},
	}, nil)
	var all []arrow.Record
	for _, rows := range []string{`[{"id":1,"kind":"a"},{"id":2,"kind":null}]`, `[]`, `[{"id":3,"kind":"b"}]`} {
		record, _, err := array.RecordFromJSON(allocator, schema, strings.NewReader(rows))
		if err != nil {
			t.Fatal(err)
		}
		defer record.Release()
		all = append(all, record)
	}
	reader, err := array.NewRecordReader(schema, all)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		goleak.VerifyNone(t)
		reader.Release()
		allocator.AssertSize(t, 0)
	})
	return &scripted{RecordReader: reader, before: func() {}, schema: schema}
}

func open(t *testing.T, reader array.RecordReader) connectors.Table {
	t.Helper()
	table, err := Open("source", reader, connectortest.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := table.Close(); err != nil {
			t.Error(err)
		}
	})
	return table
}

func wantRows(t *testing.T, table connectors.Table, req *connectors.Request, want string) {
	t.Helper()
	if rows, err := connectortest.Rows(t.Context(), table, req); err != nil || fmt.Sprint(rows) != want {
		t.Errorf("got %v, %v; want %s", rows, err, want)
	}
}

func TestPreviewIsReplayed(t *testing.T) {
	table := open(t, newReader(t))
	preview, enough := connectortest.Request(table), errors.New("enough")
	preview.Preview = true
	if err := table.Read(t.Context(), preview, func(b *stream.Batch) error { b.Release(); return enough }); !errors.Is(err, enough) {
		t.Fatalf("got %v, want emit's error", err)
	}
	wantRows(t, table, preview, allRows)
	wantRows(t, table, connectortest.Request(table), allRows)
	if _, err := connectortest.Rows(t.Context(), table, preview); err == nil || !table.Info().Once {
		t.Error("a spent reader passed for an empty table")
	}
}

func TestOnlyRequestedColumns(t *testing.T) {
	table := open(t, newReader(t))
	req := connectortest.Request(table)
	req.Preview, req.Columns = true, req.Columns[1:]
	wantRows(t, table, req, `[["a"] [NULL] ["b"]]`)
	req.Columns = nil
	wantRows(t, table, req, `[[] [] []]`)
}

func TestFailureIsNoShortTable(t *testing.T) {
	for want, spoil := range map[string]func(*scripted){
		"failed: lost":  func(s *scripted) { s.fail = errors.New("lost") },
		"failed: EOF":   func(s *scripted) { s.fail = io.EOF },
		"panic: broken": func(s *scripted) { s.before = func() { panic("broken") } },
		"other columns": func(s *scripted) { s.schema = arrow.NewSchema(s.schema.Fields()[1:], nil) },
	} {
		t.Run(want, func(t *testing.T) {
			reader := newReader(t)
			spoil(reader)
			table := open(t, reader)
			req := connectortest.Request(table)
			for _, req.Preview = range []bool{true, false} {
				_, err := connectortest.Rows(t.Context(), table, req)
				if _, ok := errors.AsType[*stream.ConnectorError](err); !ok || !strings.Contains(err.Error(), want) {
					t.Errorf("preview %t: got %v", req.Preview, err)
				}
			}
		})
	}
}

func TestBlockedReaderIsAbandoned(t *testing.T) {
	for name, resumed := range map[string]bool{"closed": false, "resumed": true} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			reader, stopped, gate := newReader(t), errors.New("stopped"), make(chan struct{})
			reader.before = func() { cancel(stopped); <-gate }
			table := open(t, reader)
			req := connectortest.Request(table)
			req.Preview = true
			if _, err := connectortest.Rows(ctx, table, req); !errors.Is(err, stopped) {
				t.Errorf("got %v, want the context's cause", err)
			}
			if close(gate); resumed {
				wantRows(t, table, connectortest.Request(table), allRows)
			}
		})
	}
}
