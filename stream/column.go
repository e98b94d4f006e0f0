package stream

import (
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Parts are the buffers of one column, each from the pool and cut to its length.
type Parts struct {
	Rows  int
	Nulls int
	// Valid has a set bit for each row that is not NULL. It may be nil if Nulls is 0.
	Valid []byte
	// Offsets holds Rows+1 int32 offsets into Values, from 0, if cells vary in length.
	Offsets []byte
	// Values holds the cells in the layout of package value. A NULL's cell may hold
	// anything, though zeros or nothing compare fastest. With a Dictionary it holds
	// an int32 index for each row instead, in range for NULL rows too.
	Values []byte
	// Dictionary, for Text and Binary only, is a plain column with no NULLs.
	Dictionary arrow.ArrayData
}

// Column wraps buffers as an Arrow array, which takes them over and retains the dictionary.
func (p *Pool) Column(t *value.Type, parts Parts) arrow.ArrayData {
	if t.Kind == value.Null && parts.Nulls < parts.Rows {
		p.Free(parts.Valid)
		parts.Valid, parts.Nulls = p.Allocate((parts.Rows+7)/8), parts.Rows
		clear(parts.Valid)
	}
	if parts.Nulls == 0 {
		p.Free(parts.Valid)
		parts.Valid = nil
	}
	buffers := make([]*memory.Buffer, 1, 3)
	if parts.Valid != nil {
		buffers[0] = memory.NewBufferWithAllocator(parts.Valid, p)
	}
	if parts.Offsets != nil {
		buffers = append(buffers, memory.NewBufferWithAllocator(parts.Offsets, p))
	}
	buffers = append(buffers, memory.NewBufferWithAllocator(parts.Values, p))

	var data *array.Data
	if dictionary, ok := parts.Dictionary.(*array.Data); ok {
		encoded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: dictionary.DataType()}
		data = array.NewDataWithDictionary(encoded, parts.Rows, buffers, parts.Nulls, 0, dictionary)
	} else {
		data = array.NewData(storage(t), parts.Rows, buffers, nil, parts.Nulls, 0)
	}
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
	return data
}

// storage returns the Arrow type that has the cell layout of t.
func storage(t *value.Type) arrow.DataType {
	switch width := t.Width(); {
	case t.Kind == value.Text || t.Kind == value.Number:
		return arrow.BinaryTypes.String
	case width == 0:
		return arrow.BinaryTypes.Binary
	case width == 1:
		return arrow.PrimitiveTypes.Uint8
	case width > 8:
		return &arrow.FixedSizeBinaryType{ByteWidth: width}
	case t.Kind == value.Float && width == 4:
		return arrow.PrimitiveTypes.Float32
	case t.Kind == value.Float:
		return arrow.PrimitiveTypes.Float64
	case width == 4:
		return arrow.PrimitiveTypes.Int32
	case t.Kind == value.Uint:
		return arrow.PrimitiveTypes.Uint64
	}
	return arrow.PrimitiveTypes.Int64
}

func dictionaryOf(data arrow.ArrayData) arrow.ArrayData {
	if data.DataType().ID() != arrow.DICTIONARY {
		return nil
	}
	return data.Dictionary()
}

// Fixed is a cell type that a buffer can be viewed as.
type Fixed interface {
	~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64 | ~[2]uint64 | ~[4]uint64
}

// As views a buffer from the pool as a slice of cells.
func As[T Fixed](b []byte) []T {
	var cell T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(cell)))
}

// Vector is a flat view of a column, valid while the column is held.
type Vector struct {
	Type    *value.Type
	Rows    int
	Width   int    // of a cell, or 0 if cells vary
	Valid   []byte // nil if no row is NULL
	Offsets []int32
	Values  []byte
	// With a Dictionary, Offsets and Values are the dictionary's, and Indexes picks from it.
	Indexes    []int32
	Dictionary arrow.ArrayData
}

// View returns the view of a column of type t.
func View(t *value.Type, data arrow.ArrayData) Vector {
	v := Vector{Type: t, Rows: data.Len(), Width: t.Width()}
	buffers := data.Buffers()
	if buffers[0] != nil {
		v.Valid = buffers[0].Bytes()
	}
	if v.Dictionary = dictionaryOf(data); v.Dictionary != nil {
		v.Indexes = As[int32](buffers[1].Bytes())
		buffers = v.Dictionary.Buffers()
	}
	if v.Width == 0 {
		v.Offsets = As[int32](buffers[1].Bytes())
	}
	v.Values = buffers[len(buffers)-1].Bytes()
	return v
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool {
	return v.Valid != nil && v.Valid[row>>3]&(1<<(row&7)) == 0
}

// Cell returns the bytes of a row's cell.
func (v *Vector) Cell(row int) []byte {
	if v.Width != 0 {
		return v.Values[row*v.Width:][:v.Width]
	}
	if v.Indexes != nil {
		row = int(v.Indexes[row])
	}
	return v.Values[v.Offsets[row]:v.Offsets[row+1]]
}

// CellOrNil is Cell, but nil for a NULL.
func (v *Vector) CellOrNil(row int) []byte {
	if v.IsNull(row) {
		return nil
	}
	return v.Cell(row)
}

// Load sets dst to a row's value.
func (v *Vector) Load(dst *value.Value, row int) {
	if v.IsNull(row) {
		*dst = value.Value{}
		return
	}
	dst.Load(v.Type, v.Cell(row))
}

// AllValid returns a validity bitmap from the pool in which no row is NULL.
func (p *Pool) AllValid(rows int) []byte {
	valid := p.Allocate((rows + 7) / 8)
	for i := range valid {
		valid[i] = 0xFF
	}
	return valid
}

// SetNull marks a row as NULL, which it must not be yet.
func (parts *Parts) SetNull(row int) {
	parts.Valid[row>>3] &^= 1 << (row & 7)
	parts.Nulls++
}

// Address returns where a slice starts, for Prefetch.
func Address[T Fixed](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }
