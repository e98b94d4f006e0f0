package parquet

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// addVector appends some rows of a column whose cells are stored as they are, or nearly, and returns about how
// many bytes they took. For any other it does nothing and returns 0. Its twin is add.
func (s *shredder) addVector(v *stream.Vector) int {
	start, t := len(s.values), v.Type
	switch {
	case t.Kind != s.kind:
		return 0
	case t.Kind == value.Bool:
		s.addBits(v.Values, s.addDefinitions(v))
		return 2 * v.Rows
	case t.Kind == value.Binary || t.Kind == value.Text && allUTF8(v):
		s.addCells(v, s.addDefinitions(v))
	case (v.Width == 4 || v.Width == 8) && t.Unit == s.unit && t.Scale == s.scale:
		s.addWords(v, s.addDefinitions(v))
	default:
		return 0
	}
	return v.Rows + len(s.values) - start
}

// addDefinitions appends and returns a level for each row: 1, or 0 for a NULL.
func (s *shredder) addDefinitions(v *stream.Vector) []byte {
	start := len(s.definitions)
	s.definitions = slices.Grow(s.definitions, v.Rows+7)[:start+v.Rows]
	levels := s.definitions[start:]
	const ones = 0x0101010101010101
	for row := 0; row < len(levels); row += 8 {
		word := uint64(ones)
		if v.Valid != nil { // Each byte keeps its own bit, and the sum carries that to its top.
			word = (uint64(v.Valid[row>>3])*ones&0x8040201008040201 + 0x7F*ones) >> 7 & ones
		}
		binary.LittleEndian.PutUint64(levels[row:row+8], word)
	}
	return levels
}

func (s *shredder) addBits(cells, defined []byte) {
	// The last byte may be partly filled, so it is taken up again.
	count, values := s.booleans, slices.Grow(s.values, len(cells)/8+1)
	var word uint64
	if count&7 != 0 {
		word, values = uint64(values[len(values)-1]), values[:len(values)-1]
	}
	for row := 0; row < len(defined); {
		const ones = 0x0101010101010101
		before := count & 7
		if row+8 <= len(defined) && binary.LittleEndian.Uint64(defined[row:]) == ones {
			// The product gathers the lowest bit of each byte.
			word |= binary.LittleEndian.Uint64(cells[row:]) & ones * 0x0102040810204080 >> 56 << before
			row, count = row+8, count+8
			values, word = append(values, byte(word)), word>>8
			continue
		}
		word |= uint64(cells[row]&defined[row]) << before
		if row, count = row+1, count+int(defined[row]); count&7 < before {
			values, word = append(values, byte(word)), 0
		}
	}
	if count&7 != 0 {
		values = append(values, byte(word))
	}
	s.values, s.booleans = values, count
}

// addWords appends cells of four or eight bytes, or the lower halves of those.
func (s *shredder) addWords(v *stream.Vector, defined []byte) {
	if v.Valid == nil && v.Width == s.width {
		s.values = append(s.values, v.Values...)
		return
	}
	at, cells, step, width := len(s.values), v.Values, v.Width, s.width
	out := slices.Grow(s.values, len(defined)*width+8)
	for row, level := range defined {
		binary.LittleEndian.PutUint64(out[at:at+8], binary.LittleEndian.Uint64(cells[row*step:row*step+8]))
		at += width * int(level)
	}
	s.values = out[:at]
}

func (s *shredder) addCells(v *stream.Vector, defined []byte) {
	at, cells, offsets := len(s.values), v.Values, v.Offsets[:len(defined)+1]
	out := slices.Grow(s.values, 4*len(defined)+len(cells)+stream.Slack)
	out = out[:cap(out)]
	for row, level := range defined {
		cell := cells[offsets[row]:offsets[row+1]]
		if binary.LittleEndian.PutUint32(out[at:], uint32(len(cell))); len(cell) <= stream.Slack {
			stream.MoveShort(out[at+4:], cell)
		} else {
			copy(out[at+4:], cell)
		}
		at += (4 + len(cell)) * int(level)
	}
	s.values = out[:at]
}

// allUTF8 reports whether every cell is valid, which is so if they are together and none starts within a character.
func allUTF8(v *stream.Vector) bool {
	for _, at := range v.Offsets {
		if int(at) < len(v.Values) && !utf8.RuneStart(v.Values[at]) {
			return false
		}
	}
	return utf8.Valid(v.Values)
}
