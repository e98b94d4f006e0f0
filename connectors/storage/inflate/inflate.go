// Package inflate decompresses Deflate (RFC 1951) and gzip (RFC 1952) streams. It is
// internal to rowdiff, whose time on a .csv.gz file goes mostly to this.
//
// A Reader has two ways through a block. The plain one takes a symbol at a time, and
// finds every error. The quick one, in quick.go, takes what is common and leaves the rest
// to the plain one. Errors are those of the standard library.
package inflate

import (
	"compress/flate"
	"io"
)

const (
	// history is the farthest back that a match can reach, and longestMatch the most that it copies.
	history, longestMatch = 32 << 10, 258
	// The sizes of the buffers are powers of two, so that a mask can stand for a bounds check.
	inputSize, windowSize = 64 << 10, 256 << 10
	// overrun is more than one step can write.
	overrun = 2 * longestMatch

	endOfBlock             = 256
	mostLitLens, mostDists = 286, 30
)

// Reader decompresses a stream. It may read its source beyond the stream's end.
type Reader struct {
	input
	// next is the step to take, and err the error to return once all output has been read.
	next func(*Reader) error
	err  error
	// afterLast is the step that follows the last block.
	afterLast func(*Reader) error
	last      bool
	// stored is what is left of a block that is not compressed.
	stored int

	// The window holds the stream's output from floor to out, of which the caller has had
	// all before taken. Decoding stops at goal, or a little past it.
	floor, taken, out, goal int
	member                  member

	litLen, dist code
	// fixed says that the codes are those of the specification.
	fixed bool
	// quick is the loop for this processor. The tests try the others, and read how many bytes came from it.
	quick      func(*Reader)
	quickBytes int64
	tables     tables
	window     [windowSize + overrun]byte
}

// NewReader reads bare Deflate data, as a zip archive holds.
func NewReader(source io.Reader) *Reader {
	r := &Reader{next: (*Reader).startBlock, afterLast: func(*Reader) error { return io.EOF }, quick: quickest()}
	r.source, r.floor, r.taken, r.out = source, history, history, history
	return r
}

// Read returns all the output that comes before an error, and then the error.
func (r *Reader) Read(b []byte) (int, error) {
	if r.taken == r.out && r.err == nil {
		if r.out > windowSize-history {
			copy(r.window[:], r.window[r.out-history:r.out])
			r.floor, r.taken, r.out = max(0, r.floor-(r.out-history)), history, history
		}
		r.goal = min(r.out+len(b), windowSize-overrun)
		for r.member.summed = r.out; r.err == nil && r.out < r.goal; {
			r.err = r.next(r)
		}
		r.sum()
	}
	n := copy(b, r.window[r.taken:r.out])
	if r.taken += n; r.taken < r.out {
		return n, nil
	}
	return n, r.err
}

func (r *Reader) corrupt() error { return flate.CorruptInputError(r.offset()) }

func (r *Reader) startBlock() error {
	if r.last {
		r.last = false
		return r.afterLast(r)
	}
	head, err := r.take(3)
	if err != nil {
		return err
	}
	r.last, r.next = head&1 != 0, (*Reader).decode
	switch head >> 1 {
	case 0:
		return r.startStored()
	case 1:
		r.useFixedCodes()
		return nil
	case 2:
		return r.readCodes()
	}
	return r.corrupt()
}

func (r *Reader) startStored() error {
	r.align()
	sizes, err := r.take(32)
	if err == nil && uint16(sizes) != ^uint16(sizes>>16) {
		return r.corrupt()
	}
	r.stored, r.next = int(sizes&0xFFFF), (*Reader).copyStored
	return err
}

func (r *Reader) copyStored() error {
	if r.stored == 0 {
		r.next = (*Reader).startBlock
		return nil
	}
	n, err := r.takeBytes(r.window[r.out:min(r.out+r.stored, r.goal)])
	r.out, r.stored = r.out+n, r.stored-n
	return err
}

