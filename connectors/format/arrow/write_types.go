package arrow

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/rowdiff/rowdiff/stream/value"
)

// The Parquet writer shares what this file exports, since its files carry an Arrow schema too.

// deepestNative keeps a column within the 64 levels that Arrow's libraries accept. A map takes two.
const deepestNative = 30

// Values that neither Arrow nor Parquet has a form for.
var (
	ErrNullKey  = errors.New("has a map with a NULL key")
	ErrLongCell = errors.New("has a value of over 1 GiB")
)

// LongestCell leaves room for a batch around a cell, within the 32 bits of offsets and page sizes.
const LongestCell = 1 << 30

// StoredType returns the type that a column is written as. A nested type that cannot
// be declared in full becomes Text, which holds JSON.
func StoredType(t value.Type) value.Type {
	if !declarable(&t, 0) {
		return value.Type{Kind: value.Text}
	}
	return t
}

func declarable(t *value.Type, depth int) bool {
	if !t.Kind.Nested() {
		return t.Kind != value.Number && !t.Wide
	}
	if len(t.Fields) == 0 || depth == deepestNative || t.Kind == value.Map && t.Fields[0].Type.Kind == value.Null {
		return false
	}
	for i := range t.Fields {
		if t.Fields[i].Untyped || !declarable(&t.Fields[i].Type, depth+1) {
			return false
		}
	}
	return true
}

// StoredName returns a name as valid UTF-8, without which readers refuse the whole schema.
func StoredName(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

// AppendStoredText appends a value of a column that is written as Text.
// A byte that is not UTF-8 becomes U+FFFD, as it does in JSON.
func AppendStoredText(dst []byte, v *value.Value) []byte {
	if v.Kind != value.Text {
		return value.AppendCSV(dst, v)
	}
	if utf8.Valid(v.Bytes) {
		return append(dst, v.Bytes...)
	}
	for rest := v.Bytes; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		dst, rest = utf8.AppendRune(dst, r), rest[size:]
	}
	return dst
}

// Member returns the field of a Struct that has the given name, or NULL, and where to look
// for the next. Starting at rest finds it at once when the fields are in their declared order.
func Member(parent *value.Value, rest []byte, name string) (value.Value, []byte) {
	for _, members := range [...][]byte{rest, parent.Bytes} {
		for len(members) > 0 {
			var key, member value.Value
			key, members = value.NextNested(members)
			if member, members = value.NextNested(members); string(key.Bytes) == name {
				return member, members
			}
		}
	}
	return value.Value{}, rest
}

// SchemaMessage returns the IPC message that declares fields, which have stored types.
func SchemaMessage(fields []value.Field) ([]byte, error) {
	const endMarker = 8
	var empty bytes.Buffer
	if err := ipc.NewWriter(&empty, ipc.WithSchema(arrow.NewSchema(declareFields(fields), nil))).Close(); err != nil {
		return nil, err
	}
	return empty.Bytes()[:empty.Len()-endMarker], nil
}

func declareFields(fields []value.Field) []arrow.Field {
	declared := make([]arrow.Field, len(fields))
	for i := range fields {
		declared[i] = arrow.Field{Name: StoredName(fields[i].Name), Type: declare(&fields[i].Type), Nullable: true}
	}
	return declared
}

func declare(t *value.Type) arrow.DataType {
	types, unit := &arrow.PrimitiveTypes, arrow.TimeUnit(t.Unit) // Both number their units from the second.
	switch t.Kind {
	case value.Null:
		return arrow.Null
	case value.Bool:
		return arrow.FixedWidthTypes.Boolean
	case value.Int:
		return map[int]arrow.DataType{8: types.Int8, 16: types.Int16, 32: types.Int32, 64: types.Int64}[t.Bits]
	case value.Uint:
		return map[int]arrow.DataType{8: types.Uint8, 16: types.Uint16, 32: types.Uint32, 64: types.Uint64}[t.Bits]
	case value.Float:
		if t.Bits <= 32 {
			return types.Float32
		}
		return types.Float64
	case value.Decimal:
		if t.Precision <= 38 {
			return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
		}
		return &arrow.Decimal256Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case value.Binary:
		return arrow.BinaryTypes.Binary
	case value.Date:
		return types.Date32
	case value.Time:
		if t.Unit <= value.Milli {
			return &arrow.Time32Type{Unit: unit}
		}
		return &arrow.Time64Type{Unit: unit}
	case value.Timestamp:
		return &arrow.TimestampType{Unit: unit, TimeZone: t.Zone}
	case value.Duration:
		return &arrow.DurationType{Unit: unit}
	case value.List:
		return arrow.ListOf(declare(&t.Fields[0].Type))
	case value.Struct:
		return arrow.StructOf(declareFields(t.Fields)...)
	case value.Map:
		return arrow.MapOf(declare(&t.Fields[0].Type), declare(&t.Fields[1].Type))
	}
	return arrow.BinaryTypes.String
}
