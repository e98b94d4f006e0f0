package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/stream"
)

// plainDictionary is the older name both for PLAIN in a dictionary and for the indexes into one.
const plainDictionary format.Encoding = 2

var (
	errFewValues  = errors.New("a page has fewer values than it claims")
	errMoreValues = errors.New("a page has more values than it claims")
)

// checkPadding looks at what follows the last value. Some writers leave zeros there.
func checkPadding(rest []byte) error {
	if len(bytes.TrimLeft(rest, "\x00")) > 0 {
		return errMoreValues
	}
	return nil
}

// cutPrefixed splits off bytes that have a 4-byte length before them.
func cutPrefixed(data []byte) (front, rest []byte, ok bool) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], true
}

// decodeValues returns n values as cells of the leaf's type, each with a 4-byte length
// before it if they vary. Those lengths are left for their reader to check.
func (l *leaf) decodeValues(memory *lease, encoding format.Encoding, src []byte, n int) ([]byte, error) {
	plain, err := l.toPlain(memory, encoding, src, n)
	if err != nil {
		return nil, err
	}
	if size := int64(n) * int64(l.size); size > int64(len(plain)) {
		return nil, errFewValues
	} else if l.size > 0 {
		if err := checkPadding(plain[size:]); err != nil {
			return nil, err
		}
		plain = plain[:size]
	}
	cells, err := l.toCells(memory, plain, n)
	if err == nil && l.calendar != nil {
		err = l.calendar.Rebase(cells)
	}
	return cells, err
}

func (l *leaf) toPlain(memory *lease, encoding format.Encoding, src []byte, n int) ([]byte, error) {
	switch physical := l.physical; {
	case encoding == format.Plain:
		return src, nil
	case encoding == format.RLE && physical == format.Boolean:
		return decodeBooleanRuns(memory, src, n)
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		return decodeDeltaInts(memory, src, n, l.size)
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray,
		encoding == format.DeltaByteArray && (physical == format.ByteArray || physical == format.FixedLenByteArray):
		return decodeDeltaBytes(memory, src, n, encoding == format.DeltaByteArray, l.size)
	case encoding == format.ByteStreamSplit && l.size > 0:
		return joinStreams(memory, src, n, l.size)
	}
	return nil, fmt.Errorf("%s values cannot have the encoding %s (%d)", l.physical, encoding, encoding)
}

func decodeBooleanRuns(memory *lease, src []byte, n int) ([]byte, error) {
	data, _, ok := cutPrefixed(src)
	if !ok {
		return nil, errFewValues
	}
	bitmap, err := memory.allocate((int64(n) + 7) / 8)
	if err != nil {
		return nil, err
	}
	_, err = (&runs{data: data, width: 1}).readBitmap(bitmap, n)
	return bitmap, err
}

func decodeDeltaInts(memory *lease, src []byte, n, size int) ([]byte, error) {
	out, err := memory.allocate(int64(n) * int64(size))
	switch {
	case err != nil:
	case size == 4:
		_, err = decodeDeltas(stream.As[int32](out), src)
	default:
		_, err = decodeDeltas(stream.As[int64](out), src)
	}
	return out, err
}

func joinStreams(memory *lease, src []byte, n, size int) ([]byte, error) {
	if int64(len(src)) != int64(n)*int64(size) {
		return nil, errors.New("the size of a page does not fit its count of values")
	}
	out, err := memory.allocate(int64(len(src)))
	if err != nil {
		return nil, err
	}
	var split bytestreamsplit.Encoding
	switch size {
	case 4:
		_, err = split.DecodeFloat(stream.As[float32](out), src)
	case 8:
		_, err = split.DecodeDouble(stream.As[float64](out), src)
	default:
		for k := range size {
			for i, b := range src[k*n:][:n] {
				out[i*size+k] = b
			}
		}
	}
	return out, err
}
