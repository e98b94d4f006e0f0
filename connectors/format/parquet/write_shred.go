package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	arrowipc "github.com/rowdiff/rowdiff/connectors/format/arrow"
	"github.com/rowdiff/rowdiff/stream/value"
)

var errFarTimestamp = errors.New("has a timestamp too far from 1970 to count in milliseconds")

// shredder takes the values of a column, or of a part of one, apart into levels and plain values.
type shredder struct {
	kind  value.Kind
	unit  value.Unit
	width int
	scale int

	// The page being built, if this is a leaf.
	definitions, repetitions, values []byte
	booleans                         int

	place    // with the levels of a value that is not NULL
	name     string
	physical format.Type
	children []*shredder
	chunk    pendingChunk
}

// add appends a value that starts at a repetition level, and returns about how many bytes it took.
func (s *shredder) add(v *value.Value, repetition uint8) (int, error) {
	switch {
	case v.Kind == value.Null:
		return s.mark(s.definition-1, repetition), nil
	case s.kind == value.Struct:
		return s.addFields(v, repetition)
	case s.kind.Nested():
		return s.addMembers(v, repetition)
	}
	s.addLevels(s.definition, repetition)
	start, word := len(s.values), uint64(v.Int)
	switch s.kind {
	case value.Bool:
		if s.booleans&7 == 0 {
			s.values = append(s.values, 0)
		}
		s.values[s.booleans>>3] |= byte(word&1) << (s.booleans & 7)
		s.booleans++
		return 2, nil
	case value.Text, value.Binary:
		return s.addBytes(v)
	case value.Decimal:
		if s.width > 8 || v.Bytes != nil || int(v.Aux) != s.scale {
			s.addDecimal(v)
			return 1 + s.width, nil
		}
	case value.Float:
		if s.width == 4 {
			word = uint64(math.Float32bits(float32(math.Float64frombits(word))))
		}
	case value.Time, value.Timestamp, value.Duration:
		ticks, fits := v.Ticks(s.unit)
		if !fits {
			return 0, errFarTimestamp
		}
		word = uint64(ticks)
	}
	s.values = binary.LittleEndian.AppendUint64(s.values, word)
	s.values = s.values[:start+s.width]
	return 1 + s.width, nil
}

func (s *shredder) addLevels(definition, repetition uint8) {
	s.definitions = append(s.definitions, definition)
	if s.repetition > 0 {
		s.repetitions = append(s.repetitions, repetition)
	}
}

// mark tells every leaf below of a NULL or an empty list, by the level at which values stop.
func (s *shredder) mark(definition, repetition uint8) (size int) {
	if s.children == nil {
		s.addLevels(definition, repetition)
		return 2
	}
	for _, child := range s.children {
		size += child.mark(definition, repetition)
	}
	return size
}

func (s *shredder) addBytes(v *value.Value) (int, error) {
	s.values = append(s.values, 0, 0, 0, 0)
	start := len(s.values)
	if s.kind == value.Text {
		s.values = arrowipc.AppendStoredText(s.values, v)
	} else {
		s.values = append(s.values, v.Bytes...)
	}
	size := len(s.values) - start
	binary.LittleEndian.PutUint32(s.values[start-4:], uint32(size))
	return 5 + size, nil
}

func (s *shredder) addDecimal(v *value.Value) {
	start := len(s.values)
	s.values = value.AppendUnscaled(s.values, v, max(8, s.width))
	cell := s.values[start:]
	// A negative scale is multiplied out. Two's complement needs no care for the sign.
	for range s.scale - int(v.Aux) {
		var carry uint64
		for rest := cell; len(rest) > 0; rest = rest[8:] {
			high, low := bits.Mul64(binary.LittleEndian.Uint64(rest), 10)
			low, over := bits.Add64(low, carry, 0)
			binary.LittleEndian.PutUint64(rest, low)
			carry = high + over
		}
	}
	if s.physical == format.FixedLenByteArray {
		slices.Reverse(cell)
	}
	s.values = s.values[:start+s.width]
}

func (s *shredder) addFields(v *value.Value, repetition uint8) (size int, err error) {
	rest := v.Bytes
	for _, child := range s.children {
		var member value.Value
		member, rest = arrowipc.Member(v, rest, child.name)
		n, err := child.add(&member, repetition)
		if err != nil {
			return 0, err
		}
		size += n
	}
	return size, nil
}

func (s *shredder) addMembers(v *value.Value, repetition uint8) (size int, err error) {
	if len(v.Bytes) == 0 {
		return s.mark(s.definition, repetition), nil
	}
	for rest := v.Bytes; len(rest) > 0; repetition = s.repetition + 1 {
		for i, child := range s.children {
			var member value.Value
			if member, rest = value.NextNested(rest); s.kind == value.Map && i == 0 && member.Kind == value.Null {
				return 0, arrowipc.ErrNullKey
			}
			n, err := child.add(&member, repetition)
			if err != nil {
				return 0, err
			}
			size += 1 + n
		}
	}
	return size, nil
}

// held returns the bytes that a leaf's buffers keep from one page to the next.
func (s *shredder) held() int { return cap(s.definitions) + cap(s.repetitions) + cap(s.values) }

func (s *shredder) reset(free bool) {
	if free {
		s.definitions, s.repetitions, s.values = nil, nil, nil
	}
	s.definitions, s.repetitions, s.values, s.booleans = s.definitions[:0], s.repetitions[:0], s.values[:0], 0
}
