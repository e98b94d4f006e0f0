package untyped

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func TestDecoder(t *testing.T) {
	long := strings.Repeat("a", 32<<10-1) // What follows it straddles the end of the buffer.
	for name, c := range map[string]struct {
		option, raw, want, detected string
		err                         error
	}{
		"empty":                    {},
		"UTF-8":                    {raw: long + "é", want: long + "é"},
		"UTF-8 mark":               {option: "windows-1252", raw: "\xEF\xBB\xBFé", want: "é"},
		"left for the reader":      {raw: "é\xE9", want: "é\xE9"},
		"named UTF-8":              {option: "UTF_8", raw: "\xE9", want: "\xE9"},
		"lossy":                    {option: "utf8-lossy", raw: "\xE9", want: "\uFFFD"},
		"late Windows-1252":        {raw: long + "\xE9\x80\xC3\xA9", want: long + "é€Ã©", detected: "Windows-1252"},
		"unassigned bytes":         {raw: "\x81\x8D", want: "\u0081\u008D", detected: "Windows-1252"},
		"named unassigned bytes":   {option: "latin-1", raw: "\x81\x8D", want: "\u0081\u008D"},
		"little-endian mark":       {raw: "\xFF\xFEa\x00\x3D\xD8\x00\xDE\xFD\xFF", want: "a😀\uFFFD", detected: "UTF-16"},
		"big-endian mark":          {option: "utf16", raw: "\xFE\xFF\x00a", want: "a", detected: "UTF-16"},
		"little-endian zeros":      {raw: "a\x00b\x00", want: "ab", detected: "UTF-16"},
		"big-endian zeros":         {raw: "\x00a\x00b", want: "ab", detected: "UTF-16"},
		"named UTF-16":             {option: "utf-16-be", raw: "\x65\xE5", want: "日"},
		"half a character":         {raw: "a\x00b\x00c", err: io.ErrUnexpectedEOF},
		"half a surrogate pair":    {raw: "a\x00b\x00\x3D\xD8", err: io.ErrUnexpectedEOF},
		"a surrogate by itself":    {raw: "a\x00b\x00\x3D\xD8c\x00", err: errUndecodable},
		"another character set":    {option: "shift_jis", raw: strings.Repeat("\x93\xFA", 5000), want: strings.Repeat("日", 5000)},
		"no character of that set": {option: "shift_jis", raw: "a\xFD", err: errUndecodable},
		"lossy in that set":        {option: "shift_jis-lossy", raw: "a\xFD", want: "a\uFFFD"},
	} {
		for _, raw := range []io.Reader{strings.NewReader(c.raw), iotest.OneByteReader(strings.NewReader(c.raw))} {
			decoder := NewDecoder(raw, c.option)
			got, err := io.ReadAll(decoder)
			if !errors.Is(err, c.err) || err == nil && (string(got) != c.want || decoder.Detected() != c.detected) {
				t.Errorf("%s: got %q as %q, %v", name, got[max(0, len(got)-20):], decoder.Detected(), err)
			}
		}
	}
}

func TestUTF16ReadsWhatXTextWrites(t *testing.T) {
	want := strings.Repeat("aé日😀", 3000)
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		raw, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(want)
		if err != nil {
			t.Fatal(err)
		}
		if err := iotest.TestReader(NewDecoder(strings.NewReader(raw), ""), []byte(want)); err != nil {
			t.Errorf("%.200s", err)
		}
	}
}

func TestDecoderPassesOnAFailedRead(t *testing.T) {
	failure := errors.New("failure")
	for _, raw := range []string{"plain text", "some é text", "some \xE9 text", "\xFF\xFEa\x00b\x00"} {
		for size := range len(raw) + 1 {
			decoder := NewDecoder(io.MultiReader(strings.NewReader(raw[:size]), iotest.ErrReader(failure)), "")
			if _, err := io.ReadAll(decoder); !errors.Is(err, failure) {
				t.Errorf("after %q: got %v", raw[:size], err)
			}
		}
	}
}

func TestUnknownEncodings(t *testing.T) {
	for _, name := range []string{"", "utf-9", "iso-2022-kr"} {
		if _, known := Encoding(name); known {
			t.Errorf("%q is taken for an encoding", name)
		}
	}
}
