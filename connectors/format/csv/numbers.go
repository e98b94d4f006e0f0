package csv

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

// notation is how a column writes its numbers. The zero value is the plain way, as in 1234.5.
type notation struct {
	// comma and point say which may mark decimals.
	comma, point bool
	thousands    string
}

// read rewrites a number in this notation, in place, as a plain one. It leaves any other cell as it
// is, with no spelling, or with SawText if only another notation would take it for a number.
func (n notation) read(cell []byte) ([]byte, value.Evidence) {
	var buffer [64]byte
	plain, rest := n.ungroup(buffer[:0], cell)
	at := len(plain)
	plain = append(plain, rest...)
	if len(rest) > 0 && rest[0] == ',' && n.comma {
		plain[at] = '.'
	}
	if e := value.ClassifyNumber(plain); e != 0 && (n.point || len(rest) == 0 || rest[0] != '.') {
		return cell[:copy(cell, plain)], e
	} else if e != 0 {
		return cell, value.SawText
	}
	return cell, 0
}

// ungroup appends a cell's sign and whole digits, and returns what follows them. Marks between
// groups are left out if the last group has three digits, and the others three or, as in India, two.
func (n notation) ungroup(dst, cell []byte) (whole, rest []byte) {
	digits := bytes.TrimPrefix(cell, []byte{'-'})
	lead := countDigits(digits)
	ungrouped := len(cell) - len(digits) + lead
	whole, rest = append(dst, cell[:ungrouped]...), cell[ungrouped:]
	if n.thousands == "" || lead == 0 || lead > 3 || digits[0] == '0' {
		return whole, rest
	}
	group := 3
	for bytes.HasPrefix(rest, []byte(n.thousands)) && (group == 2 || group == 3) {
		rest = rest[len(n.thousands):]
		group = countDigits(rest)
		whole, rest = append(whole, rest[:group]...), rest[group:]
	}
	if group != 3 {
		return whole[:len(dst)+ungrouped], cell[ungrouped:]
	}
	return whole, rest
}

func countDigits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// decimalMarks is a set of the ways in which cells use commas and points.
type decimalMarks uint8

const (
	decimalComma  decimalMarks = 1 << iota // 1,5
	decimalPoint                           // 1.5
	doubtfulComma                          // 1,234
	doubtfulPoint                          // 1.234
	pointsGroup                            // 1.234,5 and 1.234.567
	commasGroup                            // 1,234.5 and 1,234,567
)

// marksOf returns how a number uses its commas and points, or 0 for any other cell.
func marksOf(cell []byte) decimalMarks {
	if !bytes.ContainsAny(cell, ".,") {
		return 0
	}
	fits := func(n notation) bool {
		var buffer [64]byte
		_, e := n.read(append(buffer[:0], cell...))
		return e&value.SawNumber != 0
	}
	european, english := fits(notation{comma: true, thousands: "."}), fits(notation{point: true, thousands: ","})
	switch hasComma := bytes.IndexByte(cell, ',') >= 0; {
	case european && english && hasComma:
		return doubtfulComma
	case european && english:
		return doubtfulPoint
	case european && bytes.IndexByte(cell, '.') >= 0:
		return pointsGroup
	case european:
		return decimalComma
	case english && hasComma:
		return commasGroup
	case english:
		return decimalPoint
	}
	return 0
}

// decimals is what a survey found out about the numbers of one column.
type decimals struct {
	marks decimalMarks
	// comma says that they have a decimal comma, and doubtful that they were left as text since they have two readings.
	comma, doubtful bool
}

// detectsCommas reports whether the file's own text must show its decimal mark. Between
// commas, "1,5" is as likely to be a list.
func (t *table) detectsCommas() bool {
	return t.options.DecimalComma == nil && t.options.Thousands == "" && t.separator != ','
}

func (t *table) notationOf(column int) notation {
	comma, thousands := t.options.DecimalComma, t.options.Thousands
	switch {
	case comma != nil && (*comma || thousands != ""):
		return notation{comma: *comma, point: !*comma, thousands: thousands}
	case thousands != "": // Whichever mark does not group digits marks decimals.
		return notation{comma: thousands != ",", point: thousands != ".", thousands: thousands}
	}
	return notation{comma: t.decimals[column].comma}
}

// settleDecimals completes a survey, which has left the numbers with marks out of each column's
// evidence. It reports false if later rows could change a reading without being noticed.
func (t *table) settleDecimals() (settled bool) {
	const commas, points = decimalComma | pointsGroup, decimalPoint | commasGroup
	var file decimalMarks // of the columns that hold only numbers, written in one way
	for i, d := range t.decimals {
		if t.info.Fields[i].Seen.Within(value.SawNumber) && (d.marks&commas == 0 || d.marks&points == 0) {
			file |= d.marks
		}
	}
	onlyCommas := file&commas != 0 && file&points == 0
	settled = true
	for i := range t.decimals {
		d, seen := &t.decimals[i], &t.info.Fields[i].Seen
		numbers := seen.Within(value.SawNumber)
		t.info.Fields[i].Marks = t.knownMarks(onlyCommas)
		t.info.Fields[i].Marks.Local = file&commas != 0
		plain := d.marks&^(decimalPoint|doubtfulPoint) == 0
		switch d.marks {
		case 0:
			continue
		case decimalComma, decimalComma | doubtfulComma:
			d.comma = numbers
		case doubtfulComma:
			d.comma = numbers && onlyCommas
			d.doubtful, settled = numbers && !d.comma, settled && !numbers
		case doubtfulPoint:
			plain, d.doubtful = file&commas == 0, numbers && file&commas != 0 && !onlyCommas
			settled = settled && (!numbers || plain && t.separator != ';')
			t.info.Fields[i].Marks.Assumed = plain
		}
		if d.comma || plain {
			*seen |= value.SawFraction
		} else {
			*seen |= value.SawText
		}
	}
	return settled
}

// knownMarks is what the options, or else the file's other numbers, say of numbers in a column that is left as text.
func (t *table) knownMarks(onlyCommas bool) value.Marks {
	marks, comma := value.Marks{Groups: t.options.Thousands}, t.options.DecimalComma
	switch {
	case onlyCommas, comma != nil && *comma, marks.Groups == ".":
		marks.Point = ','
	case comma != nil, marks.Groups == ",":
		marks.Point = '.'
	}
	return marks
}

func (t *table) describeDecimals() (notes, warnings []string) {
	if slices.ContainsFunc(t.decimals, func(d decimals) bool { return d.comma }) {
		notes = []string{"decimal commas"}
	}
	if at := slices.IndexFunc(t.decimals, func(d decimals) bool { return d.doubtful }); at >= 0 {
		warnings = []string{fmt.Sprintf(
			"has numbers in column %q whose separator could mark either decimals or thousands, so they were read as text; set the option decimal_comma or thousands",
			t.names[at])}
	}
	return notes, warnings
}