func (r *Reader) useFixedCodes() {
	if r.fixed {
		return
	}
	var lengths [288 + 32]uint8
	at := 0
	for _, run := range [...][2]int{{144, 8}, {256, 9}, {280, 7}, {288, 8}, {len(lengths), 5}} {
		for ; at < run[0]; at++ {
			lengths[at] = uint8(run[1])
		}
	}
	r.fixed = r.useCodes(lengths[:288], lengths[288:])
}

// useCodes reports whether the lengths make two codes.
func (r *Reader) useCodes(litLens, dists []uint8) bool {
	if r.fixed = false; !r.litLen.assign(litLens) || !r.dist.assign(dists) {
		return false
	}
	r.tables.fill(&r.litLen, &r.dist)
	return true
}

// readCodes reads the lengths of a block's two codes, which are written in a third.
func (r *Reader) readCodes() error {
	counts, err := r.take(14)
	if err != nil {
		return err
	}
	litLens, dists := int(counts&31)+257, int(counts>>5&31)+1
	if litLens > mostLitLens || dists > mostDists {
		return r.corrupt()
	}
	var lengths [mostLitLens + mostDists]uint8
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	for _, symbol := range order[:counts>>10+4] {
		length, err := r.take(3)
		if err != nil {
			return err
		}
		lengths[symbol] = uint8(length)
	}
	var third code
	if !third.assign(lengths[:len(order)]) {
		return r.corrupt()
	}
	if err := r.readLengths(&third, lengths[:litLens+dists]); err != nil {
		return err
	}
	if !r.useCodes(lengths[:litLens], lengths[litLens:litLens+dists]) {
		return r.corrupt()
	}
	return nil
}

func (r *Reader) readLengths(c *code, lengths []uint8) error {
	const repeat = 16 // The two symbols above it are runs of zeros.
	for at := 0; at < len(lengths); {
		symbol, err := r.symbol(c)
		if err != nil {
			return err
		}
		length, times := uint8(symbol), 1
		if symbol >= repeat {
			if times, err = r.number([...]span{{3, 2}, {3, 3}, {11, 7}}[symbol-repeat]); err != nil {
				return err
			}
			if symbol == repeat && at == 0 || at+times > len(lengths) {
				return r.corrupt()
			}
			if length = 0; symbol == repeat {
				length = lengths[at-1]
			}
		}
		for range times {
			lengths[at] = length
			at++
		}
	}
	return nil
}

// decode goes the quick way as far as it can, and then takes one symbol the plain way.
func (r *Reader) decode() error {
	before := r.out
	r.topUp()
	r.quick(r)
	if r.quickBytes += int64(r.out - before); r.out >= r.goal {
		return nil
	}
	symbol, err := r.symbol(&r.litLen)
	switch {
	case err != nil:
		return err
	case symbol < endOfBlock:
		r.window[r.out] = byte(symbol)
		r.out++
		return nil
	case symbol == endOfBlock:
		r.next = (*Reader).startBlock
		return nil
	case symbol >= mostLitLens:
		return r.corrupt()
	}
	return r.match(symbol)
}

func (r *Reader) match(symbol int) error {
	length, err := r.number(lengthOf(symbol))
	if err != nil {
		return err
	}
	if symbol, err = r.symbol(&r.dist); err != nil {
		return err
	}
	if symbol >= mostDists {
		return r.corrupt()
	}
	distance, err := r.number(distanceOf(symbol))
	if err != nil {
		return err
	}
	from, end := r.out-distance, r.out+length
	if from < r.floor {
		return r.corrupt()
	}
	for r.out < end { // A match that overlaps itself repeats.
		r.out += copy(r.window[r.out:end], r.window[from:r.out])
	}
	return nil
}

// symbol reads no more of the source than the symbol needs.
func (r *Reader) symbol(c *code) (int, error) {
	for r.topUp(); ; {
		symbol, length := c.find(r.bits)
		if length == 0 {
			return 0, r.corrupt()
		}
		if length <= r.count {
			r.skip(length)
			return symbol, nil
		}
		if err := r.need(r.count + 1); err != nil {
			return 0, err
		}
	}
}

func (r *Reader) number(s span) (int, error) {
	extra, err := r.take(s.extra)
	return s.base + int(extra), err
}
