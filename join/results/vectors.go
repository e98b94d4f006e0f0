package results

import (
	"slices"

	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// vectors gives a table's columns of a batch the types that they are stored as. It is for one goroutine.
type vectors struct {
	*table
	columns []*stream.Vector
	// own holds the columns that the batch lacks or has in another type.
	own   []stream.Vector
	row   join.Row
	value value.Value
}

func (t *table) newVectors() *vectors {
	return &vectors{table: t, columns: make([]*stream.Vector, len(t.columns)), own: make([]stream.Vector, len(t.columns))}
}

// of returns the columns of a batch, which last until the next call.
func (s *vectors) of(b *join.Batch) ([]*stream.Vector, error) {
	for i := range s.columns {
		var cells *stream.Vector
		if c := &s.table.columns[i]; c.cells != nil {
			cells = c.cells(b)
		}
		if s.columns[i] = cells; cells == nil || cells.Type.OrText || s.types[i] != nil {
			if err := s.build(i, b, cells); err != nil {
				return nil, err
			}
		}
	}
	return s.columns, nil
}

// build makes a column value by value, from its cells if the batch has them.
func (s *vectors) build(i int, b *join.Batch, cells *stream.Vector) error {
	c, out, v := &s.table.columns[i], &s.own[i], &s.value
	t := s.types[i]
	if t == nil {
		t = &c.fit.own
	}
	valid, offsets, values, width := out.Valid[:0], out.Offsets[:0], stream.Keep(out.Values), t.Width()
	for range (b.Rows + 7) / 8 {
		valid = append(valid, 0xFF)
	}
	if s.row.Change = b.Change; width == 0 {
		offsets = append(offsets, 0)
	}
	for row := range b.Rows {
		if cells != nil {
			cells.Load(v, row)
		} else {
			s.row.Key = b.Key(row)
			c.load(v, &s.row)
		}
		switch {
		case v.Kind == value.Null:
			valid[row>>3] &^= 1 << (row & 7)
			values = append(values, make([]byte, width)...)
		case s.types[i] != nil && !convert(v, t):
			return unfit(c, v, t)
		default:
			values = value.AppendCell(values, t, v)
		}
		if width == 0 {
			offsets = append(offsets, int32(len(values)))
		}
	}
	*out = stream.Vector{Type: t, Rows: b.Rows, Width: width, Valid: valid, Offsets: offsets, Values: slices.Grow(values, stream.Slack)}
	s.columns[i] = out
	return nil
}
