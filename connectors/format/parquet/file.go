package parquet

import (
	"context"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream/value"
)

// File is a table that also tells what the table formats need to know of a data file.
type File struct{ *table }

// Column is a column of a file, or a part of a nested one.
type Column struct {
	Name string
	// ID is the field id, or 0 if there is none.
	ID   int32
	Type value.Type
	// Parts are in the order of Type.Fields.
	Parts []Column
	// Wanted is for the caller to set, and for Prune to read.
	Wanted bool
}

// OpenFile reads the footer of a Parquet file.
func OpenFile(ctx context.Context, in connectors.Input, env *connectors.Env) (File, error) {
	t, err := openTable(ctx, in, env)
	return File{t}, err
}

// Rows returns the number of rows that a read gives.
func (f File) Rows() int64 { return f.rows }

// Columns returns the columns, in the order of Info's fields.
func (f File) Columns() []Column { return columnsOf(f.columns) }

func columnsOf(nodes []*node) []Column {
	columns := make([]Column, len(nodes))
	for i, n := range nodes {
		columns[i] = Column{Name: n.name, ID: n.id, Type: n.typ, Parts: columnsOf(n.children)}
	}
	return columns
}

// Prune takes what Columns returned, and drops the fields of structs that are not Wanted,
// so that their pages are never read. A struct keeps at least one, which tells if it is NULL.
func (f File) Prune(columns []Column) {
	all := f.leaves
	f.leaves = make([]*leaf, 0, len(all))
	for i, n := range f.columns {
		f.prune(n, &columns[i], all)
	}
	f.fields = fieldsOf(f.columns)
}

func (t *table) prune(n *node, c *Column, all []*leaf) {
	first := len(t.leaves)
	if len(n.children) == 0 {
		t.leaves = append(t.leaves, all[n.firstLeaf])
	}
	var kept []*node
	for i, child := range n.children {
		if n.typ.Kind != value.Struct || c.Parts[i].Wanted || len(kept) == 0 && i == len(n.children)-1 {
			t.prune(child, &c.Parts[i], all)
			kept = append(kept, child)
		}
	}
	n.children, n.firstLeaf, n.endLeaf = kept, first, len(t.leaves)
}
