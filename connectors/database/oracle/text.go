//go:build full

package oracle

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"reflect"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"

	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
)

// undecodable is what a cell becomes if decoding would lose some of it. It is not UTF-8, so no decoded text equals it.
const undecodable = "\xff\xfe undecodable"

// Oracle's numbers for the character sets that it calls UTF8 and AL32UTF8.
const cesu8, al32utf8 = 871, 873

// decodeExactly replaces the driver's decoders, which put ? or another character in place of
// whatever they do not know. Its own way to set them needs the character set before connecting.
func decodeExactly(conn *goora.Connection) error {
	for _, name := range []string{"sStrConv", "nStrConv", "cStrConv"} { // The database's, the national one, and the URI's.
		field := reflect.ValueOf(conn).Elem().FieldByName(name)
		if !field.IsValid() || field.Type() != reflect.TypeFor[converters.IStringConverter]() {
			return errors.New("this version of the Oracle driver does not let rowdiff check how text is decoded")
		}
		if converter := (*converters.IStringConverter)(field.Addr().UnsafePointer()); *converter != nil {
			*converter = newExact(*converter)
		}
	}
	return nil
}

// losslessDecoder decodes only text that encodes to the same bytes again, so no two stored texts arrive as one.
type losslessDecoder struct {
	converters.IStringConverter
	// shifts says that the set has shift codes, at which the driver's decoder never returns.
	shifts bool
	// ascii says that the set writes ASCII as ASCII.
	ascii bool
}

func newExact(inner converters.IStringConverter) *losslessDecoder {
	e := &losslessDecoder{IStringConverter: inner, shifts: slices.Contains([]int{0x341, 0x343, 0x34a, 0x355, 0x360}, inner.GetLangID())}
	ascii := make([]byte, utf8.RuneSelf)
	for i := range ascii {
		ascii[i] = byte(i)
	}
	e.ascii = e.Decode(ascii) == string(ascii)
	return e
}

func (e *losslessDecoder) Decode(stored []byte) string {
	const shiftOut, shiftIn = "\x0e", "\x0f"
	switch id := e.GetLangID(); {
	case id == al32utf8, e.ascii && !slices.ContainsFunc(stored, func(b byte) bool { return b >= utf8.RuneSelf }):
		return converters.BytesToString(stored)
	case id == cesu8:
		return fromCESU8(stored)
	case e.shifts && bytes.ContainsAny(stored, shiftOut+shiftIn):
		return undecodable
	}
	if text := e.IStringConverter.Decode(stored); bytes.Equal(e.Encode(text), stored) {
		return text
	}
	return undecodable
}

// fromCESU8 decodes a form of UTF-8 in which a character above U+FFFF is two surrogates of three bytes each.
func fromCESU8(stored []byte) string {
	surrogate := func(b []byte) rune {
		if len(b) < 3 || b[0] != 0xed || b[1]&0xe0 != 0xa0 || b[2]&0xc0 != 0x80 {
			return 0
		}
		return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f)
	}
	text := make([]byte, 0, len(stored))
	for len(stored) > 0 {
		r, size := utf8.DecodeRune(stored)
		if first := surrogate(stored); first != 0 {
			if r, size = utf16.DecodeRune(first, surrogate(stored[3:])), 6; r == utf8.RuneError {
				return undecodable
			}
		} else if size == 4 || r == utf8.RuneError && size == 1 {
			return undecodable
		}
		text, stored = utf8.AppendRune(text, r), stored[size:]
	}
	return string(text)
}

func ambiguousText(_ driver.Value, text []byte) *sqldriver.Ambiguity {
	if string(text) != undecodable {
		return nil
	}
	return &sqldriver.Ambiguity{
		Cause: "has bytes that are not text in its character set, or that share their character with other bytes",
		Fix:   "name the set that they are really in, as in charset=WE8MSWIN1252 in the URI, or select UTL_RAW.CAST_TO_RAW of the column in a query",
	}
}
