package charset

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func TestDecoder(t *testing.T) {
	for name, c := range map[string]struct {
		option, raw, want, detected string
		badLine                     int64
	}{
		"empty":                    {},
		"UTF-8":                    {raw: "é", want: "é"},
		"UTF-8 mark":               {option: "windows-1252", raw: "\xEF\xBB\xBFé", want: "é"},
		"left for the reader":      {raw: "\xE9\x80", want: "\xE9\x80"},
		"zeros are no mark":        {raw: "a\x00b\x00", want: "a\x00b\x00"},
		"named UTF-8":              {option: "UTF_8", raw: "\xE9", want: "\xE9"},
		"lossy":                    {option: "utf8-lossy", raw: "\xE9", want: "\uFFFD"},
		"Windows-1252":             {option: "cp1252", raw: "\xE9\x80", want: "é€"},
		"unassigned byte":          {option: "windows-1252", raw: strings.Repeat("a\n", 9000) + "\x81", badLine: 9001},
		"little-endian mark":       {raw: "\xFF\xFEa\x00\x3D\xD8\x00\xDE\xFD\xFF", want: "a😀\uFFFD", detected: "UTF-16"},
		"big-endian mark":          {option: "utf16", raw: "\xFE\xFF\x00a", want: "a", detected: "UTF-16"},
		"UTF-32 mark":              {raw: "\xFF\xFE\x00\x00a\x00\x00\x00", want: "a", detected: "UTF-32"},
		"beyond Unicode":           {option: "utf_32_be", raw: "\x00\x11\x00\x00", badLine: 1},
		"half a character":         {option: "utf-16", raw: "a\x00\n\x00c", badLine: 2},
		"half a surrogate pair":    {option: "utf-16", raw: "a\x00b\x00\x3D\xD8", badLine: 1},
		"a surrogate by itself":    {option: "utf-16", raw: "\xFD\xFF\n\x00\x3D\xD8c\x00", badLine: 2},
		"another character set":    {option: "shift_jis", raw: strings.Repeat("\x93\xFA", 5000), want: strings.Repeat("日", 5000)},
		"no character of that set": {option: "shift_jis", raw: "a\xFD", badLine: 1},
		"lossy in that set":        {option: "shift_jis-lossy", raw: "a\xFD", want: "a\uFFFD"},
		"not ASCII":                {option: "ascii", raw: "a\xE9", badLine: 1},
	} {
		for _, raw := range []io.Reader{strings.NewReader(c.raw), iotest.OneByteReader(strings.NewReader(c.raw))} {
			decoder := NewDecoder(raw, c.option)
			got, err := io.ReadAll(decoder)
			if bad, ok := errors.AsType[*Undecodable](err); ok && bad.Line == c.badLine {
				continue
			}
			if err != nil || c.badLine > 0 || string(got) != c.want || decoder.Detected() != c.detected {
				t.Errorf("%s: got %q as %q, %v", name, got[max(0, len(got)-20):], decoder.Detected(), err)
			}
		}
	}
}

// The bytes are what Python's str.encode gives under each name.
func TestPythonsNames(t *testing.T) {
	for _, c := range [][3]string{
		{"cp932", "\x87\x40\xEE\xE0", "①髙"},
		{"euc_jp", "\xC6\xFC\xCB\xDC", "日本"},
		{"iso2022_jp", "\x1B\x24\x42\x46\x7C\x4B\x5C\x1B\x28\x42", "日本"},
		{"cp936", "\xD6\xD0\xCE\xC4", "中文"},
		{"gb2312", "\xD6\xD0\xCE\xC4", "中文"},
		{"gb18030", "\xD6\xD0\xA2\xE3", "中€"},
		{"cp949", "\xC7\xD1\x8C\x63", "한똠"},
		{"euc_kr", "\xC7\xD1", "한"},
		{"cp950", "\xA4\xA4\xA4\xE5", "中文"},
		{"cp874", "\xE4\xB7\xC2", "ไทย"},
		{"cp437", "\x82\xB0", "é░"},
		{"cp850", "\x9B", "ø"},
		{"cp852", "\x88", "ł"},
		{"cp858", "\xD5", "€"},
		{"cp866", "\xA6", "ж"},
		{"cp037", "\xC1\x51", "Aé"},
		{"cp1140", "\x9F", "€"},
		{"cp1250", "\xB3", "ł"},
		{"cp1251", "\xE6", "ж"},
		{"koi8_r", "\xD6", "ж"},
		{"koi8_u", "\xA7", "ї"},
		{"mac_roman", "\x8E", "é"},
		{"mac_cyrillic", "\xE6", "ж"},
		{"latin_1", "\xE9\x80", "é\u0080"},
		{"latin2", "\xB3", "ł"},
		{"latin9", "\xA4", "€"},
		{"iso8859_7", "\xEB", "λ"},
		{"iso8859_15", "\xA4", "€"},
		{"utf_16_be", "\x65\xE5", "日"},
		{"utf_32_le", "\xE5\x65\x00\x00", "日"},
		{"utf_8_sig", "\xEF\xBB\xBF\xC3\xA9", "é"},
	} {
		if got, err := io.ReadAll(NewDecoder(strings.NewReader(c[1]), c[0])); err != nil || string(got) != c[2] {
			t.Errorf("%s: got %q, %v, want %q", c[0], got, err, c[2])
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
