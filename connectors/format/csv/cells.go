package csv

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// The loops here run for every cell of a file, and bounds checks were half of their cost. They rely on
// the grid's bounds, which rise and lie in its data, and on the stream.Slack after every buffer.

// fields returns the address of the bounds of the column's field in a row, and the distance to those in the next.
func (c *column) fields(row int) (first unsafe.Pointer, stride int) {
	width := len(c.info.Fields)
	return unsafe.Pointer(&c.bounds[row*width+c.Column.Index]), 4 * width
}

// fieldBytes returns the size of all the column's fields, as they are written.
func (c *column) fieldBytes() int {
	if c.grid.rows == 0 {
		return 0
	}
	first, stride := c.fields(0)
	size := int32(-c.grid.rows)
	for at, end := 0, stride*c.grid.rows; at < end; at += stride {
		bounds := (*[2]int32)(unsafe.Add(first, at))
		size += bounds[1] - bounds[0]
	}
	return int(size)
}

// copyPlain copies cells from a row on, up to the first that is quoted or long, and
// returns that row. values must have room for fieldBytes.
func (c *column) copyPlain(parts *stream.Parts, values []byte, offsets []int32, row int) (stop int, out []byte) {
	first, stride := c.fields(row)
	copied, anyEmpty := copyFields(unsafe.Pointer(unsafe.SliceData(values)), offsets[row:], unsafe.Pointer(unsafe.SliceData(c.grid.data)), first, stride, c.quote, c.last)
	stop = row + copied
	for ; anyEmpty && row < stop; row++ { // An empty cell, which is NULL, costs no branch.
		empty := uint32(offsets[row+1]-offsets[row]-1) >> 31
		parts.Valid[row>>3] ^= byte(empty) << (row & 7)
		parts.Nulls += int(empty)
	}
	return stop, values[:offsets[stop]]
}

// copyFields is the loop of copyPlain. It writes from offsets[0] on, and fills in the other offsets.
func copyFields(values unsafe.Pointer, offsets []int32, data, first unsafe.Pointer, stride int, quote byte, last bool) (rows int, anyEmpty bool) {
	used, ends, at, sizes := int(offsets[0]), offsets[1:], 0, 0
	for row := range ends {
		bounds := (*[2]int32)(unsafe.Add(first, at))
		from := int(bounds[0]) + 1
		cell, size := (*[2][16]byte)(unsafe.Add(data, from)), int(bounds[1])-from
		if last && size > 0 && *(*byte)(unsafe.Add(data, from+size-1)) == '\r' {
			size--
		}
		if size > stream.Slack || cell[0][0] == quote {
			return row, sizes < 0
		}
		to := (*[2][16]byte)(unsafe.Add(values, used))
		to[0] = cell[0]
		to[1] = cell[1]
		used, at, sizes = used+size, at+stride, sizes|(size-1)
		ends[row] = int32(used)
	}
	return len(ends), sizes < 0
}

func (c *column) checkNumbers(parts *stream.Parts, offsets []int32) {
	if value.SawInteger.Within(c.Column.Allowed) && plainIntegers(parts, offsets[:parts.Rows+1]) {
		c.Seen |= value.SawInteger
		return
	}
	var seen value.Evidence
	for row := range parts.Rows {
		cell := parts.Values[offsets[row]:offsets[row+1]]
		e := shortNumber(cell)
		if e == 0 {
			if parts.Valid[row>>3]>>(row&7)&1 == 0 {
				continue
			}
			_, e = c.spelling(cell)
		}
		if seen |= e; !e.Within(c.Column.Allowed) {
			c.refuse(row, cell)
			break
		}
	}
	c.Seen |= seen
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// nonDigits returns the top bit of each byte of a word that is no digit.
func nonDigits(word uint64) uint64 {
	word ^= ones * '0'
	return (word | (word&^highs + ones*(0x80-10))) & highs
}

// plainIntegers reports whether a column has values, and all are digits with no leading zero.
// A NULL's cell must be empty.
func plainIntegers(parts *stream.Parts, offsets []int32) bool {
	all := parts.Values
	for rest := all; len(rest) > 0; rest = rest[min(8, len(rest)):] {
		if others := nonDigits(binary.LittleEndian.Uint64(rest[:8])); others != 0 && bits.TrailingZeros64(others)/8 < len(rest) {
			return false
		}
	}
	padded, empty, from, cells := int32(0), 0, offsets[0], unsafe.Pointer(unsafe.SliceData(all))
	for _, to := range offsets[1:] {
		// Both numbers are negative only for a cell that starts with a zero and goes on.
		padded |= (int32(*(*byte)(unsafe.Add(cells, from))) - '1') & (from + 1 - to)
		empty, from = empty+int(uint32(to-from-1)>>31), to
	}
	return len(all) > 0 && padded >= 0 && empty == parts.Nulls
}

// shortNumber is value.ClassifyNumber for up to eight digits with at most a point
// among them, which it reads as one word. It returns 0 for anything else.
func shortNumber(cell []byte) value.Evidence {
	if uint(len(cell)-1) >= 8 {
		return 0
	}
	others := nonDigits(binary.LittleEndian.Uint64(cell[:8])) & (highs >> (64 - 8*len(cell)))
	digits := min(bits.TrailingZeros64(others)/8, len(cell))
	switch {
	case digits == 0 || cell[0] == '0' && digits > 1:
		return 0
	case others == 0:
		return value.SawInteger
	case others&(others-1) == 0 && cell[digits] == '.':
		return value.SawFraction
	}
	return 0
}
