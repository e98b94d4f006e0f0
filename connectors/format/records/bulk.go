package records

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// errIrregular is how a bulk path declines its rows. They are then read a cell at a
// time, which either copes or says what is wrong.
var errIrregular = errors.New("needs reading by cell")

// bulk fills the parts of one column with many rows at once.
type bulk struct {
	stream.Parts
	pool  *stream.Pool
	shape *shape
	array *Array
	first int // counting the array's offset
	room  int
	size  int // of the cells, with any dictionary written out
}

func (b *bulk) fill() error {
	var values func(*bulk) error
	switch s := b.shape; {
	case s.layout == verbatim:
		values = (*bulk).copyCells
	case s.layout == resized:
		values = (*bulk).resizeCells
	case s.layout == bitmap:
		values = (*bulk).spreadBits
	case s.layout == offsetBytes:
		values = (*bulk).copyBytes
	case s.layout == viewBytes:
		values = (*bulk).gatherViews
	case s.layout == indexed && b.array.Dictionary.column != nil:
		values = (*bulk).copyIndexes
	default:
		return errIrregular
	}
	if err := b.copyValid(); err != nil {
		return err
	}
	if err := values(b); err != nil {
		return err
	}
	if width := b.shape.typ.Width(); width > 0 {
		b.size = len(b.Values)
		for row := range b.nulls() {
			clear(b.Values[row*width:][:width])
		}
	}
	return nil
}

func (b *bulk) discard() {
	b.pool.Free(b.Valid)
	b.pool.Free(b.Offsets)
	b.pool.Free(b.Values)
}

// bits returns the bytes of a bitmap that hold the rows, and the first row's bit in them.
func (b *bulk) bits(bitmap *Buffer) (src []byte, shift int, err error) {
	shift = b.first & 7
	src, err = bitmap.At(b.first>>3, (shift+b.Rows+7)/8)
	return src, shift, err
}

func (b *bulk) copyValid() error {
	if b.array.Valid.Size == 0 {
		return nil
	}
	src, shift, err := b.bits(&b.array.Valid)
	if err != nil {
		return err
	}
	b.Valid = b.pool.Allocate((b.Rows + 7) / 8)
	for i := range b.Valid {
		set := src[i] >> shift
		if i+1 < len(src) {
			set |= src[i+1] << (8 - shift)
		}
		set |= 0xFF << min(8, b.Rows-8*i) // Bits past the last row count as valid.
		b.Valid[i] = set
		b.Nulls += bits.OnesCount8(^set)
	}
	return nil
}

func (b *bulk) isNull(row int) bool { return b.Nulls > 0 && b.Valid[row>>3]&(1<<(row&7)) == 0 }

func (b *bulk) nulls() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, set := range b.Valid {
			for unset := ^set; unset != 0; unset &= unset - 1 {
				if !yield(8*i + bits.TrailingZeros8(unset)) {
					return
				}
			}
		}
	}
}

// cells returns so many cells of the array's first buffer.
func (b *bulk) cells(count int) ([]byte, error) {
	return b.array.Buffers[0].At(b.first*b.shape.width, count*b.shape.width)
}

func (b *bulk) copyCells() error {
	src, err := b.cells(b.Rows)
	if err != nil {
		return err
	}
	b.Values = b.pool.Allocate(len(src))
	copy(b.Values, src)
	return nil
}

func (b *bulk) resizeCells() error {
	src, err := b.cells(b.Rows)
	if err != nil {
		return err
	}
	from, to, unsigned := b.shape.width, b.shape.typ.Width(), b.shape.unsigned
	b.Values = b.pool.Allocate(to * b.Rows)
	switch {
	case to == 4:
		for row, dst := 0, stream.As[int32](b.Values); row < len(dst); row++ {
			dst[row] = int32(loadInteger(src[row*from:][:from], unsigned))
		}
	case to == 8 && from == 4:
		for row, dst := 0, stream.As[int64](b.Values); row < len(dst); row++ {
			dst[row] = loadInteger(src[row*4:][:4], unsigned)
		}
	case to == 8 && from == 16 && !unsigned:
		for row, dst := 0, stream.As[int64](b.Values); row < len(dst); row++ {
			cell := src[row*16:][:16]
			dst[row] = value.LoadInt(cell)
			if value.LoadInt(cell[8:]) != dst[row]>>63 && !b.isNull(row) {
				return errIrregular
			}
		}
	default:
		return errIrregular
	}
	return nil
}

