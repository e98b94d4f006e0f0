package join

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rowdiff/rowdiff/stream"
)

// stretchBytes is the size of the rows packed at once: small enough to stay in the
// fastest cache while each column is written into them.
const stretchBytes = 16 << 10

// chunk is some packed rows, one after another.
type chunk struct {
	data []byte
	ends []int32 // of each row
}

func resize[T int32 | uint8](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (c *chunk) bytes() []byte { return c.data[:c.size()] }

func (c *chunk) size() int {
	if len(c.ends) == 0 {
		return 0
	}
	return int(c.ends[len(c.ends)-1])
}

// packer packs the rows of one side. Cells that vary in width are written a row at a
// time, since each moves the next. The others are then filled in a column at a time.
type packer struct {
	tuples *[2]tuple
	pool   *stream.Pool

	varying [2][]*stream.Vector
	raw     [2][]rawColumn
	// starts holds where each tuple starts, for the rows whose fixed cells are yet to be filled in.
	starts [2][]int32
	chunk  chunk
}

// pack passes the picked rows of a batch to use, in chunks of about some size.
func (p *packer) pack(b *keyed, picked []int32, size int, use func(*chunk)) {
	if len(picked) > b.Rows/4 {
		b.Prefetch()
	}
	for i := range p.tuples {
		p.varying[i], p.raw[i] = p.varying[i][:0], p.raw[i][:0]
		for _, s := range p.tuples[i].slots {
			if s.width == 0 {
				p.varying[i] = append(p.varying[i], &b.views[s.column])
				p.raw[i] = append(p.raw[i], rawOf(&b.views[s.column]))
			}
		}
	}
	p.chunk.data = p.pool.Allocate(size + stretchBytes + p.shortRowRoom())
	for rest := picked; len(rest) > 0; {
		rows := rest[:p.writeRows(b, rest)]
		for i := range p.tuples {
			p.tuples[i].fill(p.chunk.data, b, rows, p.starts[i])
		}
		if rest = rest[len(rows):]; len(rest) == 0 || p.chunk.size() >= size {
			use(&p.chunk)
			p.chunk.ends = p.chunk.ends[:0]
		}
	}
	p.pool.Free(p.chunk.data)
	p.chunk.data = nil
}

// writeRows adds the headers, keys and varying cells of a stretch of rows to the chunk, notes
// where their tuples start, and returns how many it took.
func (p *packer) writeRows(b *keyed, picked []int32) int {
	p.starts = [2][]int32{p.starts[like][:0], p.starts[apart][:0]}
	for from := p.chunk.size(); ; {
		p.writeShortRows(b, picked[len(p.starts[like]):], from)
		if rows := len(p.starts[like]); rows == len(picked) || stretchFull(p.chunk.size()-from, rows) {
			return rows
		}
		p.writeRow(b, picked[len(p.starts[like])])
	}
}

// stretchFull lets a stretch of wide rows grow, since each column has a fixed cost in each.
func stretchFull(size, rows int) bool {
	return size >= stretchBytes && (rows >= 16 || size >= stream.BatchBytes)
}

// writeRow adds any row to the chunk. It is the twin of writeShortRows.
func (p *packer) writeRow(b *keyed, index int32) {
	at := p.chunk.size()
	key, sizes := b.key(int(index)), [2]int{p.tuples[like].fixed, p.tuples[apart].fixed}
	for i, columns := range p.varying {
		for _, v := range columns {
			size := len(v.CellOrNil(int(index)))
			sizes[i] += size + (bits.Len(uint(size|1))+6)/7
		}
	}
	if need := at + longHeader + len(key) + sizes[like] + sizes[apart]; need > len(p.chunk.data) {
		p.chunk.data = p.pool.Reallocate(need+stretchBytes, p.chunk.data)
	}
	out := append(appendHeader(p.chunk.data[:at], len(key), sizes[like], sizes[apart], 1), key...)
	for i, columns := range p.varying {
		p.starts[i], out = append(p.starts[i], int32(len(out))), out[:len(out)+p.tuples[i].fixed]
		for _, v := range columns {
			cell := v.CellOrNil(int(index))
			out = append(binary.AppendUvarint(out, uint64(len(cell))), cell...)
		}
	}
	p.chunk.ends = append(p.chunk.ends, int32(len(out)))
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
