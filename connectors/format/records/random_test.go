package records

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// sample is random Arrow data, and each row as reports should show it. Its buffers are
// laid out here and not by the library's builders, so that it has what those never
// write: an offset at every level, and leftovers in the cells of NULLs.
type sample struct {
	data  arrow.ArrayData
	shown []string
}

type sampler struct{ *rand.Rand }

func little(n *big.Int, width int) []byte {
	wrapped := new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*width)))
	cell := make([]byte, width)
	for i, b := range wrapped.FillBytes(make([]byte, width)) {
		cell[width-1-i] = b
	}
	return cell
}

func integers(width int, numbers ...int) []byte {
	var b []byte
	for _, n := range numbers {
		b = append(b, little(big.NewInt(int64(n)), width)...)
	}
	return b
}

func packBits(set []bool) []byte {
	b := make([]byte, (len(set)+7)/8)
	for i := range set {
		if set[i] {
			b[i/8] |= 1 << (i % 8)
		}
	}
	return b
}

// assemble makes an array of buffers, of which the first is the validity bitmap.
func assemble(t arrow.DataType, rows int, buffers [][]byte, children ...arrow.ArrayData) *array.Data {
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, b := range buffers {
		if b != nil {
			wrapped[i] = memory.NewBufferBytes(b)
		}
	}
	return array.NewData(t, rows, wrapped, children, array.UnknownNullCount, 0)
}

// column returns rows of a random type, which nests no deeper than depth.
func (r sampler) column(rows, depth int) sample {
	kinds := []func(valid []bool, depth int) sample{r.integer, r.decimal, r.boolean, r.text, r.views}
	if depth > 0 {
		kinds = append(kinds, r.dictionary, r.dictionary, r.list, r.structure, r.runs)
	}
	skip, share := r.IntN(2)*r.IntN(20), []float64{0, 0, 0.2, 1}[r.IntN(4)]
	valid := make([]bool, skip+rows)
	for i := range valid {
		valid[i] = r.Float64() >= share
	}
	s := kinds[r.IntN(len(kinds))](valid, depth-1)
	if s.data.DataType().ID() != arrow.RUN_END_ENCODED && share > 0 {
		s.data.Buffers()[0] = memory.NewBufferBytes(packBits(valid))
		for i := range valid {
			if !valid[i] {
				s.shown[i] = "NULL"
			}
		}
	}
	return sample{array.NewSliceData(s.data, int64(skip), int64(skip+rows)), s.shown[skip:]}
}

func (r sampler) number(bits int, signed bool) *big.Int {
	n := new(big.Int)
	for range 4 {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(r.Uint64()))
	}
	n.Rsh(n, uint(256-bits))
	if signed {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits-1)))
	}
	return n
}

func (r sampler) integerType() arrow.DataType {
	p := &arrow.PrimitiveTypes
	return []arrow.DataType{p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64}[r.IntN(8)]
}

func (r sampler) integer(valid []bool, _ int) (s sample) {
	t := r.integerType()
	var cells []byte
	for range valid {
		n := r.number(8*widthOf(t), arrow.IsSignedInteger(t.ID()))
		cells, s.shown = append(cells, little(n, widthOf(t))...), append(s.shown, n.String())
	}
	s.data = assemble(t, len(valid), [][]byte{nil, cells})
	return s
}

func (r sampler) decimal(valid []bool, _ int) (s sample) {
	precision := []int32{9, 18, 19, 38, 39, 76}[r.IntN(6)]
	var t arrow.DataType = &arrow.Decimal256Type{Precision: precision}
	if precision <= 38 && r.IntN(3) > 0 {
		t = &arrow.Decimal128Type{Precision: precision}
	}
	var cells []byte
	for _, ok := range valid {
		n := r.number(3*int(precision), true)
		if !ok {
			n = r.number(8*widthOf(t), true)
		}
		cells, s.shown = append(cells, little(n, widthOf(t))...), append(s.shown, n.String())
	}
	s.data = assemble(t, len(valid), [][]byte{nil, cells})
	return s
}

func (r sampler) boolean(valid []bool, _ int) (s sample) {
	set := make([]bool, len(valid))
	for i := range set {
		set[i] = r.IntN(2) == 0
		s.shown = append(s.shown, strconv.FormatBool(set[i]))
	}
	s.data = assemble(arrow.FixedWidthTypes.Boolean, len(valid), [][]byte{nil, packBits(set)})
	return s
}

func (r sampler) word() string {
	var word []rune
	for range r.IntN(16) {
		word = append(word, []rune("abcdefé語")[r.IntN(8)])
	}
	return string(word)
}

