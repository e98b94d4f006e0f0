package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// scan is one read of a table, from some row group on.
type scan struct {
	table   *table
	memory  account
	loader  *loader
	helpers *helpers

	cursors []*cursor
	fixed   []fixedColumn
	varying []varyingColumn
	// rowSize is the bytes in a row apart from the cells that vary.
	rowSize int

	// Scratch space for a batch's worth of indexes, and of the widest cells.
	indexes []int32
	cells   []byte
	scratch []byte // the buffer behind both

	group int   // the next row group
	left  int64 // rows of the present one
	first int64 // rows so far
}

type fixedColumn struct {
	place  int // in the batch
	cursor *cursor
}

type varyingColumn struct {
	place int
	rows  pending
	// fill decodes until out has the rows or reaches the limit in bytes, and gives it at least one.
	fill func(out *pending, rows, limit int) error
}

func newScan(t *table, group int, req *connectors.Request) *scan {
	env := t.env
	s := &scan{table: t, group: group, loader: newLoader(t), memory: account{pool: env.Pool, limit: env.Budget.Reader()}}
	s.memory.held.Store(t.charged)
	for place, column := range req.Columns {
		s.addColumn(place, t.columns[column.Index])
	}
	const widestCell = 32
	rows := int(min(int64(env.MaxRows()), t.rows))
	s.scratch = env.Pool.Allocate(rows * (widestCell + 4))
	s.cells, s.indexes = s.scratch[:rows*widestCell], stream.As[int32](s.scratch[rows*widestCell:])
	// With two threads, the other side's reader and the join have the other core.
	if env.Threads > 2 && !req.Preview {
		busy := new(stream.Clock)
		if req.Meter != nil {
			busy = &req.Meter.Busy
		}
		s.helpers = startHelpers(t, env.Threads-1, len(s.cursors), &s.memory, busy)
	}
	return s
}

func (s *scan) addColumn(place int, n *node) {
	start := len(s.cursors)
	for _, l := range s.table.leaves[n.firstLeaf:n.endLeaf] {
		s.cursors = append(s.cursors, &cursor{scan: s, leaf: l, page: page{next: s.table.chunkStart(l, s.group)}})
	}
	c := s.cursors[start]
	if width := n.typ.Width(); width > 0 {
		s.fixed = append(s.fixed, fixedColumn{place, c})
		s.rowSize += width
		return
	}
	const firstGuess = 16
	column := varyingColumn{place: place, rows: pending{pool: s.memory.pool, typ: &n.typ, cellSize: firstGuess}}
	if n.typ.Kind.Nested() {
		column.fill = (&assembler{scan: s, root: n, cursors: s.cursors[start:]}).fill
	} else {
		column.fill = func(out *pending, rows, limit int) error { return fillText(c, out, rows, limit) }
	}
	s.varying = append(s.varying, column)
	s.rowSize += 4
}

func (s *scan) close() {
	s.helpers.stop()
	start := time.Now()
	for _, c := range s.cursors {
		c.close()
	}
	for i := range s.varying {
		s.varying[i].rows.discard()
	}
	s.loader.decompressor.close()
	s.memory.pool.Free(s.scratch)
	s.countBusy(start)
}

func (s *scan) countBusy(start time.Time) {
	if s.helpers != nil {
		s.helpers.busy.Since(start)
	}
}

// next returns the next batch, or nil after the last.
func (s *scan) next() (*stream.Batch, error) {
	defer s.countBusy(time.Now())
	if s.left == 0 {
		if s.group == len(s.table.groups) {
			return nil, nil
		}
		s.left = s.table.groups[s.group].Rows
		s.group++
	}
	batch := &stream.Batch{First: s.first, Columns: make([]arrow.ArrayData, len(s.fixed)+len(s.varying))}
	if err := s.fill(batch); err != nil {
		batch.Release()
		return nil, s.explain(err)
	}
	return batch, nil
}

