package parquet

import (
	"math/bits"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
	"github.com/rowdiff/rowdiff/stream/value"
)

// storedType returns the nearest type that Parquet has. It has no seconds, and
// a decimal's scale must lie between 0 and its precision.
func storedType(t value.Type) value.Type {
	switch t.Kind {
	case value.Time, value.Timestamp:
		t.Unit = max(t.Unit, value.Milli)
	case value.Decimal:
		t.Precision, t.Scale = max(t.Precision-min(t.Scale, 0), t.Scale), max(t.Scale, 0)
		if t.Precision > maxPrecision {
			return value.Type{Kind: value.Text}
		}
	case value.List, value.Struct, value.Map:
		parts := make([]value.Field, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = value.Field{Name: f.Name, Type: storedType(f.Type)}
		}
		t.Fields = parts
	}
	return t
}

// writtenSchema is the schema as the footer lists it, and its leaves in the same order.
type writtenSchema struct {
	elements []format.SchemaElement
	leaves   []*shredder
}

// place is the way down to an element: the names above it, and the levels of its parent.
type place struct {
	path                   []string
	definition, repetition uint8
}

func some[T ~int32](v T) thrift.Null[T] { return thrift.Null[T]{V: v, Valid: true} }

// enter lists an element, and returns it with the place of its children.
// The pointer is good until the next element is listed.
func (s *writtenSchema) enter(name string, how format.FieldRepetitionType, at place) (*format.SchemaElement, place) {
	name = arrowipc.StoredName(name)
	s.elements = append(s.elements, format.SchemaElement{Name: name, RepetitionType: some(how)})
	at.path = append(at.path[:len(at.path):len(at.path)], name)
	if how != format.Required {
		at.definition++
	}
	if how == format.Repeated {
		at.repetition++
	}
	return &s.elements[len(s.elements)-1], at
}

// add lists a column or a part of one, whose type is a stored one.
func (s *writtenSchema) add(name string, t *value.Type, how format.FieldRepetitionType, at place) *shredder {
	e, at := s.enter(name, how, at)
	c := &shredder{name: name, kind: t.Kind, unit: t.Unit, scale: t.Scale, place: at}
	switch t.Kind {
	case value.Struct:
		e.NumChildren = some(int32(len(t.Fields)))
		for i := range t.Fields {
			c.children = append(c.children, s.add(t.Fields[i].Name, &t.Fields[i].Type, format.Optional, at))
		}
	case value.List:
		e.NumChildren, e.LogicalType.Value, e.ConvertedType = some[int32](1), &format.ListType{}, some(deprecated.List)
		e, at = s.enter("list", format.Repeated, at)
		e.NumChildren = some[int32](1)
		c.children = []*shredder{s.add("element", &t.Fields[0].Type, format.Optional, at)}
	case value.Map:
		e.NumChildren, e.LogicalType.Value, e.ConvertedType = some[int32](1), &format.MapType{}, some(deprecated.Map)
		e, at = s.enter("key_value", format.Repeated, at)
		e.NumChildren = some[int32](2)
		c.children = []*shredder{
			s.add("key", &t.Fields[0].Type, format.Required, at),
			s.add("value", &t.Fields[1].Type, format.Optional, at),
		}
	default:
		c.physical, c.width = describeLeaf(e, t)
		e.Type = some(c.physical)
		s.leaves = append(s.leaves, c)
	}
	return c
}

// describeLeaf annotates an element, in the older way too where that says the same.
// It returns how values are stored, with a width of 0 for bits and byte arrays.
func describeLeaf(e *format.SchemaElement, t *value.Type) (physical format.Type, width int) {
	narrow := false
	switch t.Kind {
	case value.Bool:
		return format.Boolean, 0
	case value.Binary:
		return format.ByteArray, 0
	case value.Text:
		e.LogicalType.Value, e.ConvertedType = &format.StringType{}, some(deprecated.UTF8)
		return format.ByteArray, 0
	case value.Float:
		if t.Bits <= 32 {
			return format.Float, 4
		}
		return format.Double, 8
	case value.Null:
		e.LogicalType.Value, narrow = &format.NullType{}, true
	case value.Int, value.Uint:
		first := deprecated.Uint8
		if t.Kind == value.Int {
			first = deprecated.Int8
		}
		e.LogicalType.Value, narrow = &format.IntType{BitWidth: int8(t.Bits), IsSigned: t.Kind == value.Int}, t.Bits <= 32
		e.ConvertedType = some(first + deprecated.ConvertedType(bits.TrailingZeros(uint(t.Bits/8))))
	case value.Decimal:
		e.LogicalType.Value = &format.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}
		e.ConvertedType, e.Precision, e.Scale = some(deprecated.Decimal), some(int32(t.Precision)), some(int32(t.Scale))
		if width := t.Width(); width > 8 {
			e.TypeLength = some(int32(width))
			return format.FixedLenByteArray, width
		}
		narrow = t.Precision <= 9
	case value.Date:
		e.LogicalType.Value, e.ConvertedType, narrow = &format.DateType{}, some(deprecated.Date), true
	case value.Time:
		e.LogicalType.Value, narrow = &format.TimeType{Unit: storedUnit(t.Unit)}, t.Unit == value.Milli
	case value.Timestamp:
		e.LogicalType.Value = &format.TimestampType{Unit: storedUnit(t.Unit), IsAdjustedToUTC: t.Zone != ""}
	}
	if narrow {
		return format.Int32, 4
	}
	return format.Int64, 8
}

func storedUnit(unit value.Unit) format.TimeUnit {
	switch unit {
	case value.Micro:
		return format.TimeUnit{Value: &format.MicroSeconds{}}
	case value.Nano:
		return format.TimeUnit{Value: &format.NanoSeconds{}}
	}
	return format.TimeUnit{Value: &format.MilliSeconds{}}
}
