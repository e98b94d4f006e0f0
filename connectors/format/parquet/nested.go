package parquet

import (
	"errors"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

var errLevels = errors.New("its levels do not describe a valid nested value")

// assembler builds the cells of a nested column from the levels of its leaves.
//
// Every leaf has at least one entry for each value that encloses it, even a NULL or an
// empty list. An entry's definition level says how far down the way to the leaf exists,
// and its repetition level in which list it starts a new member. A node's shape is read
// from its first leaf, and the others must agree.
type assembler struct {
	scan    *scan
	root    *node
	cursors []*cursor // of the leaves of root
	cell    []byte
}

// fill decodes until out has the rows or reaches the limit in bytes.
func (a *assembler) fill(out *pending, rows, limit int) error {
	out.reserve(rows, nil)
	for out.parts.Rows < rows && len(out.parts.Values) < limit {
		a.cell = a.cell[:0]
		if err := a.append(a.root, 0, 0); err != nil {
			return err
		}
		if value.Kind(a.cell[0]) == value.Null {
			out.parts.SetNull(out.parts.Rows)
			a.cell = a.cell[:0]
		}
		out.add(a.cell)
	}
	if cap(a.cell) > limit {
		a.cell = stream.Keep(a.cell)
	}
	return nil
}

func (a *assembler) leavesOf(n *node) []*cursor {
	return a.cursors[n.firstLeaf-a.root.firstLeaf : n.endLeaf-a.root.firstLeaf]
}

// levels returns those of a cursor's next entry.
func (c *cursor) levels() (definition, repetition uint8, err error) {
	if err := c.ready(); err != nil {
		return 0, 0, err
	}
	if c.page.definitions != nil {
		definition = c.page.definitions[c.entry]
	}
	if c.page.repetitions != nil {
		repetition = c.page.repetitions[c.entry]
	}
	return definition, repetition, nil
}

// append adds the next value of a node, whose entries must be defined at least to the
// given level, and must start with the given repetition level.
func (a *assembler) append(n *node, least, repetition uint8) error {
	first := a.leavesOf(n)[0]
	definition, found, err := first.levels()
	switch kind := n.typ.Kind; {
	case err != nil:
		return err
	case definition < least || found != repetition:
		return first.fault(errLevels)
	case definition < n.defined:
		a.cell = append(a.cell, byte(value.Null))
		return a.skip(n, definition, repetition)
	case !kind.Nested():
		return a.appendLeaf(n, first)
	}
	var mark int
	a.cell, mark = value.BeginNested(a.cell, n.typ.Kind)
	switch {
	case n.typ.Kind == value.Struct:
		err = a.appendFields(n, repetition)
	case definition == n.defined:
		err = a.skip(n, definition, repetition)
	default:
		err = a.appendMembers(n, first, repetition)
	}
	a.cell = value.EndNested(a.cell, mark)
	return err
}

// skip passes the one entry that each leaf has for a NULL or empty value.
func (a *assembler) skip(n *node, definition, repetition uint8) error {
	for _, c := range a.leavesOf(n) {
		d, r, err := c.levels()
		if err != nil {
			return err
		}
		if d != definition || r != repetition {
			return c.fault(errLevels)
		}
		c.entry++
	}
	return nil
}

func (a *assembler) appendLeaf(n *node, c *cursor) error {
	cell, err := c.readCell()
	if err != nil {
		return err
	}
	c.entry++
	var v value.Value
	v.Load(&n.typ, cell)
	a.cell = value.AppendNested(a.cell, &v)
	return nil
}

func (a *assembler) appendFields(n *node, repetition uint8) error {
	for _, child := range n.children {
		a.cell = value.AppendFieldName(a.cell, child.name)
		if err := a.append(child, n.defined, repetition); err != nil {
			return err
		}
	}
	return a.checkSize()
}

func (a *assembler) appendMembers(n *node, first *cursor, repetition uint8) error {
	for {
		for _, child := range n.children {
			if err := a.append(child, n.defined+1, repetition); err != nil {
				return err
			}
		}
		if err := a.checkSize(); err != nil || !first.more() {
			return err
		}
		var err error
		if _, repetition, err = first.levels(); err != nil || repetition != n.repetition {
			return err
		}
	}
}

// checkSize stops a cell as it grows, since a few bytes of runs can stand for billions of members.
func (a *assembler) checkSize() error {
	if len(a.cell) > largestBuffer {
		return errTooLarge
	}
	t := a.scan.table
	return t.env.Budget.CheckRow(t.name, int64(len(a.cell)))
}
