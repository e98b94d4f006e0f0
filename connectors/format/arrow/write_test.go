package arrow

import (
	"bytes"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Package parquet tests every type, failures and memory for its writer and these together.

func TestFlushPassesOnTheRowsSoFar(t *testing.T) {
	var pipe bytes.Buffer
	w, err := NewStreamWriter(&pipe, []value.Field{{Name: "bad \xff", Type: value.Type{Kind: value.Text}}})
	if err != nil {
		t.Fatal(err)
	}
	var r *ipc.Reader
	for _, text := range []string{"first", "second"} {
		if err := w.Write([]value.Value{{Kind: value.Text, Bytes: []byte(text)}}); err != nil {
			t.Fatal(err)
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		if r == nil {
			if r, err = ipc.NewReader(&pipe); err != nil {
				t.Fatal(err)
			}
			defer r.Release()
		}
		batch, err := r.Read()
		if err != nil {
			t.Fatal(err)
		}
		if batch.NumRows() != 1 || batch.Column(0).ValueStr(0) != text || batch.ColumnName(0) != "bad \uFFFD" {
			t.Errorf("got %v, want only %q", batch, text)
		}
	}
	if err := w.Flush(); err != nil || pipe.Len() > 0 {
		t.Errorf("a flush with no rows wrote %d bytes: %v", pipe.Len(), err)
	}
}
