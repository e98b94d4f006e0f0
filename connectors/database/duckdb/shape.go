//go:build full

package duckdb

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/rowdiff/rowdiff/stream/value"
)

// stringBytes is the size of the handle by which a vector holds bytes of any length.
const stringBytes = 16

// columnLayout is how DuckDB stores a column or a part of one, and the type that it is read as.
type columnLayout struct {
	value.Field
	id     duck.Type
	native string
	// width is the size of an item of the vector.
	width int
	// verbatim says that the item is a handle to the cell itself.
	verbatim bool
	// opaque says that the type, or a part of it, has no layout that can be read here.
	opaque bool
	// variant says that the type, or a part of it, is VARIANT.
	variant bool
	// parts are a list's element, a map's entry, a struct's fields, or a union's tag and members.
	parts []*columnLayout
	// length is an array's, and labels are an enum's.
	length int
	labels []string
}

// shapeOf describes a type, and destroys it.
func shapeOf(name string, logical duck.LogicalType, depth int) *columnLayout {
	defer duck.DestroyLogicalType(&logical)
	s := &columnLayout{id: duck.GetTypeId(logical)}
	s.Name = name
	s.native, s.width, s.Type = plainType(s.id)
	alias := duck.LogicalTypeGetAlias(logical)
	switch s.id {
	case duck.TypeVarchar, duck.TypeBlob:
		s.verbatim = true
	case duck.TypeDecimal:
		s.Type.Precision, s.Type.Scale = int(duck.DecimalWidth(logical)), int(duck.DecimalScale(logical))
		_, s.width, _ = plainType(duck.DecimalInternalType(logical))
	case duck.TypeEnum:
		_, s.width, _ = plainType(duck.EnumInternalType(logical))
		for i := range duck.EnumDictionarySize(logical) {
			s.labels = append(s.labels, duck.EnumDictionaryValue(logical, duck.IdxT(i)))
		}
	}
	if alias == "JSON" || alias == "INET" {
		s.native = alias
	}
	s.opaque = alias == "INET" || s.width == 0 && !s.Type.Kind.Nested() || depth >= value.MaxDepth
	if !s.opaque {
		s.addParts(logical, depth+1)
	}
	if s.id == duck.TypeVariant || s.variant {
		s.variant, s.native = true, "VARIANT"
	}
	return s
}

// spelled returns the type's name for a dialect. That of a nested type is SQL for the plainest
// one that reads the same, or "nested X" if it has a part X whose equality is not a local run's.
func (s *columnLayout) spelled() string {
	if s.opaque || !s.Type.Kind.Nested() {
		return s.native
	}
	odd := ""
	var spell func(*columnLayout) string
	spell = func(s *columnLayout) string {
		switch {
		case s.id == duck.TypeInterval || s.id == duck.TypeUnion:
			odd = "nested " + s.native
		case s.Type.Kind == value.Text:
			return "VARCHAR"
		case s.id == duck.TypeDecimal:
			return fmt.Sprintf("DECIMAL(%d,%d)", s.Type.Precision, s.Type.Scale)
		case s.Type.Kind == value.List:
			return spell(s.parts[0]) + "[]"
		case s.id == duck.TypeMap:
			return "MAP(" + spell(s.parts[0].parts[0]) + ", " + spell(s.parts[0].parts[1]) + ")"
		case s.id == duck.TypeStruct:
			var fields []string
			for _, part := range s.parts {
				fields = append(fields, `"`+strings.ReplaceAll(part.Name, `"`, `""`)+`" `+spell(part))
			}
			return "STRUCT(" + strings.Join(fields, ", ") + ")"
		case s.id == duck.TypeSQLNull:
			return "INTEGER"
		}
		return s.native
	}
	plain := spell(s)
	return cmp.Or(odd, plain)
}

func (s *columnLayout) addParts(logical duck.LogicalType, depth int) {
	add := func(name string, part duck.LogicalType) {
		p := shapeOf(name, part, depth)
		s.parts, s.Type.Fields, s.opaque = append(s.parts, p), append(s.Type.Fields, p.Field), s.opaque || p.opaque
		s.variant = s.variant || p.variant
	}
	switch s.id {
	case duck.TypeList:
		add("item", duck.ListTypeChildType(logical))
	case duck.TypeArray:
		s.length = int(duck.ArrayTypeArraySize(logical))
		add("item", duck.ArrayTypeChildType(logical))
	case duck.TypeMap:
		add("key", duck.MapTypeKeyType(logical))
		add("value", duck.MapTypeValueType(logical))
		s.parts = []*columnLayout{{id: duck.TypeStruct, parts: s.parts}}
	case duck.TypeStruct:
		for i := range duck.StructTypeChildCount(logical) {
			add(cmp.Or(duck.StructTypeChildName(logical, i), strconv.Itoa(int(i)+1)), duck.StructTypeChildType(logical, i))
		}
	case duck.TypeUnion:
		s.parts = []*columnLayout{{id: duck.TypeUTinyInt, width: 1}}
		for i := range duck.UnionTypeMemberCount(logical) {
			add(duck.UnionTypeMemberName(logical, i), duck.UnionTypeMemberType(logical, i))
		}
	}
}