func (b *bulk) spreadBits() error {
	src, shift, err := b.bits(&b.array.Buffers[0])
	if err != nil {
		return err
	}
	b.Values = b.pool.Allocate(b.Rows)
	for row := range b.Values {
		bit := shift + row
		b.Values[row] = src[bit>>3] >> (bit & 7) & 1
	}
	return nil
}

// newOffsets allocates the column's offsets, and returns those after the first.
func (b *bulk) newOffsets() []int32 {
	b.Offsets = b.pool.Allocate(4 * (b.Rows + 1))
	offsets := stream.As[int32](b.Offsets)
	offsets[0] = 0
	return offsets[1:]
}

func (b *bulk) copyBytes() error {
	src, err := b.cells(b.Rows + 1)
	if err != nil {
		return err
	}
	width, data := b.shape.width, &b.array.Buffers[1]
	start, end := value.LoadInt(src[:width]), value.LoadInt(src[b.Rows*width:])
	if start < 0 || end < start || end > int64(data.Size) {
		return errOffset
	}
	if b.size = int(end - start); b.size > b.room {
		return overflow(b.size - b.room)
	}
	ends, previous := b.newOffsets(), start
	for row := range ends {
		src = src[width:]
		next := value.LoadInt(src[:width])
		if next < previous || next > previous && b.isNull(row) {
			return errIrregular
		}
		ends[row], previous = int32(next-start), next
	}
	if src, err = data.At(int(start), b.size); err != nil {
		return err
	}
	b.Values = b.pool.Allocate(b.size)
	copy(b.Values, src)
	return b.checkText(ends)
}

func (b *bulk) gatherViews() error {
	views, err := b.cells(b.Rows)
	if err != nil {
		return err
	}
	ends := b.newOffsets()
	for row := range ends {
		if !b.isNull(row) {
			b.size += int(binary.LittleEndian.Uint32(views[row*viewSize:]))
		}
		ends[row] = int32(b.size)
	}
	switch {
	case b.size > b.room && b.Rows == 1:
		return errIrregular // A damaged length must not pass for a long row.
	case b.size > b.room:
		return overflow(b.size - b.room)
	}
	b.Values = b.pool.Allocate(b.size)
	dst, start := b.Values[:b.size+stream.Slack], int32(0)
	for row, end := range ends {
		view := views[row*viewSize:][:viewSize]
		if end-start <= viewInline {
			*(*[viewInline]byte)(dst[start:]) = [viewInline]byte(view[4:])
		} else {
			src, err := follow(view, b.array.Buffers[1:], b.room)
			if err != nil {
				return err
			}
			copy(dst[start:], src)
		}
		start = end
	}
	return b.checkText(ends)
}

// checkText makes sure that every cell of text is UTF-8: all together are, and none
// begins inside a character.
func (b *bulk) checkText(ends []int32) error {
	if b.shape.typ.Kind != value.Text {
		return nil
	}
	for _, end := range ends {
		if int(end) < len(b.Values) && !utf8.RuneStart(b.Values[end]) {
			return errText
		}
	}
	if !utf8.Valid(b.Values) {
		return errText
	}
	return nil
}

func (b *bulk) copyIndexes() error {
	src, err := b.cells(b.Rows)
	if err != nil {
		return err
	}
	b.Dictionary = b.array.Dictionary.column
	offsets := stream.As[int32](b.Dictionary.Buffers()[1].Bytes())
	b.Values = b.pool.Allocate(4 * b.Rows)
	width, dst := b.shape.width, stream.As[int32](b.Values)
	for row := range dst {
		var index int64
		if !b.isNull(row) {
			index = loadInteger(src[row*width:][:width], b.shape.unsigned)
		}
		if index < 0 || index >= int64(len(offsets)-1) {
			return errIndex
		}
		dst[row] = int32(index)
		b.size += int(offsets[index+1] - offsets[index])
	}
	if b.size > b.room {
		return overflow(b.size - b.room)
	}
	return nil
}
