package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

var (
	errOverrun = errors.New("runs past the end of its block")
	errRange   = errors.New("holds a value that its type does not allow")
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
	// calendars has those of the current column's parts that are in Spark's old calendar.
	calendars map[*node]*connectors.OldCalendar
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) long() int64 {
	n, size := binary.Varint(d.data)
	switch {
	case size == 0:
		d.fail(errOverrun)
	case size < 0:
		d.fail(errRange)
	default:
		d.data = d.data[size:]
	}
	return n
}

func (d *decoder) take(size int64) (taken []byte) {
	if size < 0 || size > int64(len(d.data)) {
		d.fail(errOverrun)
		return nil
	}
	taken, d.data = d.data[:size], d.data[size:]
	return taken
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
		cell := d.take(1)
		if d.err == nil && cell[0] > 1 {
			d.fail(errRange)
		}
		return cell
	case varint32, varint64:
		i := d.long()
		if n.wire == varint32 && i != int64(int32(i)) || n.typ.Kind == value.Time && (i < 0 || i > value.SecondsPerDay*n.typ.Unit.PerSecond()) {
			d.fail(errRange)
		}
		cell := le.AppendUint64(d.scratch[:0], uint64(i))[:n.typ.Width()]
		if d.calendars != nil && d.calendars[n] != nil {
			d.fail(d.calendars[n].Rebase(cell))
		}
		return cell
	case float32Bits:
		cell := d.take(4)
		if d.err == nil && n.typ.Bits == 64 {
			return le.AppendUint64(d.scratch[:0], math.Float64bits(value.LoadFloat(cell)))
		}
		return cell
	case float64Bits:
		return d.take(8)
	case sized:
		return d.interpret(n, d.take(d.long()))
	case fixed:
		return d.interpret(n, d.take(int64(n.size)))
	case enum:
		if i, ok := d.index(len(n.names)); ok {
			return append(d.scratch[:0], n.names[i]...)
		}
	}
	return nil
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
				key := d.text(d.take(d.long()))
				d.nested = value.AppendFieldName(d.nested, value.Borrow(key))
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
