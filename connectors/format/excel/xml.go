package excel

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// scanner walks the elements of an XML part, and refuses a tag or a text too long to hold. encoding/xml
// takes five times as long, and refuses the bare control characters that some programs write. Names lose
// their namespace prefix. The first error sticks, and ends every loop.
type scanner struct {
	ctx    context.Context
	input  io.Reader
	place  string
	budget stream.Budget
	err    error

	buffer []byte
	rest   []byte // the unread end of buffer
	ended  bool
	taken  int64 // bytes of the input so far

	// name and attributes are those of the latest start tag, until the next move.
	name       []byte
	attributes []attribute
	// closed says that the latest start tag was also its end tag.
	closed bool
	// open holds the full names of the open elements, each from its place in starts.
	open   []byte
	starts []int
}

// attribute is as it is written, with its entities.
type attribute struct{ name, value []byte }

var errMalformed = errors.New("its XML is malformed")

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// depth is the number of open elements.
func (s *scanner) depth() int { return len(s.starts) }

// child moves to the next element directly inside the one that is open at a depth, past
// whatever is left of the one before. It reports false once that parent has ended.
func (s *scanner) child(parent int) bool {
	for s.err == nil && s.depth() >= parent {
		if s.step(nil) && s.depth() == parent+1 {
			return true
		}
	}
	return false
}

// root moves to the outermost element.
func (s *scanner) root() bool { return s.child(0) }

// finish reads to the end of the input, where the zip entry's checksum is tested.
func (s *scanner) finish() error {
	for s.child(1) {
	}
	for s.err == nil {
		if len(bytes.TrimLeft(s.rest, " \t\r\n\x00")) == 0 {
			if s.rest = s.rest[len(s.rest):]; s.ended {
				break
			}
			s.fill()
		} else if s.step(nil) {
			s.fail(errMalformed)
		}
	}
	return s.err
}

// appendText appends the text of the element that has just started, and leaves it.
func (s *scanner) appendText(dst []byte) []byte {
	start := len(dst)
	for depth := s.depth(); s.err == nil && s.depth() >= depth; {
		if s.step(&dst) {
			s.fail(errMalformed)
		}
		s.fail(s.budget.CheckRow(s.place, int64(len(dst))))
	}
	if !utf8.Valid(dst[start:]) {
		s.fail(errors.New("its XML has text that is not UTF-8"))
	}
	return dst
}

// step passes one tag and the text before it, which it appends to text unless that is
// nil. It reports whether the tag starts an element.
func (s *scanner) step(text *[]byte) bool {
	if s.closed {
		s.pop()
		return false
	}
	if len(s.rest) == 0 || s.rest[0] != '<' {
		before := s.through("<")
		if s.err != nil {
			return false
		}
		if text != nil {
			*text = s.appendDecoded(*text, before, true)
		}
		s.rest = s.rest[len(before):]
	}
	const cdata = "<![CDATA["
	for len(s.rest) < len(cdata) && !s.ended && s.err == nil {
		s.fill()
	}
	switch {
	case len(s.rest) < 2:
		s.fail(io.ErrUnexpectedEOF)
	case s.rest[1] == '/':
		s.endTag()
	case s.rest[1] == '?':
		s.between("<?", "?>")
	case s.rest[1] != '!':
		return s.startTag()
	case bytes.HasPrefix(s.rest, []byte("<!--")):
		s.between("<!--", "-->")
	case bytes.HasPrefix(s.rest, []byte(cdata)):
		if inside := s.between(cdata, "]]>"); text != nil {
			*text = s.appendDecoded(*text, inside, false)
		}
	default: // The format forbids a document type, which could define entities.
		s.fail(errMalformed)
	}
	return false
}

// through returns the unread bytes before the next mark, and leaves them unread.
func (s *scanner) through(mark string) []byte {
	for s.err == nil {
		if at := bytes.Index(s.rest, []byte(mark)); at >= 0 {
			return s.rest[:at]
		}
		s.fill()
	}
	return nil
}

// between passes an opening that is known to be next, and all up to its closing.
func (s *scanner) between(opening, closing string) []byte {
	s.rest = s.rest[len(opening):]
	inside := s.through(closing)
	if s.err == nil {
		s.rest = s.rest[len(inside)+len(closing):]
	}
	return inside
}

