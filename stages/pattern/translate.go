package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// wordTables make up \w: alphabetic characters, marks, digits, connectors and joiners.
func wordTables() []*unicode.RangeTable {
	return []*unicode.RangeTable{
		unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control,
	}
}

var (
	repetition = regexp.MustCompile(`^\{\d+(,\d*)?\}`)
	posixClass = regexp.MustCompile(`^\[:\^?[a-z]+:\]`)
	codePoint  = regexp.MustCompile(`^\\(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|[uUx]\{([[:xdigit:]]+)\})`)
	property   = regexp.MustCompile(`^\\[pP]\{[^}]*\}`)
	lookAround = regexp.MustCompile(`^\(\?<?[=!]`)
)

// translate rewrites a Polars pattern in Go's syntax. It refuses whatever both
// accept with different meanings. \b is kept, and the engine gives it its meaning.
func translate(pattern string) (string, error) {
	var out strings.Builder
	inClass := false
	for rest := pattern; rest != ""; {
		token := rest[:1]
		switch {
		case token == `\`:
			written, size, err := translateEscape(rest, inClass)
			if err != nil {
				return "", err
			}
			out.WriteString(written)
			rest = rest[size:]
			continue
		case !inClass && token == "[":
			// A bracket that comes first in a class is a member of it.
			inClass = true
			token = rest[:len(rest)-len(strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]"))]
		case !inClass && token == "{":
			if token = repetition.FindString(rest); token == "" {
				return "", errors.New(`a { that starts no repetition must be written \{`)
			}
		case !inClass && lookAround.MatchString(rest):
			return "", errors.New("look-around is not supported")
		case inClass && token == "[":
			if token = posixClass.FindString(rest); token == "" {
				return "", errors.New(`a class inside a class is not supported, and a plain [ there is written \[`)
			}
		case inClass && strings.Contains("&-~", token) && strings.HasPrefix(rest[1:], token):
			return "", fmt.Errorf("the class operator %s is not supported", rest[:2])
		case token == "]":
			inClass = false
		}
		out.WriteString(token)
		rest = rest[len(token):]
	}
	return out.String(), nil
}

func translateEscape(rest string, inClass bool) (written string, size int, err error) {
	if len(rest) == 1 {
		return rest, 1, nil
	}
	if m := codePoint.FindStringSubmatch(rest); m != nil {
		return `\x{` + m[1] + m[2] + m[3] + `}`, len(m[0]), nil
	}
	if name := property.FindString(rest); name != "" {
		return name, len(name), nil
	}
	var tables []*unicode.RangeTable
	switch c := rest[1]; c {
	case 'd', 'D':
		tables = []*unicode.RangeTable{unicode.Nd}
	case 's', 'S':
		tables = []*unicode.RangeTable{unicode.White_Space}
	case 'w', 'W':
		tables = wordTables()
	case '<', '>', 'Q', 'E', 'C':
		return "", 0, fmt.Errorf("%s is not supported", rest[:2])
	default:
		if c >= '0' && c <= '9' {
			return "", 0, fmt.Errorf("the backreference %s is not supported", rest[:2])
		}
		return rest[:2], 2, nil
	}
	members := classMembers(tables, rest[1] < 'a')
	if inClass {
		// A class of no characters comes first, so that Go refuses a range such as +-\d as Polars does.
		return `\P{Any}` + members, 2, nil
	}
	return "[" + members + "]", 2, nil
}

// classMembers spells the characters in the tables, or all the others, as ranges.
func classMembers(tables []*unicode.RangeTable, negated bool) string {
	in := make([]bool, unicode.MaxRune+1)
	mark := func(lo, hi, stride uint32) {
		for r := lo; r <= hi; r += stride {
			in[r] = true
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			mark(uint32(r.Lo), uint32(r.Hi), uint32(r.Stride))
		}
		for _, r := range table.R32 {
			mark(r.Lo, r.Hi, r.Stride)
		}
	}
	var out []byte
	for lo, hi := 0, 0; lo < len(in); lo = hi {
		for hi < len(in) && in[hi] == in[lo] {
			hi++
		}
		if in[lo] != negated {
			out = fmt.Appendf(out, `\x{%x}-\x{%x}`, lo, hi-1)
		}
	}
	return string(out)
}
