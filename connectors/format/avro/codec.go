package avro

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/xz"
	"github.com/rowdiff/rowdiff/stream"
)

var errChecksum = errors.New("its checksum is wrong")

// expander takes the compression off one block at a time.
type expander struct {
	name string
	env  *connectors.Env
	// method names the codec, and decode fills plain by it. It is nil if there is no compression.
	method string
	decode func(packed []byte) error
	plain  []byte

	source  bytes.Reader
	deflate io.ReadCloser
	zstd    *zstd.Decoder
}

func (e *expander) choose(codec string) error {
	switch e.method = codec; codec {
	case "", "null":
	case "deflate":
		e.decode = e.decodeDeflate
	case "snappy":
		e.decode = e.decodeSnappy
	case "zstandard":
		e.decode = e.decodeZstd
	case "bzip2":
		e.decode = func(packed []byte) error { return e.drain(bzip2.NewReader(&e.source), len(packed)) }
	case "xz":
		e.decode = e.decodeXZ
	default:
		return &stream.ConnectorError{
			Place: e.name,
			Cause: fmt.Sprintf("is compressed with %.40q, which is not an Avro codec", codec),
			Fix:   "write it with null, deflate, snappy, zstandard, bzip2 or xz",
		}
	}
	return nil
}

func (e *expander) free() {
	e.env.Pool.Free(e.plain)
	if e.zstd != nil {
		e.zstd.Close()
	}
}

func (e *expander) expand(packed []byte) ([]byte, error) {
	if e.decode == nil {
		return packed, nil
	}
	e.source.Reset(packed)
	err := e.decode(packed)
	if refusal := (*stream.ConnectorError)(nil); err == nil || errors.As(err, &refusal) {
		return e.plain, err
	}
	// Not wrapped: a decoder's EOF would be taken for a file that is cut short.
	return nil, fmt.Errorf("a %s block is damaged: %s", e.method, err.Error())
}

// resize returns a buffer of a size in place of one whose content is done with.
func (e *expander) resize(b []byte, size int) []byte {
	if size+stream.Slack <= cap(b) && cap(b) <= max(2*size, stream.MiB) {
		return b[:size]
	}
	e.env.Pool.Free(b)
	return e.env.Pool.Allocate(size)
}

func (e *expander) check(size int64) error { return e.env.Budget.CheckReader(e.name, "a block", size) }

// drain reads a stream of unknown size to its end, which is where a checksum is tested.
// held is the memory that the block already takes.
func (e *expander) drain(r io.Reader, held int) error {
	e.plain = e.resize(e.plain, max(64<<10, len(e.plain)))
	for filled := 0; ; {
		n, ended, err := connectors.Fill(r, e.plain[filled:])
		if filled += n; ended || err != nil {
			e.plain = e.plain[:filled]
			return err
		}
		size := filled + filled/2
		if err := e.check(int64(held + size)); err != nil {
			return err
		}
		e.plain = e.env.Pool.Reallocate(size, e.plain)
	}
}

func (e *expander) decodeDeflate(packed []byte) error {
	if reusable, ok := e.deflate.(flate.Resetter); !ok {
		e.deflate = flate.NewReader(&e.source)
	} else if err := reusable.Reset(&e.source, nil); err != nil {
		return err
	}
	return e.drain(e.deflate, len(packed))
}

func (e *expander) decodeSnappy(packed []byte) error {
	if len(packed) < crc32.Size {
		return io.ErrUnexpectedEOF
	}
	packed, sum := packed[:len(packed)-crc32.Size], packed[len(packed)-crc32.Size:]
	size, err := snappy.DecodedLen(packed)
	if err != nil {
		return err
	}
	if size/32 > len(packed) { // Three bytes copy 64 at most.
		return snappy.ErrCorrupt
	}
	if err := e.check(int64(len(packed)) + int64(size)); err != nil {
		return err
	}
	e.plain = e.resize(e.plain, size)
	if _, err := snappy.Decode(e.plain, packed); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(e.plain) != binary.BigEndian.Uint32(sum) {
		return errChecksum
	}
	return nil
}

func (e *expander) decodeZstd(packed []byte) (err error) {
	window := e.env.Budget.Reader() / 2
	if e.zstd == nil {
		e.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(uint64(window)))
		if err != nil {
			return err
		}
	}
	if err = e.zstd.Reset(&e.source); err == nil {
		err = e.drain(e.zstd, len(packed))
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return e.check(4 * window)
	}
	return err
}

// decodeXZ keeps the dictionary near the size of the block. Writers usually ask for 8 MiB, for a few KiB of rows.
func (e *expander) decodeXZ(packed []byte) error {
	size, err := xz.Size(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	dictionary := size + size/2 // Its sizes go up in steps of at most a half.
	held := int64(len(packed)) + dictionary
	if err := e.check(held + size); err != nil {
		return err
	}
	r, err := xz.NewReader(&e.source, dictionary)
	if err != nil {
		return err
	}
	return e.drain(r, int(held))
}
