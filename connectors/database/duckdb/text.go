//go:build full

package duckdb

import (
	"bytes"
	"encoding/binary"
	"math/big"

	"github.com/rowdiff/rowdiff/stream/value"
)

// appendUUID reads a 128-bit integer whose top bit is flipped, so that it sorts as its text does.
func appendUUID(dst, item []byte) []byte {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], binary.LittleEndian.Uint64(item[8:])^1<<63)
	binary.BigEndian.PutUint64(id[8:], binary.LittleEndian.Uint64(item))
	return value.AppendUUID(dst, id[:])
}

// appendInterval reads months, days and microseconds.
func appendInterval(dst, item []byte) []byte {
	return value.AppendInterval(dst, value.LoadInt(item[:4]), value.LoadInt(item[4:8]), value.Exact{Coef: value.LoadInt(item[8:]), Exp: -6})
}

// appendTimeTZ writes what DuckDB and Postgres do, as in 12:00:00.5+05:30. The low 24 bits
// count down from the largest offset, and the rest are microseconds.
func appendTimeTZ(dst []byte, bits uint64) []byte {
	const largestOffset = 16*3600 - 1
	clock := value.OfTicks(value.Time, value.Micro, int64(bits>>24))
	dst = appendSixties(dst, clock.Int)
	if clock.Aux != 0 {
		dst = append(dst, '.')
		for rest, place := clock.Aux, int32(1e8); rest > 0; rest, place = rest%place, place/10 {
			dst = append(dst, '0'+byte(rest/place))
		}
	}
	sign, offset := byte('+'), largestOffset-int64(bits&(1<<24-1))
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendSixties(append(dst, sign), offset)
	return bytes.TrimSuffix(bytes.TrimSuffix(dst, []byte(":00")), []byte(":00"))
}

func appendSixties(dst []byte, seconds int64) []byte {
	h, m, s := byte(seconds/3600), byte(seconds/60%60), byte(seconds%60)
	return append(dst, '0'+h/10, '0'+h%10, ':', '0'+m/10, '0'+m%10, ':', '0'+s/10, '0'+s%10)
}

// appendBits reads a count of the leading bits to skip, and then the bits.
func appendBits(dst, stored []byte) []byte {
	for bit := 8 + int(stored[0]); bit < 8*len(stored); bit++ {
		dst = append(dst, '0'+stored[bit/8]>>(7-bit%8)&1)
	}
	return dst
}

// appendBigNum reads a 3-byte header and a big-endian magnitude, all inverted if the number is negative.
func appendBigNum(dst, stored []byte) []byte {
	if stored[0] >= 0x80 {
		return new(big.Int).SetBytes(stored[3:]).Append(dst, 10)
	}
	magnitude := bytes.Clone(stored[3:])
	for i := range magnitude {
		magnitude[i] = ^magnitude[i]
	}
	n := new(big.Int).SetBytes(magnitude)
	return n.Neg(n).Append(dst, 10)
}
