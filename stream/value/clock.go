package value

import "time"

// appendDate appends the date that is some days from 1970, as time.DateOnly has it.
func appendDate(dst []byte, days int64) []byte {
	at := time.Unix(days*SecondsPerDay, 0).UTC()
	year, month, day := at.Date()
	if year < 0 || year > 9999 {
		return at.AppendFormat(dst, time.DateOnly)
	}
	return appendPairs(append(dst, byte('0'+year/1000), byte('0'+year/100%10)), '-', uint32(year%100), uint32(month), uint32(day))
}

// appendTimestamp appends a date, a time and a fraction of at least three digits. Interpreting
// a layout, as its twin time.AppendFormat does, takes several times as long.
func appendTimestamp(dst []byte, v *Value) []byte {
	days, rest := FloorDiv(v.Int, SecondsPerDay)
	seconds, nanos := uint32(rest), uint32(v.Aux)
	dst = append(appendPairs(append(appendDate(dst, days), ' '), ':', seconds/3600, seconds/60%60, seconds%60), '.')
	groups := [...]uint32{nanos / 1e6, nanos / 1e3 % 1e3, nanos % 1e3}
	for _, n := range groups[:max(Milli, v.Unit)] {
		dst = append(dst, byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10))
	}
	return dst
}

// appendPairs appends three numbers of two digits each, with a mark between them.
func appendPairs(dst []byte, mark byte, a, b, c uint32) []byte {
	return append(dst, byte('0'+a/10), byte('0'+a%10), mark, byte('0'+b/10), byte('0'+b%10), mark, byte('0'+c/10), byte('0'+c%10))
}