// fill reads on, keeping the unread bytes.
func (s *scanner) fill() {
	if s.ended {
		s.fail(io.ErrUnexpectedEOF)
	}
	s.fail(context.Cause(s.ctx))
	if s.fail(s.budget.CheckRow(s.place, int64(len(s.rest)))); s.err != nil {
		return
	}
	if len(s.rest) >= len(s.buffer)/2 {
		s.buffer = make([]byte, min(max(32<<10, 2*len(s.buffer)), int(s.budget.Row())+1))
	}
	kept := copy(s.buffer, s.rest)
	n, ended, err := connectors.Fill(s.input, s.buffer[kept:])
	s.rest, s.ended, s.taken = s.buffer[:kept+n], ended, s.taken+int64(n)
	s.fail(err)
}

func (s *scanner) pop() {
	top := len(s.starts) - 1
	s.open, s.starts, s.closed = s.open[:s.starts[top]], s.starts[:top], false
}

func (s *scanner) endTag() {
	name := s.between("</", ">")
	for len(name) > 0 && isSpace(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	if s.depth() == 0 || !bytes.Equal(name, s.open[s.starts[s.depth()-1]:]) {
		s.fail(errMalformed)
		return
	}
	s.pop()
}

func isSpace(c byte) bool { return c <= ' ' }

func (s *scanner) startTag() bool {
	const deepest, longestPath = 256, 64 << 10
	for s.err == nil {
		name, size := s.parseStartTag(s.rest)
		switch {
		case size == 0:
			s.fill()
		case len(name) == 0 || s.depth() == deepest || len(s.open)+len(name) > longestPath:
			s.fail(errMalformed)
		default:
			s.starts, s.open = append(s.starts, len(s.open)), append(s.open, name...)
			s.name, s.rest = withoutPrefix(name), s.rest[size:]
			return true
		}
	}
	return false
}

// parseStartTag returns a size of 0 if the tag goes on past b, and no name if it is malformed.
func (s *scanner) parseStartTag(b []byte) (name []byte, size int) {
	const mostAttributes = 1024
	i := skipName(b, 1)
	name, s.attributes = b[1:i], s.attributes[:0]
	for len(s.attributes) < mostAttributes {
		switch i = skipSpace(b, i); {
		case i == len(b) || b[i] == '/' && i+1 == len(b):
			return nil, 0
		case b[i] == '>':
			return name, i + 1
		case b[i] == '/' && b[i+1] == '>':
			s.closed = true
			return name, i + 2
		}
		end := skipName(b, i)
		equals := skipSpace(b, end)
		quote := skipSpace(b, equals+1)
		if quote >= len(b) {
			return nil, 0
		}
		if b[equals] != '=' || b[quote] != '"' && b[quote] != '\'' {
			break
		}
		length := bytes.IndexByte(b[quote+1:], b[quote])
		if length < 0 {
			return nil, 0
		}
		s.attributes, i = append(s.attributes, attribute{b[i:end], b[quote+1:][:length]}), quote+length+2
	}
	return nil, 1
}

func skipName(b []byte, i int) int {
	for i < len(b) && (b[i] > '>' || !isSpace(b[i]) && b[i] != '>' && b[i] != '/' && b[i] != '=' && b[i] != '<') {
		i++
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && isSpace(b[i]) {
		i++
	}
	return i
}

func withoutPrefix(name []byte) []byte {
	for i, c := range name {
		if c == ':' {
			return name[i+1:]
		}
	}
	return name
}

// is reports whether the latest start tag has a name.
func (s *scanner) is(name string) bool { return string(s.name) == name }

// attribute returns a value of the latest start tag, or "" if it has none of that name.
func (s *scanner) attribute(name string) string {
	for _, a := range s.attributes {
		if string(withoutPrefix(a.name)) == name && !bytes.HasPrefix(a.name, []byte("xmlns")) {
			return string(s.appendDecoded(nil, a.value, true))
		}
	}
	return ""
}

// appendDecoded makes every line end a line feed, as XML asks, and may replace entities.
func (s *scanner) appendDecoded(dst, text []byte, entities bool) []byte {
	from := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\r':
			if dst, from = append(dst, text[from:i]...), i+1; from == len(text) || text[from] != '\n' {
				dst = append(dst, '\n')
			}
		case c == '&' && entities:
			name, _, found := bytes.Cut(text[i+1:], []byte(";"))
			r, ok := entity(name)
			if !found || !ok {
				s.fail(errMalformed)
				return dst
			}
			dst = utf8.AppendRune(append(dst, text[from:i]...), r)
			i += len(name) + 1
			from = i + 1
		}
	}
	return append(dst, text[from:]...)
}

func entity(name []byte) (rune, bool) {
	switch string(name) {
	case "amp":
		return '&', true
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	digits, numeric := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(string(digits), base, 31)
	return rune(n), numeric && err == nil && utf8.ValidRune(rune(n))
}
