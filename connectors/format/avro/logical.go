package avro

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stream/value"
)

// meaning is what must be done to stored bytes to make them a cell.
type meaning uint8

const (
	asStored meaning = iota
	utf8Text
	decimal
	// longDecimal has more digits than a Decimal holds, and bigDecimal a scale in each value.
	longDecimal
	bigDecimal
	uuid
	duration
)

const (
	mostPrecision = 76
	// mostDigits bounds the digits and the scale of a decimal that is read as a Number.
	mostDigits = 9999
)

var errDecimal = errors.New("holds a decimal that does not fit its type")

// annotate applies a logical type. As the specification asks, one that is unknown or
// does not suit its storage leaves the stored type.
func (n *node) annotate(d definition) *node {
	logical := d.text("logicalType")
	stem, unitName, _ := strings.Cut(strings.TrimPrefix(logical, "local-"), "-")
	unit := map[string]value.Unit{"millis": value.Milli, "micros": value.Micro, "nanos": value.Nano}[unitName]
	switch raw := n.typ.Kind == value.Binary; {
	case logical == "date" && n.wire == varint32:
		n.typ = value.Type{Kind: value.Date}
	case logical == "time-millis" && n.wire == varint32, logical == "time-micros" && n.wire == varint64:
		n.typ = value.Type{Kind: value.Time, Unit: unit}
	case stem == "timestamp" && unit != value.Second && n.wire == varint64:
		if n.typ = (value.Type{Kind: value.Timestamp, Unit: unit}); strings.HasPrefix(logical, stem) {
			n.typ.Zone = "UTC"
		}
	case logical == "uuid" && n.size == 16:
		n.typ, n.meaning = value.Type{Kind: value.Text}, uuid
	case logical == "duration" && n.size == 12:
		n.typ, n.meaning = value.Type{Kind: value.Text}, duration
	case logical == "big-decimal" && raw && n.wire == sized:
		n.typ, n.meaning = value.Type{Kind: value.Number}, bigDecimal
	case logical == "decimal" && raw:
		precision, scale := d.number("precision"), 0
		if d["scale"] != nil {
			scale = d.number("scale")
		}
		switch {
		case precision < 1 || scale < 0 || scale > min(precision, mostDigits):
		case precision > mostPrecision:
			n.typ, n.meaning, n.scale = value.Type{Kind: value.Number, Whole: scale == 0}, longDecimal, scale
		default:
			n.typ, n.meaning = value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}, decimal
		}
	}
	return n
}

// interpret turns the bytes of a string, bytes or fixed into a cell.
func (d *decoder) interpret(n *node, raw []byte) []byte {
	out := d.scratch[:0]
	switch {
	case d.err != nil || n.meaning == asStored:
		return raw
	case n.meaning == utf8Text:
		return d.text(raw)
	case n.meaning == decimal:
		return d.unscaled(raw, &n.typ)
	case n.meaning == longDecimal:
		return d.digits(raw, int64(n.scale))
	case n.meaning == bigDecimal:
		inner := decoder{data: raw}
		unscaled, scale := inner.bytes(), inner.long()
		if inner.err != nil || len(inner.data) > 0 {
			d.fail(errDecimal)
		}
		return d.digits(unscaled, scale)
	case n.meaning == uuid:
		return value.AppendUUID(out, raw)
	}
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(raw[4*i:])) }
	return value.AppendInterval(out, part(0), part(1), value.Exact{Coef: part(2), Exp: -3})
}

// ofBigEndian returns the Decimal that a big-endian integer and a scale make.
// Its Bytes are as few as they can be, and in buf if they fit.
func ofBigEndian(buf, raw []byte, scale int) value.Value {
	for len(raw) > 1 && raw[0] == byte(int8(raw[1])>>7) {
		raw = raw[1:]
	}
	v := value.Value{Kind: value.Decimal, Aux: int32(scale)}
	if len(raw) > 0 {
		v.Bytes = append(buf, raw...)
		slices.Reverse(v.Bytes)
	}
	return v
}

// unscaled turns a big-endian integer of any length into a cell of a Decimal.
func (d *decoder) unscaled(raw []byte, t *value.Type) []byte {
	v := ofBigEndian(d.scratch[t.Width():][:0], raw, t.Scale)
	if len(v.Bytes) > t.Width() {
		d.fail(errDecimal)
	}
	return value.AppendCell(d.scratch[:0], t, &v)
}

// digits spells a big-endian integer, divided by a power of ten.
func (d *decoder) digits(raw []byte, scale int64) []byte {
	if len(raw) > mostDigits/2 || scale < -mostDigits || scale > mostDigits {
		d.fail(errDecimal)
		return nil
	}
	v := ofBigEndian(nil, raw, int(scale))
	exact, _ := v.Exact()
	return value.AppendPlain(d.scratch[:0], exact, int(max(0, scale)))
}
