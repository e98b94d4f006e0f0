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
const chunkBytes = 16 << 10

// chunk is some packed rows, one after another, in the order of their partitions. A
// partition's rows then move as one piece, whose cache misses overlap.
type chunk struct {
	data []byte
	rows []packedAt
}

type packedAt struct {
	end, keySize int32
	part         int32 // the partition
}

// packer packs the rows of one side. Cells that vary in width are written a row at a
// time, since each moves the next. The others are then filled in a column at a time.
type packer struct {
	tuples *[2]tuple
	pool   *stream.Pool

	varying [2][]*stream.Vector
	raw     [2][]rawColumn
	parts   []uint8 // by row of the batch
	order   []int32
	starts  [2][]int32
	chunk   chunk
	warmth  byte // takes the loads of warm
}

func resize[T int32 | uint8](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (c *chunk) bytes() []byte { return c.data[:c.rows[len(c.rows)-1].end] }

// pack passes the picked rows of a batch to use, a chunk at a time.
func (p *packer) pack(b *keyed, picked []int32, use func(*chunk)) {
	if len(picked) > b.Rows/4 {
		p.warm(b)
	}
	p.packInOrder(b, p.sort(b, picked), use)
}

// packInOrder is pack for a caller that has no use for the rows' partitions.
func (p *packer) packInOrder(b *keyed, picked []int32, use func(*chunk)) {
	p.parts = resize(p.parts, b.Rows)
	for i := range p.tuples {
		p.varying[i], p.raw[i] = p.varying[i][:0], p.raw[i][:0]
		for _, s := range p.tuples[i].slots {
			if s.width == 0 {
				p.varying[i] = append(p.varying[i], &b.views[s.column])
				p.raw[i] = append(p.raw[i], rawOf(&b.views[s.column]))
			}
		}
	}
	p.chunk.data = p.pool.Allocate(2*chunkBytes + p.shortRowRoom())
	for rest := picked; len(rest) > 0; {
		rows := rest[:p.writeRows(b, rest)]
		for i := range p.tuples {
			p.tuples[i].fill(p.chunk.data, b, rows, p.starts[i])
		}
		use(&p.chunk)
		rest = rest[len(rows):]
	}
	p.pool.Free(p.chunk.data)
	p.chunk.data = nil
}

// warm draws a batch into this core's cache in order, which is several times quicker
// than missing on each line as the rows are picked out of order.
func (p *packer) warm(b *keyed) {
	var sum byte
	for _, column := range b.Columns {
		for _, buffer := range column.Buffers() {
			if buffer == nil || buffer.Len() > stream.BatchBytes {
				continue
			}
			for at, data := 0, buffer.Bytes(); at < len(data); at += 64 {
				sum += data[at]
			}
		}
	}
	p.warmth = sum
}

// sort finds each picked row's partition, and returns the rows in that order.
func (p *packer) sort(b *keyed, picked []int32) []int32 {
	p.parts = resize(p.parts, b.Rows)
	parts, order := p.parts, resize(p.order, len(picked))
	var next [partitions]int32
	for _, index := range picked {
		part := uint8(partitionOf(xxhash.Sum64(b.key(int(index)))))
		parts[index] = part
		next[part]++
	}
	total := int32(0)
	for part, count := range next {
		next[part], total = total, total+count
	}
	for _, index := range picked {
		order[next[parts[index]]] = index
		next[parts[index]]++
	}
	p.order = order
	return order
}

// writeRows writes the headers, keys and varying cells of a chunk's worth of rows, notes
// where their tuples start, and returns how many it took.
func (p *packer) writeRows(b *keyed, picked []int32) int {
	p.chunk.rows, p.starts = p.chunk.rows[:0], [2][]int32{p.starts[like][:0], p.starts[apart][:0]}
	for at := 0; ; {
		at = p.writeShortRows(b, picked[len(p.chunk.rows):], at)
		if rows := len(p.chunk.rows); rows == len(picked) || chunkFull(at, rows) {
			return rows
		}
		at = p.writeRow(b, picked[len(p.chunk.rows)], at)
	}
}

// chunkFull lets a chunk of wide rows grow, since each column has a fixed cost in each chunk.
func chunkFull(size, rows int) bool {
	return size >= chunkBytes && (rows >= 16 || size >= stream.BatchBytes)
}

// writeRow writes any row at an offset, and returns its end. It is the twin of writeShortRows.
func (p *packer) writeRow(b *keyed, index int32, at int) (end int) {
	key, sizes := b.key(int(index)), [2]int{p.tuples[like].fixed, p.tuples[apart].fixed}
	for i, columns := range p.varying {
		for _, v := range columns {
			size := len(v.CellOrNil(int(index)))
			sizes[i] += size + (bits.Len(uint(size|1))+6)/7
		}
	}
	if need := at + longHeader + len(key) + sizes[like] + sizes[apart]; need > len(p.chunk.data) {
		p.chunk.data = p.pool.Reallocate(need+chunkBytes, p.chunk.data)
	}
	out := append(appendHeader(p.chunk.data[:at], len(key), sizes[like], sizes[apart], 1), key...)
	for i, columns := range p.varying {
		p.starts[i], out = append(p.starts[i], int32(len(out))), out[:len(out)+p.tuples[i].fixed]
		for _, v := range columns {
			cell := v.CellOrNil(int(index))
			out = append(binary.AppendUvarint(out, uint64(len(cell))), cell...)
		}
	}
	p.chunk.rows = append(p.chunk.rows, packedAt{int32(len(out)), int32(len(key)), int32(p.parts[index])})
	return len(out)
}

// fill writes the NULL bits and the fixed cells of each picked row's tuple.
func (t *tuple) fill(data []byte, b *keyed, picked, starts []int32) {
	starts = starts[:len(picked)]
	for at := range t.nullBytes {
		for _, start := range starts {
			data[int(start)+at] = 0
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
		valid, nulls, shift := v.Valid, data[bit>>3:], uint(bit&7)
		for i, index := range picked {
			null := ^valid[index>>3] >> (index & 7) & 1
			nulls[starts[i]] |= null << shift
			if s.width != 0 && null != 0 {
				clear(data[int(starts[i])+s.at:][:s.width])
			}
		}
	}
}
