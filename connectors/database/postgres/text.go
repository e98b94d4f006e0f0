package postgres

import (
	"bytes"
	"encoding/hex"
	"math"
	"regexp"

	"github.com/rowdiff/rowdiff/stream/value"
)

// These decoders read the text format under the session's settings. Redshift's values and
// the members of arrays arrive in it, and it is the twin of the binary format.

func formed(dst []byte, ok bool) ([]byte, error) {
	if !ok {
		return dst, errMalformed
	}
	return dst, nil
}

func textBool(dst, wire []byte) ([]byte, error) {
	switch string(wire) {
	case "t", "true", "1":
		return append(dst, 1), nil
	case "f", "false", "0":
		return append(dst, 0), nil
	}
	return dst, errMalformed
}

func textInteger(bits int) decoder {
	return func(dst, wire []byte) ([]byte, error) {
		n, ok := value.ParseInt(wire)
		if bits == 64 {
			return formed(append64(dst, n), ok)
		}
		return formed(append32(dst, int32(n)), ok && n == int64(int32(n)))
	}
}

func textFloat32(dst, wire []byte) ([]byte, error) {
	f, ok := value.ParseFloat(wire, 32)
	return formed(append32(dst, int32(math.Float32bits(float32(f)))), ok)
}

func textFloat64(dst, wire []byte) ([]byte, error) {
	f, ok := value.ParseFloat(wire, 64)
	return formed(append64(dst, int64(math.Float64bits(f))), ok)
}

func textNumeric(dst, wire []byte) ([]byte, error) {
	return formed(append(dst, wire...), value.ClassifyNumber(wire) != 0)
}

// textBytes reads hex, which Postgres starts with \x and Redshift does not.
func textBytes(dst, wire []byte) ([]byte, error) {
	dst, err := hex.AppendDecode(dst, bytes.TrimPrefix(wire, []byte(`\x`)))
	return formed(dst, err == nil)
}

// textMoney reads an amount in any locale. Each shows every digit, and marks a debt with a minus or with brackets.
func textMoney(dst, wire []byte) ([]byte, error) {
	digits := append(make([]byte, 0, 24), '+')
	for _, c := range wire {
		if c == '-' || c == '(' {
			digits[0] = '-'
		} else if c-'0' <= 9 {
			digits = append(digits, c)
		}
	}
	n, ok := value.ParseInt(digits)
	return formed(append64(append64(dst, n), n>>63), ok)
}

func textTime(dst, wire []byte) ([]byte, error) {
	if string(wire) == "24:00:00" {
		return append64(dst, dayMicros), nil
	}
	micros, rest, ok := scanClock(wire)
	return formed(append64(dst, micros), ok && len(rest) == 0)
}

func scanClock(b []byte) (micros int64, rest []byte, ok bool) {
	seconds, nanos, rest, ok := value.ScanClock(b)
	return seconds*1e6 + int64(nanos/1e3), rest, ok && nanos%1e3 == 0
}

// scanDate reads the date that starts a value, and the era that ends it.
func scanDate(b []byte) (days int64, between []byte, ok bool) {
	b, early := bytes.CutSuffix(b, []byte(" BC"))
	year, b, okYear := value.ScanDigits(b, 4, 7)
	if len(b) < len("-01-02") || b[0] != '-' || b[3] != '-' {
		return 0, nil, false
	}
	month, _, okMonth := value.ScanDigits(b[1:], 2, 2)
	day, b, okDay := value.ScanDigits(b[4:], 2, 2)
	if early {
		year = 1 - year
	}
	days, ok = value.Days(year, month, day)
	return days, b, ok && okYear && okMonth && okDay
}

func infinite(wire []byte) int { return (&value.Value{Kind: value.Text, Bytes: wire}).Infinite() }

func textDate(dst, wire []byte) ([]byte, error) {
	if sign := infinite(wire); sign != 0 {
		return append32(dst, int32(sign)*math.MaxInt32), nil
	}
	days, rest, ok := scanDate(wire)
	return formed(append32(dst, int32(days)), ok && len(rest) == 0 && max(days, -days) < math.MaxInt32)
}

func textTimestamp(dst, wire []byte) ([]byte, error) {
	if sign := infinite(wire); sign != 0 {
		return append64(dst, int64(sign)*math.MaxInt64), nil
	}
	days, rest, ok := scanDate(wire)
	if !ok || len(rest) == 0 || rest[0] != ' ' || days <= -lastDay {
		return dst, errMalformed
	} else if days >= lastDay {
		return dst, errTooLate
	}
	micros, rest, ok := scanClock(rest[1:])
	offset := 0
	if ok && len(rest) > 0 {
		offset, rest, ok = value.ScanOffset(rest)
	}
	return formed(append64(dst, days*dayMicros+micros-int64(offset)*1e6), ok && len(rest) == 0)
}

var interval = regexp.MustCompile(`^(?:([-+]?\d+) years? ?)?(?:([-+]?\d+) mons? ?)?(?:([-+]?\d+) days? ?)?(?:([-+]?)(\d+):(\d\d):(\d\d(?:\.\d+)?))?$`)

// textInterval respells an interval as other sources do. An infinite one is left as it is.
func textInterval(dst, wire []byte) ([]byte, error) {
	parts := interval.FindSubmatch(wire)
	if parts == nil {
		return append(dst, wire...), nil
	}
	number := func(i int) int64 {
		n, _ := value.ParseInt(parts[i]) // An absent part is zero.
		return n
	}
	seconds, _ := value.ParseExact(parts[7])
	if seconds = seconds.Add(value.Exact{Coef: 3600*number(5) + 60*number(6)}); string(parts[4]) == "-" {
		seconds = seconds.Neg()
	}
	return value.AppendInterval(dst, 12*number(1)+number(2), number(3), seconds), nil
}
