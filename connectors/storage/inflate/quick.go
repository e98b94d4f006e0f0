package inflate

import "encoding/binary"

// In a table's text, literals and short matches follow each other in an order that a
// processor cannot predict. So the quick way does not ask which comes next. Each step
// writes up to two literals and then a match, and one that has no match looks up a
// distance of no bits and copies a length of zero.

const (
	// stepBits and distBits are how many of the next bits each table is indexed by.
	stepBits, distBits = 11, 8
	stepMask, distMask = 1<<stepBits - 1, 1<<distBits - 1
	// wide is how many bytes every step copies.
	wide = 32
	// quickMargin is the input that a step may load.
	quickMargin = 8
	// rare is the length in a step that is left to the plain way. No longer match is in the table.
	rare = 255
)

// step is one or two symbols: a literal, two literals, a length, or a literal and a length.
type step struct {
	bits, literals, length uint8
	text                   uint16
	// noMatch is distMask if no distance follows, which leads to the last entry of that table.
	noMatch uint16
}

// distanceSymbol is the symbol of a distance.
type distanceSymbol struct {
	// bits counts the extra bits too, which mask picks from after the word.
	bits, wordBits uint8
	// simple is the longest match that one wide copy gets right. It is 0 if the plain way must read the distance.
	simple     uint8
	base, mask uint16
}

type tables struct {
	steps   [1 << stepBits]step
	reaches [1 << distBits]distanceSymbol
	// singles has the steps of one symbol, by their bits. It is kept only for its memory.
	singles [stepBits + 1][]single
}

type single struct {
	step
	word uint16
}

// fill grows each table a bit at a time. Doubling it repeats every shorter word for both values of the new bit.
func (t *tables) fill(litLen, dist *code) {
	t.listSingles(litLen)
	t.steps[0] = step{length: rare, noMatch: distMask}
	for size := 1; size <= stepBits; size++ {
		copy(t.steps[1<<(size-1):], t.steps[:1<<(size-1)])
		for _, s := range t.singles[size] {
			t.steps[s.word] = s.step
		}
		for lead := 1; lead < size; lead++ {
			t.addPairs(t.singles[lead], t.singles[size-lead])
		}
	}

	// The copy of a step with no match comes from well behind the latest writes, which it would else wait for.
	none := distanceSymbol{base: 1024}
	t.reaches[0] = none
	for size := 1; size <= distBits; size++ {
		copy(t.reaches[1<<(size-1):], t.reaches[:1<<(size-1)])
		for symbol, word := range dist.words(size) {
			if symbol < mostDists {
				s := distanceOf(symbol)
				t.reaches[word] = distanceSymbol{
					bits: uint8(size) + uint8(s.extra), wordBits: uint8(size),
					simple: uint8(min(s.base, wide)), base: uint16(s.base), mask: 1<<s.extra - 1,
				}
			}
		}
	}
	t.reaches[distMask] = none
}

// listSingles makes a step of each literal, and of each value of a length's extra bits.
func (t *tables) listSingles(litLen *code) {
	for size := range t.singles {
		t.singles[size] = t.singles[size][:0]
	}
	for size := 1; size <= stepBits; size++ {
		for symbol, word := range litLen.words(size) {
			if symbol < endOfBlock {
				t.singles[size] = append(t.singles[size], single{step{bits: uint8(size), literals: 1, text: uint16(symbol), noMatch: distMask}, word})
			} else if symbol > endOfBlock && symbol < mostLitLens {
				s := lengthOf(symbol)
				for all, extra := size+int(s.extra), 0; all <= stepBits && extra < 1<<s.extra && s.base+extra < rare; extra++ {
					t.singles[all] = append(t.singles[all], single{step{bits: uint8(all), length: uint8(s.base + extra)}, word | uint16(extra<<size)})
				}
			}
		}
	}
}

func (t *tables) addPairs(firsts, seconds []single) {
	if len(seconds) == 0 {
		return
	}
	for _, first := range firsts {
		if first.literals == 0 {
			continue
		}
		for i := range seconds {
			second := &seconds[i]
			t.steps[(first.word|second.word<<(first.bits&15))&stepMask] = step{
				bits: first.bits + second.bits, literals: 1 + second.literals, length: second.length,
				text: first.text | second.text<<8, noMatch: second.noMatch,
			}
		}
	}
}

// quickPortable decodes until the goal, the end of the buffered input, or a step that is rare or damaged.
// The bits must have been topped up.
func quickPortable(r *Reader) {
	const inputMask, windowMask = inputSize - 1, windowSize - 1
	bits, count, at, out := r.bits, r.count, r.at, r.out
	for at+quickMargin <= r.end && out < r.goal {
		// A step takes at most 32 of 56 bits, so the next lookup need not wait for the refill.
		s := &r.tables.steps[bits&stepMask]
		bits |= binary.LittleEndian.Uint64(r.buffer[at&inputMask:]) << (count & 63)
		at, count = at+int((count^63)>>3), count|56

		rest := bits >> (s.bits & 63)
		d := &r.tables.reaches[(rest|uint64(s.noMatch))&distMask]
		binary.LittleEndian.PutUint16(r.window[out&windowMask:], s.text)
		to := out + int(s.literals)
		from := to - int(d.base) - int(rest>>(d.wordBits&63)&uint64(d.mask))
		*(*[wide]byte)(r.window[to&windowMask:]) = [wide]byte(r.window[from&windowMask:])
		if s.length > d.simple || from < r.floor {
			if s.length > 0 && (d.simple == 0 || from < r.floor) {
				break
			}
			if to-from >= wide {
				for done := wide; done < int(s.length); done += wide {
					*(*[wide]byte)(r.window[(to+done)&windowMask:]) = [wide]byte(r.window[(from+done)&windowMask:])
				}
			} else {
				for done := range int(s.length) {
					r.window[(to+done)&windowMask] = r.window[(from+done)&windowMask]
				}
			}
		}
		bits, count, out = rest>>(d.bits&63), count-uint(s.bits)-uint(d.bits), to+int(s.length)
	}
	r.bits, r.count, r.at, r.out = bits&(1<<count-1), count, at, out
}
