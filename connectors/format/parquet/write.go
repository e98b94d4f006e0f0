package parquet

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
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
	fields []value.Field // with their stored types
	log    groupLog
	// own takes the rows that come through no part.
	own *groupWriter
	err error // the first failure, after which the columns may differ in length
}

// NewWriter starts a Parquet file. It is a stream.NewWriter.
func NewWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	t := &tableWriter{out: bufio.NewWriterSize(w, 64<<10)}
	for _, f := range fields {
		t.fields = append(t.fields, value.Field{Name: f.Name, Type: storedType(arrowipc.StoredType(f.Type))})
	}
	t.own = t.newGroup()
	t.put([]byte(magic))
	return t, nil
}

func (t *tableWriter) Write(row []value.Value) error {
	if t.err != nil {
		return t.err
	}
	if t.err = t.own.Write(row); t.err == nil && (t.own.rows == groupRows || t.own.store.size() >= groupBytes) {
		t.err = t.endGroup()
	}
	return t.err
}

func (t *tableWriter) endGroup() error {
	if err := t.own.Encode(); err != nil {
		return err
	}
	return t.own.Append()
}

// NewPart returns a part whose every piece of rows becomes a row group.
func (t *tableWriter) NewPart() stream.Part { return t.newGroup() }

// Flush does nothing, since a file cannot be read without its footer.
func (t *tableWriter) Flush() error { return t.err }

func (t *tableWriter) Close() error {
	if t.err == nil {
		t.err = t.endGroup()
	}
	if t.err == nil {
		t.err = t.writeFooter()
	}
	return t.err
}

// groupWriter collects and compresses the rows of one row group at a time. It is a stream.Part.
type groupWriter struct {
	table   *tableWriter
	schema  writtenSchema
	columns []*shredder
	store   *pageStore
	// arranged holds the pages that Encode has taken from the leaves.
	arranged []byte
	size     int // of the round
	rows     int
}

func (t *tableWriter) newGroup() *groupWriter {
	g := &groupWriter{table: t, store: newPageStore()}
	g.schema.elements = []format.SchemaElement{{Name: "schema", NumChildren: some(int32(len(t.fields)))}}
	for i := range t.fields {
		g.columns = append(g.columns, g.schema.add(t.fields[i].Name, &t.fields[i].Type, format.Optional, place{}))
	}
	return g
}

func (g *groupWriter) Write(row []value.Value) error {
	for i, column := range g.columns {
		if err := g.add(column, &row[i]); err != nil {
			return err
		}
	}
	return g.endRows(1)
}

// WriteColumns implements stream.ColumnPart.
func (g *groupWriter) WriteColumns(columns []*stream.Vector) error {
	var v value.Value
	for i, cells := range columns {
		size := g.columns[i].addVector(cells)
		g.size += size
		for row := 0; size == 0 && row < cells.Rows; row++ {
			cells.Load(&v, row)
			if err := g.add(g.columns[i], &v); err != nil {
				return err
			}
		}
	}
	return g.endRows(columns[0].Rows)
}

func (g *groupWriter) add(column *shredder, v *value.Value) error {
	size, err := column.add(v, 0)
	if size > arrowipc.LongestCell {
		err = arrowipc.ErrLongCell
	}
	if err != nil {
		return &stream.ConnectorError{
			Place: fmt.Sprintf("column %q", column.name), Cause: err.Error() + ", which Parquet cannot hold",
			Fix: "set output_format to ndjson, or ignore the column",
		}
	}
	g.size += size
	return nil
}

func (g *groupWriter) endRows(rows int) error {
	if g.rows += rows; g.size < roundBytes {
		return nil
	}
	if g == g.table.own { // A table that outgrows one round gets its whole buffer at once, and not by doubling.
		g.store.data = slices.Grow(g.store.data, max(0, groupBytes+roundBytes*5/4-len(g.store.data)))
	}
	return g.endRound()
}

// Encode ends the last round, and puts small pages in the file's order. Only one part can write
// at a time, and the system takes one large write in half the time of many small ones.
func (g *groupWriter) Encode() error {
	const smallPage = 64 << 10
	if err := g.endRound(); err != nil || g == g.table.own || len(g.store.data) > g.store.pages*smallPage {
		return err
	}
	size := 0
	for _, s := range g.schema.leaves {
		size += s.chunk.compressed
	}
	if size > cap(g.arranged) {
		g.arranged = make([]byte, 0, size+size/8)
	}
	for _, s := range g.schema.leaves {
		for _, page := range s.chunk.pages {
			g.arranged = append(g.arranged, g.store.data[page.start:page.end]...)
		}
		s.chunk.pages = s.chunk.pages[:0]
	}
	return nil
}

// endRound makes a page of each leaf's share of the round.
func (g *groupWriter) endRound() error {
	if g.size == 0 {
		return nil
	}
	held := 0
	for _, s := range g.schema.leaves {
		held += s.held()
	}
	for i, s := range g.schema.leaves {
		// In a table of differences a target's column follows its source's, and most often equals it.
		if i > 0 && s.samePage(g.schema.leaves[i-1]) {
			g.store.repeat(s)
		} else if err := g.store.add(s); err != nil {
			return err
		}
	}
	for _, s := range g.schema.leaves {
		s.reset(held > mostHeld)
	}
	g.size = 0
	return nil
}

func (g *groupWriter) Append() error {
	if g.store.pages == 0 {
		return nil
	}
	g.table.log.add(g.rows, g.schema.leaves)
	g.table.put(g.arranged)
	for _, s := range g.schema.leaves {
		for _, page := range s.chunk.pages {
			g.table.put(g.store.data[page.start:page.end])
		}
		s.chunk = pendingChunk{pages: s.chunk.pages[:0]}
	}
	g.rows, g.store.pages, g.store.data, g.arranged = 0, 0, g.store.data[:0], g.arranged[:0]
	return g.table.out.Flush()
}

func (t *tableWriter) put(b []byte) {
	_, _ = t.out.Write(b) // The buffer keeps its first error for Flush.
	t.offset += int64(len(b))
}
