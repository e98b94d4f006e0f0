package arrow

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/records"
	"github.com/rowdiff/rowdiff/stream"
)

// The members of the Type union in Arrow's Schema.fbs.
const (
	typeNull = iota + 1
	typeInt
	typeFloat
	typeBinary
	typeUtf8
	typeBool
	typeDecimal
	typeDate
	typeTime
	typeTimestamp
	typeInterval
	typeList
	typeStruct
	typeUnion
	typeFixedBinary
	typeFixedList
	typeMap
	typeDuration
	typeLargeBinary
	typeLargeUtf8
	typeLargeList
	typeRuns
	typeBinaryView
	typeUtf8View
	typeListView
	typeLargeListView
)

// field is a column, or a part of one, as record batches store it.
type field struct {
	name     string
	typ      arrow.DataType
	children []*field
	// values is what the dictionary holds, if the field is encoded with the one of this id.
	values *field
	id     int
}

// schema is the columns of an input, and the values of each dictionary by its id.
type schema struct {
	columns      []*field
	dictionaries map[int]*field
}

func (s *schema) equal(other *schema) bool { return reflect.DeepEqual(s.columns, other.columns) }

func (s *schema) convert(name string) (*records.Schema, error) {
	return records.NewSchema(name, arrow.NewSchema(arrowFields(s.columns), nil))
}

func arrowFields(fields []*field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, f := range fields {
		converted[i] = arrow.Field{Name: f.name, Type: f.typ, Nullable: true}
	}
	return converted
}

type schemaParser struct {
	schema
	name string
	// allowance bounds what is built. Fields can share their children and names, so a
	// few bytes could otherwise stand for a schema of any size.
	allowance int
}

func parseSchema(env *connectors.Env, name string, o object) (*schema, error) {
	p := schemaParser{schema: schema{dictionaries: map[int]*field{}}, name: name, allowance: 4 * len(o.data)}
	if o.number(0, 2, 0) != 0 {
		return nil, &stream.ConnectorError{
			Place: name, Cause: "is big-endian Arrow data, which is not supported",
			Fix: "read it with pyarrow and write it again",
		}
	}
	_, columns := o.vector(1, 4)
	if err := env.CheckColumns(name, columns); err != nil {
		return nil, err
	}
	var err error
	if p.columns, err = p.fields(o, 1, 0); o.bad || o.at == 0 {
		return nil, errMetadata
	}
	return &p.schema, err
}

