// Package charset reads text in any character set as UTF-8. It is internal to rowdiff.
package charset

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoder reads text as UTF-8, without its byte order mark. The text is taken for UTF-8
// unless a mark or a named encoding says otherwise. UTF-8 is passed on unchecked, since
// readers check it as they scan.
type Decoder struct {
	raw      *bufio.Reader
	named    string
	text     io.Reader
	detected string
}

// NewDecoder returns a decoder. The encoding is empty, or one that Encoding knows.
func NewDecoder(raw io.Reader, encoding string) *Decoder {
	return &Decoder{raw: bufio.NewReader(raw), named: encoding}
}

// Detected names the encoding that a byte order mark gave, unless it is UTF-8.
func (d *Decoder) Detected() string { return d.detected }

func (d *Decoder) start() error {
	head, err := d.raw.Peek(4)
	if err != nil && err != io.EOF { // An error that only wraps EOF is no clean end.
		return err
	}
	name := d.named
	for _, mark := range []struct{ bytes, encoding, shown string }{
		{"\xEF\xBB\xBF", "utf-8", ""},
		{"\xFF\xFE\x00\x00", "utf-32le", "UTF-32"}, {"\x00\x00\xFE\xFF", "utf-32be", "UTF-32"},
		{"\xFF\xFE", "utf-16le", "UTF-16"}, {"\xFE\xFF", "utf-16be", "UTF-16"},
	} {
		if bytes.HasPrefix(head, []byte(mark.bytes)) {
			name, d.detected = mark.encoding, mark.shown
			_, _ = d.raw.Discard(len(mark.bytes)) // They are in the buffer.
			break
		}
	}
	switch e, known := Encoding(name); {
	case known && strings.HasSuffix(strings.ReplaceAll(strings.ToLower(d.named), "_", "-"), lossySuffix):
		d.text = e.NewDecoder().Reader(d.raw)
	case known && e != unicode.UTF8:
		d.text = transform.NewReader(d.raw, &strict{Transformer: e.NewDecoder(), encoder: e.NewEncoder(), name: name})
	default:
		d.text = d.raw
	}
	return nil
}

func (d *Decoder) Read(p []byte) (int, error) {
	if d.text == nil {
		if err := d.start(); err != nil {
			return 0, err
		}
	}
	return d.text.Read(p)
}

// Undecodable is the error for bytes that are no character in the encoding of their text.
type Undecodable struct {
	Line     int64
	Encoding string
}

func (e *Undecodable) Error() string {
	return fmt.Sprintf("line %d has bytes that are no character in %s, so the option encoding must name another", e.Line, e.Encoding)
}

// strict fails where its decoder puts U+FFFD for bytes that it cannot read, which would
// let two different values match. A U+FFFD that was written as such is kept.
type strict struct {
	transform.Transformer
	encoder *encoding.Encoder
	name    string
	lines   int64
}

func (s *strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const replacement = "\uFFFD"
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	for text, raw := dst[:written], src[:read]; ; {
		before, after, found := bytes.Cut(text, []byte(replacement))
		if s.lines += int64(bytes.Count(before, []byte{'\n'})); !found {
			return written, read, err
		}
		again, failure := s.encoder.Bytes(text[:len(before)+len(replacement)])
		if failure != nil || !bytes.HasPrefix(raw, again) {
			return written - len(after) - len(replacement), read, &Undecodable{Line: s.lines + 1, Encoding: s.name}
		}
		text, raw = after, raw[len(again):]
	}
}
