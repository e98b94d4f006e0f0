package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/rowdiff/rowdiff/stream"
)

// The functions here work a word at a time, so every bitmap must have the pool's slack behind it.

// wordBits is how many bits one load gives from any bit offset.
const wordBits = 56

func loadBits(bitmap []byte, from int) uint64 {
	return binary.LittleEndian.Uint64(bitmap[from>>3:from>>3+8]) >> (from & 7)
}

func isSet(bitmap []byte, i int) bool { return bitmap[i>>3]&(1<<(i&7)) != 0 }

func setAll(bitmap []byte) {
	for done := copy(bitmap, "\xFF"); done < len(bitmap); done *= 2 {
		copy(bitmap[done:], bitmap[:done])
	}
}

// copyZeros clears those of n bits of dst that are clear in src, and counts them.
// A nil src is all clear.
func copyZeros(dst []byte, to int, src []byte, from, n int) (zeros int) {
	for i := 0; i < n; i += wordBits {
		holes := uint64(1)<<min(wordBits, n-i) - 1
		if src != nil {
			holes &^= loadBits(src, from+i)
		}
		word := dst[(to+i)>>3 : (to+i)>>3+8]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&^(holes<<(to&7)))
		zeros += bits.OnesCount64(holes)
	}
	return zeros
}

// expandBits sets each byte of dst to one bit of src. It may write into the slack of dst.
func expandBits(dst, src []byte) {
	for i, b := range src[:(len(dst)+7)/8] {
		own := uint64(b) * 0x0101010101010101 & 0x8040201008040201 // Byte k keeps bit k.
		binary.LittleEndian.PutUint64(dst[8*i:8*i+8], (own+0x7F7F7F7F7F7F7F7F)>>7&0x0101010101010101)
	}
}

// spread copies cells to the rows whose bits are set, and zeroes the other rows.
func spread[T stream.Fixed](rows, cells []T, valid []byte, from int) {
	clear(rows)
	next := 0
	for start := 0; start < len(rows); start += wordBits {
		part := rows[start:min(start+wordBits, len(rows))]
		for word := loadBits(valid, from+start) & (1<<len(part) - 1); word != 0; word &= word - 1 {
			part[bits.TrailingZeros64(word)] = cells[next]
			next++
		}
	}
}
