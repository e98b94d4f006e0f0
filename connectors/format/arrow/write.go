package arrow

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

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
	fields  []value.Field // with their stored types
	// own takes the rows that come through no part.
	own *batchWriter
	err error // the first failure, after which the columns may differ in length
}

// NewFileWriter starts an Arrow IPC file (Feather v2). It is a stream.NewWriter.
func NewFileWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	t := newTableWriter(w, fields)
	encoder, err := ipc.NewFileWriter(t.out, ipc.WithSchema(t.schema))
	if err != nil {
		return nil, err
	}
	t.encoder = encoder
	return t, nil
}

// NewStreamWriter starts an Arrow IPC stream. It is a stream.NewWriter.
func NewStreamWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	t := newTableWriter(w, fields)
	t.encoder = ipc.NewWriter(t.out, ipc.WithSchema(t.schema))
	return t, nil
}

func newTableWriter(w io.Writer, fields []value.Field) *tableWriter {
	stored := make([]value.Field, len(fields))
	for i, f := range fields {
		stored[i] = value.Field{Name: f.Name, Type: StoredType(f.Type)}
	}
	t := &tableWriter{out: &sink{buffer: bufio.NewWriterSize(w, 64<<10)}, schema: arrow.NewSchema(declareFields(stored), nil), fields: stored}
	t.own = t.newBatch()
	return t
}

func (t *tableWriter) Write(row []value.Value) error {
	if t.err != nil {
		return t.err
	}
	if t.err = t.own.Write(row); t.own.size >= writtenBatchBytes {
		return t.Flush()
	}
	return t.err
}

// Flush writes the rows so far as a record batch.
func (t *tableWriter) Flush() error { return t.own.Append() }

// NewPart returns a part whose every piece of rows becomes a record batch.
func (t *tableWriter) NewPart() stream.Part { return t.newBatch() }

func (t *tableWriter) Close() error {
	if t.Flush() == nil {
		t.err = t.out.finish(t.encoder.Close())
	}
	return t.err
}

// batchWriter collects the rows of one record batch at a time. It is a stream.Part.
type batchWriter struct {
	table      *tableWriter
	columns    []builder
	rows, size int
}

func (t *tableWriter) newBatch() *batchWriter {
	b := &batchWriter{table: t}
	for i := range t.fields {
		b.columns = append(b.columns, newBuilder(&t.fields[i], t.schema.Field(i).Type))
	}
	return b
}

func (b *batchWriter) Write(row []value.Value) error {
	for i := range b.columns {
		size, err := b.columns[i].add(&row[i])
		if err != nil {
			return &stream.ConnectorError{
				Place: fmt.Sprintf("column %q", b.columns[i].name), Cause: err.Error() + ", which Arrow cannot hold",
				Fix: "write ndjson instead, or ignore the column",
			}
		}
		b.size += size
	}
	b.rows++
	return nil
}

func (b *batchWriter) Encode() error { return nil }

func (b *batchWriter) Append() error {
	t := b.table
	if t.err != nil || b.rows == 0 {
		return t.err
	}
	arrays, held := make([]arrow.Array, len(b.columns)), 0
	for i := range b.columns {
		arrays[i] = array.MakeFromData(b.columns[i].data())
		held += b.columns[i].held()
	}
	t.err = t.out.finish(t.encoder.Write(array.NewRecord(t.schema, arrays, int64(b.rows))))
	for i := range b.columns {
		b.columns[i].reset(held > mostHeld)
	}
	b.rows, b.size = 0, 0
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
