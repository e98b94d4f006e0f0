package excel

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

// scanner walks the elements of an XML part with encoding/xml, and refuses a tag or a text that is
// too long to hold. Namespaces are ignored. The first error sticks, and ends every loop.
type scanner struct {
	ctx    context.Context
	input  io.Reader
	place  string
	budget stream.Budget
	err    error

	buffered *bufio.Reader
	decoder  *xml.Decoder
	// taken counts the bytes read so far, and held is about the memory that the current token takes.
	taken, held int64
	// halved says that the current token may refer to half a surrogate pair.
	halved bool

	// tag is the latest start tag, and open has the names of the elements that have not ended.
	tag  xml.StartElement
	open []xml.Name
}

var errMalformed = errors.New("its XML is malformed")

// surrogate matches, after the &, a reference that encoding/xml would turn into U+FFFD with no error.
var surrogate = regexp.MustCompile(`^#(x0*[dD][89a-fA-F][[:xdigit:]]{2};|0*5[5-7]\d{3};|x?0{20})`)

// ReadByte is how the decoder reads. It would gather a token of any size.
func (s *scanner) ReadByte() (byte, error) {
	const attributeBytes = 128
	if s.taken%4096 == 0 {
		s.fail(context.Cause(s.ctx))
		if s.fail(s.budget.CheckRow(s.place, s.held)); s.err != nil {
			return 0, s.err
		}
	}
	c, err := s.buffered.ReadByte()
	s.taken, s.held = s.taken+1, s.held+1
	switch {
	case err != nil:
		s.fail(noEOF(err))
	case c == '=':
		s.held += attributeBytes
	case c == '&':
		next, _ := s.buffered.Peek(32) // An error comes again when these bytes have been read.
		s.halved = s.halved || surrogate.Match(next)
	}
	return c, err
}

// Read is never called, since the decoder prefers ReadByte.
func (s *scanner) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// depth is the number of open elements.
func (s *scanner) depth() int { return len(s.open) }

// root moves to the outermost element. It is the first call.
func (s *scanner) root() bool {
	s.buffered, s.decoder = bufio.NewReaderSize(s.input, 32<<10), xml.NewDecoder(s)
	s.decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // It is UTF-8 by now.
	return s.child(0)
}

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

// finish reads to the end of the input, where the zip entry's checksum is tested.
func (s *scanner) finish() error {
	for s.child(1) {
	}
	for s.err == nil {
		switch next, err := s.buffered.Peek(1); {
		case err == io.EOF: // Only the bare value means a clean end.
			return nil
		case err == nil && next[0] <= ' ': // Some writers pad a part with zeros.
			s.held = 0
			_, _ = s.ReadByte() // It keeps its own error.
		case s.step(nil):
			s.fail(errMalformed)
		}
	}
	return s.err
}

// appendText appends the text of the element that has just started, and leaves it.
func (s *scanner) appendText(dst []byte) []byte {
	for depth := s.depth(); s.err == nil && s.depth() >= depth; {
		if s.step(&dst) {
			s.fail(errMalformed)
		}
		s.fail(s.budget.CheckRow(s.place, int64(len(dst))))
	}
	return dst
}

// step passes one token, and appends it to text if it is text and that is not nil. It reports whether an element starts.
func (s *scanner) step(text *[]byte) bool {
	const deepest, longestName = 256, 1024
	s.held, s.halved = 0, false
	token, err := s.decoder.RawToken()
	if err != nil && strings.Contains(err.Error(), "UTF-8") {
		s.fail(errors.New("its XML has text that is not UTF-8"))
	} else if err != nil {
		s.fail(fmt.Errorf("%w: %w", errMalformed, err))
	}
	ok := true
	switch token := token.(type) {
	case xml.StartElement:
		ok = s.depth() < deepest && len(token.Name.Space)+len(token.Name.Local) <= longestName
		s.tag, s.open = token, append(s.open, token.Name)
		if ok {
			return true
		}
	case xml.EndElement:
		if ok = s.depth() > 0 && s.open[s.depth()-1] == token.Name; ok {
			s.open = s.open[:s.depth()-1]
		}
	case xml.CharData:
		if text != nil {
			*text, ok = append(*text, token...), !s.halved || !bytes.Contains(token, []byte("\uFFFD"))
		}
	case xml.Directive: // The format forbids a document type, which could define entities.
		ok = false
	}
	if !ok {
		s.fail(errMalformed)
	}
	return false
}

// is reports whether the latest start tag has a name.
func (s *scanner) is(name string) bool { return s.tag.Name.Local == name }