// plainType returns what a type's id alone tells: its name, the size of its items and how it is read.
func plainType(id duck.Type) (native string, width int, t value.Type) {
	text := value.Type{Kind: value.Text}
	sized := func(native string, kind value.Kind, bits int) (string, int, value.Type) {
		return native, bits / 8, value.Type{Kind: kind, Bits: bits}
	}
	ticks := func(native string, kind value.Kind, unit value.Unit) (string, int, value.Type) {
		return native, 8, value.Type{Kind: kind, Unit: unit}
	}
	switch id {
	case duck.TypeSQLNull:
		return "NULL", 4, value.Type{Kind: value.Null}
	case duck.TypeBoolean:
		return "BOOLEAN", 1, value.Type{Kind: value.Bool}
	case duck.TypeTinyInt:
		return sized("TINYINT", value.Int, 8)
	case duck.TypeSmallInt:
		return sized("SMALLINT", value.Int, 16)
	case duck.TypeInteger:
		return sized("INTEGER", value.Int, 32)
	case duck.TypeBigInt:
		return sized("BIGINT", value.Int, 64)
	case duck.TypeUTinyInt:
		return sized("UTINYINT", value.Uint, 8)
	case duck.TypeUSmallInt:
		return sized("USMALLINT", value.Uint, 16)
	case duck.TypeUInteger:
		return sized("UINTEGER", value.Uint, 32)
	case duck.TypeUBigInt:
		return sized("UBIGINT", value.Uint, 64)
	case duck.TypeFloat:
		return sized("FLOAT", value.Float, 32)
	case duck.TypeDouble:
		return sized("DOUBLE", value.Float, 64)
	case duck.TypeHugeInt:
		return "HUGEINT", 16, value.Type{Kind: value.Decimal, Precision: 39}
	case duck.TypeUHugeInt:
		return "UHUGEINT", 16, value.Type{Kind: value.Decimal, Precision: 39}
	case duck.TypeBigNum:
		return "BIGNUM", stringBytes, value.StoredNumber(0, 0)
	case duck.TypeDecimal:
		return "DECIMAL", 0, value.Type{Kind: value.Decimal}
	case duck.TypeDate:
		return "DATE", 4, value.Type{Kind: value.Date}
	case duck.TypeTime:
		return ticks("TIME", value.Time, value.Micro)
	case duck.TypeTimeNS:
		return ticks("TIME_NS", value.Time, value.Nano)
	case duck.TypeTimestampS:
		return ticks("TIMESTAMP_S", value.Timestamp, value.Second)
	case duck.TypeTimestampMS:
		return ticks("TIMESTAMP_MS", value.Timestamp, value.Milli)
	case duck.TypeTimestamp:
		return ticks("TIMESTAMP", value.Timestamp, value.Micro)
	case duck.TypeTimestampNS:
		return ticks("TIMESTAMP_NS", value.Timestamp, value.Nano)
	case duck.TypeTimestampTZ:
		return "TIMESTAMPTZ", 8, value.Type{Kind: value.Timestamp, Unit: value.Micro, Zone: "UTC"}
	case duck.TypeTimeTZ:
		return "TIMETZ", 8, text
	case duck.TypeInterval:
		return "INTERVAL", 16, text
	case duck.TypeUUID:
		return "UUID", 16, text
	case duck.TypeVarchar:
		return "VARCHAR", stringBytes, text
	case duck.TypeBit:
		return "BIT", stringBytes, text
	case duck.TypeEnum:
		return "ENUM", 0, text
	case duck.TypeBlob:
		return "BLOB", stringBytes, value.Type{Kind: value.Binary}
	case duck.TypeList:
		return "LIST", 16, value.Type{Kind: value.List}
	case duck.TypeArray:
		return "ARRAY", 0, value.Type{Kind: value.List}
	case duck.TypeMap:
		return "MAP", 16, value.Type{Kind: value.Map}
	case duck.TypeStruct:
		return "STRUCT", 0, value.Type{Kind: value.Struct}
	case duck.TypeUnion:
		return "UNION", 0, value.Type{Kind: value.Struct}
	case duck.TypeVariant:
		return "VARIANT", 0, text
	case duck.TypeGeometry:
		return "GEOMETRY", 0, text
	}
	return "UNKNOWN", 0, text
}