func (p *schemaParser) fields(parent object, number, depth int) ([]*field, error) {
	var fields []*field
	at, length := parent.vector(number, 4)
	for i := range length {
		f, err := p.field(object{parent.flatbuffer, parent.follow(at + 4*i)}, depth)
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func (p *schemaParser) field(o object, depth int) (*field, error) {
	// A map takes two levels here and one as a value, so this only bounds the recursion.
	if err := connectors.CheckDepth(p.name, depth/2); err != nil {
		return nil, err
	}
	name, kind, details := o.packed(0, 1), o.number(2, 1, 0), o.child(3)
	p.allowance -= 32 + len(name)
	if kind == typeTimestamp {
		p.allowance -= len(details.packed(1, 1))
	}
	if p.allowance < 0 || o.bad {
		return nil, errMetadata
	}
	children, err := p.fields(o, 5, depth+1)
	if err != nil {
		return nil, err
	}
	f := &field{name: string(name), children: children}
	if f.typ = nestedType(kind, details, children); f.typ == nil && len(children) == 0 {
		f.typ = scalarType(kind, details)
	}
	if f.typ == nil {
		return nil, fmt.Errorf("field %.80q has a type that is damaged or not supported", name)
	}
	if encoding := o.child(4); encoding.at != 0 {
		return p.encoded(f, encoding)
	}
	return f, nil
}

func (p *schemaParser) encoded(values *field, encoding object) (*field, error) {
	index := arrow.PrimitiveTypes.Int32
	if details := encoding.child(1); details.at != 0 {
		index = integerType(details)
	}
	id := encoding.number(0, 8, 0)
	if shared, ok := p.dictionaries[id]; ok && !reflect.DeepEqual(shared.typ, values.typ) {
		return nil, errors.New("two types share one dictionary")
	}
	if index == nil {
		return nil, errMetadata
	}
	p.dictionaries[id] = values
	return &field{name: values.name, typ: &arrow.DictionaryType{IndexType: index, ValueType: values.typ}, values: values, id: id}, nil
}

// nestedType returns nil for a type that is not nested, or not sound.
func nestedType(kind int, details object, children []*field) arrow.DataType {
	switch {
	case kind == typeStruct:
		return arrow.StructOf(arrowFields(children)...)
	case kind == typeUnion:
		return unionType(details, children)
	case kind == typeRuns && len(children) == 2 && arrow.IsSignedInteger(children[0].typ.ID()):
		return arrow.RunEndEncodedOf(children[0].typ, children[1].typ)
	case len(children) != 1:
		return nil
	}
	element := arrowFields(children)[0]
	switch kind {
	case typeList:
		return arrow.ListOfField(element)
	case typeLargeList:
		return arrow.LargeListOfField(element)
	case typeListView:
		return arrow.ListViewOfField(element)
	case typeLargeListView:
		return arrow.LargeListViewOfField(element)
	case typeFixedList:
		switch length := details.number(0, 4, 0); {
		case length > 0:
			return arrow.FixedSizeListOfField(int32(length), element)
		case length == 0:
			return records.EmptyList{FixedSizeListType: arrow.FixedSizeListOfField(1, element)}
		}
	case typeMap:
		if entry, ok := element.Type.(*arrow.StructType); ok && entry.NumFields() == 2 {
			return arrow.MapOf(entry.Field(0).Type, entry.Field(1).Type)
		}
	}
	return nil
}

func unionType(details object, children []*field) arrow.DataType {
	at, listed := details.vector(1, 4)
	if listed != 0 && listed != len(children) {
		return nil
	}
	var codes []arrow.UnionTypeCode
	for i := range children {
		code := i
		if listed != 0 {
			code = details.integer(at+4*i, 4)
		}
		if code < 0 || code > int(arrow.MaxUnionTypeCode) || slices.Contains(codes, arrow.UnionTypeCode(code)) {
			return nil
		}
		codes = append(codes, arrow.UnionTypeCode(code))
	}
	switch details.number(0, 2, 0) {
	case 0:
		return arrow.SparseUnionOf(arrowFields(children), codes)
	case 1:
		return arrow.DenseUnionOf(arrowFields(children), codes)
	}
	return nil
}

// scalarType returns nil for a type that is unknown or not sound.
func scalarType(kind int, details object) arrow.DataType {
	switch kind {
	case typeNull:
		return arrow.Null
	case typeBool:
		return arrow.FixedWidthTypes.Boolean
	case typeInt:
		return integerType(details)
	case typeFloat:
		return pick(details.number(0, 2, 0), arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64)
	case typeDecimal:
		if bits := details.number(2, 4, 128); bits == 32 || bits == 64 || bits == 128 || bits == 256 {
			return decimalType(details.number(0, 4, 0), details.number(1, 4, 0), bits, false)
		}
	case typeDate:
		return pick(details.number(0, 2, 1), arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64)
	case typeTime:
		switch unit, bits := arrow.TimeUnit(details.number(0, 2, 1)), details.number(1, 4, 32); {
		case bits == 32 && unit <= arrow.Millisecond:
			return &arrow.Time32Type{Unit: unit}
		case bits == 64 && unit > arrow.Millisecond:
			return &arrow.Time64Type{Unit: unit}
		}
	case typeTimestamp:
		return &arrow.TimestampType{Unit: arrow.TimeUnit(details.number(0, 2, 0)), TimeZone: string(details.packed(1, 1))}
	case typeDuration:
		return &arrow.DurationType{Unit: arrow.TimeUnit(details.number(0, 2, 1))}
	case typeInterval:
		types := &arrow.FixedWidthTypes
		return pick(details.number(0, 2, 0), types.MonthInterval, types.DayTimeInterval, types.MonthDayNanoInterval)
	case typeFixedBinary:
		return &arrow.FixedSizeBinaryType{ByteWidth: details.number(0, 4, 0)}
	case typeBinary:
		return arrow.BinaryTypes.Binary
	case typeLargeBinary:
		return arrow.BinaryTypes.LargeBinary
	case typeBinaryView:
		return arrow.BinaryTypes.BinaryView
	case typeUtf8:
		return arrow.BinaryTypes.String
	case typeLargeUtf8:
		return arrow.BinaryTypes.LargeString
	case typeUtf8View:
		return arrow.BinaryTypes.StringView
	}
	return nil
}

func integerType(details object) arrow.DataType {
	bits, unsigned := details.number(0, 4, 0), details.number(1, 1, 0) == 0
	size, types := slices.Index([]int{8, 16, 32, 64}, bits), &arrow.PrimitiveTypes
	switch {
	case bits == 128: // Polars writes these, though the format has none.
		return decimalType(39, 0, bits, unsigned)
	case unsigned:
		return pick(size, types.Uint8, types.Uint16, types.Uint32, types.Uint64)
	}
	return pick(size, types.Int8, types.Int16, types.Int32, types.Int64)
}

func decimalType(precision, scale, bits int, unsigned bool) arrow.DataType {
	digits := arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)}
	return &records.Decimal{Decimal128Type: digits, Width: bits / 8, Unsigned: unsigned}
}

func pick(index int, types ...arrow.DataType) arrow.DataType {
	if index < 0 || index >= len(types) {
		return nil
	}
	return types[index]
}
