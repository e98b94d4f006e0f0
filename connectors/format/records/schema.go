package records

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Schema is an Arrow schema in the pipeline's types.
type Schema struct {
	Fields []value.Field

	name   string
	arrow  *arrow.Schema
	shapes []*shape
}

// Decimal stands in for the types that this version of the Arrow library lacks:
// decimals of 32 and 64 bits, and the 128-bit integers of Polars.
type Decimal struct {
	arrow.Decimal128Type
	Width    int // of a cell, in bytes
	Unsigned bool
}

// EmptyList stands in for a list of fixed length 0, which the Arrow library refuses
// to make. The length of the embedded type is ignored.
type EmptyList struct{ *arrow.FixedSizeListType }

// layout is how an Arrow array stores its cells.
type layout uint8

const (
	nothing  layout = iota
	bitmap          // booleans
	verbatim        // fixed cells, just as the pipeline has them
	resized         // integers of another width than the pipeline's
	halves          // 16-bit floats
	millis          // dates, in milliseconds
	interval
	fixedBytes
	offsetBytes
	viewBytes
	fixedList
	offsetList // maps too
	viewList
	structure
	sparseUnion
	denseUnion
	indexed
	runs
)

// shape is an Arrow type, reduced to what reading it takes.
type shape struct {
	layout layout
	typ    value.Type
	// width is the bytes in a cell, an offset or an index, or the length of a fixed list.
	width    int
	unsigned bool
	// children are the shapes of the child arrays, or of a dictionary's values.
	children []*shape
	// members gives the child that each of a union's type codes selects, or -1.
	members []int
}

// NewSchema converts the schema of the table with the given name.
func NewSchema(name string, schema *arrow.Schema) (*Schema, error) {
	if schema == nil {
		return nil, &stream.ConnectorError{Place: name, Cause: "has no Arrow schema"}
	}
	if !schema.IsNativeEndian() {
		return nil, connectors.Unreadable(name, "Arrow", errors.New("its byte order is not this machine's"))
	}
	if err := connectors.CheckColumns(name, schema.NumFields()); err != nil {
		return nil, err
	}
	s := &Schema{name: name, arrow: schema}
	for _, field := range schema.Fields() {
		shape, err := s.shapeOf(field.Type, 0)
		if err != nil {
			return nil, connectors.Unreadable(name, "Arrow", fmt.Errorf("column %q %w", field.Name, err))
		}
		s.shapes = append(s.shapes, shape)
		s.Fields = append(s.Fields, value.Field{Name: field.Name, Type: shape.typ})
	}
	return s, nil
}

// describes reports whether another schema has the same columns.
func (s *Schema) describes(other *arrow.Schema) bool {
	if other == s.arrow {
		return true
	}
	if other.NumFields() != len(s.Fields) {
		return false
	}
	for i := range s.Fields {
		if a, b := s.arrow.Field(i), other.Field(i); a.Name != b.Name || !arrow.TypeEqual(a.Type, b.Type) {
			return false
		}
	}
	return true
}

// shapeOf converts a type that lies inside depth others.
func (s *Schema) shapeOf(t arrow.DataType, depth int) (*shape, error) {
	if err := connectors.CheckDepth(s.name, depth); err != nil {
		return nil, err
	}
	switch t := t.(type) {
	case arrow.ExtensionType:
		return s.shapeOf(t.StorageType(), depth)
	case *arrow.DictionaryType:
		return s.encoded(indexed, t.IndexType, t.ValueType, depth)
	case *arrow.RunEndEncodedType:
		return s.encoded(runs, t.RunEnds(), t.Encoded(), depth)
	case *arrow.MapType:
		entry, err := s.nested(structure, value.Struct, 0, t.Elem().(*arrow.StructType), depth)
		if err != nil {
			return nil, err
		}
		fields := []value.Field{{Name: "key", Type: entry.children[0].typ}, {Name: "value", Type: entry.children[1].typ}}
		return &shape{layout: offsetList, typ: value.Type{Kind: value.Map, Fields: fields}, width: 4, children: []*shape{entry}}, nil
	case *arrow.ListType:
		return s.nested(offsetList, value.List, 4, t, depth)
	case *arrow.LargeListType:
		return s.nested(offsetList, value.List, 8, t, depth)
	case *arrow.ListViewType:
		return s.nested(viewList, value.List, 4, t, depth)
	case *arrow.LargeListViewType:
		return s.nested(viewList, value.List, 8, t, depth)
	case *arrow.FixedSizeListType:
		return s.nested(fixedList, value.List, int(t.Len()), t, depth)
	case EmptyList:
		return s.nested(fixedList, value.List, 0, t, depth)
	case *arrow.StructType:
		return s.nested(structure, value.Struct, 0, t, depth)
	case arrow.UnionType:
		return s.union(t, depth)
	}
	return scalarShape(t)
}

func (s *Schema) encoded(l layout, index, values arrow.DataType, depth int) (*shape, error) {
	integer, err := scalarShape(index)
	if err != nil || integer.typ.Kind != value.Int && integer.typ.Kind != value.Uint {
		return nil, fmt.Errorf("is encoded with %v in place of integers", index)
	}
	child, err := s.shapeOf(values, depth)
	if err != nil {
		return nil, err
	}
	return &shape{layout: l, typ: child.typ, width: integer.width, unsigned: integer.unsigned, children: []*shape{child}}, nil
}

