package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/rowdiff/rowdiff/stream"
)

// decoderCost is about what a zstd, gzip or Brotli decoder holds for its tables and window.
const decoderCost = stream.MiB

var errPageSize = errors.New("it does not have the size that its header claims")

// decompressor keeps the decoders that are costly to make. It serves one goroutine at a time.
type decompressor struct {
	pool    *stream.Pool
	charged int64
	zstd    *zstd.Decoder
	gzip    *gzip.Reader
	brotli  *brotli.Reader
}

// expand decompresses src, which must fill dst exactly.
func (d *decompressor) expand(codec format.CompressionCodec, dst, src []byte) error {
	var err error
	switch codec {
	case format.Snappy:
		err = expandSnappy(dst, src)
	case format.Zstd:
		err = d.expandZstd(dst, src)
	case format.Gzip:
		err = d.expandGzip(dst, src)
	case format.Brotli:
		err = d.expandBrotli(dst, src)
	case format.Lz4Raw:
		err = expandLZ4(dst, src)
	case format.Lz4:
		err = expandOldLZ4(dst, src)
	default:
		return fmt.Errorf("its compression, number %d, is unknown", codec)
	}
	if err != nil {
		// Not wrapped: a decoder's EOF would be taken for a file that is cut short.
		return fmt.Errorf("a %s page is damaged: %s", codec, err.Error())
	}
	return nil
}

func (d *decompressor) charge() {
	d.pool.Charge(decoderCost)
	d.charged += decoderCost
}

func (d *decompressor) close() {
	if d.zstd != nil {
		d.zstd.Close()
	}
	d.pool.Charge(-d.charged)
	*d = decompressor{pool: d.pool}
}

func expandSnappy(dst, src []byte) error {
	if size, n := binary.Uvarint(src); n <= 0 || size != uint64(len(dst)) {
		return errPageSize
	}
	return decodeSnappy(dst, src)
}

func (d *decompressor) expandZstd(dst, src []byte) error {
	if d.zstd == nil {
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return err
		}
		d.zstd = decoder
		d.charge()
	}
	out, err := d.zstd.DecodeAll(src, dst[:0])
	switch {
	case err != nil:
		return err
	case len(out) != len(dst):
		return errPageSize
	case &out[0] != &dst[0]:
		copy(dst, out)
	}
	return nil
}

func (d *decompressor) expandGzip(dst, src []byte) error {
	if d.gzip == nil {
		d.gzip = new(gzip.Reader)
		d.charge()
	}
	if err := d.gzip.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readExactly(dst, d.gzip)
}

func (d *decompressor) expandBrotli(dst, src []byte) error {
	if d.brotli == nil {
		d.brotli = brotli.NewReader(nil)
		d.charge()
	}
	if err := d.brotli.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readExactly(dst, d.brotli)
}

// readExactly goes on to the end of the stream, which is where a checksum is tested.
func readExactly(dst []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	var extra [1]byte
	switch _, err := io.ReadFull(r, extra[:]); {
	case err == nil:
		return errPageSize
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func expandLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

// expandOldLZ4 reads the codec that writers disagreed on. Hadoop puts two sizes before
// each block, and others wrote one bare block.
func expandOldLZ4(dst, src []byte) error {
	out, in := dst, src
	for len(in) >= 8 {
		plain, packed := int64(binary.BigEndian.Uint32(in)), int64(binary.BigEndian.Uint32(in[4:]))
		if plain > int64(len(out)) || packed > int64(len(in)-8) || expandLZ4(out[:plain], in[8:8+packed]) != nil {
			break
		}
		out, in = out[plain:], in[8+packed:]
	}
	if len(out) == 0 && len(in) == 0 {
		return nil
	}
	return expandLZ4(dst, src)
}
