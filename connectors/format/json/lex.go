package json

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

const (
	ownNames    = "give each its own name, since programs differ on which one counts"
	checkWriter = "check that whatever wrote or copied it finished"
)

// lexer reads the values in one chunk. Its methods take the place of a value's first
// byte and return the place after its last.
type lexer struct {
	*table
	chunk
	// unescaped holds the latest string that had an escape.
	unescaped []byte
	// nested holds the latest list or object, encoded, and keys those of the objects still open in it.
	nested []byte
	keys   []key
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(data []byte, at int) int {
	for at < len(data) && isSpace(data[at]) {
		at++
	}
	return at
}

func skipDigits(data []byte, at int) int {
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	return at
}

// skipPlain passes over printable ASCII other than quotes and backslashes, eight bytes at a time.
func skipPlain(data []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		w := binary.LittleEndian.Uint64(data[at:])
		// A borrow can mark a byte wrongly only above one that is marked rightly.
		if marks := (w | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & highs; marks != 0 {
			return at + bits.TrailingZeros64(marks)>>3
		}
	}
	for at < len(data) && data[at] >= ' ' && data[at] < utf8.RuneSelf && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}

// peek returns the byte at a place, or 0 past the end.
func (l *lexer) peek(at int) byte {
	if at < len(l.data) {
		return l.data[at]
	}
	return 0
}

// text reads a string. The result is valid until the next one is read.
func (l *lexer) text(at int) (text []byte, end int, err error) {
	data, from, out := l.data, at+1, l.unescaped[:0]
	for end = from; ; {
		switch end = skipPlain(data, end); {
		case end == len(data):
			return nil, 0, l.unexpected(end, "the end of a string")
		case data[end] == '"':
			if len(out) == 0 {
				return data[from:end], end + 1, nil
			}
			l.unescaped = append(out, data[from:end]...)
			return l.unescaped, end + 1, nil
		case data[end] == '\\':
			r, after, err := l.escape(end)
			if err != nil {
				return nil, 0, err
			}
			out, from, end = utf8.AppendRune(append(out, data[from:end]...), r), after, after
		case data[end] < ' ':
			return nil, 0, l.unexpected(end, "the end of a string, or an escape")
		case !utf8.FullRune(data[end:]):
			end = len(data)
		default:
			_, size := utf8.DecodeRune(data[end:])
			if size == 1 {
				return nil, 0, l.fault(end, "has bytes that are not UTF-8", "save it as UTF-8, or name its encoding with an option such as encoding: windows-1252")
			}
			end += size
		}
	}
}

func (l *lexer) escape(at int) (r rune, end int, err error) {
	if i := bytes.IndexByte([]byte(`"\/bfnrt`), l.peek(at+1)); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), at + 2, nil
	}
	if r, err = l.codeUnit(at); err != nil || !utf16.IsSurrogate(r) {
		return r, at + 6, err
	}
	if at+8 > len(l.data) || l.peek(at+6) == '\\' && l.peek(at+7) == 'u' {
		low, err := l.codeUnit(at + 6)
		if r = utf16.DecodeRune(r, low); err != nil || r != utf8.RuneError {
			return r, at + 12, err
		}
	}
	return 0, 0, l.fault(at, "has a \\u escape that is half of a surrogate pair, and so no character",
		"export it again without cutting text in the middle of a character")
}

// codeUnit reads \u and four digits.
func (l *lexer) codeUnit(at int) (rune, error) {
	if l.peek(at+1) != 'u' {
		return 0, l.unexpected(at+1, "an escape")
	}
	var unit [2]byte
	digits := l.data[at+2 : min(at+6, len(l.data))]
	if n, _ := hex.Decode(unit[:], digits); n < len(unit) {
		bad := len(digits) - len(bytes.TrimLeft(digits, "0123456789abcdefABCDEF"))
		return 0, l.unexpected(at+2+bad, "a hexadecimal digit")
	}
	return rune(binary.BigEndian.Uint16(unit[:])), nil
}