func (s *Schema) nested(l layout, kind value.Kind, width int, t arrow.NestedType, depth int) (*shape, error) {
	parent := &shape{layout: l, typ: value.Type{Kind: kind}, width: width}
	for _, field := range t.Fields() {
		child, err := s.shapeOf(field.Type, depth+1)
		if err != nil {
			return nil, err
		}
		parent.children = append(parent.children, child)
		parent.typ.Fields = append(parent.typ.Fields, value.Field{Name: field.Name, Type: child.typ})
	}
	return parent, nil
}

func (s *Schema) union(t arrow.UnionType, depth int) (*shape, error) {
	l := sparseUnion
	if t.Mode() == arrow.DenseMode {
		l = denseUnion
	}
	union, err := s.nested(l, value.Struct, 0, t, depth)
	if err != nil {
		return nil, err
	}
	for child, code := range t.TypeCodes() {
		for len(union.members) <= int(code) {
			union.members = append(union.members, -1)
		}
		union.members[code] = child
	}
	return union, nil
}

func scalarShape(t arrow.DataType) (*shape, error) {
	text, binary := value.Type{Kind: value.Text}, value.Type{Kind: value.Binary}
	switch t := t.(type) {
	case *arrow.NullType:
		return &shape{layout: nothing}, nil
	case *arrow.BooleanType:
		return &shape{layout: bitmap, typ: value.Type{Kind: value.Bool}}, nil
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Int64Type:
		return fixed(value.Type{Kind: value.Int, Bits: 8 * widthOf(t)}, widthOf(t), false), nil
	case *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type, *arrow.Uint64Type:
		return fixed(value.Type{Kind: value.Uint, Bits: 8 * widthOf(t)}, widthOf(t), true), nil
	case *arrow.Float16Type:
		return &shape{layout: halves, typ: value.Type{Kind: value.Float, Bits: 16}, width: 2}, nil
	case *arrow.Float32Type, *arrow.Float64Type:
		return fixed(value.Type{Kind: value.Float, Bits: 8 * widthOf(t)}, widthOf(t), false), nil
	case *Decimal:
		return decimal(t.Precision, t.Scale, t.Width, t.Unsigned)
	case *arrow.Decimal128Type:
		return decimal(t.Precision, t.Scale, 16, false)
	case *arrow.Decimal256Type:
		return decimal(t.Precision, t.Scale, 32, false)
	case *arrow.Date32Type:
		return fixed(value.Type{Kind: value.Date}, 4, false), nil
	case *arrow.Date64Type:
		return &shape{layout: millis, typ: value.Type{Kind: value.Date}, width: 8}, nil
	case *arrow.Time32Type:
		return ticks(value.Type{Kind: value.Time}, t.Unit, 4)
	case *arrow.Time64Type:
		return ticks(value.Type{Kind: value.Time}, t.Unit, 8)
	case *arrow.TimestampType:
		return ticks(value.Type{Kind: value.Timestamp, Zone: t.TimeZone}, t.Unit, 8)
	case *arrow.DurationType:
		return ticks(value.Type{Kind: value.Duration}, t.Unit, 8)
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return &shape{layout: interval, typ: text, width: widthOf(t)}, nil
	case *arrow.StringType:
		return &shape{layout: offsetBytes, typ: text, width: 4}, nil
	case *arrow.LargeStringType:
		return &shape{layout: offsetBytes, typ: text, width: 8}, nil
	case *arrow.StringViewType:
		return &shape{layout: viewBytes, typ: text, width: viewSize}, nil
	case *arrow.BinaryType:
		return &shape{layout: offsetBytes, typ: binary, width: 4}, nil
	case *arrow.LargeBinaryType:
		return &shape{layout: offsetBytes, typ: binary, width: 8}, nil
	case *arrow.BinaryViewType:
		return &shape{layout: viewBytes, typ: binary, width: viewSize}, nil
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth >= 0 {
			return &shape{layout: fixedBytes, typ: binary, width: t.ByteWidth}, nil
		}
	}
	return nil, fmt.Errorf("has the unknown type %v", t)
}

func widthOf(t arrow.DataType) int { return t.(arrow.FixedWidthDataType).BitWidth() / 8 }

func fixed(t value.Type, width int, unsigned bool) *shape {
	s := &shape{layout: resized, typ: t, width: width, unsigned: unsigned}
	if width == t.Width() {
		s.layout = verbatim
	}
	return s
}

func decimal(precision, scale int32, width int, unsigned bool) (*shape, error) {
	// Arrow sets no bound on the scale, but printing a value takes a byte for each place.
	const mostDigits, mostPlaces = 76, 1000
	if precision < 1 || precision > mostDigits || scale < -mostPlaces || scale > mostPlaces {
		return nil, fmt.Errorf("is a decimal with precision %d and scale %d", precision, scale)
	}
	return fixed(value.Type{Kind: value.Decimal, Precision: int(precision), Scale: int(scale)}, width, unsigned), nil
}

func ticks(t value.Type, unit arrow.TimeUnit, width int) (*shape, error) {
	if unit < arrow.Second || unit > arrow.Nanosecond {
		return nil, errors.New("has an unknown time unit")
	}
	t.Unit = value.Unit(unit) // Both count from seconds to nanoseconds.
	return fixed(t, width, false), nil
}
