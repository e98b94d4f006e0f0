package csv

import (
	"bytes"
	"encoding/binary"
)

// dialect is the syntax of one file.
type dialect struct {
	separator, lineEnd, quote byte
	quoted                    bool // whether quote has any meaning
	comment                   []byte
}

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
}

// scan marks the blocks of data from the first one that has no marks yet. A last block
// that is not whole is read past its end, so data needs the capacity for that.
func (s *scanner) scan(data []byte, first int, out []marks) {
	if s.comment != nil {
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

// scanPlain is the twin of scan that goes a byte at a time, and knows comments.
// A comment must not start within len(comment) of the end of data, unless the input ends there.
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
		case s.inside:
			s.inside, s.sealed = !isQuote, !isQuote
		case c == s.lineEnd:
			m.ends, m.lineEnds = m.ends|bit, m.lineEnds|bit
			s.sealed, s.midLine, s.inComment = false, false, false
		case s.inComment:
		case c == s.separator:
			m.ends, s.sealed = m.ends|bit, false
		default:
			s.inside, s.sealed = isQuote && !s.sealed, true
		}
	}
}

// classifyPortable sets the marks of whole blocks, eight bytes at a time.
func classifyPortable(data []byte, separator, lineEnd, quote byte, out []marks) {
	const ones, lows, highs = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x8080808080808080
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

// unquote appends the content of a field that starts with a quote. A field that goes on
// after its closing quote, as in "Best" seller, is not a quoted one and is appended as it
// is. If that spans lines it is rather the work of a stray quote, and is refused.
func (d *dialect) unquote(dst, field []byte) (out []byte, ok bool) {
	start := len(dst)
	for rest := field[1:]; ; {
		at := bytes.IndexByte(rest, d.quote)
		switch {
		case at >= 0 && at == len(rest)-1:
			return append(dst, rest[:at]...), true
		case at < 0 || rest[at+1] != d.quote:
			return append(dst[:start], field...), bytes.IndexByte(field, d.lineEnd) < 0
		}
		dst, rest = append(dst, rest[:at+1]...), rest[at+2:]
	}
}
