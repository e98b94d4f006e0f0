package parquet

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream/value"
)

// node is a column or a part of one, without the groups that only wrap a list or map.
type node struct {
	name string
	id   int32
	typ  value.Type
	// defined is the lowest definition level at which the node is not NULL. A List or
	// Map has members from one level higher.
	defined uint8
	// repetition is the level that starts another member of a List or Map.
	repetition uint8
	children   []*node // in the order of typ.Fields
	// The leaves under the node are table.leaves[firstLeaf:endLeaf].
	firstLeaf, endLeaf int
}

// leaf is a node that has pages.
type leaf struct {
	index    int
	column   string // the name of the column that it belongs to
	typ      *value.Type
	physical format.Type
	size     int // of a stored value, or 0 for a BOOLEAN or BYTE_ARRAY
	special  special
	nested   bool
	calendar *connectors.OldCalendar // nil for today's

	maxDefinition, maxRepetition uint8
}

// element is a part of the schema as it is stored.
type element struct {
	*format.SchemaElement
	children []element
}

func (e *element) repeated() bool { return e.RepetitionType.V == format.Repeated }

// group allows for writers that give a group a type, or a leaf a count of 0 children.
func (e *element) group() bool { return len(e.children) > 0 || !e.Type.Valid }

func (e *element) converted(to deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == to
}

// nesting is the way down to an element.
type nesting struct {
	column                 string
	depth                  int
	definition, repetition uint8
}

func (n nesting) inside() nesting {
	n.depth++
	return n
}

func (n nesting) member() nesting {
	n.definition++
	n.repetition++
	return n.inside()
}

var errSchema = errors.New("the schema is damaged")

func (t *table) readSchema(f *footer) error {
	if len(f.Schema) == 0 {
		return errSchema
	}
	if err := t.env.CheckColumns(t.name, int(f.Schema[0].NumChildren.V)); err != nil {
		return err
	}
	t.charged = int64(len(f.Schema)) * nodeCost
	if err := t.env.Budget.CheckReader(t.name, "the schema", t.charged); err != nil {
		return err
	}
	root, rest, err := t.unflatten(f.Schema, 0)
	if err != nil {
		return err
	}
	if len(rest) > 0 {
		return errSchema
	}
	for i := range root.children {
		e := &root.children[i]
		column, err := t.field(e, nesting{column: strings.Clone(e.Name)})
		if err != nil {
			return err
		}
		t.columns = append(t.columns, column)
	}
	var marks connectors.SparkMarks
	for _, entry := range f.Metadata {
		marks.Note(entry.Key, entry.Value)
	}
	for _, l := range t.leaves {
		l.calendar = marks.Calendar(t.name, l.column, l.typ)
	}
	if err := applyArrowSchema(f.Metadata, t.columns, t.leaves); err != nil {
		return err
	}
	t.fields = fieldsOf(t.columns)
	return nil
}

// unflatten takes one element and all below it from a list in depth-first order.
func (t *table) unflatten(list []format.SchemaElement, depth int) (e element, rest []format.SchemaElement, err error) {
	// A level of nesting takes two elements at most.
	if err := connectors.CheckDepth(t.name, (depth-1)/2); err != nil {
		return e, nil, err
	}
	if len(list) == 0 || list[0].NumChildren.V < 0 || uint32(list[0].RepetitionType.V) > uint32(format.Repeated) {
		return e, nil, errSchema
	}
	e.SchemaElement, rest = &list[0], list[1:]
	for range e.NumChildren.V {
		var child element
		if child, rest, err = t.unflatten(rest, depth+1); err != nil {
			return e, nil, err
		}
		e.children = append(e.children, child)
	}
	return e, rest, nil
}

// field makes the node for an element. One that repeats outside a list is a list itself.
func (t *table) field(e *element, at nesting) (*node, error) {
	if e.repeated() {
		n := t.newNode(e, at)
		return n, t.list(n, e, at, t.content)
	}
	if e.RepetitionType.V == format.Optional {
		at.definition++
	}
	return t.content(e, at)
}

func (t *table) newNode(e *element, at nesting) *node {
	return &node{name: strings.Clone(e.Name), id: e.FieldID, defined: at.definition, repetition: at.repetition + 1, firstLeaf: len(t.leaves)}
}

// content makes the node for an element whose own repetition has been counted in at.
func (t *table) content(e *element, at nesting) (*node, error) {
	if err := connectors.CheckDepth(t.name, at.depth); err != nil {
		return nil, err
	}
	n := t.newNode(e, at)
	if !e.group() {
		return n, t.addLeaf(n, e, at)
	}
	if len(e.children) == 0 {
		return nil, fmt.Errorf("column %q has a group with no fields", at.column)
	}
	_, isList := e.LogicalType.Value.(*format.ListType)
	_, isMap := e.LogicalType.Value.(*format.MapType)
	isList = isList || e.converted(deprecated.List)
	isMap = isMap || e.converted(deprecated.Map) || e.converted(deprecated.MapKeyValue)
	inner := &e.children[0]
	switch {
	case len(e.children) > 1 || !inner.repeated() || !isList && !isMap:
		return n, t.members(n, value.Struct, e, at.inside())
	case isMap && len(inner.children) == 2:
		return n, t.members(n, value.Map, inner, at.member())
	case isMap && len(inner.children) == 1, isList && wrapsElement(e, inner): // A map with no values lists its keys.
		return n, t.list(n, &inner.children[0], at, t.field)
	}
	return n, t.list(n, inner, at, t.content)
}

// wrapsElement reports whether the repeated part of a list holds the element, as it
// does today, rather than being the element, as in files from older writers.
func wrapsElement(list, repeated *element) bool {
	return len(repeated.children) == 1 && !repeated.children[0].repeated() &&
		repeated.Name != "array" && repeated.Name != list.Name+"_tuple"
}

func (t *table) list(n *node, item *element, at nesting, build func(*element, nesting) (*node, error)) error {
	child, err := build(item, at.member())
	n.typ.Kind, n.children, n.endLeaf = value.List, []*node{child}, len(t.leaves)
	return err
}

func (t *table) members(n *node, kind value.Kind, group *element, at nesting) error {
	for i := range group.children {
		child, err := t.field(&group.children[i], at)
		if err != nil {
			return err
		}
		n.children = append(n.children, child)
	}
	n.typ.Kind, n.endLeaf = kind, len(t.leaves)
	return nil
}

func (t *table) addLeaf(n *node, e *element, at nesting) error {
	l := &leaf{
		index: len(t.leaves), column: at.column, typ: &n.typ, physical: e.Type.V, nested: at.depth > 0,
		maxDefinition: at.definition, maxRepetition: at.repetition,
	}
	if err := l.setType(e.SchemaElement); err != nil {
		return fmt.Errorf("column %q: %w", at.column, err)
	}
	t.leaves = append(t.leaves, l)
	n.endLeaf = len(t.leaves)
	return nil
}

// fieldsOf completes the types of nodes, and returns them as fields.
func fieldsOf(nodes []*node) []value.Field {
	var fields []value.Field
	for _, n := range nodes {
		n.typ.Fields = fieldsOf(n.children)
		fields = append(fields, value.Field{Name: n.name, Type: n.typ})
	}
	return fields
}
