package strptime

import (
	"bytes"
	"unicode"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Parse returns the microseconds since 1970 that text stands for, and whether it
// fits the format. A part of the date that the format lacks is that of 1900-01-01.
func (f *Format) Parse(text []byte) (micros int64, ok bool) {
	parts := [fields]int{year: 1900, month: 1, day: 1}
	if f.padded == nil || !f.padded.read(text, &parts) {
		return f.parseItems(text)
	}
	seconds, ok := f.seconds(&parts)
	return seconds * 1e6, ok
}

// parseItems is the general way, and the twin of a fixed layout.
func (f *Format) parseItems(text []byte) (micros int64, ok bool) {
	parts := [fields]int{year: 1900, month: 1, day: 1}
	for i := range f.items {
		it := &f.items[i]
		switch it.action {
		case literal:
			if len(text) == 0 || text[0] != it.char {
				return 0, false
			}
			text = text[1:]
		case spaces:
			text = bytes.TrimLeftFunc(text, unicode.IsSpace)
		case zoneName:
			text = bytes.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
		default:
			earlier := parts[it.field]
			if parts[it.field], text, ok = it.scan(text); !ok || it.repeats && parts[it.field] != earlier {
				return 0, false
			}
		}
	}
	if len(text) > 0 {
		return 0, false
	}
	seconds, ok := f.seconds(&parts)
	return seconds*1e6 + int64(parts[nanos]/1e3), ok
}

func (it *item) scan(text []byte) (n int, rest []byte, ok bool) {
	switch it.action {
	case number, shortYear:
		n, rest, ok = value.ScanDigits(skipBlanks(text), 1, it.digits)
		ok = ok && n >= it.least && n <= it.most
		if it.action == shortYear {
			n = 1970 + (n+30)%100
		}
		return n, rest, ok
	case signedNumber:
		unsigned := bytes.TrimPrefix(text, []byte("-"))
		n, rest, ok = value.ScanDigits(unsigned, 1, 12)
		if len(unsigned) < len(text) {
			n = -n
		}
		return n, rest, ok
	case name:
		return it.scanName(text)
	case fraction:
		_, rest, ok = value.ScanDigits(text, it.least, it.most)
		n, _, _ = value.ScanFraction(text[:len(text)-len(rest)])
		return n, rest, ok
	case dotFraction:
		if len(text) == 0 || text[0] != '.' {
			return 0, text, true
		}
		n, rest, _ = value.ScanFraction(text[1:])
		return n, rest, len(rest) < len(text)-1
	}
	return value.ScanOffset(skipBlanks(text))
}

func skipBlanks(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// scanName reads a name, in full or as its first three letters.
func (it *item) scanName(text []byte) (n int, rest []byte, ok bool) {
	for i, full := range it.names {
		for _, size := range [2]int{len(full), min(3, len(full))} {
			if len(text) >= size && text[0]|0x20 == full[0] && bytes.EqualFold(text[:size], []byte(full[:size])) {
				return it.least + i, text[size:], true
			}
		}
	}
	return 0, text, false
}

func (f *Format) seconds(parts *[fields]int) (int64, bool) {
	if f.has[epoch] {
		return int64(parts[epoch]), true
	}
	days, ok := value.Days(parts[year], parts[month], parts[day])
	if f.has[dayOfYear] {
		first, _ := value.Days(parts[year], 1, 1)
		next, _ := value.Days(parts[year]+1, 1, 1)
		counted := first + int64(parts[dayOfYear]) - 1
		days, ok = counted, counted < next && (!f.has[day] || ok && counted == days)
	}
	if _, named := value.FloorDiv(days, 7); f.has[weekday] && f.has[year] && int(named) != parts[weekday] {
		return 0, false
	}
	if f.has[hour12] {
		parts[hour] = parts[hour12]%12 + 12*parts[afternoon]
	}
	return days*value.SecondsPerDay + int64(parts[hour]*3600+parts[minute]*60+parts[second]-parts[offset]), ok
}
