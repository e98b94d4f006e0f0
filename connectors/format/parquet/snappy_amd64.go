//go:build !purego

package parquet

import (
	"encoding/binary"
	"errors"
)

// Snappy turns a column of numbers or short strings into literals and copies of a few
// bytes each, in an order that a processor cannot predict. The library branches on the
// kind and length of each, and took over 60% of the time to read such a file. The loop
// in assembly treats both kinds as one wide move from an address that it picks without
// a branch.

var errSnappy = errors.New("its data does not decompress")

// The kinds of element, in the low two bits of the tag that starts one.
const (
	snappyLiteral = iota
	snappyCopy1
	snappyCopy2
	snappyCopy4
)

// snappyTags describes each tag to the assembly. An element's distance back is the two
// bytes after its tag, ANDed with mask and ORed with high.
type snappyTags struct{ mask, high, length [256]uint32 }

// snappyTable never changes.
var snappyTable = newSnappyTags()

func newSnappyTags() *snappyTags {
	const rare = 255 // a length that makes the assembly stop
	t := new(snappyTags)
	for tag := range uint32(256) {
		t.length[tag] = tag>>2 + 1
		switch tag & 3 {
		case snappyLiteral:
			t.high[tag] = 64 // As if it were a copy from too far back to overlap.
			if tag>>2 >= 60 {
				t.length[tag] = rare
			}
		case snappyCopy1:
			t.mask[tag], t.high[tag], t.length[tag] = 0xFF, tag>>5<<8, tag>>2&7+4
		case snappyCopy2:
			t.mask[tag] = 0xFFFF
		case snappyCopy4:
			t.length[tag] = rare
		}
	}
	return t
}

// snappyMargin is more than snappyElements reads or writes from the start of an element.
const snappyMargin = 96

// snappyElements decodes from src[in] to dst[out] until either reaches its end, which must
// be snappyMargin short of the real one. It also stops before a rare or damaged element.
//
//go:noescape
func snappyElements(tags *snappyTags, dst, src *byte, out, in, outEnd, inEnd int) (nextOut, nextIn int)

// decodeSnappy decompresses a block whose header has the length of dst.
func decodeSnappy(dst, src []byte) error {
	const stint = 256 << 10 // The scheduler cannot interrupt assembly.
	_, in := binary.Uvarint(src)
	out := 0
	for in < len(src) {
		if outEnd, inEnd := min(len(dst)-snappyMargin, out+stint), len(src)-snappyMargin; out < outEnd && in < inEnd {
			out, in = snappyElements(snappyTable, &dst[0], &src[0], out, in, outEnd, inEnd)
		}
		written, read := snappyElement(dst, out, src[in:])
		if written == 0 {
			return errSnappy
		}
		out, in = out+written, in+read
	}
	if out != len(dst) {
		return errPageSize
	}
	return nil
}

// snappyElement decodes the element at the start of src. It writes nothing if that is damaged.
func snappyElement(dst []byte, out int, src []byte) (written, read int) {
	tag := int(src[0])
	length, extra := tag>>2+1, [...]int{max(0, tag>>2-59), 1, 2, 4}[tag&3]
	if read = 1 + extra; read > len(src) {
		return 0, 0
	}
	number := 0
	for i := extra; i > 0; i-- {
		number = number<<8 | int(src[i])
	}
	switch tag & 3 {
	case snappyLiteral:
		if extra > 0 {
			length = number + 1
		}
		if length > len(src)-read || length > len(dst)-out {
			return 0, 0
		}
		return copy(dst[out:], src[read:read+length]), read + length
	case snappyCopy1:
		length, number = tag>>2&7+4, tag>>5<<8|number
	}
	if number == 0 || number > out || length > len(dst)-out {
		return 0, 0
	}
	for written < length { // A copy that overlaps itself repeats.
		written += copy(dst[out+written:out+length], dst[out-number:out+written])
	}
	return written, read
}
