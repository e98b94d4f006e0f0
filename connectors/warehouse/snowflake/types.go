//go:build full

package snowflake

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream/value"
)

type column struct {
	database.Column
	// scale is the number of decimal places, of a number or of a second.
	scale int
}

// describe maps the protocol's name for a type to the one in SQL, and to rowdiff's type.
func describe(name, kind string, precision, scale int) column {
	native, t := strings.ToUpper(kind), value.Type{Kind: value.Text}
	unit := value.Micro
	if scale > 6 {
		unit = value.Nano
	}
	switch native {
	case "FIXED":
		if precision < max(1, scale) || precision > 38 {
			precision = 38
		}
		native, t = "NUMBER", value.Type{Kind: value.Decimal, Precision: precision, Scale: min(max(0, scale), precision)}
	case "REAL":
		native, t = "FLOAT", value.Type{Kind: value.Float, Bits: 64}
	case "DECFLOAT":
		t = value.StoredNumber(0, 0)
	case "TEXT":
		native = "VARCHAR"
	case "BOOLEAN":
		t.Kind = value.Bool
	case "BINARY":
		t.Kind = value.Binary
	case "DATE":
		t.Kind = value.Date
	case "TIME":
		t = value.Type{Kind: value.Time, Unit: unit}
	case "TIMESTAMP_NTZ":
		t = value.Type{Kind: value.Timestamp, Unit: unit, Wide: unit == value.Nano}
	case "TIMESTAMP_LTZ", "TIMESTAMP_TZ":
		t = value.Type{Kind: value.Timestamp, Unit: unit, Wide: unit == value.Nano, Zone: "UTC"}
	}
	return column{database.Column{Field: value.Field{Name: name, Type: t}, Native: native}, scale}
}

// cells appends a row that is not NULL in its column's layout, and reports whether that holds it exactly.
type cells func(dst []byte, row int) ([]byte, bool)

func refuse(dst []byte, _ int) ([]byte, bool) { return dst, false }

// cells returns the way to read an array. Snowflake picks the narrowest Arrow type for each
// chunk, so it may differ from one array of a column to the next.
func (c *column) cells(data arrow.Array) cells {
	switch c.Type.Kind {
	case value.Decimal:
		return c.numbers(data)
	case value.Time, value.Timestamp:
		return c.moments(data)
	case value.Number:
		return decimalFloats(data)
	}
	switch a := data.(type) {
	case *array.Float64:
		return c.only(value.Float, func(dst []byte, row int) ([]byte, bool) {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(a.Value(row))), true
		})
	case *array.Boolean:
		return c.only(value.Bool, func(dst []byte, row int) ([]byte, bool) {
			return append(dst, byte(value.OfBool(a.Value(row)).Int)), true
		})
	case *array.Date32:
		return c.only(value.Date, func(dst []byte, row int) ([]byte, bool) {
			return binary.LittleEndian.AppendUint32(dst, uint32(a.Value(row))), true
		})
	case *array.Binary:
		return c.only(value.Binary, func(dst []byte, row int) ([]byte, bool) { return append(dst, a.Value(row)...), true })
	case *array.String:
		var objects objectSorter
		holdsJSON := slices.Contains([]string{"VARIANT", "OBJECT", "ARRAY", "MAP"}, c.Native)
		return c.only(value.Text, func(dst []byte, row int) ([]byte, bool) {
			start := len(dst)
			if dst = append(dst, a.Value(row)...); holdsJSON {
				objects.sort(dst[start:])
			}
			return dst, true
		})
	case *array.FixedSizeList: // A VECTOR.
		return c.only(value.Text, func(dst []byte, row int) ([]byte, bool) {
			text, err := json.Marshal(a.GetOneForMarshal(row))
			return append(dst, text...), err == nil
		})
	}
	return refuse
}

func (c *column) only(kind value.Kind, read cells) cells {
	if c.Type.Kind != kind {
		return refuse
	}
	return read
}

// integers returns nil for an array of anything else.
func integers(data arrow.Array) func(row int) int64 {
	switch a := data.(type) {
	case *array.Int8:
		return func(row int) int64 { return int64(a.Value(row)) }
	case *array.Int16:
		return func(row int) int64 { return int64(a.Value(row)) }
	case *array.Int32:
		return func(row int) int64 { return int64(a.Value(row)) }
	case *array.Int64:
		return a.Value
	}
	return nil
}

// numbers reads unscaled integers of any width.
func (c *column) numbers(data arrow.Array) cells {
	var at func(row int) decimal128.Num
	if wide, ok := data.(*array.Decimal128); ok {
		at = wide.Value
	} else if narrow := integers(data); narrow != nil {
		at = func(row int) decimal128.Num { return decimal128.FromI64(narrow(row)) }
	}
	if at == nil || c.scale != c.Type.Scale {
		return refuse
	}
	short := c.Type.Width() == 8
	return func(dst []byte, row int) ([]byte, bool) {
		n := at(row)
		if dst = binary.LittleEndian.AppendUint64(dst, n.LowBits()); !short {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(n.HighBits()))
		}
		return dst, n.FitsInPrecision(int32(c.Type.Precision))
	}
}

// moments reads ticks of the column's scale, or a struct of seconds and nanoseconds. A
// TIMESTAMP_TZ has either in a struct that ends with the offset, which the instant does not need.
func (c *column) moments(data arrow.Array) cells {
	whole, fraction := integers(data), (func(int) int64)(nil)
	if parts, ok := data.(*array.Struct); ok {
		count := parts.NumField()
		if c.Native == "TIMESTAMP_TZ" {
			count--
		}
		switch count {
		case 1:
			whole = integers(parts.Field(0))
		case 2:
			if fraction = integers(parts.Field(1)); fraction != nil {
				whole = integers(parts.Field(0))
			}
		}
	}
	if whole == nil || c.scale < 0 || c.scale > 9 {
		return refuse
	}
	perSecond := int64(math.Pow10(c.scale))
	return func(dst []byte, row int) ([]byte, bool) {
		var seconds, nanos int64
		if fraction == nil {
			seconds, nanos = value.FloorDiv(whole(row), perSecond)
			nanos *= 1e9 / perSecond
		} else {
			seconds, nanos = value.FloorDiv(fraction(row), 1e9)
			seconds += whole(row)
		}
		return sqldriver.AppendTime(dst, &c.Type, seconds, int32(nanos))
	}
}

// decimalFloats reads a power of ten, and a significand in big-endian two's complement.
func decimalFloats(data arrow.Array) cells {
	parts, ok := data.(*array.Struct)
	if !ok || parts.NumField() != 2 {
		return refuse
	}
	exponents, scaled := parts.Field(0).(*array.Int16)
	significands, ok := parts.Field(1).(*array.Binary)
	if !ok || !scaled {
		return refuse
	}
	return func(dst []byte, row int) ([]byte, bool) {
		raw := significands.Value(row)
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		x := value.Exact{Big: n, Exp: int(exponents.Value(row))}
		if n.IsInt64() {
			x.Coef, x.Big = n.Int64(), nil
		}
		return value.AppendPlain(dst, x, 0), true
	}
}
