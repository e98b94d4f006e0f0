package parquet

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stream"
)

// readFixed makes a column of the next rows of a leaf whose cells have one width.
func readFixed(c *cursor, rows int) (arrow.ArrayData, error) {
	pool, width := c.scan.table.env.Pool, c.leaf.typ.Width()
	parts := stream.Parts{Rows: rows, Values: pool.Allocate(rows * width)}
	var err error
	switch width {
	case 1:
		err = fillFixed[uint8](c, &parts)
	case 4:
		err = fillFixed[uint32](c, &parts)
	case 8:
		err = fillFixed[uint64](c, &parts)
	case 16:
		err = fillFixed[[2]uint64](c, &parts)
	default:
		err = fillFixed[[4]uint64](c, &parts)
	}
	column := pool.Column(c.leaf.typ, parts)
	if err != nil {
		column.Release()
		return nil, err
	}
	return column, nil
}

func fillFixed[T stream.Fixed](c *cursor, parts *stream.Parts) error {
	for done := 0; done < parts.Rows; {
		if err := c.ready(); err != nil {
			return err
		}
		p := &c.page
		n := min(parts.Rows-done, p.entries-c.entry)
		dst, nulls := stream.As[T](parts.Values)[done:done+n], 0
		if p.valid != nil {
			if parts.Valid == nil {
				parts.Valid = c.scan.table.env.Pool.AllValid(parts.Rows)
			}
			nulls = copyZeros(parts.Valid, done, p.valid, c.entry, n)
		}
		cells, err := nextCells(c, dst[:n-nulls], nulls > 0)
		if err != nil {
			return err
		}
		if nulls > 0 {
			spread(dst, cells, p.valid, c.entry)
		}
		parts.Nulls += nulls
		c.entry += n
		done += n
	}
	return nil
}

// nextCells reads as many values as dst holds: into dst, or elsewhere if they are yet to be spread over it.
func nextCells[T stream.Fixed](c *cursor, dst []T, elsewhere bool) ([]T, error) {
	p := &c.page
	if !p.indexed {
		cells := stream.As[T](p.values)[:len(dst)]
		p.values = p.values[len(dst)*c.leaf.typ.Width():]
		if !elsewhere {
			copy(dst, cells)
		}
		return cells, nil
	}
	if elsewhere {
		dst = stream.As[T](c.scan.cells)[:len(dst)]
	}
	indexes := c.scan.indexes[:len(dst)]
	if err := p.indexes.read(indexes); err != nil {
		return nil, c.fault(err)
	}
	if !gather(dst, stream.As[T](c.dictionary.cells.Values), indexes) {
		return nil, c.fault(errIndex)
	}
	return dst, nil
}

// gather looks up each index, and reports whether all were in range.
func gather[T stream.Fixed](dst, cells []T, indexes []int32) bool {
	dst = dst[:len(indexes)]
	for i, index := range indexes {
		at := uint(uint32(index))
		if at >= uint(len(cells)) {
			return false
		}
		dst[i] = cells[at]
	}
	return true
}
