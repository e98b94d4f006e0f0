//go:build full

package clickhouse

import (
	"encoding/binary"
	"math"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stream/value"
)

// setScalar leaves the layout unknown if the name or its arguments are.
func (p *part) setScalar(name string, arguments []string) {
	number := func(i int) int {
		if i < len(arguments) {
			if n, err := strconv.Atoi(arguments[i]); err == nil {
				return n
			}
		}
		return -1
	}
	text := value.Type{Kind: value.Text}
	switch name {
	case "Nothing":
		p.setFixed(1, value.Type{Kind: value.Null}, nil)
	case "Bool":
		p.setFixed(1, value.Type{Kind: value.Bool}, func(dst, item []byte) []byte { return append(dst, min(item[0], 1)) })
	case "Int8", "Int16", "Int32", "Int64", "Int128", "Int256", "UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "UInt256":
		bits, _ := strconv.Atoi(strings.TrimLeft(name, "UInt"))
		p.setInteger(bits, name[0] == 'I')
	case "Float32":
		p.setFixed(4, value.Type{Kind: value.Float, Bits: 32}, nil)
	case "Float64":
		p.setFixed(8, value.Type{Kind: value.Float, Bits: 64}, nil)
	case "BFloat16":
		p.setFixed(2, value.Type{Kind: value.Float, Bits: 32}, func(dst, item []byte) []byte { return append(dst, 0, 0, item[0], item[1]) })
	case "Decimal":
		p.setDecimal(number(0), number(1))
	case "String":
		p.layout, p.Type = varying, text
	case "FixedString":
		if width := number(0); width > 0 && width < 1<<24 {
			p.setFixed(width, text, nil)
		}
	case "Enum8":
		p.setEnum(1, arguments)
	case "Enum16":
		p.setEnum(2, arguments)
	case "UUID":
		p.setFixed(16, text, appendUUID)
	case "IPv4":
		p.setFixed(4, text, func(dst, b []byte) []byte { return netip.AddrFrom4([4]byte{b[3], b[2], b[1], b[0]}).AppendTo(dst) })
	case "IPv6":
		p.setFixed(16, text, func(dst, item []byte) []byte { return netip.AddrFrom16([16]byte(item)).AppendTo(dst) })
	case "Date":
		p.setWidened(2, value.Type{Kind: value.Date}, false)
	case "Date32":
		p.setFixed(4, value.Type{Kind: value.Date}, nil)
	case "DateTime":
		p.setWidened(4, value.Type{Kind: value.Timestamp, Unit: value.Second, Zone: "UTC"}, false)
	case "DateTime64":
		p.setTicks(value.Type{Kind: value.Timestamp, Zone: "UTC"}, number(0))
	case "Time": // It runs from -999 hours to 999.
		p.setWidened(4, value.Type{Kind: value.Duration, Unit: value.Second}, true)
	case "Time64":
		p.setTicks(value.Type{Kind: value.Duration}, number(0))
	}
}

func (p *part) setFixed(width int, t value.Type, convert func(dst, item []byte) []byte) {
	p.layout, p.width, p.Type, p.convert = fixed, width, t, convert
}

// setWidened reads an integer that may be narrower than its cell.
func (p *part) setWidened(width int, t value.Type, signed bool) {
	if p.setFixed(width, t, nil); width == t.Width() {
		return
	}
	padding := t.Width() - width
	p.convert = func(dst, item []byte) []byte {
		var sign byte
		if signed {
			sign = byte(int8(item[width-1]) >> 7)
		}
		dst = append(dst, item...)
		for range padding {
			dst = append(dst, sign)
		}
		return dst
	}
}

func (p *part) setInteger(bits int, signed bool) {
	switch {
	case bits == 256:
		p.setFixed(32, value.StoredNumber(78, 0), func(dst, item []byte) []byte {
			magnitude := [32]byte(item)
			slices.Reverse(magnitude[:])
			n := new(big.Int).SetBytes(magnitude[:])
			if signed && magnitude[0] >= 0x80 {
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 256))
			}
			return n.Append(dst, 10)
		})
	case bits == 128:
		p.setWidened(16, value.Type{Kind: value.Decimal, Precision: 39}, signed)
	case signed:
		p.setWidened(bits/8, value.Type{Kind: value.Int, Bits: bits}, true)
	default:
		p.setWidened(bits/8, value.Type{Kind: value.Uint, Bits: bits}, false)
	}
}

func (p *part) setDecimal(precision, scale int) {
	if precision < 1 || precision > 76 || scale < 0 || scale > precision {
		return
	}
	t := value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}
	if precision <= 9 {
		p.setWidened(4, t, true)
	} else {
		p.setFixed(t.Width(), t, nil)
	}
}

// setTicks reads a count of 10^-digits seconds, in the next unit that is as fine.
func (p *part) setTicks(t value.Type, digits int) {
	if digits < 0 || digits > 9 {
		return
	}
	t.Unit = value.Unit((digits + 2) / 3)
	if digits%3 == 0 {
		p.setFixed(8, t, nil)
		return
	}
	t.Wide = t.Kind == value.Timestamp && t.Unit == value.Nano // Such a column may pass 2262.
	perSecond := int64(math.Pow10(digits))
	p.setFixed(8, t, func(dst, item []byte) []byte {
		seconds, rest := value.FloorDiv(value.LoadInt(item), perSecond)
		return value.AppendCell(dst, &t, &value.Value{Kind: t.Kind, Int: seconds, Aux: int32(rest * (1e9 / perSecond))})
	})
}

func (p *part) setEnum(width int, arguments []string) {
	labels := make(map[int16]string, len(arguments))
	for _, argument := range arguments {
		label, rest := unquote(argument)
		code, err := strconv.ParseInt(strings.TrimLeft(rest, " ="), 10, 16)
		if err != nil {
			return
		}
		labels[int16(code)] = label
	}
	p.setFixed(width, value.Type{Kind: value.Text}, func(dst, item []byte) []byte {
		code := int16(int8(item[0]))
		if width == 2 {
			code = int16(binary.LittleEndian.Uint16(item))
		}
		if label, found := labels[code]; found {
			return append(dst, label...)
		}
		return strconv.AppendInt(dst, int64(code), 10)
	})
}

// appendUUID reads two little-endian halves.
func appendUUID(dst, item []byte) []byte {
	var id [16]byte
	for i := range id {
		id[i] = item[i^7]
	}
	return value.AppendUUID(dst, id[:])
}
