package records

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// Each of these follows a column's name in a message.
var (
	errShort  = errors.New("has less data than its rows need")
	errOffset = errors.New("has an offset that is out of order or out of range")
	errIndex  = errors.New("has an index that is not in its dictionary")
)

// Buffer is an Arrow buffer, of which only a window need be in memory.
type Buffer struct {
	Size int
	// Window holds the bytes from Start on.
	Window []byte
	Start  int
	// Pager moves the window. It may be nil if the window is the whole buffer.
	Pager Pager
}

// Pager reads buffers that are not held whole.
type Pager interface {
	// Page moves a buffer's window to cover size bytes from offset, which lie inside the buffer.
	Page(b *Buffer, offset, size int) error
}

// Whole returns a buffer that is all in memory.
func Whole(b []byte) Buffer { return Buffer{Size: len(b), Window: b} }

// At returns size bytes from offset, which are valid until the next call.
func (b *Buffer) At(offset, size int) ([]byte, error) {
	if offset < 0 || size < 0 || offset > b.Size-size {
		return nil, errOffset
	}
	if size == 0 {
		return nil, nil
	}
	if offset < b.Start || offset+size > b.Start+len(b.Window) {
		if err := b.Pager.Page(b, offset, size); err != nil {
			return nil, err
		}
	}
	return b.Window[offset-b.Start:][:size], nil
}

// integer returns one of a buffer's integers. A uint64 past the range of int comes out negative.
func (b *Buffer) integer(index, width int, unsigned bool) (int, error) {
	cell, err := b.At(index*width, width)
	if err != nil {
		return 0, err
	}
	return int(loadInteger(cell, unsigned)), nil
}

func (b *Buffer) bit(index int) (bool, error) {
	cell, err := b.At(index>>3, 1)
	return err == nil && cell[0]&(1<<(index&7)) != 0, err
}

func loadInteger(cell []byte, unsigned bool) int64 {
	var n uint64
	switch len(cell) {
	case 1:
		n = uint64(cell[0])
	case 2:
		n = uint64(binary.LittleEndian.Uint16(cell))
	case 4:
		n = uint64(binary.LittleEndian.Uint32(cell))
	default:
		return int64(binary.LittleEndian.Uint64(cell))
	}
	if unsigned {
		return int64(n)
	}
	shift := 64 - 8*len(cell)
	return int64(n<<shift) >> shift
}

// Array is Arrow data in borrowed buffers, which nothing need have validated.
type Array struct {
	Len, Offset int
	// Valid is the validity bitmap, which is empty if there is none.
	Valid Buffer
	// Buffers are the others, in the order of the Arrow format.
	Buffers    []Buffer
	Children   []Array
	Dictionary *Dictionary

	run run // the last that was looked up, if the array is run-end encoded
}

// check makes sure that an array has every buffer and child of its shape, each long
// enough for its rows. What the buffers point to is checked when it is read.
func (a *Array) check(s *shape) error {
	if a.Len < 0 || a.Offset < 0 || a.Len > math.MaxInt-8-a.Offset {
		return errShort
	}
	if a.Len == 0 {
		return nil // Writers leave out the buffers of an empty array, and none is read.
	}
	end := a.Offset + a.Len
	if a.Valid.Size > 0 && a.Valid.Size < (end+7)/8 || !a.covers(s, end) {
		return errShort
	}
	switch s.layout {
	case indexed:
		return nil
	case runs:
		return a.Children[1].check(s.children[0])
	}
	if len(a.Children) != len(s.children) {
		return errShort
	}
	for i, child := range s.children {
		if (s.layout == structure || s.layout == sparseUnion) && a.Children[i].Len < end {
			return errShort
		}
		if err := a.Children[i].check(child); err != nil {
			return err
		}
	}
	return nil
}

// covers reports whether an array's own buffers reach to a row.
func (a *Array) covers(s *shape, end int) bool {
	switch s.layout {
	case nothing, structure:
		return true
	case bitmap:
		return a.holds(0, (end+7)/8, 1)
	case offsetBytes:
		return a.holds(0, end+1, s.width) && len(a.Buffers) > 1
	case offsetList:
		return a.holds(0, end+1, s.width)
	case viewList:
		return a.holds(0, end, s.width) && a.holds(1, end, s.width)
	case fixedList:
		return len(a.Children) == 1 && (s.width == 0 || a.Children[0].Len/s.width >= end)
	case sparseUnion:
		return a.holds(0, end, 1)
	case denseUnion:
		return a.holds(0, end, 1) && a.holds(1, end, 4)
	case indexed:
		return a.holds(0, end, s.width) && a.Dictionary != nil
	case runs:
		if len(a.Children) != 2 {
			return false
		}
		ends := &a.Children[0]
		return ends.Len > 0 && ends.Len <= a.Children[1].Len && ends.holds(0, ends.Offset+ends.Len, s.width)
	}
	return a.holds(0, end, s.width)
}

func (a *Array) holds(buffer, cells, width int) bool {
	return buffer < len(a.Buffers) && (width == 0 || a.Buffers[buffer].Size/width >= cells)
}

// borrow views the Arrow library's data as an Array, which must be given back.
func borrow(data arrow.ArrayData) Array {
	a := Array{Len: data.Len(), Offset: data.Offset()}
	for i, buffer := range data.Buffers() {
		var b Buffer
		if buffer != nil {
			b = Whole(buffer.Bytes())
		}
		if i == 0 {
			a.Valid = b
		} else {
			a.Buffers = append(a.Buffers, b)
		}
	}
	for _, child := range data.Children() {
		a.Children = append(a.Children, borrow(child))
	}
	if values, ok := data.Dictionary().(*array.Data); ok && values != nil {
		a.Dictionary = new(Dictionary)
		a.Dictionary.Append(borrow(values))
	}
	return a
}

// giveBack frees what converting a borrowed array has left in its dictionaries.
func (a *Array) giveBack() {
	if a.Dictionary != nil {
		a.Dictionary.Reset()
	}
}
