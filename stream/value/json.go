package value

import (
	"encoding/hex"
	"math"
	"unicode/utf8"
)

// AppendJSON appends a value as JSON, with every digit of a number. What JSON has no form
// for is a string: binary as hex, NaN and the infinities, and times as AppendText has them.
// A map is an object, with its keys as text.
func AppendJSON(dst []byte, v *Value) []byte {
	switch v.Kind {
	case Null:
		return append(dst, "null"...)
	case Bool, Int, Uint, Decimal:
		return AppendText(dst, v)
	case Float:
		if f := v.Float64(); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return AppendText(dst, v)
		}
	case Number:
		if isJSONNumber(v.Bytes) {
			return append(dst, v.Bytes...)
		}
		if _, finite := v.Exact(); finite {
			return AppendText(dst, v)
		}
	case Text:
		return AppendJSONString(dst, v.Bytes)
	case Binary:
		return append(hex.AppendEncode(append(dst, '"'), v.Bytes), '"')
	case List, Struct, Map:
		return appendJSONMembers(dst, v)
	}
	return append(AppendText(append(dst, '"'), v), '"')
}

// isJSONNumber reports whether a Number has a digit on each side of any point.
func isJSONNumber(b []byte) bool {
	b, _ = cutSign(b)
	point := skipDigits(b, 0)
	return point > 0 && (point == len(b) || b[point] != '.' || skipDigits(b, point+1) > point+1)
}

func appendJSONMembers(dst []byte, v *Value) []byte {
	brackets := "{}"
	if v.Kind == List {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for rest := v.Bytes; len(rest) > 0; {
		var member Value
		if member, rest = NextNested(rest); v.Kind != List {
			if member.Kind != Text {
				member.Bytes = AppendCSV(nil, &member)
			}
			dst = append(AppendJSONString(dst, member.Bytes), ':')
			member, rest = NextNested(rest)
		}
		if dst = AppendJSON(dst, &member); len(rest) > 0 {
			dst = append(dst, ',')
		}
	}
	return append(dst, brackets[1])
}

// AppendJSONString appends text in quotes. A byte that is not UTF-8 becomes U+FFFD.
func AppendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for at := 0; at < len(text); {
		from := at
		for at < len(text) && text[at] >= ' ' && text[at] < 0x7F && text[at] != '"' && text[at] != '\\' {
			at++
		}
		if dst = append(dst, text[from:at]...); at == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		switch at += size; {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < 0xA0: // a control character
			dst = hex.AppendEncode(append(dst, `\u00`...), []byte{byte(r)})
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// AppendCSV appends a value as the text of a cell, before any quoting. NULL is nothing.
func AppendCSV(dst []byte, v *Value) []byte {
	switch {
	case v.Kind == Null:
		return dst
	case v.Kind == Binary:
		return hex.AppendEncode(dst, v.Bytes)
	case v.Kind == Number:
		return append(dst, v.Bytes...)
	case v.Kind.Nested():
		return AppendJSON(dst, v)
	}
	return AppendText(dst, v)
}
