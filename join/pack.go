package join

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rowdiff/rowdiff/stream"
)

// A stretch is the rows packed at once. It is small enough to stay in the fastest cache while
// each column is written into it, unless the columns are so many that their fixed cost is more.
const (
	stretchBytes = 16 << 10
	stretchRows  = 1024
)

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
	short   shortRows
	// starts holds where each tuple of the stretch starts.
	starts [2][stretchRows]int32
	chunk  chunk
}

// pack passes the picked rows of a batch to use, in chunks of about some size.
func (p *packer) pack(b *keyed, picked []int32, size int, use func(*chunk)) {
	if len(picked) > b.Rows/4 {
		b.Prefetch()
	}
	s := &p.short
	s.keys = rawOf(&b.keys)
	for i := range p.tuples {
		p.varying[i], s.columns[i], s.fixed[i] = p.varying[i][:0], s.columns[i][:0], p.tuples[i].fixed
		for _, slot := range p.tuples[i].slots {
			if v := &b.views[slot.column]; slot.width == 0 {
				p.varying[i], s.columns[i] = append(p.varying[i], v), append(s.columns[i], rawOf(v))
			}
		}
	}
	stretch := min(max(stretchBytes, 128*len(b.views)), stream.BatchBytes)
	p.chunk.data = p.pool.Allocate(size + stretch + s.room())
	for rest := picked; len(rest) > 0; {
		rows := rest[:p.writeRows(b, rest[:min(len(rest), stretchRows)], p.chunk.size()+stretch)]
		for i := range p.tuples {
			p.tuples[i].fill(p.chunk.data, b, rows, p.starts[i][:len(rows)])
		}
		if rest = rest[len(rows):]; len(rest) == 0 || p.chunk.size() >= size {
			use(&p.chunk)
			p.chunk.ends = p.chunk.ends[:0]
		}
	}
	p.pool.Free(p.chunk.data)
	p.chunk.data, s.data = nil, nil
}

// writeRows adds the headers, keys and varying cells of some rows to the chunk, until
// it has passed a size. It notes where their tuples start, and returns how many it took.
func (p *packer) writeRows(b *keyed, picked []int32, size int) (rows int) {
	s, c := &p.short, &p.chunk
	c.ends = slices.Grow(c.ends, len(picked))
	for ; ; rows++ {
		s.data, s.at, s.last = base(c.data), c.size(), min(size, len(c.data)-s.room())
		s.picked, s.starts, s.ends = picked[rows:], [2][]int32{p.starts[like][rows:], p.starts[apart][rows:]}, c.ends[len(c.ends):cap(c.ends)]
		written := s.write()
		c.ends = c.ends[:len(c.ends)+written]
		if rows += written; rows == len(picked) || c.size() > size {
			return rows
		}
		p.writeRow(b, picked[rows], rows)
	}
}

// writeRow adds any row to the chunk, at some place in the stretch. It is the twin of shortRows.
func (p *packer) writeRow(b *keyed, index int32, place int) {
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
		p.starts[i][place], out = int32(len(out)), out[:len(out)+p.tuples[i].fixed]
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
	for first := 0; first < len(t.slots); first += 8 {
		var nulls [stretchRows]byte
		for bit, s := range t.slots[first:min(first+8, len(t.slots))] {
			v := &b.views[s.column]
			if s.width != 0 {
				fillFixed(data[s.at:], v, picked, starts)
			}
			if v.Valid == nil {
				continue
			}
			valid, mask := v.Valid, byte(1)<<bit
			for i, index := range picked {
				null := valid[index>>3]>>(index&7)&1 - 1
				if nulls[i%stretchRows] |= null & mask; s.width != 0 && null != 0 {
					clear(data[int(starts[i])+s.at:][:s.width])
				}
			}
		}
		for i, start := range starts {
			data[int(start)+first/8] = nulls[i%stretchRows]
		}
	}
}
