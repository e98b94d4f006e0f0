package join

import (
	"encoding/binary"
	"unsafe"

	"github.com/rowdiff/rowdiff/stream"
)

// The loops here are much of the cost of a shuffled comparison, and bounds checks were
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

// shortRows is a call to write the headers, keys and varying cells of some rows. It stops
// once a row would start after last, and at a row that has a long cell or needs a long header.
type shortRows struct {
	data     unsafe.Pointer
	at, last int
	keys     rawColumn
	// For each tuple, these are its varying columns and the size of what comes before them.
	columns [2][]rawColumn
	fixed   [2]int
	picked  []int32
	// For each row, these are set to where its tuples start and where it ends.
	starts [2][]int32
	ends   []int32
}

// room is the most that is written for one row.
func (s *shortRows) room() int {
	return shortHeader + s.fixed[like] + s.fixed[apart] + (1+longestShort)*(2+len(s.columns[like])+len(s.columns[apart]))
}

// write makes the call, and returns how many rows it wrote.
func (s *shortRows) write() int {
	at := s.at
	for row, index := range s.picked {
		from := int(*element[int32](s.keys.offsets, int(index)))
		keySize := int(*element[int32](s.keys.offsets, int(index)+1)) - from
		if at > s.last || keySize > longestShort {
			return row
		}
		moveWide(unsafe.Add(s.data, at+shortHeader), unsafe.Add(s.keys.values, from), keySize)
		likeAt := at + shortHeader + keySize
		apartAt := writeShortCells(s.data, likeAt+s.fixed[like], s.columns[like], int(index))
		end := apartAt + s.fixed[apart]
		if len(s.columns[apart]) > 0 && apartAt >= 0 {
			end = writeShortCells(s.data, end, s.columns[apart], int(index))
		}
		head, fits := shortHead(keySize, apartAt-likeAt, end-apartAt)
		if !fits { // as a size that is negative does not
			return row
		}
		binary.LittleEndian.PutUint32((*[shortHeader]byte)(unsafe.Add(s.data, at))[:], head)
		s.starts[like][row], s.starts[apart][row], s.ends[row], at = int32(likeAt), int32(apartAt), int32(end), end
	}
	return len(s.picked)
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

// fillFixed writes one column's cell of each picked row at that row's start.
func fillFixed(data []byte, v *stream.Vector, picked, starts []int32) {
	switch v.Width {
	case 1:
		fillCells[[1]byte](base(data), base(v.Values), picked, starts)
	case 4:
		fillCells[[4]byte](base(data), base(v.Values), picked, starts)
	case 8:
		fillCells[[8]byte](base(data), base(v.Values), picked, starts)
	case 16:
		fillCells[[16]byte](base(data), base(v.Values), picked, starts)
	default:
		for i, index := range picked {
			copy(data[starts[i]:], v.Cell(int(index)))
		}
	}
}

func fillCells[T [1]byte | [4]byte | [8]byte | [16]byte](to, from unsafe.Pointer, picked, starts []int32) {
	move := func(start, index int32) {
		var cell T
		*(*T)(unsafe.Add(to, start)) = *(*T)(unsafe.Add(from, int(index)*int(unsafe.Sizeof(cell))))
	}
	for ; len(picked) >= 4 && len(starts) >= 4; picked, starts = picked[4:], starts[4:] {
		move(starts[0], picked[0])
		move(starts[1], picked[1])
		move(starts[2], picked[2])
		move(starts[3], picked[3])
	}
	for i, index := range picked {
		move(starts[i], index)
	}
}
