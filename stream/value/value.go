package value

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"time"
)

// Flags refine how a Value is printed and converted.
type Flags uint8

// The flags.
const (
	Zoned    Flags = 1 << iota // a Timestamp has a zone
	Narrow                     // a Float has at most 32 bits
	Whole                      // a Number is from a column of integers
	Stored                     // a Number is a database's decimal
	Unparsed                   // a Text is a stray that matches only the same stray
)

// Value is one cell, decoded. The zero Value is NULL. Bytes is borrowed from
// the cell that the value was loaded from.
type Value struct {
	Kind  Kind
	Unit  Unit
	Flags Flags
	// Aux is the scale of a Decimal, or the nanoseconds, from 0 up, of a Time,
	// Timestamp or Duration.
	Aux int32
	// Int is a Bool, an Int, the bits of a Uint or of a float64, the days of a Date,
	// the seconds of a Time, Timestamp or Duration, or a Decimal's unscaled value.
	Int int64
	// Bytes is a Text, Binary or Number, the members of a nested value, or the
	// little-endian unscaled value of a Decimal that Int cannot hold.
	Bytes []byte
}

// SecondsPerDay is the length of every day: no format here has leap seconds.
const SecondsPerDay = 86400

// OfBool returns a Bool value.
func OfBool(b bool) Value {
	if b {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// OfFloat returns a 64-bit Float value.
func OfFloat(f float64) Value { return Value{Kind: Float, Int: int64(math.Float64bits(f))} }

// OfTicks returns a Time, Timestamp or Duration value.
func OfTicks(kind Kind, unit Unit, ticks int64) Value {
	if endless(ticks) && kind == Timestamp && unit != Nano {
		return Value{Kind: kind, Unit: unit, Int: ticks}
	}
	per := unit.PerSecond()
	seconds, rest := FloorDiv(ticks, per)
	return Value{Kind: kind, Unit: unit, Int: seconds, Aux: int32(rest * (1e9 / per))}
}

// FloorDiv divides by a positive number, rounding down, so the rest is never negative.
func FloorDiv(a, b int64) (quotient, rest int64) {
	quotient, rest = a/b, a%b
	if rest < 0 {
		return quotient - 1, rest + b
	}
	return quotient, rest
}

// Ticks returns a Time, Timestamp or Duration in whole ticks, and whether they fit.
func (v *Value) Ticks(unit Unit) (int64, bool) {
	if endless(v.Int) && v.Kind == Timestamp {
		return v.Int, unit != Nano
	}
	per := unit.PerSecond()
	seconds, part := v.Int, int64(v.Aux)/(1e9/per)
	if seconds < 0 { // Borrow a second, so that the lowest tick count does not overflow on the way.
		seconds, part = seconds+1, part-per
	}
	whole, ok := mul64(seconds, per)
	ticks, fits := add64(whole, part)
	return ticks, ok && fits
}

// Flags returns the flags that values of the type carry.
func (t *Type) Flags() Flags {
	switch {
	case t.Zone != "":
		return Zoned
	case t.Kind == Float && t.Bits < 64:
		return Narrow
	case t.Stored:
		return Stored
	case t.Whole:
		return Whole
	}
	return 0
}

// Identical reports whether two values are the same in every field, and so are written alike.
func (v *Value) Identical(w *Value) bool {
	return v.Kind == w.Kind && v.Int == w.Int && v.Aux == w.Aux && v.Unit == w.Unit && v.Flags == w.Flags && string(v.Bytes) == string(w.Bytes)
}

// IsDecimal reports whether a value follows the rules of a Decimal.
func (v *Value) IsDecimal() bool { return v.Kind == Decimal || v.Flags&Stored != 0 }

// Load sets v to the value in a cell of type t.
func (v *Value) Load(t *Type, cell []byte) {
	if t.OrText {
		if IsStray(t, cell) {
			*v = Value{Kind: Text, Bytes: cell[1:], Flags: Flags(cell[0]) & Unparsed}
			return
		}
		cell = cell[1:]
	}
	*v = Value{Kind: t.Kind}
	switch t.Kind {
	case Null:
	case Bool:
		v.Int = int64(cell[0])
	case Int, Uint, Date:
		v.Int = LoadInt(cell)
	case Float:
		if len(cell) == 4 {
			v.Flags = Narrow
		}
		v.Int = int64(math.Float64bits(LoadFloat(cell)))
	case Decimal:
		v.Aux, v.Int = int32(t.Scale), LoadInt(cell)
		for rest := cell[8:]; len(rest) > 0; rest = rest[8:] {
			if LoadInt(rest) != v.Int>>63 {
				v.Bytes = cell
			}
		}
	case Time, Timestamp, Duration:
		if t.Wide {
			v.Unit, v.Int, v.Aux = t.Unit, LoadInt(cell), int32(LoadInt(cell[8:]))
		} else {
			*v = OfTicks(t.Kind, t.Unit, LoadInt(cell))
		}
		v.Flags = t.Flags()
	case Number, Text, Binary:
		v.Bytes, v.Flags = cell, t.Flags()
	case List, Struct, Map:
		*v, _ = NextNested(cell)
	}
}

// LoadInt reads a 4-byte cell, or the first 8 bytes of a longer one.
func LoadInt(cell []byte) int64 {
	if len(cell) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(cell)))
	}
	return int64(binary.LittleEndian.Uint64(cell))
}

