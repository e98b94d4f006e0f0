package inflate

import (
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
)

// member is the checks on one of the gzip members that make up a file.
type member struct {
	// open says that a header has been read.
	open      bool
	crc, size uint32
	// summed is the place in the window that those two reach.
	summed int
}

// NewGzipReader reads the members of a gzip file as one stream. Anything else after them is an error.
func NewGzipReader(source io.Reader) *Reader {
	r := NewReader(source)
	r.next, r.afterLast = (*Reader).startMember, (*Reader).endMember
	return r
}

// sum adds the latest output to the member's checks.
func (r *Reader) sum() {
	if m := &r.member; m.open {
		m.crc, m.size = crc32.Update(m.crc, crc32.IEEETable, r.window[m.summed:r.out]), m.size+uint32(r.out-m.summed)
		m.summed = r.out
	}
}

func (r *Reader) startMember() error {
	if r.member.open && r.count == 0 {
		if err := r.await(); err != nil {
			return err
		}
	}
	h := header{input: &r.input}
	if err := h.skip(); err != nil {
		return err
	}
	r.member, r.floor, r.next = member{open: true, summed: r.out}, r.out, (*Reader).startBlock
	return nil
}

func (r *Reader) endMember() error {
	r.sum()
	r.align()
	h := header{input: &r.input}
	trailer := h.read(8)
	if h.err == nil && binary.LittleEndian.Uint64(trailer) != uint64(r.member.size)<<32|uint64(r.member.crc) {
		return gzip.ErrChecksum
	}
	r.next = (*Reader).startMember
	return h.err
}

// header reads the fields around a member's data. After an error it reads zeros.
type header struct {
	input *input
	field [10]byte
	crc   uint32
	err   error
}

func (h *header) read(size int) []byte {
	for i := range size {
		var b uint32
		if h.err == nil {
			b, h.err = h.input.take(8)
		}
		h.field[i] = byte(b)
	}
	h.crc = crc32.Update(h.crc, crc32.IEEETable, h.field[:size])
	return h.field[:size]
}

func (h *header) skip() error {
	const hasCRC, hasExtra, hasName, hasComment, reserved = 2, 4, 8, 16, 0xE0
	fixed := h.read(10)
	flags := fixed[3]
	if h.err == nil && (string(fixed[:3]) != "\x1F\x8B\x08" || flags&reserved != 0) {
		return gzip.ErrHeader
	}
	if flags&hasExtra != 0 {
		for range binary.LittleEndian.Uint16(h.read(2)) {
			h.read(1)
		}
	}
	for _, text := range [...]byte{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = h.read(1)[0] != 0
		}
	}
	if want := uint16(h.crc); flags&hasCRC != 0 && binary.LittleEndian.Uint16(h.read(2)) != want && h.err == nil {
		return gzip.ErrHeader
	}
	return h.err
}
