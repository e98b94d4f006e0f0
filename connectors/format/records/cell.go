package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// A view is a 4-byte length and then either the value, or its first 4 bytes, the
// number of a buffer and an offset into that.
const (
	viewSize   = 16
	viewInline = 12
)

var (
	errText      = errors.New("has text that is not UTF-8")
	errView      = errors.New("has a view that does not agree with its data")
	errRuns      = errors.New("has runs that are out of order or end too soon")
	errPrecision = errors.New("has a decimal with more digits than its type allows")
	errTimeOfDay = errors.New("has a date64 value with a time of day, which only a timestamp can hold")
)

// cell is one row of a checked array. The methods here read any type a cell at a
// time, and are the plain twin of the bulk paths.
type cell struct {
	shape *shape
	array *Array
	row   int // not counting the array's offset
}

func (c *cell) index() int { return c.array.Offset + c.row }

func (c *cell) child(number, row int) cell {
	return cell{c.shape.children[number], &c.array.Children[number], row}
}

// resolve follows dictionaries and runs to where the value is stored, and reports whether it is NULL.
func (c *cell) resolve() (null bool, err error) {
	for {
		s, a := c.shape, c.array
		if a.Valid.Size > 0 {
			valid, err := a.Valid.bit(c.index())
			if err == nil && !valid && (s.layout == offsetBytes || s.layout == offsetList) {
				_, _, err = c.span() // Its neighbours share its offsets.
			}
			if !valid {
				return true, err
			}
		}
		switch s.layout {
		case nothing:
			return true, nil
		case indexed:
			var index int
			if index, err = a.Buffers[0].integer(c.index(), s.width, s.unsigned); err == nil {
				*c, err = a.Dictionary.find(s.children[0], index)
			}
		case runs:
			err = a.run.seek(&a.Children[0], s.width, c.index())
			*c = cell{s.children[0], &a.Children[1], a.run.number}
		default:
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// run is the rows from start to before end, which all have one value.
type run struct{ number, start, end int }

// seek moves to the run that holds a row.
func (r *run) seek(ends *Array, width, row int) error {
	if row >= r.start && row < r.end {
		return nil
	}
	low, high := 0, ends.Len-1
	if row == r.end && row > 0 { // Reading in order visits, and so checks, every run.
		low, high = r.number+1, r.number+1
	}
	for low < high {
		middle := low + (high-low)/2
		end, err := ends.Buffers[0].integer(ends.Offset+middle, width, false)
		if err != nil {
			return err
		}
		if end > row {
			high = middle
		} else {
			low = middle + 1
		}
	}
	if low >= ends.Len {
		return errRuns
	}
	found := run{number: low}
	var err error
	if found.end, err = ends.Buffers[0].integer(ends.Offset+low, width, false); err == nil && low > 0 {
		found.start, err = ends.Buffers[0].integer(ends.Offset+low-1, width, false)
	}
	if err == nil && (row < found.start || row >= found.end || low > 0 && found.start <= 0) {
		err = errRuns
	}
	*r = found
	return err
}

// span returns the bytes, or the rows of the child, that a cell is made of.
func (c *cell) span() (start, size int, err error) {
	s, a := c.shape, c.array
	if s.layout == fixedBytes || s.layout == fixedList {
		return c.index() * s.width, s.width, nil
	}
	if start, err = a.Buffers[0].integer(c.index(), s.width, false); err != nil {
		return 0, 0, err
	}
	if s.layout == viewList {
		size, err = a.Buffers[1].integer(c.index(), s.width, false)
	} else {
		size, err = a.Buffers[0].integer(c.index()+1, s.width, false)
		size -= start
	}
	var limit int
	if s.layout == offsetBytes {
		limit = a.Buffers[1].Size
	} else {
		limit = a.Children[0].Len
	}
	if err == nil && (start < 0 || size < 0 || start > limit-size) {
		err = errOffset
	}
	return start, size, err
}

// bytes returns a cell of text or binary data, unless it is longer than room.
func (c *cell) bytes(room int) ([]byte, error) {
	if c.shape.layout == viewBytes {
		view, err := c.array.Buffers[0].At(c.index()*viewSize, viewSize)
		if err != nil {
			return nil, err
		}
		return follow(view, c.array.Buffers[1:], room)
	}
	start, size, err := c.span()
	switch {
	case err != nil:
		return nil, err
	case size > room:
		return nil, overflow(size - room)
	case c.shape.layout == fixedBytes:
		return c.array.Buffers[0].At(start, size)
	}
	return c.array.Buffers[1].At(start, size)
}

// follow returns the bytes that a view stands for, unless they are longer than room.
func follow(view []byte, data []Buffer, room int) ([]byte, error) {
	size := int(binary.LittleEndian.Uint32(view))
	if size <= viewInline {
		return view[4 : 4+size], nil
	}
	buffer, offset := int(binary.LittleEndian.Uint32(view[8:])), int(binary.LittleEndian.Uint32(view[12:]))
	if buffer >= len(data) || offset > data[buffer].Size-size {
		return nil, errView
	}
	if size > room {
		return nil, overflow(size - room)
	}
	b, err := data[buffer].At(offset, size)
	if err == nil && !bytes.Equal(b[:4], view[4:8]) {
		err = errView
	}
	return b, err
}

// appendCell adds a cell to a column that may grow to room bytes.
func (c *Converter) appendCell(builder *stream.Builder, at cell, room int) error {
	null, err := at.resolve()
	if err != nil {
		return err
	}
	room -= builder.Bytes()
	var b []byte
	switch {
	case null:
	case at.shape.typ.Kind.Nested():
		b, err = c.appendNested(c.nested[:0], at, room)
		c.nested, null = b, err == nil && value.Kind(b[0]) == value.Null
	default:
		b, err = c.scalar(at, room)
	}
	switch {
	case err != nil:
		return err
	case null:
		builder.AppendNull()
	case len(b) > room:
		return overflow(len(b) - room)
	default:
		builder.Append(b)
	}
	return nil
}

// scalar returns a resolved cell in the pipeline's layout. It is valid until the next call.
func (c *Converter) scalar(at cell, room int) ([]byte, error) {
	s := at.shape
	out := c.scratch[:s.typ.Width()]
	switch s.layout {
	case bitmap:
		set, err := at.array.Buffers[0].bit(at.index())
		out[0] = byte(value.OfBool(set).Int)
		return out, err
	case fixedBytes, offsetBytes, viewBytes:
		b, err := at.bytes(room)
		if err == nil && s.typ.Kind == value.Text && !utf8.Valid(b) {
			err = errText
		}
		return b, err
	}
	raw, err := at.array.Buffers[0].At(at.index()*s.width, s.width)
	if err != nil {
		return nil, err
	}
	switch s.layout {
	case resized:
		return out, resize(out, raw, s.unsigned)
	case halves:
		binary.LittleEndian.PutUint32(out, math.Float32bits(value.FromHalf(binary.LittleEndian.Uint16(raw))))
		return out, nil
	case millis:
		const perDay = 1000 * value.SecondsPerDay
		ms := value.LoadInt(raw)
		days := int32(ms / perDay)
		if int64(days)*perDay != ms {
			return nil, errTimeOfDay
		}
		binary.LittleEndian.PutUint32(out, uint32(days))
		return out, nil
	case interval:
		return appendInterval(out, raw), nil
	}
	return raw, nil
}

// resize copies a little-endian integer to a cell of another width, which it must fit.
func resize(dst, src []byte, unsigned bool) error {
	n := copy(dst, src)
	var sign byte
	if !unsigned {
		sign = byte(int8(src[n-1]) >> 7)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = sign
	}
	for _, b := range src[n:] {
		if b != sign {
			return errPrecision
		}
	}
	return nil
}

// appendInterval writes an interval of any of the three kinds, which differ in width, in one form.
func appendInterval(dst, raw []byte) []byte {
	var months, days, nanos int64
	switch len(raw) {
	case 4:
		months = value.LoadInt(raw)
	case 8:
		days, nanos = value.LoadInt(raw[:4]), value.LoadInt(raw[4:])*1e6
	default:
		months, days, nanos = value.LoadInt(raw[:4]), value.LoadInt(raw[4:8]), value.LoadInt(raw[8:])
	}
	return value.AppendInterval(dst, months, days, value.Exact{Coef: nanos, Exp: -9})
}
