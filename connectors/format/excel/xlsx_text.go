package excel

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

// appendString appends the shared or inline string that has just started: plain text, or
// runs in several fonts. A phonetic guide is no part of the value.
func (s *scanner) appendString(dst []byte) []byte {
	for depth := s.depth(); s.child(depth); {
		switch string(s.name) {
		case "t":
			dst = unescape(s.appendText(dst), len(dst))
		case "r":
			dst = s.appendString(dst)
		}
	}
	return dst
}

const escapeBytes = len("_x000D_")

// unescape replaces, from an offset on, the _xHHHH_ that stand for what XML cannot hold.
// Half a surrogate pair is no character, and stays as it is written. excelize drops both halves of a whole pair.
func unescape(b []byte, from int) []byte {
	first := bytes.Index(b[from:], []byte("_x"))
	if first < 0 {
		return b
	}
	out, rest := b[:from+first], b[from+first:]
	for len(rest) > 0 {
		r, ok := escapeAt(rest)
		size := escapeBytes
		if ok && utf16.IsSurrogate(r) {
			low, _ := escapeAt(rest[size:])
			r, size = utf16.DecodeRune(r, low), 2*size
			ok = r != utf8.RuneError
		}
		if ok {
			out, rest = utf8.AppendRune(out, r), rest[size:]
		} else {
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return out
}

func escapeAt(b []byte) (rune, bool) {
	if len(b) < escapeBytes || b[0] != '_' || b[1] != 'x' || b[escapeBytes-1] != '_' {
		return 0, false
	}
	var unit [2]byte
	if _, err := hex.Decode(unit[:], b[2:escapeBytes-1]); err != nil {
		return 0, false
	}
	return rune(unit[0])<<8 | rune(unit[1]), true
}

func unescaped(s string) string { return string(unescape([]byte(s), 0)) }
