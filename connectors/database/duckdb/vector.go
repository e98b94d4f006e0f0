//go:build full

package duckdb

import (
	"encoding/binary"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// vector is a view of DuckDB's memory, valid until its chunk is destroyed.
type vector struct {
	*columnLayout
	items []byte
	// valid has a set bit for each row that is not NULL, or is nil if none is.
	valid    []byte
	children []vector
	scratch  []byte
}

func (v *vector) view(from duck.Vector, rows int) {
	v.items, v.valid = nil, nil
	if rows == 0 {
		return
	}
	if v.width > 0 {
		v.items = unsafe.Slice((*byte)(duck.VectorGetData(from)), rows*v.width)
	}
	if mask := duck.VectorGetValidity(from); mask != nil {
		v.valid = unsafe.Slice((*byte)(mask), (rows+7)/8)
	}
	for i, part := range v.parts {
		if i == len(v.children) {
			v.children = append(v.children, vector{columnLayout: part})
		}
		switch child := &v.children[i]; v.id {
		case duck.TypeList, duck.TypeMap:
			child.view(duck.ListVectorGetChild(from), int(duck.ListVectorGetSize(from)))
		case duck.TypeArray:
			child.view(duck.ArrayVectorGetChild(from), rows*v.length)
		default:
			child.view(duck.StructVectorGetChild(from, duck.IdxT(i)), rows)
		}
	}
}

// null counts a union whose member is NULL, as Arrow and Parquet have no other.
func (v *vector) null(row int) bool {
	return v.valid != nil && v.valid[row/8]>>(row%8)&1 == 0 || v.id == duck.TypeUnion && v.member(row).null(row)
}

func (v *vector) member(row int) *vector { return &v.children[1+int(v.children[0].items[row])] }

func (v *vector) item(row int) []byte { return v.items[row*v.width:][:v.width] }

// bytes follows a handle: a length, and then up to 12 bytes, or else a prefix and a pointer.
func (v *vector) bytes(row int) []byte {
	handle := v.item(row)
	length := binary.LittleEndian.Uint32(handle)
	if length <= 12 {
		return handle[4 : 4+length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&handle[8])), length)
}

// fixedColumn copies some rows of a vector whose cells have one width.
func (v *vector) fixedColumn(pool *stream.Pool, from, to int) arrow.ArrayData {
	width := v.Type.Width()
	parts := stream.Parts{Rows: to - from, Values: pool.Allocate((to - from) * width)}
	if width == v.width {
		copy(parts.Values, v.items[from*width:to*width])
	} else {
		for row, cells := from, parts.Values[:0]; row < to; row++ {
			cells = v.appendFixed(cells, row)
		}
	}
	if v.valid != nil {
		parts.Valid = pool.AllValid(parts.Rows)
		for i := range parts.Rows {
			if v.null(from + i) {
				parts.SetNull(i)
				clear(parts.Values[i*width:][:width])
			}
		}
	}
	return pool.Column(&v.Type, parts)
}

// appendFixed widens an item to its cell.
func (v *vector) appendFixed(dst []byte, row int) []byte {
	item, width := v.item(row), v.Type.Width()
	var sign byte
	if v.Type.Kind != value.Uint && v.id != duck.TypeUHugeInt {
		sign = byte(int8(item[len(item)-1]) >> 7)
	}
	dst = append(dst, item[:min(width, len(item))]...)
	for range width - len(item) {
		dst = append(dst, sign)
	}
	return dst
}

// appendCell appends the cell of a row that is not NULL.
func (v *vector) appendCell(dst []byte, row int) []byte {
	switch v.id {
	case duck.TypeVarchar, duck.TypeBlob:
		return append(dst, v.bytes(row)...)
	case duck.TypeEnum:
		var index [4]byte
		copy(index[:], v.item(row))
		return append(dst, v.labels[binary.LittleEndian.Uint32(index[:])]...)
	case duck.TypeUUID:
		return appendUUID(dst, v.item(row))
	case duck.TypeInterval:
		return appendInterval(dst, v.item(row))
	case duck.TypeTimeTZ:
		return appendTimeTZ(dst, binary.LittleEndian.Uint64(v.item(row)))
	case duck.TypeBit:
		return appendBits(dst, v.bytes(row))
	case duck.TypeBigNum:
		return appendBigNum(dst, v.bytes(row))
	case duck.TypeList, duck.TypeArray, duck.TypeMap, duck.TypeStruct, duck.TypeUnion:
		dst, mark := value.BeginNested(dst, v.Type.Kind)
		return value.EndNested(v.appendMembers(dst, row), mark)
	}
	return v.appendFixed(dst, row)
}

func (v *vector) appendMembers(dst []byte, row int) []byte {
	first, count, children := row*v.length, v.length, v.children
	switch v.id {
	case duck.TypeUnion:
		member := v.member(row)
		return member.appendNested(value.AppendFieldName(dst, member.Name), row)
	case duck.TypeStruct:
		for i := range children {
			dst = children[i].appendNested(value.AppendFieldName(dst, children[i].Name), row)
		}
		return dst
	case duck.TypeList, duck.TypeMap:
		first, count = int(value.LoadInt(v.item(row))), int(value.LoadInt(v.item(row)[8:]))
		if v.id == duck.TypeMap {
			children = children[0].children
		}
	}
	for at := first; at < first+count; at++ {
		for i := range children {
			dst = children[i].appendNested(dst, at)
		}
	}
	return dst
}

// appendNested appends a row as a member of a nested value.
func (v *vector) appendNested(dst []byte, row int) []byte {
	var member value.Value
	switch {
	case v.null(row):
	case v.Type.Kind.Nested():
		return v.appendCell(dst, row)
	case v.verbatim:
		member.Load(&v.Type, v.bytes(row))
	default:
		v.scratch = v.appendCell(v.scratch[:0], row)
		member.Load(&v.Type, v.scratch)
	}
	return value.AppendNested(dst, &member)
}
