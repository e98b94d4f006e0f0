// Package strptime parses text into timestamps under a datetime_format. It is
// internal to rowdiff.
//
// A format is not translated to a Go layout, in which literal text such as "1"
// or "Mon" would be read as a field.
package strptime

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// field is one of the parts that a timestamp is put together from.
type field uint8

const (
	year field = iota
	month
	day
	dayOfYear
	weekday
	hour
	hour12
	afternoon
	minute
	second
	nanos
	offset
	epoch
	fields
)

// action is how one item of a format reads.
type action uint8

const (
	literal action = iota
	spaces
	number
	shortYear
	name
	fraction
	dotFraction // a point and digits, or nothing
	zoneOffset
	zoneName
	signedNumber
)

type item struct {
	action action
	field  field
	// least and most bound a number's value, or a fraction's digits.
	least, most int
	digits      int
	char        byte
	names       []string
	// repeats says that an earlier item reads the same field, so the two must agree.
	repeats bool
}

// Format is a compiled datetime_format, safe for concurrent use.
type Format struct {
	// Source is the format as it was written.
	Source string
	// Zoned says that the text carries its offset from UTC.
	Zoned bool
	// Epoch says that the text counts seconds since 1970, and so is no wall time.
	Epoch bool
	// SkipsZone says that a zone name in the text is passed over.
	SkipsZone bool

	items  []item
	padded *fixedLayout
	has    [fields]bool
}

// Compile reads a format.
func Compile(source string) (*Format, error) {
	f := &Format{Source: source}
	if err := f.add(source); err != nil {
		return nil, err
	}
	switch {
	case f.has == [fields]bool{}:
		return nil, errors.New("it has no directive such as %Y")
	case f.has[hour12] && !f.has[afternoon]:
		return nil, errors.New("%I needs %p to tell morning from afternoon, and %H is the 24-hour clock")
	case f.has[afternoon] && !f.has[hour12]:
		return nil, errors.New("%p needs %I, the 12-hour clock")
	case f.has[weekday] && !f.has[day] && !f.has[dayOfYear]:
		return nil, errors.New("the name of a weekday needs a day such as %d beside it")
	}
	f.Zoned, f.Epoch, f.padded = f.has[offset], f.has[epoch], padded(f.items)
	return f, nil
}

func (f *Format) add(format string) error {
	for format != "" {
		r, size := utf8.DecodeRuneInString(format)
		switch {
		case strings.HasPrefix(format, ".%f"):
			f.push(item{action: dotFraction, field: nanos})
			size = 3
		case unicode.IsSpace(r):
			f.push(item{action: spaces})
		case r != '%':
			f.push(item{char: format[0]})
			size = 1
		default:
			size = len(format) - len(strings.TrimLeft(format[1:], "-_0:#.369"))
			_, last := utf8.DecodeRuneInString(format[size:])
			size += last
			if err := f.addDirective(format[:size]); err != nil {
				return err
			}
		}
		format = format[size:]
	}
	return nil
}

func (f *Format) push(next item) {
	if next.action != literal && next.action != spaces && next.action != zoneName {
		next.repeats, f.has[next.field] = f.has[next.field], true
	}
	f.items = append(f.items, next)
}

func (f *Format) addDirective(directive string) error {
	numeric := func(to field, least, most, digits int) {
		f.push(item{action: number, field: to, least: least, most: most, digits: digits})
	}
	switch code := strings.TrimLeft(directive[1:], "-_0"); code {
	case "Y":
		numeric(year, 0, 9999, 4)
	case "y":
		f.push(item{action: shortYear, field: year, most: 99, digits: 2})
	case "m":
		numeric(month, 1, 12, 2)
	case "d", "e":
		numeric(day, 1, 31, 2)
	case "j":
		numeric(dayOfYear, 1, 366, 3)
	case "H", "k":
		numeric(hour, 0, 23, 2)
	case "I", "l":
		numeric(hour12, 1, 12, 2)
	case "M":
		numeric(minute, 0, 59, 2)
	case "S":
		numeric(second, 0, 60, 2)
	case "s":
		f.push(item{action: signedNumber, field: epoch})
	case "b", "B", "h":
		f.push(item{action: name, field: month, least: 1, names: strings.Fields(
			"january february march april may june july august september october november december")})
	case "a", "A": // In the order of the days from 1970-01-01.
		f.push(item{action: name, field: weekday, names: strings.Fields("thursday friday saturday sunday monday tuesday wednesday")})
	case "p", "P":
		f.push(item{action: name, field: afternoon, names: []string{"am", "pm"}})
	case "f":
		f.push(item{action: fraction, field: nanos, least: 1, most: 9})
	case "3f", "6f", "9f":
		f.push(item{action: fraction, field: nanos, least: int(code[0] - '0'), most: int(code[0] - '0')})
	case ".f", ".3f", ".6f", ".9f":
		f.push(item{action: dotFraction, field: nanos})
	case "z", ":z", "#z":
		f.push(item{action: zoneOffset, field: offset})
	case "Z":
		f.push(item{action: zoneName})
		f.SkipsZone = true
	case "%":
		f.push(item{char: '%'})
	default:
		long, ok := map[string]string{
			"F": "%Y-%m-%d", "D": "%m/%d/%y", "x": "%m/%d/%y", "v": "%e-%b-%Y", "T": "%H:%M:%S", "X": "%H:%M:%S",
			"R": "%H:%M", "r": "%I:%M:%S %p", "c": "%a %b %e %H:%M:%S %Y", "+": "%Y-%m-%dT%H:%M:%S%.f%:z", "n": " ", "t": " ",
		}[code]
		if !ok {
			return fmt.Errorf("%q is not a directive that rowdiff reads", directive)
		}
		return f.add(long)
	}
	return nil
}
