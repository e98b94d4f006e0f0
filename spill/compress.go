package spill

import (
	"encoding/binary"
	"errors"

	"github.com/pierrec/lz4/v4"

	"github.com/rowdiff/rowdiff/stream"
)

// Compressing takes longer than writing the bytes that it saves, so it is done for the
// sake of disk space, and the more readily the more a store holds. On packed rows LZ4
// leaves 0.44 to 0.65 of the size for 1.9 s/GB, both ways together. S2 and MinLZ leave as
// much for 2.0 to 2.4 s/GB, and zstd leaves 0.37 to 0.51 for 4.8 to 6.9 s/GB.
const (
	// From largeStore bytes on, a table is compressed if that nearly halves it.
	largeStore = 1 << 30
	// From hugeStore bytes on, an eighth is saving enough.
	hugeStore = 4 << 30
)

// worthwhile returns the share of its size that a table must shrink to, in a store that holds some bytes.
func worthwhile(held int64) float64 {
	switch {
	case held >= hugeStore:
		return 7.0 / 8
	case held >= largeStore:
		return 9.0 / 16
	}
	return 0
}

// compressor turns a piece into its size, as a uvarint, and an LZ4 block.
type compressor struct {
	lz4    lz4.Compressor
	pool   *stream.Pool
	buffer []byte
}

// compressorFor returns nil unless the first piece of some blocks shrinks to a share of its size.
func compressorFor(blocks [][]byte, share float64, pool *stream.Pool) *compressor {
	if share == 0 || len(blocks) == 0 {
		return nil
	}
	c, sample := &compressor{pool: pool}, pieceOf(blocks[0], 0)
	if small, err := c.compress(sample); err != nil || float64(len(small)) > share*float64(len(sample)) {
		c.free()
		return nil
	}
	return c
}

// compress returns bytes that are valid until the next call.
func (c *compressor) compress(piece []byte) ([]byte, error) {
	c.buffer = c.pool.Reallocate(binary.MaxVarintLen32+lz4.CompressBlockBound(len(piece)), c.buffer[:0])
	head := binary.PutUvarint(c.buffer, uint64(len(piece)))
	if len(piece) == 0 {
		return c.buffer[:head], nil
	}
	n, err := c.lz4.CompressBlock(piece, c.buffer[head:])
	return c.buffer[:head+n], err
}

func (c *compressor) free() { c.pool.Free(c.buffer) }

var errDamaged = errors.New("a block does not decompress")

// cutSize parts a compressed piece into its full size and the data for expand.
func cutSize(stored []byte) (size int, data []byte, err error) {
	n, head := binary.Uvarint(stored)
	if head <= 0 || n > pieceSize {
		return 0, nil, errDamaged
	}
	return int(n), stored[head:], nil
}

// expand fills piece.
func expand(piece, data []byte) error {
	if n, err := lz4.UncompressBlock(data, piece); err != nil || n != len(piece) {
		return errDamaged
	}
	return nil
}
