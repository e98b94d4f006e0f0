package value

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"time"
)

// AppendText appends a value as cast_to: String writes it. Text and Binary are
// appended as they are, and NULL, durations and nested values as AppendShown does.
func AppendText(dst []byte, v *Value) []byte {
	if v.Kind.Instant() && v.Infinite() != 0 {
		if v.Int < 0 {
			dst = append(dst, '-')
		}
		return append(dst, "infinity"...)
	}
	switch v.Kind {
	case Bool:
		return strconv.AppendBool(dst, v.Int != 0)
	case Int:
		return strconv.AppendInt(dst, v.Int, 10)
	case Uint:
		return strconv.AppendUint(dst, uint64(v.Int), 10)
	case Float:
		return appendFloat(dst, v.Float64(), v.Flags)
	case Decimal:
		x, _ := v.Exact()
		return AppendPlain(dst, x, int(v.Aux))
	case Number:
		return appendNumber(dst, v)
	case Text, Binary:
		return append(dst, v.Bytes...)
	case Date:
		return appendDate(dst, v.Int)
	case Time:
		if v.Int == SecondsPerDay && v.Aux == 0 { // SQL's end of the day is not its start.
			return append(dst, "24:00:00"...)
		}
		return time.Unix(v.Int, int64(v.Aux)).UTC().AppendFormat(dst, "15:04:05.999999999")
	case Timestamp:
		dst = appendTimestamp(dst, v)
		if v.Flags&Zoned != 0 {
			dst = append(dst, "+00:00"...)
		}
		return dst
	}
	return AppendShown(dst, v)
}

func appendNumber(dst []byte, v *Value) []byte {
	x, finite := v.Exact()
	switch {
	case !finite:
		return appendFloat(dst, v.Float64(), 0)
	case v.Flags&Stored != 0:
		places := 0
		if point := bytes.IndexByte(v.Bytes, '.'); point >= 0 && skipDigits(v.Bytes, point+1) == len(v.Bytes) {
			places = len(v.Bytes) - point - 1
		}
		return AppendPlain(dst, x, places)
	case v.Flags&Whole != 0:
		return AppendPlain(dst, x, 0)
	case x.Sign() == 0 && v.Bytes[0] == '-':
		return append(dst, "-0.0"...)
	}
	return appendFloatStyle(dst, x)
}

func appendFloat(dst []byte, f float64, flags Flags) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case f == 0 && math.Signbit(f):
		return append(dst, "-0.0"...)
	case flags&Narrow != 0:
		return appendFloatStyle(dst, shortest(f, 32))
	case math.Abs(f) >= 1e-5 && math.Abs(f) < 1e16: // It has no exponent, so its digits need not be parsed and written again.
		if dst = strconv.AppendFloat(dst, f, 'f', -1, 64); f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	return appendFloatStyle(dst, shortest(f, 64))
}

// appendFloatStyle writes plain digits from 1e-5 to below 1e16, and else an exponent.
func appendFloatStyle(dst []byte, x Exact) []byte {
	var buf [24]byte
	digits, point := x.Digits(buf[:])
	if len(digits) == 0 || point > -5 && point <= 16 {
		return AppendPlain(dst, x, 1)
	}
	if x.Sign() < 0 {
		dst = append(dst, '-')
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	dst = append(dst, 'e')
	if point > 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(point-1), 10)
}

// AppendPlain appends every digit of x with no exponent, and at least places decimal places.
func AppendPlain(dst []byte, x Exact, places int) []byte {
	var buf [24]byte
	digits, point := x.Digits(buf[:])
	if len(digits) == 0 {
		point = 0
	}
	if x.Sign() < 0 {
		dst = append(dst, '-')
	}
	for i := min(0, point-1); i < max(len(digits), point+max(0, places)); i++ {
		if i == point {
			dst = append(dst, '.')
		}
		if i >= 0 && i < len(digits) {
			dst = append(dst, digits[i])
		} else {
			dst = append(dst, '0')
		}
	}
	return dst
}

// AppendShown appends a value for a person to read. Text is quoted and escaped, so
// that NULL, the empty string and a trailing space look different and no byte of
// it can drive a terminal.
func AppendShown(dst []byte, v *Value) []byte {
	switch v.Kind {
	case Null:
		return append(dst, "NULL"...)
	case Text:
		return strconv.AppendQuote(dst, Borrow(v.Bytes))
	case Binary:
		return hex.AppendEncode(append(dst, "0x"...), v.Bytes)
	case Number:
		return append(dst, v.Bytes...)
	case Duration:
		return append(AppendPlain(dst, Exact{Coef: v.Int}.Add(Exact{Coef: int64(v.Aux), Exp: -9}), 0), 's')
	case List:
		dst = append(dst, '[')
		for rest := v.Bytes; len(rest) > 0; {
			dst, rest = appendMember(dst, rest, ", ")
		}
		return append(dst, ']')
	case Struct, Map:
		dst = append(dst, '{')
		for rest := v.Bytes; len(rest) > 0; {
			dst, rest = appendMember(dst, rest, ": ")
			dst, rest = appendMember(dst, rest, ", ")
		}
		return append(dst, '}')
	}
	return AppendText(dst, v)
}

// Brief shows a value in a message, cut short if it is long.
func Brief(v *Value) string {
	const most = 200
	short, cut := *v, false
	if !v.Kind.Nested() && len(v.Bytes) > 4*most {
		short.Bytes, cut = v.Bytes[:4*most], true
	}
	shown := []rune(string(AppendShown(nil, &short)))
	if cut || len(shown) > most {
		return string(shown[:min(most, len(shown))]) + "…"
	}
	return string(shown)
}

// appendMember shows the first of some members, and a separator unless it is the last.
func appendMember(dst, members []byte, separator string) (out, rest []byte) {
	member, rest := NextNested(members)
	dst = AppendShown(dst, &member)
	if len(rest) > 0 {
		dst = append(dst, separator...)
	}
	return dst, rest
}
