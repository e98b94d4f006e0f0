package arrowipc

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

const (
	// writtenBatchBytes is the size at which rows become a record batch.
	writtenBatchBytes = 2 << 20
	// mostHeld bounds the buffers kept between batches. Long cells that move from
	// column to column would otherwise leave each with the largest it ever needed.
	mostHeld = 3 * writtenBatchBytes
)

// batchEncoder is the library's writer of either format.
type batchEncoder interface {
	Write(arrow.Record) error
	Close() error
}

// tableWriter writes uncompressed record batches, which a reader can map into memory.
type tableWriter struct {
	out     *sink
	encoder batchEncoder
	schema  *arrow.Schema
	columns []builder

	rows, size int   // of the batch being built
	err        error // the first failure, after which the columns may differ in length
}

// NewFileWriter starts an Arrow IPC file (Feather v2). It is a connectors.NewWriter.
func NewFileWriter(w io.Writer, fields []value.Field) (connectors.Writer, error) {
	t := newTableWriter(w, fields)
	encoder, err := ipc.NewFileWriter(t.out, ipc.WithSchema(t.schema))
	if err != nil {
		return nil, err
	}
	t.encoder = encoder
	return t, nil
}

// NewStreamWriter starts an Arrow IPC stream. It is a connectors.NewWriter.
func NewStreamWriter(w io.Writer, fields []value.Field) (connectors.Writer, error) {
	t := newTableWriter(w, fields)
	t.encoder = ipc.NewWriter(t.out, ipc.WithSchema(t.schema))
	return t, nil
}

func newTableWriter(w io.Writer, fields []value.Field) *tableWriter {
	stored := make([]value.Field, len(fields))
	for i, f := range fields {
		stored[i] = value.Field{Name: f.Name, Type: StoredType(f.Type)}
	}
	declared := declareFields(stored)
	t := &tableWriter{out: &sink{buffer: bufio.NewWriterSize(w, 64<<10)}, schema: arrow.NewSchema(declared, nil)}
	for i := range stored {
		t.columns = append(t.columns, newBuilder(&stored[i], declared[i].Type))
	}
	return t
}

func (t *tableWriter) Write(row []value.Value) error {
	if t.err != nil {
		return t.err
	}
	for i := range t.columns {
		size, err := t.columns[i].add(&row[i])
		if err != nil {
			t.err = &stream.ConnectorError{
				Place: fmt.Sprintf("column %q", t.columns[i].name), Cause: err.Error() + ", which Arrow cannot hold",
				Fix: "write ndjson instead, or ignore the column",
			}
			return t.err
		}
		t.size += size
	}
	if t.rows++; t.size >= writtenBatchBytes {
		return t.Flush()
	}
	return nil
}

// Flush writes the rows so far as a record batch.
func (t *tableWriter) Flush() error {
	if t.err != nil || t.rows == 0 {
		return t.err
	}
	arrays, held := make([]arrow.Array, len(t.columns)), 0
	for i := range t.columns {
		arrays[i] = array.MakeFromData(t.columns[i].data())
		held += t.columns[i].held()
	}
	t.err = t.out.finish(t.encoder.Write(array.NewRecord(t.schema, arrays, int64(t.rows))))
	for i := range t.columns {
		t.columns[i].reset(held > mostHeld)
	}
	t.rows, t.size = 0, 0
	return t.err
}

func (t *tableWriter) Close() error {
	if t.Flush() == nil {
		t.err = t.out.finish(t.encoder.Close())
	}
	return t.err
}

// sink gathers the library's many small writes, and tells it its position, for which it seeks.
type sink struct {
	buffer *bufio.Writer
	offset int64
}

func (s *sink) Write(p []byte) (int, error) {
	n, err := s.buffer.Write(p)
	s.offset += int64(n)
	return n, err
}

func (s *sink) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return s.offset, nil
}

// finish passes on what the library wrote. The buffer remembers a failed write, and
// so gives the error as it was before the library wrapped it.
func (s *sink) finish(err error) error { return cmp.Or(s.buffer.Flush(), err) }
