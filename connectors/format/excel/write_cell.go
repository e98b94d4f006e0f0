package excel

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/stream/value"
)

// look is how a written cell is shown.
type look int

const (
	asItIs look = iota
	asInteger
	asText
	asDate
	asSeconds
	asMillis
	heading
	looks
)

func lookStyles() [looks]excelize.Style {
	const integerFormat, textFormat = 1, 49
	return [looks]excelize.Style{
		asInteger: {NumFmt: integerFormat}, // Without it, twelve digits are shown with an exponent.
		asText:    {NumFmt: textFormat},
		asDate:    {CustomNumFmt: new("yyyy-mm-dd")},
		asSeconds: {CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")},
		asMillis:  {CustomNumFmt: new("yyyy-mm-dd hh:mm:ss.000")},
		heading:   {NumFmt: textFormat, Font: &excelize.Font{Bold: true}},
	}
}

// keptDigits is how many digits of a number Excel keeps. excelize cuts off the rest.
const keptDigits = 15

// convert returns a value as excelize takes it: as text, unless Excel holds it exactly. It reports false if the text is too long.
func (w *writer) convert(v *value.Value) (content any, l look, ok bool) {
	w.text = w.text[:0]
	switch serial, l := serialOf(v); {
	case v.Kind == value.Null:
		return nil, asItIs, true
	case v.Kind == value.Bool:
		return v.Int != 0, asItIs, true
	case l != asText:
		return serial, l, true
	}
	w.text = value.AppendCSV(w.text, v)
	if v.Kind.Numeric() {
		if number, l := numberOf(w.text); l != asText {
			return number, l, true
		}
	}
	text, ok := escape(w.text)
	return text, asText, ok
}

// numberOf returns the double for some digits, or asText if Excel would change them.
func numberOf(text []byte) (float64, look) {
	const leastPoint = -306 // Excel has no subnormal numbers.
	var room [32]byte
	x, finite := value.ParseExact(text)
	switch digits, point := x.Digits(room[:]); {
	case !finite || len(digits) > keptDigits || point > keptDigits || point < leastPoint:
		return 0, asText
	case point >= len(digits):
		return x.Float64(), asInteger
	}
	return x.Float64(), asItIs
}

// serialOf returns the number of days for a date or a timestamp, or asText if there is none that is exact.
// Excel has no time zones and shows only milliseconds, and programs disagree about the days before March 1900.
func serialOf(v *value.Value) (float64, look) {
	if !v.Kind.Instant() || v.Flags&value.Zoned != 0 || v.Aux%1e6 != 0 {
		return 0, asText
	}
	day, seconds := value.FloorDiv(v.Seconds(), value.SecondsPerDay)
	if day <= dayZero1900+phantomDay || day > lastDay {
		return 0, asText
	}
	// Fifteen digits tell one millisecond from the next even in the year 9999.
	days := float64(day-dayZero1900) + (float64(seconds)+float64(v.Aux)/1e9)/value.SecondsPerDay
	serial, _ := strconv.ParseFloat(strconv.FormatFloat(days, 'g', keptDigits, 64), 64)
	switch {
	case v.Kind == value.Date:
		return serial, asDate
	case v.Aux == 0:
		return serial, asSeconds
	}
	return serial, asMillis
}

// standIn takes the place of the underscores in our _xHHHH_ escapes until the sheet is packed. excelize
// turns a control character into U+FFFD, and would escape the escape that stands for one.
const standIn = 0x7F

// unwritable matches what XML cannot hold, the stand-in, and text that would be read as an escape.
var unwritable = regexp.MustCompile(`[\x00-\x08\x0B\x0C\x0E-\x1F\x7F\x{FFFE}\x{FFFF}]|_x[[:xdigit:]]{4}`)

// escape reports false for text that excelize would cut short.
func escape(text []byte) (string, bool) {
	if len(text) > 3*excelize.TotalCellChars {
		return "", false
	}
	unusual := func(r rune) bool { return r < ' ' && r != '\n' || r == standIn || r|1 == 0xFFFF }
	if bytes.Contains(text, []byte("_x")) || bytes.ContainsFunc(text, unusual) { // The pattern is slow.
		text = unwritable.ReplaceAllFunc(text, func(found []byte) []byte {
			runes := bytes.Runes(found)
			return fmt.Appendf(nil, "%cx%04X%c%s", standIn, runes[0], standIn, string(runes[1:]))
		})
	}
	return string(text), len(text) <= excelize.TotalCellChars || len(utf16.Encode(bytes.Runes(text))) <= excelize.TotalCellChars
}

// archiveWriter packs the parts of a workbook, with underscores in place of the stand-ins.
type archiveWriter struct {
	*zip.Writer
	// tooLarge is the error for a part that needs Zip64, which Excel does not open as archive/zip writes it.
	tooLarge error
}

func (a archiveWriter) Create(name string) (io.Writer, error) {
	part, err := a.Writer.Create(name)
	return &partWriter{out: part, tooLarge: a.tooLarge}, err
}

type partWriter struct {
	out      io.Writer
	size     int64
	tooLarge error
}

func (p *partWriter) Write(b []byte) (int, error) {
	if p.size += int64(len(b)); p.size >= math.MaxUint32 {
		return 0, p.tooLarge
	}
	if bytes.IndexByte(b, standIn) >= 0 {
		b = bytes.ReplaceAll(b, []byte{standIn}, []byte{'_'})
	}
	return p.out.Write(b)
}
