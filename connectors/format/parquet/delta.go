package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/rowdiff/rowdiff/stream"
)

var errDelta = errors.New("a delta-encoded page is damaged")

// varints reads numbers from the front of a buffer. Once one is damaged, all are 0.
type varints struct {
	rest    []byte
	damaged bool
}

func (v *varints) unsigned() uint64 {
	n, size := binary.Uvarint(v.rest)
	if v.damaged = v.damaged || size <= 0; v.damaged {
		return 0
	}
	v.rest = v.rest[size:]
	return n
}

func (v *varints) signed() int64 {
	n := v.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// decodeDeltas fills dst from DELTA_BINARY_PACKED data, and returns what follows it.
// Deltas are summed in 64 bits whatever the type, since some writers give 32-bit
// values deltas of 33 bits.
func decodeDeltas[T int32 | int64](dst []T, src []byte) (rest []byte, err error) {
	const largestBlock = 1 << 24
	in := varints{rest: src}
	blockSize, parts, total, last := in.unsigned(), in.unsigned(), in.unsigned(), in.signed()
	if in.damaged || total != uint64(len(dst)) || blockSize > largestBlock ||
		parts == 0 || parts > blockSize || blockSize%(8*parts) != 0 {
		return nil, errDelta
	}
	if len(dst) > 0 {
		dst[0], dst = T(last), dst[1:]
	}
	partSize := int(blockSize / parts)
	for len(dst) > 0 {
		least := in.signed()
		if in.damaged || int(parts) > len(in.rest) {
			return nil, errDelta
		}
		widths, packed := in.rest[:parts], in.rest[parts:]
		for ; len(widths) > 0 && len(dst) > 0; widths = widths[1:] {
			width, n := int(widths[0]), min(partSize, len(dst))
			if width > 64 || (n*width+7)/8 > len(packed) {
				return nil, errDelta
			}
			last = addDeltas(dst[:n], packed, width, last, least)
			dst, packed = dst[n:], packed[min(partSize*width/8, len(packed)):]
		}
		in.rest = packed
	}
	return in.rest, nil
}

func addDeltas[T int32 | int64](dst []T, packed []byte, width int, last, least int64) int64 {
	var block [64]int64
	for start := 0; start < len(dst); start += len(block) {
		deltas := block[:min(len(block), len(dst)-start)]
		if width > 0 {
			unpack(deltas, packed[start*width/8:], width)
		}
		for i, delta := range deltas {
			last += least + delta
			dst[start+i] = T(last)
		}
	}
	return last
}

// decodeDeltaBytes rewrites n byte arrays as PLAIN has them. Each is the given length
// of the one before, if prefixed is set, and then a suffix of its own.
func decodeDeltaBytes(memory *lease, src []byte, n int, prefixed bool, fixedSize int) ([]byte, error) {
	lengths, err := memory.allocate(8 * int64(n))
	if err != nil {
		return nil, err
	}
	prefixes, suffixes := stream.As[int32](lengths)[:n], stream.As[int32](lengths)[n:]
	if !prefixed {
		clear(prefixes)
	} else if src, err = decodeDeltas(prefixes, src); err != nil {
		return nil, err
	}
	if src, err = decodeDeltas(suffixes, src); err != nil {
		return nil, err
	}

	var size, stored, previous int64
	for i, suffix := range suffixes {
		prefix := int64(prefixes[i])
		length := prefix + int64(suffix)
		stored += int64(suffix)
		if prefix < 0 || suffix < 0 || prefix > previous || stored > int64(len(src)) || fixedSize > 0 && length != int64(fixedSize) {
			return nil, errDelta
		}
		size, previous = size+length, length
	}
	if err := checkPadding(src[stored:]); err != nil {
		return nil, err
	}
	if fixedSize == 0 {
		size += 4 * int64(n)
	}
	out, err := memory.allocate(size)
	if err != nil {
		return nil, err
	}
	out, before := out[:0], 0
	for i, suffix := range suffixes {
		if fixedSize == 0 {
			out = binary.LittleEndian.AppendUint32(out, uint32(prefixes[i]+suffix))
		}
		start := len(out)
		out = append(append(out, out[before:before+int(prefixes[i])]...), src[:suffix]...)
		before, src = start, src[suffix:]
	}
	return out, nil
}
