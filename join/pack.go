package join

import (
	"encoding/binary"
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
	parts   []uint8 // by row of the batch
	order   []int32
	starts  [2][]int32
	chunk   chunk
	single  []byte
	warmth  byte // takes the loads of warm
}

func resize[T int32 | uint8](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// pack passes the picked rows of a batch to use, a chunk at a time.
func (p *packer) pack(b *keyed, picked []int32, use func(*chunk)) {
	for i := range p.tuples {
		p.varying[i] = p.varying[i][:0]
		for _, s := range p.tuples[i].slots {
			if s.width == 0 {
				p.varying[i] = append(p.varying[i], &b.views[s.column])
			}
		}
	}
	if len(picked) > b.Rows/4 {
		p.warm(b)
	}
	p.chunk.data = p.pool.Allocate(2 * chunkBytes)
	for rest := p.sort(b, picked); len(rest) > 0; {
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

// packOne packs a row, which is valid until the next call.
func (p *packer) packOne(b *keyed, at int32) (r row) {
	p.pack(b, []int32{at}, func(c *chunk) {
		p.single = append(stream.Keep(p.single), c.data[:c.rows[0].end]...)
	})
	r.parse(p.single)
	return r
}

// sort finds each picked row's partition, and returns the rows in that order.
func (p *packer) sort(b *keyed, picked []int32) []int32 {
	p.parts = resize(p.parts, b.Rows)
	if len(picked) == 1 {
		p.parts[picked[0]] = uint8(partitionOf(xxhash.Sum64(b.key(int(picked[0])))))
		return picked
	}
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
	data, rows := p.chunk.data, p.chunk.rows[:0]
	likeAt, apartAt := p.starts[like][:0], p.starts[apart][:0]
	likeFixed, apartFixed := p.tuples[like].fixed, p.tuples[apart].fixed
	// room is enough for all of a row but the cells too long for one wide move.
	room := longHeader + likeFixed + apartFixed + (1+stream.Slack)*(1+len(p.varying[like])+len(p.varying[apart]))
	at := 0
	for _, index := range picked {
		if at >= chunkBytes && (len(rows) >= 16 || at >= stream.BatchBytes) {
			break
		}
		start, key := at, b.key(int(index))
		if need := at + room + len(key); need > len(data) {
			data = p.grow(need)
		}
		stream.Move(data[at+shortHeader:], key)
		tuples := [2]int{at + shortHeader + len(key)}
		data, tuples[apart] = p.writeCells(data, tuples[like]+likeFixed, room, p.varying[like], index)
		if at = tuples[apart] + apartFixed; len(p.varying[apart]) > 0 {
			data, at = p.writeCells(data, at, room, p.varying[apart], index)
		}
		likeSize, apartSize := tuples[apart]-tuples[like], at-tuples[apart]
		if head, fits := shortHead(len(key), likeSize, apartSize); fits {
			binary.LittleEndian.PutUint32(data[start:], head)
		} else {
			const more = longHeader - shortHeader
			copy(data[start+longHeader:], data[start+shortHeader:at])
			appendHeader(data[:start], len(key), likeSize, apartSize, 1)
			tuples, at = [2]int{tuples[like] + more, tuples[apart] + more}, at+more
		}
		likeAt, apartAt = append(likeAt, int32(tuples[like])), append(apartAt, int32(tuples[apart]))
		rows = append(rows, packedAt{int32(at), int32(len(key)), int32(p.parts[index])})
	}
	p.chunk.rows, p.starts = rows, [2][]int32{likeAt, apartAt}
	return len(rows)
}

func (p *packer) grow(size int) []byte {
	p.chunk.data = p.pool.Reallocate(size+size/8, p.chunk.data)
	return p.chunk.data
}

// writeCells writes one row of some columns, and leaves room to spare after each long cell.
func (p *packer) writeCells(data []byte, at, room int, columns []*stream.Vector, index int32) (grown []byte, end int) {
	for _, v := range columns {
		entry, mask := index, int32(-1)
		if v.Valid != nil {
			mask = -int32(v.Valid[index>>3] >> (index & 7) & 1)
		}
		if v.Indexes != nil {
			entry = v.Indexes[index]
		}
		from := int(v.Offsets[entry])
		size := int((v.Offsets[entry+1] - int32(from)) & mask)
		if size <= stream.Slack {
			data[at] = byte(size)
			stream.MoveShort(data[at+1:], v.Values[from:])
			at += 1 + size
			continue
		}
		if need := at + binary.MaxVarintLen32 + size + room; need > len(data) {
			data = p.grow(need)
		}
		at += binary.PutUvarint(data[at:], uint64(size))
		at += copy(data[at:], v.Values[from:from+size])
	}
	return data, at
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
		valid, bits, shift := v.Valid, data[bit>>3:], uint(bit&7)
		for i, index := range picked {
			null := ^valid[index>>3] >> (index & 7) & 1
			bits[starts[i]] |= null << shift
			if s.width != 0 && null != 0 {
				clear(data[int(starts[i])+s.at:][:s.width])
			}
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
