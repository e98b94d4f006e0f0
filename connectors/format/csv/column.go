package csv

import (
	"bytes"
	"encoding/binary"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// column reads one column out of grids.
type column struct {
	untyped.Converter
	*gridBuilder
	nulls    [][]byte
	notation notation
	// marks gathers how the column's numbers are written, in a survey.
	marks decimalMarks
	last  bool
	// stored is added to the spelling of a date, to have it read as one.
	stored value.Evidence
	// failure is the error of the row that reading stopped at.
	failure error
	row     int
}

// field returns the bytes of the field whose start is bounds[at].
func (c *column) field(at int) []byte {
	from, to := c.bounds[at]+1, c.bounds[at+1]
	if c.last && to > from && c.grid.data[to-1] == '\r' {
		to--
	}
	return c.grid.data[from:to]
}

// content appends what a field that is not empty holds, and reports false for NULL.
func (c *column) content(dst, field []byte, row int) (out []byte, valid bool) {
	start, ok := len(dst), true
	if c.encloses() && field[0] == c.quote {
		dst, ok = c.unquote(dst, field)
	} else {
		dst = append(dst, field...)
	}
	if !ok && c.failure == nil {
		c.row, c.failure = row, &stream.ConnectorError{
			Place: c.placeOfRow(row),
			Cause: "a quote opens in this row and closes on a later line in the middle of a field",
			Fix:   "double the quotes inside quoted values, or set the option quote_char: null if they are plain text",
		}
	}
	for _, null := range c.nulls {
		if bytes.Equal(dst[start:], null) {
			return dst[:start], false
		}
	}
	return dst, true
}

// spelling classifies a cell. A number in the column's notation is rewritten in place as a plain one.
func (c *column) spelling(cell []byte) ([]byte, value.Evidence) {
	if c.notation != (notation{}) {
		if plain, e := c.notation.read(cell); e != 0 {
			return plain, e
		}
	}
	e := value.Classify(cell)
	if e&value.SawInstant != 0 {
		e |= c.stored
	}
	return cell, e
}

func (c *column) refuse(row int, cell []byte) {
	if c.failure == nil {
		c.row, c.failure = row, c.Refusal(c.placeOfRow(row), cell)
	}
}

// survey gathers the spellings of a grid's cells. Once a column has text, no more can change its type.
func (c *column) survey(scratch []byte) []byte {
	width := len(c.info.Fields)
	for row := 0; row < c.grid.rows && c.Seen&value.SawText == 0; row++ {
		if field := c.field(row*width + c.Column.Index); len(field) > 0 {
			var valid bool
			if scratch, valid = c.content(scratch[:0], field, row); !valid {
				continue
			}
			_, e := c.spelling(scratch)
			if c.detectsCommas() && e&(value.SawFraction|value.SawText) != 0 {
				if found := marksOf(scratch); found != 0 {
					c.marks, e = c.marks|found, 0
				}
			}
			c.Seen |= e
		}
	}
	return scratch
}

// readVarying reads a Text or Number column. Both keep their bytes, so numbers are only
// checked. The same check refuses any value in an empty column that faces JSON lists.
func (c *column) readVarying() arrow.ArrayData {
	pool, rows, width := c.env.Pool, c.grid.rows, len(c.info.Fields)
	parts := stream.Parts{Rows: rows, Valid: pool.AllValid(rows), Offsets: pool.Allocate(4 * (rows + 1))}
	values, offsets := pool.Allocate(c.fieldBytes())[:0], stream.As[int32](parts.Offsets)
	offsets[0] = 0
	checked := c.Column.Type.Kind != value.Text
	respelled := checked && c.notation != notation{}
	for row := 0; row < rows; row++ {
		if len(c.nulls) == 0 && !respelled {
			var copied int
			if copied, values = c.copyPlain(&parts, values, offsets, row); copied == rows {
				break
			}
			row = copied
		}
		field, valid := c.field(row*width+c.Column.Index), false
		if len(field) > 0 {
			values, valid = c.content(values, field, row)
		}
		if valid && respelled {
			plain, e := c.spelling(values[offsets[row]:])
			if values = values[:int(offsets[row])+len(plain)]; !c.Admits(e) {
				c.refuse(row, plain)
			}
		}
		if offsets[row+1] = int32(len(values)); !valid {
			parts.SetNull(row)
		}
	}
	if parts.Values = values; checked && !respelled {
		c.checkNumbers(&parts, offsets)
	}
	return pool.Column(&c.Column.Type, parts)
}

// readFixed reads a column whose cells are converted.
func (c *column) readFixed(scratch []byte) (arrow.ArrayData, []byte) {
	pool, rows, t := c.env.Pool, c.grid.rows, &c.Column.Type
	size, width := t.Width(), len(c.info.Fields)
	parts := stream.Parts{Rows: rows, Valid: pool.AllValid(rows), Values: pool.Allocate(rows * size)}
	clear(parts.Values)
	for row := 0; row < rows && c.failure == nil; row++ {
		text := c.field(row*width + c.Column.Index)
		valid := len(text) > 0
		if valid && (text[0] == c.quote || len(c.nulls) > 0 || c.notation != notation{}) {
			scratch, valid = c.content(scratch[:0], text, row)
			text = scratch
		}
		if !valid {
			parts.SetNull(row)
		} else if !c.convert(parts.Values[row*size:][:size], text) {
			c.refuse(row, text)
		}
	}
	return pool.Column(t, parts), scratch
}

func (c *column) convert(dst, text []byte) (ok bool) {
	var cell []byte
	switch kind := c.Column.Type.Kind; {
	case c.Field.Untyped && kind == value.Bool:
		truth, ok := value.ParseBool(text)
		if truth {
			dst[0] = 1
		}
		return ok && c.Admits(value.SawBool)
	case c.Field.Untyped && kind == value.Date:
		seconds, _, spelling := value.ParseISO(text)
		binary.LittleEndian.PutUint32(dst, uint32(seconds/value.SecondsPerDay))
		return spelling != 0 && c.Admits(spelling|c.stored)
	case c.Field.Untyped && kind.Instant():
		cell, ok = c.ConvertInstant(text, c.stored)
	default:
		text, spelling := c.spelling(text)
		if c.notation.comma && kind == value.Float && spelling == value.SawText && value.ClassifyNumber(text) != 0 {
			return false // With a decimal comma, a point marks thousands.
		}
		cell, ok = c.Convert(text, spelling)
	}
	copy(dst, cell)
	return ok
}