// LoadFloat reads a Float cell.
func LoadFloat(cell []byte) float64 {
	if len(cell) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(cell)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(cell))
}

// FromHalf widens a 16-bit float. The Arrow library's conversion gets subnormal numbers wrong.
func FromHalf(half uint16) float32 {
	sign, exponent, fraction := uint32(half>>15)<<31, uint32(half>>10&0x1F), uint32(half&0x3FF)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)/(1<<24)))
	case 0x1F:
		exponent = 0xFF
	default:
		exponent += 127 - 15
	}
	return math.Float32frombits(sign | exponent<<23 | fraction<<13)
}

// AppendCell appends v as a cell of type t. The value must be of that type and fit it.
func AppendCell(dst []byte, t *Type, v *Value) []byte {
	if t.OrText {
		if v.Kind == Text && (t.Kind != Text || v.Flags&Unparsed != 0) {
			return AppendStray(dst, v.Bytes, v.Flags)
		}
		return AppendCell(AppendHeld(dst, nil), t.Pure(), v)
	}
	width, bits := t.Width(), uint64(v.Int)
	switch t.Kind {
	case Null, Bool:
		return append(dst, byte(v.Int))
	case Number, Text, Binary:
		return append(dst, v.Bytes...)
	case List, Struct, Map:
		return AppendNested(dst, v)
	case Decimal:
		return AppendUnscaled(dst, v, width)
	case Float:
		if width == 4 {
			bits = uint64(math.Float32bits(float32(v.Float64())))
		}
	case Time, Timestamp, Duration:
		if t.Wide {
			return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, bits), uint64(v.Aux))
		}
		ticks, _ := v.Ticks(t.Unit)
		bits = uint64(ticks)
	}
	if width == 4 {
		return binary.LittleEndian.AppendUint32(dst, uint32(bits))
	}
	return binary.LittleEndian.AppendUint64(dst, bits)
}

// AppendUnscaled appends a decimal as a little-endian integer of width bytes.
func AppendUnscaled(dst []byte, v *Value, width int) []byte {
	end := len(dst) + width
	if v.Bytes == nil {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(v.Int))
	} else {
		dst = append(dst, v.Bytes[:min(width, len(v.Bytes))]...)
	}
	for sign := uint64(int8(dst[len(dst)-1]) >> 7); len(dst) < end; {
		dst = binary.LittleEndian.AppendUint64(dst, sign)
	}
	return dst[:end]
}

// OfUnscaled returns the Decimal value unscaled × 10^-scale.
func OfUnscaled(unscaled *big.Int, scale int) Value {
	v := Value{Kind: Decimal, Aux: int32(scale)}
	if unscaled.IsInt64() {
		v.Int = unscaled.Int64()
		return v
	}
	size := unscaled.BitLen()/8 + 1
	if unscaled.Sign() < 0 {
		unscaled = new(big.Int).Add(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	v.Bytes = unscaled.FillBytes(make([]byte, size))
	slices.Reverse(v.Bytes)
	return v
}

// Exact returns a number that is not a Float as a decimal. It reports false for
// a Float, and for a Number that is NaN or infinite.
func (v *Value) Exact() (Exact, bool) {
	switch v.Kind {
	case Int, Bool:
		return Exact{Coef: v.Int}, true
	case Uint:
		if v.Int < 0 {
			return Exact{Big: new(big.Int).SetUint64(uint64(v.Int))}, true
		}
		return Exact{Coef: v.Int}, true
	case Decimal:
		if v.Bytes == nil {
			return Exact{Coef: v.Int, Exp: -int(v.Aux)}, true
		}
		bigEndian := slices.Clone(v.Bytes)
		slices.Reverse(bigEndian)
		unscaled := new(big.Int).SetBytes(bigEndian)
		if bigEndian[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
		}
		return exactOf(unscaled, -int(v.Aux)), true
	case Number:
		return ParseExact(v.Bytes)
	}
	return Exact{}, false
}

// Written is Exact, but takes a finite Float as its shortest digits.
func (v *Value) Written() (Exact, bool) {
	if x, exact := v.Exact(); exact || v.Kind != Float {
		return x, exact
	}
	f := v.Float64()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Exact{}, false
	}
	return Shortest(f), true
}

// Seconds returns the whole seconds from 1970 to a finite Date or Timestamp.
func (v *Value) Seconds() int64 {
	if v.Kind == Date {
		return v.Int * SecondsPerDay
	}
	return v.Int
}

// Between returns how long after one finite Date or Timestamp another is, unless that is centuries.
func Between(from, to *Value) (time.Duration, bool) {
	const longest = math.MaxInt64/int64(time.Second) - 1
	seconds, ok := add64(to.Seconds(), -from.Seconds())
	return time.Duration(seconds)*time.Second + time.Duration(to.Aux-from.Aux), ok && -longest <= seconds && seconds <= longest
}

// Float64 returns the float nearest to a number.
func (v *Value) Float64() float64 {
	if v.Kind == Float {
		return math.Float64frombits(uint64(v.Int))
	}
	if x, ok := v.Exact(); ok {
		return x.Float64()
	}
	f, _ := ParseFloat(v.Bytes, 64)
	return f
}
