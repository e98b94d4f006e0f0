// Package results lays differing rows out as tables, for the result files and for
// --emit. It is internal to rowdiff.
package results

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// column is one column of a table of differences.
type column struct {
	name string
	// load sets v to the column's value in a row.
	load func(v *value.Value, r *join.Row)
	fit  *fit
	// cells, if set, returns the column in a batch. Otherwise load needs only a row's change and key.
	cells func(*join.Batch) *stream.Vector
}

// layout makes the columns of one plan's tables. Tables share the fit of a column.
type layout struct {
	keys          []column
	sides         [2][]column
	matches       []column
	uncertainFits []column
	// identityOrder lists the places in a row's identity by their columns' names.
	identityOrder []int
}

// shownLayout is the layout of a table that a user gets, in which a masked column is text that hides its values.
func shownLayout(p *plan.Plan, typed bool) *layout {
	l, mask := newLayout(p, typed), []byte(plan.Mask)
	for i := range p.Columns {
		if !p.Columns[i].Masked {
			continue
		}
		hidden := func(absent join.Change) column {
			return column{p.Columns[i].Name, func(v *value.Value, r *join.Row) {
				if *v = (value.Value{}); r.Change != absent || i < p.Keys {
					*v = value.Value{Kind: value.Text, Bytes: mask}
				}
			}, &fit{own: value.Type{Kind: value.Text}}, nil}
		}
		if i < p.Keys {
			l.keys[i] = hidden(join.Changed)
		} else {
			l.sides[stream.Source][i-p.Keys], l.sides[stream.Target][i-p.Keys] = hidden(join.Added), hidden(join.Removed)
		}
	}
	return l
}

func newLayout(p *plan.Plan, typed bool) *layout {
	l := &layout{}
	add := func(to *[]column, name string, f *fit, load func(*value.Value, *join.Row)) {
		if *to = append(*to, column{name, load, f, nil}); !typed {
			f.choices = nil
		} else if len(f.choices) > 0 {
			l.uncertainFits = append(l.uncertainFits, column{name, load, f, nil})
		}
	}
	if p.PairBy == plan.ByPosition {
		add(&l.keys, "row", &fit{own: value.Type{Kind: value.Int, Bits: 64}}, func(v *value.Value, r *join.Row) { *v = r.Key[0] })
	}
	for i := range p.Columns {
		c := &p.Columns[i]
		if i < p.Keys {
			add(&l.keys, c.Name, keyFit(&c.Sides[stream.Source].Type, &c.Sides[stream.Target].Type), func(v *value.Value, r *join.Row) { *v = r.Key[i] })
			continue
		}
		for side := range c.Sides {
			t := &c.Sides[side].Type
			add(&l.sides[side], c.Name, newFit(t), func(v *value.Value, r *join.Row) {
				if cell := r.Cells[side][i]; cell != nil {
					v.Load(t, cell)
				} else {
					*v = value.Value{}
				}
			})
			l.sides[side][i-p.Keys].cells = func(b *join.Batch) *stream.Vector { return &b.Cells[side][i] }
		}
		add(&l.matches, c.Name, &fit{own: value.Type{Kind: value.Bool}}, func(v *value.Value, r *join.Row) {
			if *v = (value.Value{}); r.Change == join.Changed {
				if v.Kind = value.Bool; !r.Mismatch[i] { // Copying a Value that was just built would stall on its narrow fields.
					v.Int = 1
				}
			}
		})
		l.matches[i-p.Keys].cells = func(b *join.Batch) *stream.Vector { return &b.Matches[i] }
	}
	identity := l.identity(p, join.Removed)
	for place := range identity {
		l.identityOrder = append(l.identityOrder, place)
	}
	slices.SortFunc(l.identityOrder, func(a, b int) int { return strings.Compare(identity[a].name, identity[b].name) })
	return l
}

// paired returns the columns of changed_rows.
func (l *layout) paired() []column {
	columns := append([]column{}, l.keys...)
	for i := range l.matches {
		columns = append(columns, l.sides[stream.Source][i], l.sides[stream.Target][i], l.matches[i])
		for at, suffix := range [...]string{"_source", "_target", "_is_match"} {
			columns[len(columns)-3+at].name += suffix
		}
	}
	return columns
}

// table writes rows in one format.
type table struct {
	columns []column
	types   []*value.Type // nil for a column that needs no conversion
	writer  stream.Writer
	// add is the Write of the writer, or of a part of it.
	add func([]value.Value) error
	row []value.Value
}

func newTable(w io.Writer, start stream.NewWriter, columns []column) (*table, error) {
	t := &table{columns: columns, types: make([]*value.Type, len(columns)), row: make([]value.Value, len(columns))}
	names, fields := make([]string, len(columns)), make([]value.Field, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	stream.UniqueNames(names)
	for i, c := range columns {
		fields[i] = value.Field{Name: names[i], Type: c.fit.own}
		if t.types[i] = c.fit.chosen(); t.types[i] != nil {
			fields[i].Type = *t.types[i]
		}
	}
	var err error
	if t.writer, err = start(w, fields); err == nil {
		t.add = t.writer.Write
	}
	return t, err
}

// newPart returns a table for another goroutine, which writes to a part of this one.
func (t *table) newPart() (*table, stream.Part) {
	part := t.writer.NewPart()
	return &table{columns: t.columns, types: t.types, add: part.Write, row: make([]value.Value, len(t.row))}, part
}

func (t *table) write(r *join.Row) error {
	for i := range t.columns {
		c, v := &t.columns[i], &t.row[i]
		if c.load(v, r); t.types[i] != nil && !convert(v, t.types[i]) {
			return unfit(c, v, t.types[i])
		}
	}
	return t.add(t.row)
}

// unfit is the error of a value that its column's type cannot hold. Only a stream fixes its types before it has seen the values.
func unfit(c *column, v *value.Value, t *value.Type) error {
	fault := stream.Fault{Column: c.name, Value: value.Brief(v), Problem: fmt.Sprintf("which its Arrow type, %s, cannot hold exactly", t)}
	return fault.ConnectorError("--emit", "emit ndjson or csv, or set cast_to: String for the column")
}
