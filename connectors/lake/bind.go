package lake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/format/parquet"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// binding says where one file has a field of the table.
type binding struct {
	field *Field
	typ   value.Type
	// from is the type in the file and at the place among its neighbours there.
	// If from is nil, every row has the constant.
	from     *value.Type
	at       int
	constant value.Value
	// same says that the file's values are the table's as they are, inside a nested value too.
	same  bool
	parts []binding
	// members is scratch space for the fields of a struct in the file.
	members []value.Value
}

// sameCells reports whether the cells of a top-level column need no change.
func (b *binding) sameCells() bool {
	switch from, to := b.from, &b.typ; {
	case b.same || from == nil || from.Kind.Nested():
		return b.same
	case from.Kind != to.Kind:
		return false
	default:
		return from.Width() == to.Width() && from.Scale == to.Scale && from.Unit == to.Unit &&
			from.Bits <= to.Bits && from.Precision <= to.Precision
	}
}

type binder struct {
	place string
	byID  bool
	file  *File
}

// bindFile finds fields in a file, and prunes the nested parts that none of them uses.
func (b *binder) bindFile(data parquet.File, fields []Field) ([]binding, error) {
	columns := data.Columns()
	bindings, err := b.bindMembers(fields, columns)
	if err != nil || !slices.ContainsFunc(columns, hasUnwanted) {
		return bindings, err
	}
	data.Prune(columns)
	return b.bindMembers(fields, data.Columns())
}

func hasUnwanted(c parquet.Column) bool {
	return c.Wanted && slices.ContainsFunc(c.Parts, func(part parquet.Column) bool { return !part.Wanted || hasUnwanted(part) })
}

// bindMembers finds the fields of a table or a struct.
func (b *binder) bindMembers(fields []Field, columns []parquet.Column) ([]binding, error) {
	byID := b.byID && slices.ContainsFunc(columns, func(c parquet.Column) bool { return c.ID != 0 })
	if !byID && len(fields) > 0 && !slices.ContainsFunc(fields, func(f Field) bool { return len(f.Stored) > 0 }) {
		return nil, &stream.ConnectorError{
			Place: b.place, Fix: "rewrite the file with the engine that writes the table",
			Cause: fmt.Sprintf("has no field ids, but the table identifies column %q by its field id", fields[0].Name),
		}
	}
	find := finder(columns, byID)
	bindings := make([]binding, len(fields))
	for i := range fields {
		f := &fields[i]
		constant, isConstant := b.file.Constants[f.ID]
		var err error
		switch at := find(f); {
		case isConstant:
			err = b.bindConstant(&bindings[i], f, constant)
		case at == absent:
			if constant, isConstant = b.file.Defaults[f.ID]; !isConstant {
				constant = f.Default
			}
			err = b.bindConstant(&bindings[i], f, constant)
		case at == ambiguous:
			err = &stream.ConnectorError{Place: b.place, Cause: fmt.Sprintf("has two columns that could be %q", f.Name), Fix: restore}
		default:
			err = b.bind(&bindings[i], f, columns, at)
		}
		if err != nil {
			return nil, err
		}
	}
	return bindings, nil
}

const (
	absent    = -1
	ambiguous = -2
)

// finder returns a function that gives the place of a field among some columns.
func finder(columns []parquet.Column, byID bool) func(*Field) int {
	if byID {
		ids := placesBy(columns, func(c *parquet.Column) int32 { return c.ID })
		return func(f *Field) int { return ids(f.ID) }
	}
	exact := placesBy(columns, func(c *parquet.Column) string { return c.Name })
	folded := placesBy(columns, func(c *parquet.Column) string { return strings.ToLower(c.Name) })
	return func(f *Field) int {
		for _, name := range f.Stored {
			if at := exact(name); at != absent {
				return at
			}
		}
		for _, name := range f.Stored {
			if at := folded(strings.ToLower(name)); at != absent && f.AnyCase {
				return at
			}
		}
		return absent
	}
}

func placesBy[K comparable](columns []parquet.Column, keyOf func(*parquet.Column) K) func(K) int {
	places := make(map[K]int, len(columns))
	for i := range columns {
		key := keyOf(&columns[i])
		if _, taken := places[key]; taken {
			places[key] = ambiguous
		} else {
			places[key] = i
		}
	}
	return func(key K) int {
		if at, ok := places[key]; ok {
			return at
		}
		return absent
	}
}

func (b *binder) bindConstant(to *binding, f *Field, v value.Value) error {
	*to = binding{field: f, typ: f.fullType(), constant: v}
	if v.Kind == value.Null || v.Kind == to.typ.Kind && v.Kind.Nested() || to.convert(&to.constant) {
		return nil
	}
	return &stream.ConnectorError{
		Place: b.place, Fix: "check what wrote the table",
		Cause: fmt.Sprintf("has a partition value or default for column %q that is not of type %s", f.Name, &to.typ),
	}
}

func (b *binder) bind(to *binding, f *Field, columns []parquet.Column, at int) (err error) {
	c := &columns[at]
	c.Wanted = true
	*to = binding{field: f, typ: f.fullType(), from: &c.Type, at: at}
	switch kind := c.Type.Kind; {
	case kind == value.Null:
		to.from = nil
		return nil
	case !convertible(kind, f.Type.Kind), kind != value.Struct && len(c.Parts) != len(f.Parts):
		return &stream.ConnectorError{
			Place: b.place, Fix: "rewrite the file with the table's types",
			Cause: fmt.Sprintf("column %q is %s, but the table has it as %s", f.Name, &c.Type, &to.typ),
		}
	case !kind.Nested():
		to.same = to.sameCells() && c.Type.Flags() == to.typ.Flags()
		return nil
	case kind == value.Struct:
		to.parts, err = b.bindMembers(f.Parts, c.Parts)
		to.members = make([]value.Value, len(c.Parts))
	default:
		to.parts = make([]binding, len(f.Parts))
		for i := 0; i < len(f.Parts) && err == nil; i++ {
			err = b.bind(&to.parts[i], &f.Parts[i], c.Parts, i)
		}
	}
	to.same = len(to.parts) == len(c.Parts)
	for i, part := range to.parts {
		to.same = to.same && part.same && part.at == i && (c.Type.Kind != value.Struct || part.field.Name == c.Parts[i].Name)
	}
	return err
}
