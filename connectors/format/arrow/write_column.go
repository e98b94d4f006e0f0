package arrow

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/rowdiff/rowdiff/stream/value"
)

// builder collects a column, or a part of one, in Arrow's layout. The library's builders
// give up their buffers with each batch, and these keep them.
type builder struct {
	kind  value.Kind
	unit  value.Unit
	width int // of a value, or 0 if it is a bit or varies

	length, nulls          int
	valid, offsets, values []byte

	name     string
	typ      arrow.DataType
	children []builder // A Map has one, a Struct of key and value.
}

func newBuilder(f *value.Field, typ arrow.DataType) builder {
	b := builder{kind: f.Type.Kind, unit: f.Type.Unit, name: f.Name, typ: typ}
	switch typ := typ.(type) {
	case *arrow.MapType:
		entry := value.Field{Type: value.Type{Kind: value.Struct, Fields: f.Type.Fields}}
		b.children = []builder{newBuilder(&entry, typ.Elem())}
	case arrow.NestedType:
		for i, child := range typ.Fields() {
			b.children = append(b.children, newBuilder(&f.Type.Fields[i], child.Type))
		}
	case arrow.FixedWidthDataType:
		b.width = typ.BitWidth() / 8
	}
	b.reset(false)
	return b
}

func (b *builder) hasOffsets() bool {
	return b.kind == value.Text || b.kind == value.Binary || b.kind == value.List || b.kind == value.Map
}

func appendBit(bits []byte, at int, set bool) []byte {
	if at&7 == 0 {
		bits = append(bits, 0)
	}
	if set {
		bits[at>>3] |= 1 << (at & 7)
	}
	return bits
}

// add appends a value, and returns about how many bytes it took, at least 1.
func (b *builder) add(v *value.Value) (int, error) {
	at := b.length
	b.length++
	b.valid = appendBit(b.valid, at, v.Kind != value.Null)
	if v.Kind == value.Null {
		return b.addNull(at), nil
	}
	bits := uint64(v.Int)
	switch b.kind {
	case value.Bool:
		b.values = appendBit(b.values, at, bits != 0)
		return 1, nil
	case value.Text, value.Binary:
		return b.addBytes(v)
	case value.Decimal:
		b.values = value.AppendUnscaled(b.values, v, b.width)
		return b.width, nil
	case value.List, value.Map:
		return b.addMembers(v)
	case value.Struct:
		return b.addFields(v)
	case value.Float:
		if b.width == 4 {
			bits = uint64(math.Float32bits(float32(math.Float64frombits(bits))))
		}
	case value.Time, value.Timestamp, value.Duration:
		ticks, _ := v.Ticks(b.unit)
		bits = uint64(ticks)
	}
	b.values = binary.LittleEndian.AppendUint64(b.values, bits)
	b.values = b.values[:b.length*b.width]
	return max(1, b.width), nil
}

func (b *builder) addNull(at int) int {
	b.nulls++
	size := 1 + b.width
	switch {
	case b.hasOffsets():
		b.offsets = append(b.offsets, b.offsets[len(b.offsets)-4:]...)
		size += 4
	case b.kind == value.Bool:
		b.values = appendBit(b.values, at, false)
	case b.kind == value.Struct:
		for i := range b.children {
			n, _ := b.children[i].add(&value.Value{}) // A NULL always fits.
			size += n
		}
	default:
		var zeros [32]byte
		b.values = append(b.values, zeros[:b.width]...)
	}
	return size
}

func (b *builder) addBytes(v *value.Value) (int, error) {
	start := len(b.values)
	if b.kind == value.Text {
		b.values = AppendStoredText(b.values, v)
	} else {
		b.values = append(b.values, v.Bytes...)
	}
	if len(b.values) > LongestCell {
		return 0, ErrLongCell
	}
	b.offsets = binary.LittleEndian.AppendUint32(b.offsets, uint32(len(b.values)))
	return 4 + len(b.values) - start, nil
}

func (b *builder) addMembers(v *value.Value) (int, error) {
	size, child := 4, &b.children[0]
	parts := b.children
	if b.kind == value.Map {
		parts = child.children
	}
	for rest := v.Bytes; len(rest) > 0; {
		for i := range parts {
			var member value.Value
			if member, rest = value.NextNested(rest); b.kind == value.Map && i == 0 && member.Kind == value.Null {
				return 0, ErrNullKey
			}
			n, err := parts[i].add(&member)
			if err != nil {
				return 0, err
			}
			size += n
		}
	}
	child.length = parts[0].length
	b.offsets = binary.LittleEndian.AppendUint32(b.offsets, uint32(child.length))
	return size, nil
}

func (b *builder) addFields(v *value.Value) (int, error) {
	size, rest := 1, v.Bytes
	for i := range b.children {
		var member value.Value
		member, rest = Member(v, rest, b.children[i].name)
		n, err := b.children[i].add(&member)
		if err != nil {
			return 0, err
		}
		size += n
	}
	return size, nil
}

// data borrows the buffers until the next reset. No allocator owns them, so nothing needs releasing.
func (b *builder) data() arrow.ArrayData {
	buffers := make([]*arrowmemory.Buffer, 1, 3)
	if b.nulls > 0 && b.kind != value.Null {
		buffers[0] = arrowmemory.NewBufferBytes(b.valid)
	}
	if b.hasOffsets() {
		buffers = append(buffers, arrowmemory.NewBufferBytes(b.offsets))
	}
	if b.kind != value.Null && !b.kind.Nested() {
		buffers = append(buffers, arrowmemory.NewBufferBytes(b.values))
	}
	children := make([]arrow.ArrayData, len(b.children))
	for i := range children {
		children[i] = b.children[i].data()
	}
	return array.NewData(b.typ, b.length, buffers, children, b.nulls, 0)
}

// held returns the bytes that the buffers keep from one batch to the next.
func (b *builder) held() int {
	size := cap(b.valid) + cap(b.offsets) + cap(b.values)
	for i := range b.children {
		size += b.children[i].held()
	}
	return size
}

func (b *builder) reset(free bool) {
	if free {
		b.valid, b.offsets, b.values = nil, nil, nil
	}
	b.length, b.nulls, b.valid, b.values = 0, 0, b.valid[:0], b.values[:0]
	if b.hasOffsets() {
		b.offsets = append(b.offsets[:0], 0, 0, 0, 0)
	}
	for i := range b.children {
		b.children[i].reset(free)
	}
}
