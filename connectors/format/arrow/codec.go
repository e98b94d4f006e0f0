package arrow

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A compressed buffer starts with its length once expanded, or with stored if the rest is not compressed.
const (
	prefixSize = 8
	stored     = -1
)

var errExpanded = errors.New("its length is not the one declared")

// expander decompresses buffers. Its decoders are made when first needed, and start no goroutines.
type expander struct {
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
	source bytes.Reader
}

// mostRatio is the most that a codec can shrink anything by. A length beyond it is
// damage, and no reason to ask for more memory.
func mostRatio(codec int) int {
	if codec == lz4Frames {
		return 256
	}
	return 32 << 10
}

// expand fills dst, exactly, from src.
func (e *expander) expand(codec int, dst, src []byte) (err error) {
	if codec == lz4Frames {
		err = e.expandLZ4(dst, src)
	} else {
		err = e.expandZstd(dst, src)
	}
	if err != nil {
		// The cause is not wrapped, or a short frame would be reported as a short input.
		return fmt.Errorf("a compressed buffer is damaged: %s", err.Error())
	}
	return nil
}

func (e *expander) expandLZ4(dst, src []byte) error {
	if e.lz4 == nil {
		e.lz4 = lz4.NewReader(nil)
	}
	e.source.Reset(src)
	e.lz4.Reset(&e.source)
	if _, err := io.ReadFull(e.lz4, dst); err != nil {
		return err
	}
	// Only reading to the end verifies the frame's checksum.
	var extra [1]byte
	switch n, err := e.lz4.Read(extra[:]); {
	case n > 0 || err == nil:
		return errExpanded
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (e *expander) expandZstd(dst, src []byte) (err error) {
	if e.zstd == nil {
		if e.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return err
		}
	}
	out, err := e.zstd.DecodeAll(src, dst[:0])
	if err != nil {
		return err
	}
	if len(out) != len(dst) {
		return errExpanded
	}
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return nil
}

func (e *expander) close() {
	if e.zstd != nil {
		e.zstd.Close()
	}
}
