package csv

import (
	"bytes"
	"encoding/binary"
)

const blockSize = 64

// marks has a bit for each byte of a block. Classifying sets them for every such
// byte, and scanning then keeps the first two only outside quotes.
type marks struct {
	ends     uint64 // separators, and after scanning line ends too
	lineEnds uint64
	quotes   uint64
	high     uint64 // bytes that are not ASCII
}

// scanner finds where fields and rows end. A quote opens a quoted field only at the
// field's start, so the one in 5" disk is data.
type scanner struct {
	*dialect
	inside bool // of quotes
	// sealed says that a quote here cannot open, since no field starts and no quote has just closed.
	sealed bool
	// midLine and inComment are used with comments only.
	midLine, inComment bool
	// escaped says that the next byte is plain text, and inSeparator how many more belong to a separator.
	escaped     bool
	inSeparator int
}

// scan marks the blocks of data from the first one that has no marks yet. A last block
// that is not whole is read past its end, so data needs the capacity for that.
func (s *scanner) scan(data []byte, first int, out []marks) {
	if !s.simple() {
		s.scanPlain(data, first, out)
		return
	}
	classify(data[first*blockSize:(first+len(out))*blockSize], s.separator, s.lineEnd, s.quote, out)
	if spare := (first+len(out))*blockSize - len(data); spare > 0 {
		m, keep := &out[len(out)-1], ^uint64(0)>>spare
		*m = marks{m.ends & keep, m.lineEnds & keep, m.quotes & keep, m.high & keep}
	}
	var inside, mayOpen uint64 // carried from block to block, in every bit and in the lowest
	if s.inside {
		inside = ^inside
	}
	if !s.sealed {
		mayOpen = 1
	}
	for i := range out {
		m := &out[i]
		ends, quotes, within := m.ends|m.lineEnds, m.quotes, inside
		if !s.quoted {
			quotes = 0
		}
		for quotes != 0 {
			within = prefixXor(quotes) ^ inside
			stray := quotes & within &^ ((ends|quotes)<<1 | mayOpen)
			if stray == 0 {
				break
			}
			quotes, within = quotes&^(stray&-stray), inside
		}
		m.ends, m.lineEnds = ends&^within, m.lineEnds&^within
		inside, mayOpen = uint64(int64(within)>>63), (ends|quotes)>>63
	}
	s.inside, s.sealed = inside != 0, mayOpen == 0
}

// prefixXor sets the bits from each odd set bit up to the next.
func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// scanPlain is the twin of scan that goes a byte at a time, and knows every dialect. Data
// must go on for lookAhead bytes after the last block, unless the input ends sooner.
func (s *scanner) scanPlain(data []byte, first int, out []marks) {
	clear(out)
	for at := first * blockSize; at < min(len(data), (first+len(out))*blockSize); at++ {
		c, m, bit := data[at], &out[at/blockSize-first], uint64(1)<<(at%blockSize)
		if c >= 0x80 {
			m.high |= bit
		}
		if !s.midLine && s.comment != nil && bytes.HasPrefix(data[at:], s.comment) {
			s.inComment = true
		}
		s.midLine = true
		switch isQuote := s.quoted && c == s.quote; {
		case s.inSeparator > 0:
			s.inSeparator--
		case s.escaped:
			s.escaped = false
		case s.escape != 0 && c == s.escape && (s.inside || s.escapesAll() && !s.inComment):
			s.escaped = true
		case s.inside:
			s.inside, s.sealed = !isQuote, !isQuote
		case c == s.lineEnd:
			m.ends, m.lineEnds = m.ends|bit, m.lineEnds|bit
			s.sealed, s.midLine, s.inComment = false, false, false
		case s.inComment:
		case c == s.separator && bytes.HasPrefix(data[at+1:], s.tail):
			m.ends, s.sealed, s.inSeparator = m.ends|bit, false, s.afterSeparator(data[at+1:])
		default:
			s.inside, s.sealed = isQuote && !s.sealed, true
		}
	}
}

// classifyPortable sets the marks of whole blocks, eight bytes at a time.
func classifyPortable(data []byte, separator, lineEnd, quote byte, out []marks) {
	const lows = 0x7F7F7F7F7F7F7F7F
	gather := func(tops uint64) uint64 { return tops * 0x0002040810204081 >> 56 }
	equal := func(word uint64, c byte) uint64 {
		x := word ^ ones*uint64(c)
		return gather(^(x&lows + lows | x) & highs)
	}
	for i := range out {
		var m marks
		block := (*[blockSize]byte)(data[i*blockSize:])
		for at := 0; at < blockSize; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			m.ends |= equal(word, separator) << at
			m.lineEnds |= equal(word, lineEnd) << at
			m.quotes |= equal(word, quote) << at
			m.high |= gather(word&highs) << at
		}
		out[i] = m
	}
}
