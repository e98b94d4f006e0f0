package value

import (
	"errors"
	"math/big"
	"strconv"
)

// maxExponentDigits bounds the work that one cell can ask for. It also keeps a
// hexadecimal code such as 12e45678 from reading as a number.
const maxExponentDigits = 4

func isDigit(c byte) bool { return c-'0' <= 9 }

func skipDigits(b []byte, i int) int {
	for i < len(b) && isDigit(b[i]) {
		i++
	}
	return i
}

// ClassifyNumber returns SawInteger or SawFraction if untyped text is a number,
// and else 0. A plus sign, a space or a leading zero makes it text, since codes
// are written so and reading them as numbers would hide a difference.
func ClassifyNumber(b []byte) Evidence {
	start := 0
	if len(b) > 0 && b[0] == '-' {
		start = 1
	}
	i := skipDigits(b, start)
	digits := i - start
	if digits > 1 && b[start] == '0' {
		return 0
	}
	if i == len(b) && digits > 0 {
		return SawInteger
	}
	if i < len(b) && b[i] == '.' {
		end := skipDigits(b, i+1)
		digits, i = digits+end-i-1, end
	}
	if digits == 0 {
		switch string(b) {
		case "NaN", "nan", "inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity":
			return SawFraction
		}
		return 0
	}
	if _, ok := parseExponent(b[i:]); ok {
		return SawFraction
	}
	return 0
}

// parseExponent reads all that follows a number's digits: nothing, or an exponent.
func parseExponent(b []byte) (int, bool) {
	if len(b) == 0 {
		return 0, true
	}
	if b[0]|0x20 != 'e' || len(b) < 2 {
		return 0, false
	}
	digits := len(b) - 1
	if !isDigit(b[1]) {
		digits--
	}
	exp, ok := ParseInt(b[1:])
	return int(exp), ok && digits <= maxExponentDigits
}

func cutSign(b []byte) (rest []byte, negative bool) {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[1:], b[0] == '-'
	}
	return b, false
}

// ParseInt reads a sign and digits that fit an int64.
func ParseInt(b []byte) (int64, bool) {
	digits, negative := cutSign(b)
	if len(digits) == 0 {
		return 0, false
	}
	var n int64
	for _, c := range digits {
		if !isDigit(c) {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	if len(digits) > 18 {
		n, err := strconv.ParseInt(Borrow(b), 10, 64)
		return n, err == nil
	}
	if negative {
		n = -n
	}
	return n, true
}

// IsInteger reports whether text is a sign and digits, of any length.
func IsInteger(b []byte) bool {
	digits, _ := cutSign(b)
	return len(digits) > 0 && skipDigits(digits, 0) == len(digits)
}

// ParseExact reads a finite decimal: a sign, digits with or without a point, and an exponent.
func ParseExact(b []byte) (Exact, bool) {
	b, negative := cutSign(b)
	var x Exact
	i, point := 0, -1
	for ; i < len(b); i++ {
		if c := b[i]; isDigit(c) {
			x.Coef = x.Coef*10 + int64(c-'0')
		} else if c == '.' && point < 0 {
			point = i
		} else {
			break
		}
	}
	digits := i
	if point >= 0 {
		digits--
		x.Exp = point - digits
	}
	if digits == 0 {
		return Exact{}, false
	}
	if i < len(b) {
		exp, ok := parseExponent(b[i:])
		if !ok {
			return Exact{}, false
		}
		x.Exp += exp
	}
	if digits > 18 {
		x = parseLong(b[:i], x.Exp)
	}
	if negative {
		return x.Neg(), true
	}
	return x, true
}

func parseLong(mantissa []byte, exp int) Exact {
	var buf [48]byte
	digits := buf[:0]
	for _, c := range mantissa {
		if c != '.' {
			digits = append(digits, c)
		}
	}
	for len(digits) > 18 && digits[len(digits)-1] == '0' {
		digits, exp = digits[:len(digits)-1], exp+1
	}
	for len(digits) > 1 && digits[0] == '0' {
		digits = digits[1:]
	}
	if len(digits) <= 19 {
		if coef, ok := ParseInt(digits); ok {
			return Exact{Coef: coef, Exp: exp}
		}
	}
	coef, _ := new(big.Int).SetString(string(digits), 10)
	return Exact{Big: coef, Exp: exp}
}

// ParseFloat reads text as a cast to a float of the given bit size does.
func ParseFloat(b []byte, size int) (float64, bool) {
	if size == 64 && len(b) <= 16 {
		if x, ok := ParseExact(b); ok && x.Coef != 0 {
			return x.Float64(), true
		}
	}
	for _, c := range b {
		if c == '_' || c|0x20 == 'x' { // Go alone reads these.
			return 0, false
		}
	}
	if rest, _ := cutSign(b); len(rest) == 3 && rest[0]|0x20 == 'n' {
		b = rest // Go refuses a signed NaN.
	}
	f, err := strconv.ParseFloat(Borrow(b), size)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// ParseBool reads true or false in any letter case.
func ParseBool(b []byte) (truth, ok bool) {
	switch len(b) {
	case 4:
		truth = b[0]|0x20 == 't' && b[1]|0x20 == 'r' && b[2]|0x20 == 'u' && b[3]|0x20 == 'e'
		return truth, truth
	case 5:
		return false, b[0]|0x20 == 'f' && b[1]|0x20 == 'a' && b[2]|0x20 == 'l' && b[3]|0x20 == 's' && b[4]|0x20 == 'e'
	}
	return false, false
}
