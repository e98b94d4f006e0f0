package csv

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
)

// dialect is the syntax of one file.
type dialect struct {
	separator, lineEnd, quote byte
	quoted                    bool // whether quote has any meaning
	comment                   []byte
	// tail is the rest of a separator of several bytes.
	tail []byte
	// spaced says that a space after a separator belongs to it.
	spaced bool
	// aligned says that fields are padded with spaces, and boxed that rows also start with a separator.
	aligned, boxed bool
	// escape, unless it is 0, makes the next byte plain text.
	escape byte
	// escapedNull says that escape and N, as a whole field, are NULL.
	escapedNull bool
	// keepsReturns says that a carriage return before a line end is data.
	keepsReturns bool
}

// escapesAll reports whether fields are escaped instead of quoted, as MySQL and Postgres write text
// files. An empty field is then the empty string. Spark, which quotes, escapes only inside quotes.
func (d *dialect) escapesAll() bool { return d.escape != 0 && !d.quoted }

// simple reports whether separators, line ends and quotes are all that a scan must know.
func (d *dialect) simple() bool {
	return d.comment == nil && len(d.tail) == 0 && !d.spaced && d.escape == 0
}

// rewritten reports whether fields go through bare and appendPlain before columns read them.
func (d *dialect) rewritten() bool { return len(d.tail) > 0 || d.spaced || d.aligned || d.escape != 0 }

// encloses reports whether a field in plain syntax is quoted if it starts with a quote.
func (d *dialect) encloses() bool { return d.quoted || d.escape != 0 }

// lookAhead is how many bytes must be at hand after one that is scanned.
func (d *dialect) lookAhead() int { return len(d.comment) + len(d.tail) + longestRowCount }

// separators are those that are detected, the likeliest first.
const separators = ",;\t|"

func newDialect(head []byte, ended bool, options *connectors.FileOptions) dialect {
	d := dialect{lineEnd: '\n', quote: '"', quoted: true}
	if options.Separator != "" {
		d.separator, d.tail = options.Separator[0], []byte(options.Separator[1:])
	}
	if q := options.QuoteChar; q != nil {
		if d.quoted = *q != ""; d.quoted {
			d.quote = (*q)[0]
		}
	}
	if options.CommentPrefix != "" {
		d.comment = []byte(options.CommentPrefix)
	}
	if escape := options.Escape; escape != "" && escape[0] != d.quote { // A doubled quote is always read.
		nulls := slices.AppendSeq(slices.Clone(options.NullValues), maps.Values(options.ColumnNullValues))
		d.escape, d.escapedNull = escape[0], !d.quoted || slices.Contains(nulls, escape+"N")
	}
	if d.escapesAll() { // MySQL does not escape a carriage return, so one is data unless every line ends in it.
		d.keepsReturns = bytes.Count(head, []byte("\r\n"))+bytes.Count(head, []byte{d.escape, '\n'}) < bytes.Count(head, []byte{'\n'})
		return d
	}
	// Classic Mac OS, and so some versions of Excel, end lines with a lone carriage return.
	inside, mayOpen := false, true
	for i, c := range head {
		switch {
		case d.quoted && c == d.quote && (inside || mayOpen):
			inside, mayOpen = !inside, true
		case inside:
		case c == '\r' || c == '\n':
			// A return that ends the head may yet have a line feed after it.
			if rest := bytes.TrimLeft(head[i:], "\r"); len(rest) == 0 && ended || len(rest) > 0 && rest[0] != '\n' {
				d.lineEnd = '\r'
			}
			return d
		default:
			mayOpen = c == d.separator || d.separator == 0 && strings.IndexByte(separators, c) >= 0
		}
	}
	return d
}

// afterSeparator counts the bytes that belong to a separator in the text after its first.
func (d *dialect) afterSeparator(text []byte) int {
	if d.spaced && len(text) > 0 && text[0] == ' ' {
		return 1
	}
	return len(d.tail)
}

// bare returns the field between two ends in text, without any part of a separator, a line end or padding.
func (d *dialect) bare(text []byte, from, to int) []byte {
	field := text[from:to]
	if from > 0 && text[from-1] != d.lineEnd {
		field = field[d.afterSeparator(field):]
	}
	if (to == len(text) || text[to] == d.lineEnd) && !d.keepsReturns {
		field = bytes.TrimSuffix(field, []byte{'\r'})
	}
	if d.aligned {
		field = bytes.Trim(field, " ")
	}
	return field
}

func (d *dialect) isEscapedN(field []byte) bool {
	return len(field) == 2 && field[0] == d.escape && field[1] == 'N'
}

// appendPlain appends a bare field in plain syntax, which has doubled quotes and no escapes.
func (d *dialect) appendPlain(dst, field []byte) []byte {
	switch {
	case d.escape == 0:
		return append(dst, field...)
	case d.escapedNull && d.isEscapedN(field):
		return dst
	case d.escapesAll():
		return append(d.appendUnescaped(append(dst, d.quote), field), d.quote)
	case len(field) > 0 && field[0] == d.quote:
		return d.appendUnescaped(dst, field)
	}
	return append(dst, field...)
}

// appendUnescaped undoes escapes, and doubles each quote that is data. An escape before a
// character that needs none is data too.
func (d *dialect) appendUnescaped(dst, field []byte) []byte {
	letters, controls := "0", "\x00"
	if d.escapesAll() {
		letters, controls = "0bfnrtvZ", "\x00\b\f\n\r\t\v\x1A"
	}
	for i := 0; i < len(field); i++ {
		c, isData := field[i], d.escapesAll()
		if c == d.escape && i+1 < len(field) {
			next := field[i+1]
			if at := strings.IndexByte(letters, next); at >= 0 {
				c, i = controls[at], i+1
			} else if bytes.IndexByte([]byte{d.escape, d.quote, d.separator, '\n', '\r'}, next) >= 0 {
				c, i, isData = next, i+1, true
			}
		}
		if dst = append(dst, c); c == d.quote && isData {
			dst = append(dst, c)
		}
	}
	return dst
}

// unquote appends the content of a field that starts with a quote. A field that goes on
// after its closing quote, as in "Best" seller, is not a quoted one and is appended as it
// is. If that spans lines it is rather the work of a stray quote, and is refused.
func (d *dialect) unquote(dst, field []byte) (out []byte, ok bool) {
	start := len(dst)
	for rest := field[1:]; ; {
		at := bytes.IndexByte(rest, d.quote)
		switch {
		case at >= 0 && at == len(rest)-1:
			return append(dst, rest[:at]...), true
		case at < 0 || rest[at+1] != d.quote:
			return append(dst[:start], field...), bytes.IndexByte(field, d.lineEnd) < 0
		}
		dst, rest = append(dst, rest[:at+1]...), rest[at+2:]
	}
}
