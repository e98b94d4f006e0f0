package join

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/stream"
)

// chunkBytes is the size of the rows packed at once: small enough to stay in the
// fastest cache while each column is written into them.
const chunkBytes = 24 << 10

// chunk is some packed rows. A gap of stream.Slack follows each, so that a short
// cell can be moved as one wide store without harm to the next row.
type chunk struct {
	data []byte
	rows []packedAt
}

type packedAt struct {
	from, to int32
	keySize  int32
	part     int32 // the partition
}

// packer packs the rows of one side, a column at a time.
type packer struct {
	tuples *[2]tuple
	pool   *stream.Pool
	sizes  [2][]int32
	starts [2][]int32
	chunk  chunk
	single []byte
}

func resize[T int32 | packedAt](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// pack passes the picked rows of a batch to use, a chunk at a time.
func (p *packer) pack(b *keyed, picked []int32, use func(*chunk)) {
	for i := range p.tuples {
		p.sizes[i] = resize(p.sizes[i], len(picked))
		p.tuples[i].measure(b, picked, p.sizes[i])
	}
	for from, to := 0, 0; from < len(picked); from = to {
		size := 0
		for ; to < len(picked) && (size < chunkBytes || to-from < 16 && size < stream.BatchBytes); to++ {
			const header = 3 * binary.MaxVarintLen32
			size += header + len(b.key(int(picked[to]))) + int(p.sizes[like][to]+p.sizes[apart][to]) + stream.Slack
		}
		p.chunk.data = p.pool.Allocate(size)
		p.begin(b, picked[from:to], p.sizes[like][from:to], p.sizes[apart][from:to])
		for i := range p.tuples {
			p.tuples[i].fill(p.chunk.data, b, picked[from:to], p.starts[i])
		}
		use(&p.chunk)
		p.pool.Free(p.chunk.data)
	}
	p.chunk.data = nil
}

// packOne packs a row, which is valid until the next call.
func (p *packer) packOne(b *keyed, at int32) (r row) {
	p.pack(b, []int32{at}, func(c *chunk) {
		p.single = append(stream.Keep(p.single), c.data[:c.rows[0].to]...)
	})
	r.parse(p.single)
	return r
}

// begin writes each row's header and key, and notes where its tuples start.
func (p *packer) begin(b *keyed, picked, likeSizes, apartSizes []int32) {
	rows, data := resize(p.chunk.rows, len(picked)), p.chunk.data
	likeAt, apartAt := resize(p.starts[like], len(picked)), resize(p.starts[apart], len(picked))
	at := int32(0)
	for i, index := range picked {
		key := b.key(int(index))
		keyAt := len(appendHeader(data[:at], 2*len(key), int(likeSizes[i]), int(apartSizes[i])))
		stream.Move(data[keyAt:], key)
		likeAt[i] = int32(keyAt + len(key))
		apartAt[i] = likeAt[i] + likeSizes[i]
		rows[i] = packedAt{at, apartAt[i] + apartSizes[i], int32(len(key)), int32(partitionOf(xxhash.Sum64(key)))}
		at = rows[i].to + stream.Slack
	}
	p.chunk.rows, p.starts = rows, [2][]int32{likeAt, apartAt}
}

// measure sets the size of the tuple in each picked row.
func (t *tuple) measure(b *keyed, picked, sizes []int32) {
	for i := range sizes {
		sizes[i] = int32(t.fixed)
	}
	sizes = sizes[:len(picked)]
	for _, s := range t.slots {
		if s.width != 0 {
			continue
		}
		v := &b.views[s.column]
		for i, index := range picked {
			_, size := extent(v, index)
			sizes[i] += size + 1
			if size >= 0x80 {
				sizes[i] += int32(bits.Len32(uint32(size))-1) / 7
			}
		}
	}
}

// extent returns where a cell of varying width lies. A NULL is empty.
func extent(v *stream.Vector, row int32) (from, size int32) {
	mask := int32(-1)
	if v.Valid != nil {
		mask = -int32(v.Valid[row>>3] >> (row & 7) & 1)
	}
	if v.Indexes != nil {
		row = v.Indexes[row]
	}
	from = v.Offsets[row]
	return from, (v.Offsets[row+1] - from) & mask
}

// fill writes the tuple of each picked row at its start, and uses up starts.
func (t *tuple) fill(data []byte, b *keyed, picked, starts []int32) {
	if len(t.slots) == 0 {
		return
	}
	starts = starts[:len(picked)]
	for _, start := range starts {
		for at := 0; at < t.nullBytes; at += 8 {
			binary.LittleEndian.PutUint64(data[int(start)+at:], 0)
		}
	}
	for bit, s := range t.slots {
		v := &b.views[s.column]
		if s.width != 0 {
			fillFixed(data[s.at:], v, picked, starts)
		}
		if v.Valid == nil {
			continue
		}
		for i, index := range picked {
			null := ^v.Valid[index>>3] >> (index & 7) & 1
			data[int(starts[i])+bit>>3] |= null << (bit & 7)
			if s.width != 0 && null != 0 {
				clear(data[int(starts[i])+s.at:][:s.width])
			}
		}
	}
	data = data[t.fixed:]
	for _, s := range t.slots {
		if s.width == 0 {
			fillVarying(data, &b.views[s.column], picked, starts)
		}
	}
}

func fillFixed(data []byte, v *stream.Vector, picked, starts []int32) {
	starts = starts[:len(picked)]
	switch v.Width {
	case 1:
		for i, index := range picked {
			data[starts[i]] = v.Values[index]
		}
	case 4:
		cells := stream.As[uint32](v.Values)
		for i, index := range picked {
			binary.LittleEndian.PutUint32(data[starts[i]:starts[i]+4], cells[index])
		}
	case 8:
		cells := stream.As[uint64](v.Values)
		for i, index := range picked {
			binary.LittleEndian.PutUint64(data[starts[i]:starts[i]+8], cells[index])
		}
	default:
		for i, index := range picked {
			copy(data[starts[i]:], v.Cell(int(index)))
		}
	}
}

func fillVarying(data []byte, v *stream.Vector, picked, starts []int32) {
	starts = starts[:len(picked)]
	for i, index := range picked {
		from, size := extent(v, index)
		at := starts[i] + 1
		if data[at-1] = byte(size); size >= 0x80 {
			at += int32(binary.PutUvarint(data[at-1:], uint64(size))) - 1
		}
		stream.Move(data[at:], v.Values[from:from+size])
		starts[i] = at + size
	}
}
