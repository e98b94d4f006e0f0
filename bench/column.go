package bench

import (
	"strconv"
	"time"
)

// kind is the type of a column.
type kind uint8

const (
	integer kind = iota
	float
	boolean
	date      // days since 1970
	timestamp // microseconds since 1970, in whole seconds and with no zone
	text
)

// column is one column of a table, with its cells for the rows at hand.
type column struct {
	name string
	kind kind
	// few marks text with few distinct values, which a format may put in a dictionary.
	few bool
	// nullable marks text in which an empty cell stands for NULL.
	nullable bool

	// One of these makes a row's cell: makeFloat, makeText, or makeInt for any other kind.
	makeInt   func(*row) int64
	makeFloat func(*row) float64
	makeText  func([]byte, *row) []byte

	ints    []int64
	floats  []float64
	chars   []byte
	offsets []int32 // into chars, from 0
}

// fill replaces the cells, and returns their size.
func (c *column) fill(rows []row) int {
	c.ints, c.floats, c.chars, c.offsets = c.ints[:0], c.floats[:0], c.chars[:0], append(c.offsets[:0], 0)
	switch c.kind {
	case text:
		for i := range rows {
			c.chars = c.makeText(c.chars, &rows[i])
			c.offsets = append(c.offsets, int32(len(c.chars)))
		}
		return len(c.chars)
	case float:
		for i := range rows {
			c.floats = append(c.floats, c.makeFloat(&rows[i]))
		}
	default:
		for i := range rows {
			c.ints = append(c.ints, c.makeInt(&rows[i]))
		}
	}
	return len(rows) * [...]int{integer: 8, float: 8, boolean: 1, date: 4, timestamp: 8}[c.kind]
}

func (c *column) text(i int) []byte { return c.chars[c.offsets[i]:c.offsets[i+1]] }

func (c *column) isNull(i int) bool { return c.nullable && c.offsets[i] == c.offsets[i+1] }

// appendCell spells a cell as text formats do, with no quotes or escapes.
func (c *column) appendCell(dst []byte, i int) []byte {
	switch c.kind {
	case integer:
		return strconv.AppendInt(dst, c.ints[i], 10)
	case float:
		return appendFloat(dst, c.floats[i])
	case boolean:
		return strconv.AppendBool(dst, c.ints[i] != 0)
	case date:
		return appendDate(dst, time.Unix(c.ints[i]*secondsPerDay, 0).UTC())
	case timestamp:
		t := time.UnixMicro(c.ints[i]).UTC()
		return appendClock(append(appendDate(dst, t), ' '), t)
	default:
		return append(dst, c.text(i)...)
	}
}

// appendFloat writes whole cents with two places, which needs no search for the shortest spelling.
func appendFloat(dst []byte, f float64) []byte {
	if cents := int64(f*100 + 0.5); cents >= 0 && float64(cents)/100 == f {
		return appendPair(append(strconv.AppendInt(dst, cents/100, 10), '.'), int(cents%100))
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

const secondsPerDay = 24 * 60 * 60

// appendDate and appendClock spare the parsing of a layout for every cell.
func appendDate(dst []byte, t time.Time) []byte {
	year, month, day := t.Date()
	dst = appendPair(appendPair(dst, year/100), year%100)
	return appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
}

func appendClock(dst []byte, t time.Time) []byte {
	hour, minute, second := t.Clock()
	return appendPair(append(appendPair(append(appendPair(dst, hour), ':'), minute), ':'), second)
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// appendPadded writes n with zeros in front, up to a width.
func appendPadded(dst []byte, n uint64, width int) []byte {
	for rest := n; rest >= 10; rest /= 10 {
		width--
	}
	for range width - 1 {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, n, 10)
}
