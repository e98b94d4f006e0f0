package excel

import (
	"fmt"
	"strings"

	"github.com/xuri/nfp"
)

// meaning is what a number format says of a cell. Nothing else marks a number as a date.
type meaning uint8

const (
	plainNumber  meaning = 0
	date         meaning = 1
	clock        meaning = 2
	dateAndClock         = date | clock
	elapsed      meaning = 4
)

// styles knows the meaning of each cell style.
type styles struct {
	// custom holds the number formats that the workbook spells out, by their ids.
	custom map[int]meaning
	// formats holds the id of each style's number format, until resolve.
	formats  []int
	meanings []meaning
}

// mostStyles is far above Excel's own limit of 65,490, and bounds the memory they take.
const mostStyles = 1 << 20

func (s *styles) define(id int, code string) (err error) {
	defer func() {
		if recover() != nil { // The parser is not written for damaged input.
			err = fmt.Errorf("number format %d is malformed", id)
		}
	}()
	if s.custom == nil {
		s.custom = map[int]meaning{}
	}
	const longestCode = 1024 // Excel allows 255 characters.
	if len(code) > longestCode || len(s.custom) == mostStyles {
		return fmt.Errorf("number format %d is past what a workbook can hold", id)
	}
	s.custom[id] = meaningOf(code)
	return nil
}

func (s *styles) resolve() {
	for _, id := range s.formats {
		m, ok := s.custom[id]
		if !ok {
			m = builtIn(id)
		}
		s.meanings = append(s.meanings, m)
	}
	s.custom, s.formats = nil, nil
}

// meaning reports false for a style that is not there. The first need not be.
func (s *styles) meaning(style int) (meaning, bool) {
	if style < len(s.meanings) {
		return s.meanings[style], true
	}
	return plainNumber, style == 0
}

// builtIn covers the formats that a workbook need not spell out, with the East Asian
// and Thai ones. Those that are a date in one language and a time in another count as dates.
func builtIn(id int) meaning {
	switch id {
	case 18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80:
		return clock
	case 22, 77:
		return dateAndClock
	case 46, 79:
		return elapsed
	}
	if id >= 14 && id <= 17 || id >= 27 && id <= 36 || id >= 50 && id <= 58 || id >= 71 && id <= 74 || id == 81 {
		return date
	}
	return plainNumber
}

// meaningOf reads the section of a format that positive numbers take.
func meaningOf(code string) (m meaning) {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return plainNumber
	}
	months := false // or minutes, beside hours or seconds
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeElapsedDateTimes:
			return elapsed
		case nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder, nfp.TokenTypeDigitalPlaceHolder, nfp.TokenTypeGeneral:
			if m == plainNumber && !months { // Letters that follow digits are a unit.
				return plainNumber
			}
		case nfp.TokenTypeDateTimes:
			switch letters := strings.ToLower(token.TValue); {
			case strings.ContainsAny(letters, "hs/"):
				m |= clock
			case letters == "m" || letters == "mm":
				months = true
			case strings.ContainsAny(letters, "ymd"):
				m |= date
			}
		}
	}
	if m == plainNumber && months {
		return date
	}
	return m
}
