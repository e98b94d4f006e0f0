package parquet

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/arrowipc"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

const (
	// roundBytes is the size of the rows that are collected before each leaf's share becomes a page.
	roundBytes = 3 << 19
	// mostHeld bounds the leaves' buffers between rounds. Long cells that move from
	// column to column would otherwise leave each with the largest it ever needed.
	mostHeld = 2 * roundBytes
	// A row group ends at either limit. Readers share out their work by row group,
	// so even rows that compress to nothing make several.
	groupBytes = 6 << 20
	groupRows  = 1 << 20
)

// tableWriter writes plain, Snappy-compressed pages, with no statistics or page indexes.
//
// It takes the format's types and encoders from parquet-go, but not its Writer, which keeps
// the metadata and indexes of every chunk until the end. With small row groups and many
// columns those outgrow the rows themselves. Here a chunk leaves a few bytes in a groupLog.
type tableWriter struct {
	out    *bufio.Writer
	offset int64

	fields  []value.Field // with their stored types
	schema  writtenSchema
	columns []*shredder
	store   *pageStore
	log     groupLog

	size int   // of the round
	rows int   // in the row group
	err  error // the first failure, after which the columns may differ in length
}

// NewWriter starts a Parquet file. It is a connectors.NewWriter.
func NewWriter(w io.Writer, fields []value.Field) (connectors.Writer, error) {
	t := &tableWriter{out: bufio.NewWriterSize(w, 64<<10), store: newPageStore()}
	t.schema.elements = []format.SchemaElement{{Name: "schema", NumChildren: some(int32(len(fields)))}}
	for _, f := range fields {
		stored := storedType(arrowipc.StoredType(f.Type))
		t.fields = append(t.fields, value.Field{Name: f.Name, Type: stored})
		t.columns = append(t.columns, t.schema.add(f.Name, &stored, format.Optional, place{}))
	}
	t.put([]byte(magic))
	return t, nil
}

func (t *tableWriter) Write(row []value.Value) error {
	if t.err != nil {
		return t.err
	}
	for i, column := range t.columns {
		size, err := column.add(&row[i], 0)
		if size > arrowipc.LongestCell {
			err = arrowipc.ErrLongCell
		}
		if err != nil {
			t.err = &stream.ConnectorError{
				Place: fmt.Sprintf("column %q", column.name), Cause: err.Error() + ", which Parquet cannot hold",
				Fix: "set output_format to ndjson, or ignore the column",
			}
			return t.err
		}
		t.size += size
	}
	if t.rows++; t.size >= roundBytes || t.rows == groupRows {
		// A table that outgrows one round gets its whole buffer at once, and not by doubling.
		t.store.data = slices.Grow(t.store.data, max(0, groupBytes+roundBytes*5/4-len(t.store.data)))
		t.err = t.endRound(false)
	}
	return t.err
}

// Flush does nothing, since a file cannot be read without its footer.
func (t *tableWriter) Flush() error { return t.err }

func (t *tableWriter) Close() error {
	if t.err == nil {
		t.err = t.endRound(true)
	}
	if t.err == nil {
		t.err = t.writeFooter()
	}
	return t.err
}

func (t *tableWriter) endRound(last bool) error {
	if t.size > 0 {
		held := 0
		for _, s := range t.schema.leaves {
			held += s.held()
		}
		for _, s := range t.schema.leaves {
			if err := t.store.add(s); err != nil {
				return err
			}
			s.reset(held > mostHeld)
		}
		t.size = 0
	}
	if t.store.pages > 0 && (last || t.rows == groupRows || t.store.size() >= groupBytes) {
		return t.writeGroup()
	}
	return nil
}

func (t *tableWriter) writeGroup() error {
	t.log.add(t.rows, t.schema.leaves)
	for _, s := range t.schema.leaves {
		for _, page := range s.chunk.pages {
			t.put(t.store.data[page.start:page.end])
		}
		s.chunk = pendingChunk{pages: s.chunk.pages[:0]}
	}
	t.rows, t.store.pages, t.store.data = 0, 0, t.store.data[:0]
	return t.out.Flush()
}

func (t *tableWriter) put(b []byte) {
	_, _ = t.out.Write(b) // The buffer keeps its first error for Flush.
	t.offset += int64(len(b))
}
