package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/linkedin/goavro/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

var errRange = errors.New("holds a value that its type does not allow")

// The library's decoders. These schemas are valid, so there is no error.
var (
	booleanCodec, _ = goavro.NewCodec(`"boolean"`)
	longCodec, _    = goavro.NewCodec(`"long"`)
	floatCodec, _   = goavro.NewCodec(`"float"`)
	doubleCodec, _  = goavro.NewCodec(`"double"`)
	bytesCodec, _   = goavro.NewCodec(`"bytes"`)
)

// decoder reads the values in a block. Once err is set, what it returns means nothing.
type decoder struct {
	name   string
	budget stream.Budget
	// data is what is left of the block.
	data    []byte
	err     error
	scratch [64]byte
	nested  []byte
	// column names the column that is being decoded, and wantsColumn says that the run reads it.
	column      string
	wantsColumn bool
	// calendars has nil for a date or a timestamp that is not in Spark's old calendar.
	spark     connectors.SparkMarks
	calendars map[columnPart]*connectors.OldCalendar
}

type columnPart struct {
	column string
	part   *node
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// decode has the library read the next value.
func decode[T bool | int64 | float32 | float64 | []byte](d *decoder, codec *goavro.Codec) (v T) {
	native, rest, err := codec.NativeFromBinary(d.data)
	if err != nil {
		d.fail(fmt.Errorf("is damaged: %w", err))
	}
	v, _ = native.(T)
	d.data = rest
	return v
}

// checkVarint refuses an integer of more than 64 bits, whose high bits the library drops.
func (d *decoder) checkVarint(stored []byte) {
	if last := binary.MaxVarintLen64 - 1; len(stored) > last && stored[last] > 1 {
		d.fail(errRange)
	}
}

func (d *decoder) long() int64 {
	from := d.data
	n := decode[int64](d, longCodec)
	d.checkVarint(from[:len(from)-len(d.data)])
	return n
}

func (d *decoder) bytes() []byte {
	from := d.data
	b := decode[[]byte](d, bytesCodec)
	d.checkVarint(from[:len(from)-len(d.data)-len(b)])
	return b
}

// index reads a choice among some symbols or branches.
func (d *decoder) index(choices int) (int, bool) {
	i := d.long()
	if i < 0 || i >= int64(choices) {
		d.fail(errRange)
	}
	return int(i), d.err == nil
}

// cell reads a column's value, which is valid until the next is read.
func (d *decoder) cell(n *node) (cell []byte, isNull bool) {
	if n.wire == optional {
		i, ok := d.index(len(n.members))
		if !ok {
			return nil, true
		}
		n = n.members[i]
	}
	if n.wire < array {
		return d.scalar(n), n.wire == null
	}
	d.nested = d.nested[:0]
	d.encode(n, 0)
	return d.nested, d.err != nil || d.nested[0] == byte(value.Null)
}

func (d *decoder) scalar(n *node) []byte {
	le := binary.LittleEndian
	switch n.wire {
	case boolean:
		return append(d.scratch[:0], byte(value.OfBool(decode[bool](d, booleanCodec)).Int))
	case varint32, varint64:
		i := d.long()
		if n.wire == varint32 && i != int64(int32(i)) || n.typ.Kind == value.Time && (i < 0 || i > value.SecondsPerDay*n.typ.Unit.PerSecond()) {
			d.fail(errRange)
		}
		cell := le.AppendUint64(d.scratch[:0], uint64(i))[:n.typ.Width()]
		if n.typ.Kind.Instant() && d.wantsColumn && d.spark != (connectors.SparkMarks{}) {
			d.rebase(n, cell)
		}
		return cell
	case float32Bits:
		f := decode[float32](d, floatCodec)
		if n.typ.Bits == 64 {
			return le.AppendUint64(d.scratch[:0], math.Float64bits(float64(f)))
		}
		return le.AppendUint32(d.scratch[:0], math.Float32bits(f))
	case float64Bits:
		return le.AppendUint64(d.scratch[:0], math.Float64bits(decode[float64](d, doubleCodec)))
	case sized:
		return d.interpret(n, d.bytes())
	case fixed:
		if n.size > len(d.data) {
			d.fail(errors.New("runs past the end of its block"))
			return nil
		}
		raw := d.data[:n.size]
		d.data = d.data[n.size:]
		return d.interpret(n, raw)
	case enum:
		if i, ok := d.index(len(n.names)); ok {
			return append(d.scratch[:0], n.names[i]...)
		}
	}
	return nil
}

// rebase moves a date or a timestamp out of Spark's old calendar, if the file has it in that.
func (d *decoder) rebase(n *node, cell []byte) {
	calendar, known := d.calendars[columnPart{d.column, n}]
	if !known {
		calendar = d.spark.Calendar(d.name, d.column, &n.typ)
		d.calendars[columnPart{d.column, n}] = calendar
	}
	if calendar != nil {
		d.fail(calendar.Rebase(cell))
	}
}

// encode appends any value to d.nested. Values that take no bytes in the file, such as
// nulls in an array, do take some here, so the limit on a row bounds the work too.
func (d *decoder) encode(n *node, depth int) {
	if int64(len(d.nested)) > d.budget.Row() {
		d.fail(d.budget.CheckRow(d.name, int64(len(d.nested))))
	}
	branch := 0
	if n.wire >= optional {
		var ok bool
		if branch, ok = d.index(len(n.members)); ok && (n.wire == optional || n.members[branch].wire == null) {
			n = n.members[branch]
		}
	}
	if d.err != nil {
		return
	}
	if n.wire < array {
		if cell := d.scalar(n); d.err == nil {
			var v value.Value
			v.Load(&n.typ, cell)
			d.nested = value.AppendNested(d.nested, &v)
		}
		return
	}
	if depth++; depth > value.MaxDepth {
		d.fail(connectors.CheckDepth(d.name, depth))
		return
	}
	var mark int
	switch d.nested, mark = value.BeginNested(d.nested, n.typ.Kind); n.wire {
	case record:
		for i := 0; i < len(n.members) && d.err == nil; i++ {
			d.nested = value.AppendFieldName(d.nested, n.names[i])
			d.encode(n.members[i], depth)
		}
	case union:
		d.nested = value.AppendFieldName(d.nested, n.names[branch])
		d.encode(n.members[branch], depth)
	default:
		d.encodeItems(n, depth)
	}
	d.nested = value.EndNested(d.nested, mark)
}

// encodeItems reads the runs of items that an array or a map is stored in.
func (d *decoder) encodeItems(n *node, depth int) {
	for count := d.long(); count != 0 && d.err == nil; count = d.long() {
		left, stated := int64(0), count < 0
		if stated { // The run's size in bytes follows.
			size := d.long()
			count, left = -count, int64(len(d.data))-size
		}
		for i := uint64(0); i < uint64(count) && d.err == nil; i++ {
			if n.wire == mapping {
				d.nested = value.AppendFieldName(d.nested, value.Borrow(d.text(d.bytes())))
			}
			d.encode(n.members[0], depth)
		}
		if stated && left != int64(len(d.data)) {
			d.fail(errRange)
		}
	}
}

func (d *decoder) text(raw []byte) []byte {
	if !utf8.Valid(raw) {
		d.fail(errors.New("holds a string that is not UTF-8"))
	}
	return raw
}
