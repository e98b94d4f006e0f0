package excel

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rowdiff/rowdiff/stream/value"
)

const microsPerDay = 1_000_000 * value.SecondsPerDay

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
// can be none. A part that the format hides is kept. excelize would round it to whole seconds.
func (r *row) addSerial(column int, serial float64, m meaning, epoch1904 bool) bool {
	if !(math.Abs(serial) < 2*lastDay) { // NaN fails too.
		return false
	}
	total := serialMicros(serial)
	day, micros := value.FloorDiv(total, microsPerDay)
	d := sure
	switch {
	case m == elapsed, m == clock && day <= 0, day == 0 && !epoch1904:
		r.text = appendClock(r.text, total)
		r.add(column, value.SawText, sure)
		return true
	case epoch1904:
		day += dayZero1904
	case day == phantomDay:
		r.text = appendTimeOfDay(append(r.text, "1900-02-29"...), micros, m)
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
	r.addInstant(column, day, micros, m, d)
	return true
}

// serialMicros converts days to microseconds, which is about what a double near today holds. The result
// is a whole millisecond if the digits that were written, or the double's last bits, cannot tell it from one.
func serialMicros(serial float64) int64 {
	whole := math.Floor(serial)
	micros := (serial - whole) * microsPerDay
	millis := math.Round(micros/1000) * 1000
	if days := math.Abs(micros-millis) / microsPerDay; days > math.Abs(serial)*0x1p-52 {
		var room [32]byte
		digits, point := value.Shortest(serial).Digits(room[:])
		if days > 1.1*math.Pow10(point-len(digits)) {
			millis = math.Round(micros)
		}
	}
	return int64(whole)*microsPerDay + int64(millis)
}

// withoutNoise takes a time within a microsecond of a whole millisecond for that, and rounds any other to microseconds.
func withoutNoise(t time.Time) time.Time {
	if whole := t.Round(time.Millisecond); whole.Sub(t).Abs() < time.Microsecond {
		return whole
	}
	return t.Round(time.Microsecond)
}

func (r *row) addInstant(column int, day, micros int64, m meaning, d doubt) {
	r.text = time.Unix(day*value.SecondsPerDay, 0).UTC().AppendFormat(r.text, time.DateOnly)
	r.text = appendTimeOfDay(r.text, micros, m)
	r.add(column, value.ClassifyString(r.pending())|value.SawStored, d)
}

// addISO adds a cell that holds a date or a time as ISO text, as in a Strict workbook.
// Excel writes the double's error into those digits, so they are rounded too.
func (r *row) addISO(column int, text []byte) {
	naive := strings.TrimSuffix(string(text), "Z")
	if t, err := time.Parse(time.TimeOnly, strings.TrimPrefix(naive, "T")); err == nil {
		r.text = appendClock(r.text, withoutNoise(t).Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Microseconds())
		r.add(column, value.SawText, sure)
		return
	}
	layout, m := "2006-01-02T15:04:05", dateAndClock
	if len(naive) == len(time.DateOnly) {
		layout, m = time.DateOnly, date
	}
	t, err := time.Parse(layout, naive)
	day, micros := value.FloorDiv(withoutNoise(t).UnixMicro(), microsPerDay)
	if err == nil && day <= lastDay {
		r.addInstant(column, day, micros, m, sure)
		return
	}
	r.text = append(r.text, text...)
	spelling := value.ClassifyString(text)
	if spelling != value.SawText {
		spelling |= value.SawStored
	}
	r.add(column, spelling, sure)
}

func appendTimeOfDay(dst []byte, micros int64, m meaning) []byte {
	if m == date && micros == 0 {
		return dst
	}
	return appendClock(append(dst, ' '), micros)
}

// appendClock spells a time as a Time column is spelled as text, so that the two compare.
// The hours of a duration go on past 23.
func appendClock(dst []byte, micros int64) []byte {
	if micros < 0 {
		dst, micros = append(dst, '-'), -micros
	}
	seconds := micros / 1e6
	if seconds < 10*3600 {
		dst = append(dst, '0')
	}
	dst = append(strconv.AppendInt(dst, seconds/3600, 10), ':')
	dst = appendPair(append(appendPair(dst, seconds/60%60), ':'), seconds%60)
	if micros %= 1e6; micros != 0 {
		dst = append(dst, '.')
	}
	for ; micros != 0; micros = micros % 1e5 * 10 {
		dst = append(dst, byte('0'+micros/1e5))
	}
	return dst
}

func appendPair(dst []byte, n int64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
