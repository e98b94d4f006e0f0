package excel

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rowdiff/rowdiff/stream/value"
)

const millisPerDay = 1000 * value.SecondsPerDay

// Days from 1970. The 1900 system has a 29 February 1900, so from March on it counts
// from a day earlier than it says.
const (
	dayZero1900 = -25569 // 1899-12-30
	dayZero1904 = -24107 // 1904-01-01
	phantomDay  = 60
	firstDay    = -719162 // 0001-01-01
	lastDay     = 2932896 // 9999-12-31
)

// addSerial adds a number of days as a date, a time or a duration, or reports that it
// can be none. A double near today is good to a microsecond and Excel shows
// milliseconds, so it is rounded to those. A part that the format hides is kept.
func (r *row) addSerial(column int, serial float64, m meaning, epoch1904 bool) bool {
	if !(math.Abs(serial) < 2*lastDay) { // NaN fails too.
		return false
	}
	whole := math.Floor(serial)
	total := int64(whole)*millisPerDay + int64(math.Round((serial-whole)*millisPerDay))
	day, millis := value.FloorDiv(total, millisPerDay)
	d := sure
	switch {
	case m == elapsed, m == clock && day <= 0, day == 0 && !epoch1904:
		r.text = appendClock(r.text, total)
		r.add(column, value.SawText, sure)
		return true
	case epoch1904:
		day += dayZero1904
	case day == phantomDay:
		r.text = appendTimeOfDay(append(r.text, "1900-02-29"...), millis, m)
		r.add(column, value.SawText, sure)
		return true
	case day < 0:
		day, d = day+dayZero1900, before1900
	case day < phantomDay:
		day += dayZero1900 + 1
	default:
		day += dayZero1900
	}
	if day < firstDay || day > lastDay {
		return false
	}
	r.addInstant(column, day, millis, m, d)
	return true
}

func (r *row) addInstant(column int, day, millis int64, m meaning, d doubt) {
	year, month, dayOfMonth := time.Unix(day*value.SecondsPerDay, 0).UTC().Date()
	r.text = append(appendPair(appendPair(r.text, int64(year/100)), int64(year%100)), '-')
	r.text = appendPair(append(appendPair(r.text, int64(month)), '-'), int64(dayOfMonth))
	r.text = appendTimeOfDay(r.text, millis, m)
	r.add(column, value.ClassifyString(r.pending())|value.SawStored, d)
}

// addISO adds a cell that holds a date or a time as ISO text, as in a Strict workbook.
// Excel writes the double's error into those digits, so they are rounded too.
func (r *row) addISO(column int, text []byte) {
	naive := strings.TrimSuffix(string(text), "Z")
	if t, err := time.Parse(time.TimeOnly, strings.TrimPrefix(naive, "T")); err == nil {
		r.text = appendClock(r.text, t.Round(time.Millisecond).Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Milliseconds())
		r.add(column, value.SawText, sure)
		return
	}
	layout, m := "2006-01-02T15:04:05", dateAndClock
	if len(naive) == len(time.DateOnly) {
		layout, m = time.DateOnly, date
	}
	t, err := time.Parse(layout, naive)
	day, millis := value.FloorDiv(t.Round(time.Millisecond).UnixMilli(), millisPerDay)
	if err == nil && day <= lastDay {
		r.addInstant(column, day, millis, m, sure)
		return
	}
	r.text = append(r.text, text...)
	spelling := value.ClassifyString(text)
	if spelling != value.SawText {
		spelling |= value.SawStored
	}
	r.add(column, spelling, sure)
}

func appendTimeOfDay(dst []byte, millis int64, m meaning) []byte {
	if m == date && millis == 0 {
		return dst
	}
	return appendClock(append(dst, ' '), millis)
}

// appendClock spells a time as a Time column is spelled as text, so that the two compare.
// The hours of a duration go on past 23.
func appendClock(dst []byte, millis int64) []byte {
	if millis < 0 {
		dst, millis = append(dst, '-'), -millis
	}
	seconds := millis / 1000
	if seconds < 10*3600 {
		dst = append(dst, '0')
	}
	dst = append(strconv.AppendInt(dst, seconds/3600, 10), ':')
	dst = appendPair(append(appendPair(dst, seconds/60%60), ':'), seconds%60)
	if millis %= 1000; millis != 0 {
		dst = append(dst, '.')
	}
	for ; millis != 0; millis = millis % 100 * 10 {
		dst = append(dst, byte('0'+millis/100))
	}
	return dst
}

func appendPair(dst []byte, n int64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
