package join

import (
	"encoding/binary"
	"unsafe"

	"github.com/rowdiff/rowdiff/stream"
)

// The loops here are most of the cost of a shuffled comparison, and bounds checks were
// half of theirs. They rely on the readers, which check offsets and dictionary indexes,
// and on the stream.Slack after every buffer.

// longestShort is the longest cell whose size takes one byte.
const longestShort = 0x7F

// rawColumn is a column of varying width as bare pointers, nil for the parts that it lacks.
type rawColumn struct{ values, offsets, indexes, valid unsafe.Pointer }

func rawOf(v *stream.Vector) rawColumn {
	return rawColumn{base(v.Values), base(v.Offsets), base(v.Indexes), base(v.Valid)}
}

func base[T byte | int32](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func element[T byte | int32](p unsafe.Pointer, i int) *T {
	return (*T)(unsafe.Add(p, i*int(unsafe.Sizeof(T(0)))))
}

// moveWide copies a cell in whole steps of 32 bytes.
func moveWide(to, from unsafe.Pointer, size int) {
	for at := 0; ; {
		*(*[16]byte)(unsafe.Add(to, at)) = *(*[16]byte)(unsafe.Add(from, at))
		*(*[16]byte)(unsafe.Add(to, at+16)) = *(*[16]byte)(unsafe.Add(from, at+16))
		if at += 32; at >= size {
			return
		}
	}
}

// shortRowRoom is the most that writeShortRows writes for one row.
func (p *packer) shortRowRoom() int {
	return shortHeader + p.tuples[like].fixed + p.tuples[apart].fixed + (1+longestShort)*(1+len(p.raw[like])+len(p.raw[apart]))
}

// writeShortRows adds rows to the chunk, until the stretch that began at an offset is
// full, or a row has a long cell or needs a long header.
func (p *packer) writeShortRows(b *keyed, picked []int32, began int) {
	data, at, last := base(p.chunk.data), p.chunk.size(), len(p.chunk.data)-p.shortRowRoom()
	keys := rawOf(&b.keys)
	for _, index := range picked {
		if at > last || stretchFull(at-began, len(p.starts[like])) {
			break
		}
		from := int(*element[int32](keys.offsets, int(index)))
		keySize := int(*element[int32](keys.offsets, int(index)+1)) - from
		if keySize > longestShort {
			break
		}
		moveWide(unsafe.Add(data, at+shortHeader), unsafe.Add(keys.values, from), keySize)
		likeAt := at + shortHeader + keySize
		apartAt := writeShortCells(data, likeAt+p.tuples[like].fixed, p.raw[like], int(index))
		end := apartAt + p.tuples[apart].fixed
		if len(p.raw[apart]) > 0 && apartAt >= 0 {
			end = writeShortCells(data, end, p.raw[apart], int(index))
		}
		head, fits := shortHead(keySize, apartAt-likeAt, end-apartAt)
		if !fits { // as a size that is negative does not
			break
		}
		header := (*[shortHeader]byte)(unsafe.Add(data, at))
		binary.LittleEndian.PutUint32(header[:], head)
		p.starts[like], p.starts[apart] = append(p.starts[like], int32(likeAt)), append(p.starts[apart], int32(apartAt))
		p.chunk.ends, at = append(p.chunk.ends, int32(end)), end
	}
}

// writeShortCells writes one row of some columns and returns their end, or -1 at a long cell.
func writeShortCells(data unsafe.Pointer, at int, columns []rawColumn, index int) int {
	for i := range columns {
		c, entry := &columns[i], index
		if c.indexes != nil {
			entry = int(*element[int32](c.indexes, index))
		}
		from := int(*element[int32](c.offsets, entry))
		size := int(*element[int32](c.offsets, entry+1)) - from
		if c.valid != nil {
			size &= -int(*element[byte](c.valid, index>>3) >> (index & 7) & 1)
		}
		if size > longestShort {
			return -1
		}
		*element[byte](data, at) = byte(size)
		moveWide(unsafe.Add(data, at+1), unsafe.Add(c.values, from), size)
		at += 1 + size
	}
	return at
}

// fillFixed writes one column's cell of each picked row at that row's start.
func fillFixed(data []byte, v *stream.Vector, picked, starts []int32) {
	starts = starts[:len(picked)]
	to, from := base(data), base(v.Values)
	switch v.Width {
	case 1:
		for i, index := range picked {
			*element[byte](to, int(starts[i])) = *element[byte](from, int(index))
		}
	case 4:
		for i, index := range picked {
			*(*[4]byte)(unsafe.Add(to, starts[i])) = *(*[4]byte)(unsafe.Add(from, 4*int(index)))
		}
	case 8:
		for i, index := range picked {
			*(*[8]byte)(unsafe.Add(to, starts[i])) = *(*[8]byte)(unsafe.Add(from, 8*int(index)))
		}
	default:
		for i, index := range picked {
			copy(data[starts[i]:], v.Cell(int(index)))
		}
	}
}
