package inflate

import (
	"encoding/binary"
	"io"
)

// input reads a source by bits, from the lowest of each byte.
type input struct {
	source io.Reader
	failed error
	// bits holds the next count bits, with zeros above them. The buffer follows, from at to end.
	bits    uint64
	count   uint
	at, end int
	// read is how much of the source has come.
	read   int64
	buffer [inputSize + 8]byte
}

func (in *input) offset() int64 { return in.read - int64(in.end-in.at) - int64(in.count/8) }

// await returns once the buffer has a byte, or with the source's error.
func (in *input) await() error {
	for in.at == in.end {
		if in.failed != nil {
			return in.failed
		}
		in.at = 0
		in.end, in.failed = in.source.Read(in.buffer[:inputSize])
		in.read += int64(in.end)
	}
	return nil
}

// demand is await where the stream may not end.
func (in *input) demand() error {
	if err := in.await(); err != io.EOF { //nolint:errorlint // An error that only wraps EOF is no clean end.
		return err
	}
	return io.ErrUnexpectedEOF
}

// topUp moves as many whole bytes from the buffer to the bits as are there and fit.
func (in *input) topUp() {
	size := min(int(63-in.count)/8, in.end-in.at)
	in.bits |= binary.LittleEndian.Uint64(in.buffer[in.at:]) & (1<<(8*size) - 1) << in.count
	in.at, in.count = in.at+size, in.count+8*uint(size)
}

func (in *input) need(count uint) error {
	for in.count < count {
		if err := in.demand(); err != nil {
			return err
		}
		in.topUp()
	}
	return nil
}

func (in *input) skip(count uint) { in.bits, in.count = in.bits>>count, in.count-count }

func (in *input) align() { in.skip(in.count % 8) }

// take reads up to 32 bits.
func (in *input) take(count uint) (uint32, error) {
	if err := in.need(count); err != nil {
		return 0, err
	}
	taken := uint32(in.bits & (1<<count - 1))
	in.skip(count)
	return taken, nil
}

// takeBytes fills some of b, which is not empty, from an aligned input.
func (in *input) takeBytes(b []byte) (int, error) {
	if in.count > 0 {
		b[0] = byte(in.bits)
		in.skip(8)
		return 1, nil
	}
	err := in.demand()
	n := copy(b, in.buffer[in.at:in.end])
	in.at += n
	return n, err
}