// bare reads a value that has no quotes or brackets. The spelling of null is 0.
func (l *lexer) bare(at int) (spelling value.Evidence, end int, err error) {
	data, from := l.data, at
	if l.peek(at) == '-' {
		at++
	}
	if end = skipDigits(data, at); end == at {
		return l.word(from)
	}
	if data[at] == '0' {
		end = at + 1
	}
	if spelling = value.SawInteger; l.peek(end) == '.' {
		at = end + 1
		if spelling, end = value.SawFraction, skipDigits(data, at); end == at {
			return 0, 0, l.unexpected(end, "a digit")
		}
	}
	if l.peek(end)|0x20 == 'e' {
		if at = end + 1; l.peek(at) == '+' || l.peek(at) == '-' {
			at++
		}
		if end = skipDigits(data, at); end == at {
			return 0, 0, l.unexpected(end, "a digit")
		}
		spelling = value.Classify(data[from:end]) // An exponent too long to compute with makes it text.
	}
	return spelling, end, nil
}

func (l *lexer) word(at int) (spelling value.Evidence, end int, err error) {
	word, spelling := "-Infinity", value.SawFraction
	switch l.peek(at) {
	case 'n':
		word, spelling = "null", 0
	case 't':
		word, spelling = "true", value.SawBool
	case 'f':
		word, spelling = "false", value.SawBool
	case 'N':
		word = "NaN"
	case 'I':
		word = "Infinity"
	}
	switch found := l.data[at:min(at+len(word), len(l.data))]; {
	case string(found) == word:
		return spelling, at + len(word), nil
	case string(found) == word[:len(found)]:
		at = len(l.data)
	}
	return 0, 0, l.unexpected(at, "a value")
}

// key reads a member's name, its colon and the space around them.
func (l *lexer) key(at int) (name []byte, end int, err error) {
	if l.peek(at) != '"' {
		return nil, 0, l.unexpected(at, "a key in double quotes")
	}
	if name, end, err = l.text(at); err != nil {
		return nil, 0, err
	}
	if end = skipSpace(l.data, end); l.peek(end) != ':' {
		return nil, 0, l.unexpected(end, "a colon")
	}
	return name, skipSpace(l.data, end+1), nil
}

// place names the input and the line of a byte.
func (l *lexer) place(at int) string {
	return fmt.Sprintf("%s:%d", l.info.Name, l.line+int64(bytes.Count(l.data[:at], []byte{'\n'})))
}

func (l *lexer) fault(at int, cause, fix string) *stream.ConnectorError {
	return &stream.ConnectorError{Place: l.place(at), Cause: cause, Fix: fix}
}

// repeatedKey is the error for an object that has a key twice.
func repeatedKey(place string, name []byte) error {
	return stream.Fault{Problem: "has a key twice in one object", Value: value.Brief(&value.Value{Kind: value.Text, Bytes: name})}.ConnectorError(place, ownNames)
}

// unexpected is the error for a byte that does not belong, or for the end of the chunk.
func (l *lexer) unexpected(at int, wanted string) error {
	found := '{'
	switch at = min(at, len(l.data)); {
	case at < len(l.data):
		found, _ = utf8.DecodeRune(l.data[at:])
	case l.ending == tooLarge:
		return l.checkRow(0, len(l.data)+int(l.unread))
	case l.ending == endOfInput:
		at = len(bytes.TrimRight(l.data, " \t\r\n"))
		return connectors.CutShort(l.info.Format).ConnectorError(l.place(at), checkWriter)
	}
	return misread(l.place(at), l.info.Format, found, wanted)
}

func misread(place, format string, found rune, wanted string) error {
	fault := stream.Fault{Problem: "cannot be read as " + format, Detail: fmt.Sprintf("found %q in place of %s", found, wanted)}
	return fault.ConnectorError(place, "export it again if it is damaged, or set format if it is something else")
}

// checkRow refuses a record that is too large.
func (l *lexer) checkRow(at, size int) error {
	if int64(size) <= l.env.Budget.Row() {
		return nil
	}
	err := l.env.Budget.CheckRow(l.place(at), int64(size))
	var refusal *stream.ConnectorError
	if errors.As(err, &refusal) && l.offset == 0 && !l.array {
		refusal.Fix += " or, if one object wraps the array of records, name its key in the option record_path"
	}
	return err
}

// checkDepth refuses a value that nests too deep.
func (l *lexer) checkDepth(at, depth int) error {
	if depth <= value.MaxDepth {
		return nil
	}
	return connectors.CheckDepth(l.place(at), depth)
}
