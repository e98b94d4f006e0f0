package inflate

import "math/bits"

const longestCode = 15

// code is a canonical Huffman code: the words of each length are consecutive numbers, in the order of their symbols.
type code struct {
	// symbols is sorted by the length of their words. Those of a length start at starts[length].
	symbols [288]uint16
	starts  [longestCode + 2]uint16
	// firsts has the first word of each length, and limits the one past its last, padded with zeros to 15 bits.
	firsts, limits [longestCode + 1]uint16
}

// assign reports whether the lengths make a code that leaves no word unused. As in zlib, it
// may also be empty or have a single word of one bit.
func (c *code) assign(lengths []uint8) bool {
	var counts [longestCode + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	word := 0
	for length := 1; length <= longestCode; length++ {
		word *= 2
		c.firsts[length], c.starts[length+1] = uint16(word), c.starts[length]+uint16(counts[length])
		word += counts[length]
		c.limits[length] = uint16(word << (longestCode - length))
	}
	if used := len(lengths) - counts[0]; word != 1<<longestCode && (used > 1 || used != counts[1]) {
		return false
	}
	next := c.starts
	for symbol, length := range lengths {
		if length > 0 {
			c.symbols[next[length]] = uint16(symbol)
			next[length]++
		}
	}
	return true
}

// find returns the symbol whose word the bits start with, and its length, which is 0 if there is none.
func (c *code) find(next uint64) (symbol int, length uint) {
	padded := bits.Reverse16(uint16(next)) >> 1
	for length = 1; length <= longestCode; length++ {
		if padded < c.limits[length] {
			return int(c.symbols[c.starts[length]+padded>>(longestCode-length)-c.firsts[length]]), length
		}
	}
	return 0, 0
}

// words yields each symbol of a length, and its word in the order of the stream's bits.
func (c *code) words(length int) func(yield func(symbol int, word uint16) bool) {
	return func(yield func(int, uint16) bool) {
		for i, symbol := range c.symbols[c.starts[length]:c.starts[length+1]] {
			if !yield(int(symbol), bits.Reverse16(c.firsts[length]+uint16(i))>>(16-length)) {
				return
			}
		}
	}
}

// span is the numbers that a symbol stands for: a base, to which some extra bits are added.
type span struct {
	base  int
	extra uint
}

func lengthOf(symbol int) span {
	switch n := symbol - endOfBlock - 1; {
	case n < 4:
		return span{n + 3, 0}
	case symbol == mostLitLens-1:
		return span{longestMatch, 0}
	default:
		extra := uint(n/4 - 1)
		return span{(4+n%4)<<extra + 3, extra}
	}
}

func distanceOf(symbol int) span {
	if symbol < 2 {
		return span{symbol + 1, 0}
	}
	extra := uint(symbol/2 - 1)
	return span{(2+symbol%2)<<extra + 1, extra}
}
