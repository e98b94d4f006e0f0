package propose

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/strptime"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// commonFormats lists the formats to try. Of two that read the same text, the stricter is first.
func commonFormats() (formats []*strptime.Format) {
	sources := []string{"%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%a, %d %b %Y %H:%M:%S %z", "%a %b %d %H:%M:%S %Y"}
	for _, clock := range []string{"%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S%z", "%H:%M:%S.%f%z"} {
		sources = append(sources, "%Y-%m-%dT"+clock)
	}
	for _, date := range []string{
		"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",
		"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y",
		"%d/%m/%y", "%m/%d/%y", "%d-%m-%y", "%m-%d-%y", "%d.%m.%y", "%m.%d.%y",
		"%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y", "%b %d %Y",
	} {
		for _, clock := range []string{"", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M:%S%z", " %H:%M:%S.%f%z", " %I:%M %p", " %I:%M:%S %p"} {
			sources = append(sources, date+clock)
		}
	}
	for _, source := range sources {
		if format, err := strptime.Compile(source); err == nil {
			formats = append(formats, format)
		}
	}
	return formats
}

// twin returns a format with the day and the month in each other's place.
func twin(format *strptime.Format) string {
	return strings.NewReplacer("%d", "%m", "%m", "%d").Replace(format.Source)
}

// dateClues are the formats under which some text is the date that it faces. They are
// nil for a column that is not text on one side and dates on the other.
type dateClues struct {
	// side is the one with the text.
	side    stream.Side
	formats []*strptime.Format
	fits    []bool
}

func newDateClues(c *plan.Column, schemas [2]plan.Schema, formats []*strptime.Format) *dateClues {
	untyped := func(side stream.Side) bool { return schemas[side].Fields[c.Sides[side].Index].Untyped }
	for _, side := range stream.Sides() {
		// A format turns an untyped column into text: its digits, but also its ISO dates.
		own, other := c.Sides[side].Type.Kind, c.Sides[side.Other()].Type.Kind
		text := own == value.Text || own == value.Number && untyped(side) && len(c.Sides[side].Steps) == 0
		if text && other.Instant() && !untyped(side.Other()) && c.Rule.Format == nil {
			return &dateClues{side, formats, make([]bool, len(formats))}
		}
	}
	return nil
}

func (d *dateClues) note(c *plan.Column, cleaned [2][]byte) {
	if d == nil || cleaned[stream.Source] == nil || cleaned[stream.Target] == nil {
		return
	}
	var v value.Value
	if v.Load(&c.Sides[d.side.Other()].Type, cleaned[d.side.Other()]); v.Kind == value.Date {
		v.Int *= value.SecondsPerDay
	}
	want, _ := v.Ticks(value.Micro)
	text := bytes.TrimSpace(cleaned[d.side])
	// A row that a known format explains is not skipped, or the clues would depend on the order of the rows.
	for i, format := range d.formats {
		if !d.fits[i] {
			micros, ok := format.Parse(text)
			d.fits[i] = ok && micros == want
		}
	}
}

// candidates returns the formats that fit some row, and their twins.
func (d *dateClues) candidates() (formats []*strptime.Format) {
	if d == nil {
		return nil
	}
	for i, format := range d.formats {
		swapped := twin(format)
		other := slices.IndexFunc(d.formats, func(f *strptime.Format) bool { return f.Source == swapped })
		if d.fits[i] || other >= 0 && d.fits[other] {
			formats = append(formats, format)
		}
	}
	return formats
}

// finerThanMicros reports whether text has a fraction with digits that parsing would drop.
func finerThanMicros(text []byte) bool {
	point := bytes.LastIndexByte(text, '.')
	if point < 0 {
		return false
	}
	rest := text[point+1:]
	digits := rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]
	return len(bytes.TrimRight(digits, "0")) > 6
}
