package charset

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const lossySuffix = "-lossy"

// Encoding returns the character set that an encoding option names, by its Python, IANA or
// WHATWG name. Where they disagree, as on latin1, IANA's meaning is also Python's and comes first.
func Encoding(name string) (encoding.Encoding, bool) {
	name = strings.TrimSuffix(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)), lossySuffix)
	joined := strings.ReplaceAll(name, "-", "")
	switch joined {
	case "utf8", "utf8sig", "u8", "cp65001":
		return unicode.UTF8, true
	case "utf16", "utf16le", "u16":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), true
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), true
	case "utf32", "utf32le", "u32":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), true
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), true
	}
	spellings := []string{registeredName(joined), name, joined}
	for _, lookUp := range []func(string) (encoding.Encoding, error){ianaindex.IANA.Encoding, htmlindex.Get} {
		for _, spelling := range spellings {
			if e, err := lookUp(spelling); err == nil && e != nil && e != encoding.Replacement {
				return e, true
			}
		}
	}
	return nil, false
}

// registeredName translates those of Python's names that no registry has. The name comes without its dashes.
func registeredName(python string) string {
	if part, ok := strings.CutPrefix(python, "iso8859"); ok {
		return "iso-8859-" + part
	}
	return map[string]string{
		"cp932": "shift_jis", "mskanji": "shift_jis", "eucjp": "euc-jp", "ujis": "euc-jp", "iso2022jp": "iso-2022-jp",
		"cp936": "gbk", "ms936": "gbk", "euccn": "gbk", "cp950": "big5", "ms950": "big5", "big5hkscs": "big5",
		"cp949": "euc-kr", "ms949": "euc-kr", "uhc": "euc-kr", "euckr": "euc-kr",
		"cp874": "windows-874", "tis620": "windows-874", "cp858": "ibm00858", "cp1140": "ibm01140",
		"macroman": "macintosh", "maccyrillic": "x-mac-cyrillic",
		"ascii": "us-ascii", "latin": "latin1", "latin7": "iso-8859-13", "latin9": "iso-8859-15",
	}[python]
}