func (s *scan) fill(batch *stream.Batch) (err error) {
	if batch.Rows, err = s.decodeVarying(); err != nil {
		return err
	}
	for i := range s.varying {
		batch.Columns[s.varying[i].place] = s.varying[i].rows.take(batch.Rows)
	}
	for _, column := range s.fixed {
		if batch.Columns[column.place], err = readFixed(column.cursor, batch.Rows); err != nil {
			return err
		}
	}
	if err := s.checkRows(batch); err != nil {
		return err
	}
	s.first += int64(batch.Rows)
	if s.left -= int64(batch.Rows); s.left > 0 {
		return nil
	}
	for _, c := range s.cursors {
		if err := c.leaveGroup(); err != nil {
			return err
		}
	}
	return nil
}

// decodeVarying settles the number of rows in a batch. It aims by the sizes of recent
// cells, and lets a column end the batch once it is well past its share.
func (s *scan) decodeVarying() (rows int, err error) {
	env := s.table.env
	target, rowSize := env.BatchBytes(len(s.fixed)+len(s.varying)), float64(max(s.rowSize, 1))
	for i := range s.varying {
		rowSize += s.varying[i].rows.cellSize
	}
	aim := max(1, float64(target)/rowSize)
	if rows = int(aim); rows > 64 {
		rows &^= 7 // Bit-packed values come in eights.
	}
	rows = int(min(int64(rows), int64(env.MaxRows()), s.left))

	var decoded int64
	for i := range s.varying {
		column := &s.varying[i]
		limit := min(int(1.5*aim*column.rows.cellSize), target) + target/len(s.varying) + 1
		if err := column.fill(&column.rows, rows, limit); err != nil {
			return 0, err
		}
		rows = column.rows.fit(rows, limit)
		// Any column can overshoot by a cell, and the cells of many must not add up without bound.
		decoded += int64(len(column.rows.parts.Values))
		if err := env.Budget.CheckReader(s.table.name, "its largest values", decoded); err != nil {
			return 0, err
		}
	}
	return rows, nil
}

// checkRows refuses a batch that has a row over the limit.
func (s *scan) checkRows(batch *stream.Batch) error {
	t := s.table
	bound := int64(s.rowSize)
	for i := range s.varying {
		if column := &s.varying[i]; column.rows.dictionary != nil {
			bound += int64(column.rows.dictionary.longest)
		} else {
			bound += int64(batch.Columns[column.place].Buffers()[2].Len())
		}
	}
	if bound <= t.env.Budget.Row() {
		return nil
	}
	sizes := make([]int64, batch.Rows)
	for i := range s.varying {
		cells := stream.View(s.varying[i].rows.typ, batch.Columns[s.varying[i].place])
		for row := range sizes {
			if cells.IsNull(row) {
				continue
			}
			sizes[row] += int64(len(cells.Cell(row)))
			if err := t.env.Budget.CheckRow(t.name, sizes[row]); err != nil {
				return err
			}
		}
	}
	return nil
}

// explain turns an overdraft into advice. The leaves that have no page yet are taken to
// need as much as the others, so that the limit advised is enough for them too.
func (s *scan) explain(err error) error {
	var over *overdraft
	if !errors.As(err, &over) {
		return err
	}
	var loaded, size int64
	for _, c := range s.cursors {
		if c.page.entries > 0 {
			loaded, size = loaded+1, size+c.page.memory.size
			if c.dictionary != nil {
				size += c.dictionary.memory.size
			}
		}
	}
	need := over.held + over.wanted
	if loaded > 0 {
		need += size / loaded * (int64(len(s.cursors)) - loaded)
	}
	what := "a page of its column"
	if len(s.cursors) > 1 {
		what = fmt.Sprintf("a page of each of %d columns", len(s.cursors))
	}
	return cmp.Or(s.table.env.Budget.CheckWhole(s.table.name, what, need, over.wanted), err)
}
