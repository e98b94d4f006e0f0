package untyped

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errUndecodable = errors.New("it has bytes that are no character in its encoding, which the option encoding sets")

// strictly returns an encoding that never gives two inputs one meaning. The library
// reads whatever it cannot decode as U+FFFD, which would let two different values match.
func strictly(e encoding.Encoding) encoding.Encoding {
	switch name, _ := htmlindex.Name(e); name {
	case "utf-8":
		return encoding.Nop
	case "utf-16le", "utf-16be":
		return utf16Text{bigEndian: name == "utf-16be"}
	case "windows-1252":
		return windows1252{}
	}
	return checked{Encoding: e}
}

// checked is an encoding whose decoder fails where the library's gives U+FFFD.
type checked struct {
	encoding.Encoding
	transform.NopResetter
}

func (c checked) NewDecoder() *encoding.Decoder {
	return &encoding.Decoder{Transformer: transform.Chain(c.Encoding.NewDecoder(), c)}
}

func (checked) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if bytes.Contains(src, []byte("\uFFFD")) {
		return 0, 0, errUndecodable
	}
	return transform.Nop.Transform(dst, src, atEOF)
}

// utf16Text refuses half a character or half a surrogate pair, and keeps a U+FFFD that was written.
type utf16Text struct {
	transform.NopResetter
	bigEndian bool
}

func (u utf16Text) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: u} }

func (u utf16Text) NewEncoder() *encoding.Encoder {
	return unicode.UTF16(unicode.Endianness(!u.bigEndian), unicode.IgnoreBOM).NewEncoder()
}

func (u utf16Text) unit(b []byte) rune {
	if u.bigEndian {
		return rune(binary.BigEndian.Uint16(b))
	}
	return rune(binary.LittleEndian.Uint16(b))
}

func (u utf16Text) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for len(src)-read >= 2 {
		r, size := u.unit(src[read:]), 2
		if utf16.IsSurrogate(r) {
			if size = 4; len(src)-read < size {
				break
			}
			if r = utf16.DecodeRune(r, u.unit(src[read+2:])); r == utf8.RuneError {
				return written, read, errUndecodable
			}
		}
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		written, read = written+utf8.EncodeRune(dst[written:], r), read+size
	}
	switch {
	case read == len(src):
		return written, read, nil
	case atEOF:
		return written, read, io.ErrUnexpectedEOF
	}
	return written, read, transform.ErrShortSrc
}

// windows1252 keeps the five bytes that the character set leaves unassigned apart, as
// the control characters with their numbers.
type windows1252 struct{ transform.NopResetter }

func (w windows1252) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: w} }
func (windows1252) NewEncoder() *encoding.Encoder   { return charmap.Windows1252.NewEncoder() }

func (windows1252) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		r := charmap.Windows1252.DecodeByte(src[read])
		if r == utf8.RuneError {
			r = rune(src[read])
		}
		written += utf8.EncodeRune(dst[written:], r)
	}
	return written, read, nil
}
