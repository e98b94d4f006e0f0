package untyped

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding returns the character set that an encoding option names. Strict UTF-8 is
// encoding.Nop, since readers check that themselves and can name the line.
func Encoding(name string) (encoding.Encoding, bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	switch name {
	case "utf8", "utf-8", "utf-8-sig":
		return encoding.Nop, true
	case "utf8-lossy":
		return unicode.UTF8, true
	}
	for _, spelling := range []string{name, strings.ReplaceAll(name, "-", ""), strings.Replace(name, "16-", "16", 1), strings.Replace(name, "utf16", "utf-16", 1)} {
		if e, err := htmlindex.Get(strings.TrimSuffix(spelling, "-lossy")); err == nil && e != encoding.Replacement {
			if !strings.HasSuffix(name, "-lossy") {
				e = strictly(e)
			}
			return e, true
		}
	}
	return nil, false
}

// Decoder reads text as UTF-8, without its byte order mark.
//
// With no encoding named, a mark or the zero bytes of UTF-16 decide. Otherwise the
// first character that is not ASCII does, wherever it is: UTF-8 if it is valid as
// that, and else Windows-1252.
type Decoder struct {
	raw      *bufio.Reader
	named    string
	started  bool
	decided  io.Reader
	detected string
}

// NewDecoder returns a decoder. The encoding is empty, or one that Encoding knows.
func NewDecoder(raw io.Reader, encoding string) *Decoder {
	return &Decoder{raw: bufio.NewReaderSize(raw, 32<<10), named: encoding}
}

// Detected names the encoding that has been detected so far, unless it is UTF-8.
func (d *Decoder) Detected() string { return d.detected }

func (d *Decoder) decide(e encoding.Encoding, detected string) {
	if d.decided, d.detected = d.raw, detected; e != encoding.Nop {
		d.decided = transform.NewReader(d.raw, e.NewDecoder())
	}
}

func (d *Decoder) start() error {
	head, err := d.raw.Peek(4)
	if err != nil && err != io.EOF { // An error that only wraps EOF is no clean end.
		return err
	}
	d.started = true
	has := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	zeros := func(at int) bool {
		return len(head) == 4 && head[at] == 0 && head[at+2] == 0 && head[1-at] != 0 && head[3-at] != 0
	}
	named, _ := Encoding(d.named)
	switch {
	case has("\xEF\xBB\xBF"):
		if _, _ = d.raw.Discard(3); named != unicode.UTF8 {
			named = encoding.Nop
		}
		d.decide(named, "")
	case has("\xFF\xFE"), has("\xFE\xFF"):
		d.decide(utf16Text{bigEndian: has("\xFE")}, "UTF-16")
		_, _ = d.raw.Discard(2) // They are in the buffer.
	case named == nil && (zeros(0) || zeros(1)):
		d.decide(utf16Text{bigEndian: zeros(0)}, "UTF-16")
	case named != nil:
		d.decide(named, "")
	}
	return nil
}

func (d *Decoder) Read(p []byte) (int, error) {
	if !d.started {
		if err := d.start(); err != nil {
			return 0, err
		}
	}
	if d.decided != nil {
		return d.decided.Read(p)
	}
	if _, err := d.raw.Peek(1); err != nil {
		return 0, err
	}
	ahead, _ := d.raw.Peek(min(len(p), d.raw.Buffered()))
	if n := asciiPrefix(ahead); n > 0 || len(p) == 0 {
		return d.raw.Read(p[:n])
	}
	next, err := d.raw.Peek(utf8.UTFMax)
	if err != nil && err != io.EOF {
		return 0, err
	}
	if _, size := utf8.DecodeRune(next); size > 1 {
		d.decide(encoding.Nop, "")
	} else {
		d.decide(windows1252{}, "Windows-1252")
	}
	return d.decided.Read(p)
}

func asciiPrefix(b []byte) (n int) {
	for ; n+32 <= len(b); n += 32 {
		words := b[n : n+32]
		le := binary.LittleEndian
		if (le.Uint64(words)|le.Uint64(words[8:])|le.Uint64(words[16:])|le.Uint64(words[24:]))&0x8080808080808080 != 0 {
			break
		}
	}
	for n < len(b) && b[n] < utf8.RuneSelf {
		n++
	}
	return n
}
