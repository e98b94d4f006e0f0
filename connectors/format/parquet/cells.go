package parquet

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

var errDecimal = errors.New("a decimal has more digits than its type allows")

// toCells converts n PLAIN values to the layout of the leaf's type, which most have already.
func (l *leaf) toCells(memory *lease, plain []byte, n int) ([]byte, error) {
	width := l.typ.Width()
	switch {
	case l.typ.Kind == value.Null:
		return nil, errors.New("it has values, though its type allows only NULL")
	case width == 0 && l.size > 0:
		return l.withLengths(memory, plain, n)
	case width == 0, width == l.size && l.physical != format.FixedLenByteArray:
		return plain, nil
	case l.physical == format.Boolean && (n+7)/8 > len(plain):
		return nil, errFewValues
	}
	cells, err := memory.allocate(int64(n) * int64(width))
	if err != nil {
		return nil, err
	}
	switch {
	case l.physical == format.Boolean:
		expandBits(cells, plain)
	case l.physical == format.Int96:
		fromInt96(stream.As[[2]uint64](cells), plain)
	case l.special != 0:
		fromInt128(stream.As[[4]uint64](cells), stream.As[[2]uint64](plain), l.special == storedInt128)
	case l.typ.Kind == value.Float:
		for i := range n {
			binary.LittleEndian.PutUint32(cells[4*i:], math.Float32bits(value.FromHalf(binary.LittleEndian.Uint16(plain[2*i:]))))
		}
	case l.typ.Kind == value.Uint:
		widen(stream.As[int64](cells), stream.As[uint32](plain), 1)
	case l.physical == format.Int32:
		widen(stream.As[int64](cells), stream.As[int32](plain), width/8)
	case l.physical == format.Int64:
		widen(stream.As[int64](cells), stream.As[int64](plain), width/8)
	case l.size > 0 && l.size <= 8 && width == 8:
		fromShortDecimals(stream.As[int64](cells), plain, l.size)
	default:
		err = fromDecimals(cells, width, plain, l.size)
	}
	return cells, err
}

// withLengths turns values of one size into cells that may vary.
func (l *leaf) withLengths(memory *lease, plain []byte, n int) ([]byte, error) {
	const uuidLength = 36
	length := l.size
	if l.special == storedUUID {
		length = uuidLength
	}
	out, err := memory.allocate(int64(n) * (4 + int64(length)))
	if err != nil {
		return nil, err
	}
	for out = out[:0]; len(plain) > 0; plain = plain[l.size:] {
		out = binary.LittleEndian.AppendUint32(out, uint32(length))
		if l.special != storedUUID {
			out = append(out, plain[:l.size]...)
			continue
		}
		out = value.AppendUUID(out, plain)
	}
	return out, nil
}

// widen extends each integer to a number of 64-bit words.
func widen[T int32 | uint32 | int64](dst []int64, src []T, words int) {
	for i, n := range src {
		dst[i*words] = int64(n)
		for k := 1; k < words; k++ {
			dst[i*words+k] = int64(n) >> 63
		}
	}
}

func fromInt128(dst [][4]uint64, src [][2]uint64, signed bool) {
	for i, n := range src {
		var sign uint64
		if signed {
			sign = uint64(int64(n[1]) >> 63)
		}
		dst[i] = [4]uint64{n[0], n[1], sign, sign}
	}
}

// fromInt96 reads the nanoseconds into a day, and then its Julian number.
func fromInt96(dst [][2]uint64, src []byte) {
	const julian1970 = 2440588
	for i := range dst {
		stored := src[12*i:][:12]
		seconds, nanos := value.FloorDiv(value.LoadInt(stored[:8]), 1e9)
		seconds += (value.LoadInt(stored[8:]) - julian1970) * value.SecondsPerDay
		dst[i] = [2]uint64{uint64(seconds), uint64(nanos)}
	}
}

// fromShortDecimals is fromDecimals for values of up to 8 bytes. It reads into the slack of src.
func fromShortDecimals(dst []int64, src []byte, size int) {
	unused := uint(64-8*size) & 63
	for i := range dst {
		dst[i] = int64(binary.BigEndian.Uint64(src[i*size:i*size+8])) >> unused
	}
}

// fromDecimals converts big-endian integers of one size, or with lengths if size is 0.
func fromDecimals(cells []byte, width int, src []byte, size int) error {
	for ; len(cells) > 0; cells = cells[width:] {
		var stored []byte
		if size > 0 {
			stored, src = src[:size], src[size:]
		} else if stored, src, _ = cutPrefixed(src); len(stored) == 0 {
			return errFewValues
		}
		for ; len(stored) > width; stored = stored[1:] {
			if int8(stored[0]) != int8(stored[1])>>7 {
				return errDecimal
			}
		}
		sign := uint64(int8(stored[0]) >> 7)
		for at := 0; at < width; at += 8 {
			word := sign
			if len(stored) >= 8 {
				word, stored = binary.BigEndian.Uint64(stored[len(stored)-8:]), stored[:len(stored)-8]
			} else {
				for _, b := range stored {
					word = word<<8 | uint64(b)
				}
				stored = nil
			}
			binary.LittleEndian.PutUint64(cells[at:], word)
		}
	}
	return checkPadding(src)
}
