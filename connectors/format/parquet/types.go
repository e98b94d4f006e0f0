package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/stream/value"
)

// maxPrecision is the most digits that the widest decimal cell holds.
const maxPrecision = 76

// special marks 16-byte values whose form does not follow from their leaf's two types.
type special uint8

const (
	storedUUID   special = iota + 1
	storedInt128         // little-endian, unlike a decimal
	storedUint128
)

// setType works out a leaf's type from how it is stored and annotated.
func (l *leaf) setType(e *format.SchemaElement) error {
	switch l.physical {
	case format.Boolean:
		*l.typ = value.Type{Kind: value.Bool}
	case format.Int32:
		*l.typ, l.size = value.Type{Kind: value.Int, Bits: 32}, 4
	case format.Int64:
		*l.typ, l.size = value.Type{Kind: value.Int, Bits: 64}, 8
	case format.Int96:
		*l.typ, l.size = value.Type{Kind: value.Timestamp, Unit: value.Nano, Wide: true}, 12
	case format.Float:
		*l.typ, l.size = value.Type{Kind: value.Float, Bits: 32}, 4
	case format.Double:
		*l.typ, l.size = value.Type{Kind: value.Float, Bits: 64}, 8
	case format.ByteArray:
		*l.typ = value.Type{Kind: value.Binary}
	case format.FixedLenByteArray:
		*l.typ, l.size = value.Type{Kind: value.Binary}, int(e.TypeLength.V)
		if l.size <= 0 {
			return fmt.Errorf("its values have a length of %d", l.size)
		}
	default:
		return fmt.Errorf("it has the unknown type %d", l.physical)
	}
	logical := e.LogicalType.Value
	if logical == nil && e.ConvertedType.Valid {
		logical = fromConverted(e)
	}
	if !l.annotate(logical) {
		return fmt.Errorf("%s stored as %s is not supported", logical, l.physical)
	}
	return nil
}

// annotate applies a logical type, and reports whether it fits the physical one.
func (l *leaf) annotate(logical format.LogicalTypeValue) bool {
	fixed := l.physical == format.FixedLenByteArray
	bytes := fixed || l.physical == format.ByteArray
	is32, is64 := l.physical == format.Int32, l.physical == format.Int64
	switch a := logical.(type) {
	case *format.NullType:
		*l.typ = value.Type{Kind: value.Null}
	case *format.StringType, *format.EnumType, *format.JsonType:
		*l.typ = value.Type{Kind: value.Text}
		return bytes
	case *format.UUIDType:
		*l.typ, l.special = value.Type{Kind: value.Text}, storedUUID
		return fixed && l.size == 16
	case *format.Float16Type:
		*l.typ = value.Type{Kind: value.Float, Bits: 16}
		return fixed && l.size == 2
	case *format.IntType:
		*l.typ = value.Type{Kind: value.Uint, Bits: int(a.BitWidth)}
		if a.IsSigned {
			l.typ.Kind = value.Int
		}
		return is64 && a.BitWidth == 64 || is32 && (a.BitWidth == 8 || a.BitWidth == 16 || a.BitWidth == 32)
	case *format.DecimalType:
		*l.typ = value.Type{Kind: value.Decimal, Precision: int(a.Precision), Scale: int(a.Scale)}
		return (bytes || is32 || is64) && a.Precision > 0 && a.Precision <= maxPrecision &&
			a.Scale >= 0 && a.Scale <= maxPrecision
	case *format.DateType:
		*l.typ = value.Type{Kind: value.Date}
		return is32
	case *format.TimeType:
		unit, known := unitOf(a.Unit)
		*l.typ = value.Type{Kind: value.Time, Unit: unit}
		return known && (is64 || is32 && unit == value.Milli)
	case *format.TimestampType:
		unit, known := unitOf(a.Unit)
		if l.physical == format.Int96 {
			return true
		}
		*l.typ = value.Type{Kind: value.Timestamp, Unit: unit}
		if a.IsAdjustedToUTC {
			l.typ.Zone = "UTC"
		}
		return known && is64
	}
	// BSON, intervals, geometry and whatever the format adds later compare as stored.
	return true
}

func unitOf(unit format.TimeUnit) (value.Unit, bool) {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return value.Milli, true
	case *format.MicroSeconds:
		return value.Micro, true
	case *format.NanoSeconds:
		return value.Nano, true
	}
	return 0, false
}

// fromConverted returns the logical type that an annotation of the older kind stands for.
func fromConverted(e *format.SchemaElement) format.LogicalTypeValue {
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis, IsAdjustedToUTC: true}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}