func (r sampler) text(valid []bool, _ int) (s sample) {
	t, width := arrow.DataType(arrow.BinaryTypes.String), 4
	if r.IntN(2) == 0 {
		t, width = arrow.BinaryTypes.LargeString, 8
	}
	data, tidy := []byte("\xFF"), r.IntN(2) == 0
	offsets := []int{len(data)}
	for _, ok := range valid {
		word := r.word()
		if ok {
			data = append(data, word...)
		} else if !tidy {
			data = append(data, 0xFF)
		}
		offsets, s.shown = append(offsets, len(data)), append(s.shown, strconv.Quote(word))
	}
	s.data = assemble(t, len(valid), [][]byte{nil, integers(width, offsets...), data})
	return s
}

func (r sampler) views(valid []bool, _ int) (s sample) {
	buffers := make([][]byte, 4)
	for _, ok := range valid {
		word, view := r.word(), make([]byte, viewSize)
		copy(view, append(integers(4, len(word)), word...))
		if !ok {
			view = little(r.number(8*viewSize, false), viewSize)
		} else if number := r.IntN(2); len(word) > viewInline {
			copy(view[8:], integers(4, number, len(buffers[2+number])))
			buffers[2+number] = append(buffers[2+number], word...)
		}
		buffers[1], s.shown = append(buffers[1], view...), append(s.shown, strconv.Quote(word))
	}
	s.data = assemble(arrow.BinaryTypes.StringView, len(valid), buffers)
	return s
}

func (r sampler) dictionary(valid []bool, depth int) (s sample) {
	values, t := r.column(1+r.IntN(10), depth*r.IntN(2)), r.integerType()
	var indexes []int
	for _, ok := range valid {
		index := r.IntN(len(values.shown))
		if s.shown = append(s.shown, values.shown[index]); !ok {
			index = -1
		}
		indexes = append(indexes, index)
	}
	data := assemble(&arrow.DictionaryType{IndexType: t, ValueType: values.data.DataType()}, len(valid), [][]byte{nil, integers(widthOf(t), indexes...)})
	data.SetDictionary(values.data)
	s.data = data
	return s
}

func (r sampler) list(valid []bool, depth int) (s sample) {
	const longest = 3
	rows, kind := len(valid), r.IntN(3)
	child := r.column(longest*rows, depth)
	var starts, sizes []int
	end := 0
	for range valid {
		start, size := end, r.IntN(longest+1)
		switch kind {
		case 1:
			start = r.IntN(longest*rows - size + 1)
		case 2:
			size = longest
		}
		starts, sizes, end = append(starts, start), append(sizes, size), start+size
		s.shown = append(s.shown, "["+strings.Join(child.shown[start:end], ", ")+"]")
	}
	switch element := child.data.DataType(); kind {
	case 0:
		s.data = assemble(arrow.LargeListOf(element), rows, [][]byte{nil, integers(8, append(starts, end)...)}, child.data)
	case 1:
		s.data = assemble(arrow.ListViewOf(element), rows, [][]byte{nil, integers(4, starts...), integers(4, sizes...)}, child.data)
	default:
		s.data = assemble(arrow.FixedSizeListOf(longest, element), rows, [][]byte{nil}, child.data)
	}
	return s
}

func (r sampler) structure(valid []bool, depth int) (s sample) {
	a, b := r.column(len(valid), depth), r.column(len(valid), depth)
	for i := range valid {
		s.shown = append(s.shown, fmt.Sprintf(`{"a": %s, "b": %s}`, a.shown[i], b.shown[i]))
	}
	t := arrow.StructOf(arrow.Field{Name: "a", Type: a.data.DataType()}, arrow.Field{Name: "b", Type: b.data.DataType()})
	s.data = assemble(t, len(valid), [][]byte{nil}, a.data, b.data)
	return s
}

func (r sampler) runs(valid []bool, depth int) (s sample) {
	values := r.column(len(valid), depth)
	var ends []int
	for len(s.shown) < len(valid) {
		for range min(1+r.IntN(4), len(valid)-len(s.shown)) {
			s.shown = append(s.shown, values.shown[len(ends)])
		}
		ends = append(ends, len(s.shown))
	}
	index := arrow.PrimitiveTypes.Int32
	s.data = assemble(arrow.RunEndEncodedOf(index, values.data.DataType()), len(valid), [][]byte{nil},
		assemble(index, len(ends), [][]byte{nil, integers(4, ends...)}), values.data)
	return s
}
