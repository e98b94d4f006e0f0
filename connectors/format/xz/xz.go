// Package xz makes the xz library safe to use on any input. It is internal to rowdiff.
//
//	stream  a 12-byte header, blocks, an index, a 12-byte footer
//	block   a header, LZMA2 chunks, a zero byte, padding to 4 bytes, a checksum
//
// The library allocates the dictionary that a block's header asks for, up to 4 GiB, and takes
// input that is cut between two blocks for whole. So this package follows the layout ahead of it.
package xz

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// Magic is how a stream starts.
const Magic = "\xFD7zXZ\x00"

const streamEdge = 12 // the size of the header, and of the footer

var (
	errFilter = errors.New("it is not plain LZMA2 data")
	errHeader = errors.New("the header of a block fails its checksum")
)

// Reader expands one or more streams.
type Reader struct {
	layout
	content io.Reader
}

// NewReader reads with a dictionary of at most some bytes. Data that asks for more is often
// too short to use it, and so fails only once it refers further back.
func NewReader(packed io.Reader, mostDictionary int64) (*Reader, error) {
	r := &Reader{layout: layout{packed: bufio.NewReader(packed), most: mostDictionary}}
	r.next = r.stream
	var err error
	r.content, err = xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(&r.layout)
	return r, err
}

func (r *Reader) Read(b []byte) (int, error) {
	n, err := r.content.Read(b)
	if err != nil && r.failure != nil {
		err = r.failure
	}
	return n, err
}

// Dictionary returns the size of the largest dictionary that a block has asked for so far.
func (r *Reader) Dictionary() int64 { return r.asked }

// Starved reports whether a lowered dictionary may be why a read failed.
func (r *Reader) Starved() bool {
	return r.failure == nil && r.asked > r.most && r.expanded > r.given
}

// Size returns the expanded size of some data without expanding it.
func Size(packed io.Reader) (int64, error) {
	l := &layout{packed: bufio.NewReader(packed), most: lzma.MaxDictCap}
	l.next = l.stream
	_, err := io.Copy(io.Discard, l)
	return l.total, err
}

// layout passes the packed bytes on one piece at a time.
type layout struct {
	packed *bufio.Reader
	// next measures the piece that follows, and left is what remains of the current one.
	next    func() (int, error)
	left    int
	offset  int64
	failure error

	checksum int
	// numbers counts those that the index has still to give.
	numbers uint64
	// most, asked and given are sizes of dictionaries.
	most, asked, given int64
	// expanded is the size of the current block so far, and total that of all.
	expanded, total int64
}

func (l *layout) Read(b []byte) (n int, err error) {
	if l.left == 0 {
		l.left, err = l.next()
	}
	if err == nil {
		n, err = l.packed.Read(b[:min(len(b), l.left)])
		l.left, l.offset, err = l.left-n, l.offset+int64(n), cutShort(err)
	}
	if err != nil && err != io.EOF { //nolint:errorlint // An error that only wraps EOF is no clean end.
		l.failure = err
	}
	return n, err
}

func cutShort(err error) error {
	if err == io.EOF { //nolint:errorlint // As in Read.
		return io.ErrUnexpectedEOF
	}
	return err
}

func (l *layout) peek(size int) ([]byte, error) {
	b, err := l.packed.Peek(size)
	return b, cutShort(err)
}

// padded returns the size of a piece that goes on to the next multiple of 4 bytes.
func (l *layout) padded(size int) int { return size + int(-(l.offset+int64(size))&3) }

func (l *layout) stream() (int, error) {
	if _, err := l.packed.Peek(1); err != nil {
		return 0, err // The data may end only here.
	}
	if b, err := l.peek(4); err != nil || b[0] == 0 { // Zeros may follow a stream.
		return len(b), err
	}
	b, err := l.peek(streamEdge)
	if err != nil {
		return 0, err
	}
	l.checksum, l.next = 0, l.block
	if kind := int(b[7] & 0x0F); kind > 0 {
		l.checksum = 4 << ((kind - 1) / 3)
	}
	return streamEdge, nil
}

func (l *layout) block() (int, error) {
	b, err := l.peek(1 + binary.MaxVarintLen64)
	if err != nil {
		return 0, err
	}
	if b[0] == 0 {
		blocks, size := binary.Uvarint(b[1:])
		l.numbers, l.next = 2*blocks, l.index
		return 1 + max(0, size), nil
	}
	if b, err = l.peek(4 * (int(b[0]) + 1)); err != nil {
		return 0, err
	}
	l.expanded, l.next = 0, l.chunk
	return len(b), l.fitDictionary(b)
}

// fitDictionary rewrites the header of a block that asks for too much.
func (l *layout) fitDictionary(header []byte) error {
	body, sum := header[:len(header)-crc32.Size], header[len(header)-crc32.Size:]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(sum) {
		return errHeader
	}
	flags, filter := body[1], body[2:]
	for _, hasSize := range []byte{0x40, 0x80} {
		if flags&hasSize != 0 {
			_, n := binary.Uvarint(filter)
			filter = filter[max(n, 0):]
		}
	}
	if flags&3 != 0 || len(filter) < 3 || string(filter[:2]) != "\x21\x01" {
		return errFilter
	}
	size, err := lzma.DecodeDictCap(filter[2])
	for l.asked = max(l.asked, size); err == nil && size > l.most && filter[2] > 0; {
		filter[2]--
		size, err = lzma.DecodeDictCap(filter[2])
	}
	l.given = size
	binary.LittleEndian.PutUint32(sum, crc32.ChecksumIEEE(body))
	return err
}

func (l *layout) chunk() (int, error) {
	b, err := l.peek(5)
	if err != nil {
		return 0, err
	}
	control, expanded := b[0], int(binary.BigEndian.Uint16(b[1:]))+1
	size := 3 + expanded // if it is stored as it is
	switch {
	case control == 0:
		l.next = l.block
		return l.padded(1) + l.checksum, nil
	case control >= 0x80:
		expanded += int(control&0x1F) << 16
		if size = 5 + int(binary.BigEndian.Uint16(b[3:])) + 1; control >= 0xC0 {
			size++ // for new properties
		}
	}
	l.expanded, l.total = l.expanded+int64(expanded), l.total+int64(expanded)
	return size, nil
}

func (l *layout) index() (int, error) {
	if l.numbers == 0 {
		l.next = l.stream
		return l.padded(0) + crc32.Size + streamEdge, nil
	}
	b, err := l.peek(1)
	if err == nil && b[0] < 0x80 {
		l.numbers--
	}
	return len(b), err
}
