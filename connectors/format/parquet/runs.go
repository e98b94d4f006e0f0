package parquet

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/rowdiff/rowdiff/stream"
)

var errRuns = errors.New("a page has damaged levels or dictionary indexes")

// runs decodes the hybrid of repeated and bit-packed runs that holds levels and
// dictionary indexes. It stops and resumes anywhere, so indexes go straight into a batch.
type runs struct {
	data  []byte // with the pool's slack behind it
	width int    // in bits, up to 32

	repeats int // left in a repeated run
	value   int32
	packed  int // left in a bit-packed run, from the start of data

	group [8]int32 // unpacked, when fewer than 8 were wanted
	spare int      // left at the end of group
}

// unpack reads bit-packed values. The library takes whole words, so it is shown the slack too.
func unpack[T int32 | int64](dst []T, src []byte, width int) {
	bitpack.Unpack(dst, src[:len(src)+stream.Slack], uint(width))
}

// start reads the header of the next run.
func (r *runs) start() error {
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header > math.MaxUint32 {
		return errRuns
	}
	r.data = r.data[n:]
	count := int64(header >> 1)
	switch size := (r.width + 7) / 8; {
	case header&1 == 1 && r.width == 0:
		r.repeats, r.value = int(min(8*count, math.MaxInt32)), 0
	case header&1 == 1: // Some writers leave out the padding of the last run.
		r.packed = int(min(8*count, 8*int64(len(r.data))/int64(r.width), math.MaxInt32&^7))
	case size > len(r.data):
		return errRuns
	default:
		value := loadBits(r.data, 0) & (1<<(8*size) - 1)
		if value>>r.width != 0 {
			return errRuns
		}
		r.repeats, r.value, r.data = int(count), int32(value), r.data[size:]
	}
	return nil
}

func (r *runs) skipPacked(n int) {
	r.packed -= n
	r.data = r.data[(n*r.width+7)/8:]
}

// read fills dst with the next values.
func (r *runs) read(dst []int32) error {
	for len(dst) > 0 {
		n := 0
		switch {
		case r.spare > 0:
			n = copy(dst, r.group[len(r.group)-r.spare:])
			r.spare -= n
		case r.repeats > 0:
			n = min(r.repeats, len(dst))
			for i := range dst[:n] {
				dst[i] = r.value
			}
			r.repeats -= n
		case r.packed >= 8 && len(dst) >= 8:
			n = min(r.packed, len(dst)) &^ 7
			unpack(dst[:n], r.data, r.width)
			r.skipPacked(n)
		case r.packed > 0:
			r.spare = min(r.packed, len(r.group))
			unpack(r.group[len(r.group)-r.spare:], r.data, r.width)
			r.skipPacked(r.spare)
		default:
			if err := r.start(); err != nil {
				return err
			}
		}
		dst = dst[n:]
	}
	return nil
}

// readLevels fills dst with values of at most 8 bits.
func (r *runs) readLevels(dst []byte) error {
	var block [512]int32
	for len(dst) > 0 {
		part := block[:min(len(block), len(dst))]
		if err := r.read(part); err != nil {
			return err
		}
		for i, level := range part {
			dst[i] = byte(level)
		}
		dst = dst[len(part):]
	}
	return nil
}

// readBitmap reads all of n one-bit values, and counts the zeros.
func (r *runs) readBitmap(dst []byte, n int) (zeros int, err error) {
	setAll(dst)
	for done := 0; done < n; {
		if err := r.start(); err != nil {
			return 0, err
		}
		count := min(r.packed+r.repeats, n-done)
		if r.packed > 0 {
			zeros += copyZeros(dst, done, r.data, 0, count)
			r.skipPacked(r.packed)
		} else if r.value == 0 {
			zeros += copyZeros(dst, done, nil, 0, count)
		}
		r.repeats = 0
		done += count
	}
	return zeros, nil
}

// allOnes reports whether one-bit runs start with n ones in a single run.
func allOnes(data []byte, n int) bool {
	r := runs{data: data, width: 1}
	return r.start() == nil && r.value == 1 && r.repeats >= n
}
