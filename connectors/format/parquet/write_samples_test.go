package parquet_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"

	"github.com/rowdiff/rowdiff/stream/value"
)

// sample is a column to write. parquet and arrow name the type that it comes back as, if another.
type sample struct {
	value.Field
	parquet, arrow string
	// beyondDuckDB marks the types that DuckDB rounds, refuses or turns into another kind.
	beyondDuckDB bool
}

func nested(kind value.Kind, parts ...value.Type) value.Type {
	t := value.Type{Kind: kind}
	for i, part := range parts {
		t.Fields = append(t.Fields, value.Field{Name: string(rune('z' - i)), Type: part})
	}
	return t
}

func decimal(precision, scale int) value.Type {
	return value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}
}

var (
	text    = value.Type{Kind: value.Text}
	integer = value.Type{Kind: value.Int, Bits: 64}
)

func samples() []sample {
	var all []sample
	add := func(t value.Type, parquet, arrow string, beyondDuckDB bool) {
		name := fmt.Sprintf("%d %s", len(all), &t)
		all = append(all, sample{value.Field{Name: name, Type: t}, parquet, arrow, beyondDuckDB})
	}
	for _, name := range []string{"z.y", `a,"b" -`, "ünï\n列"} {
		all = append(all, sample{Field: value.Field{Name: name, Type: text}})
	}
	null, boolean := value.Type{}, value.Type{Kind: value.Bool}
	zoned := value.Type{Kind: value.Timestamp, Unit: value.Micro, Zone: "Asia/Tokyo"}
	for _, t := range []value.Type{
		null, boolean, {Kind: value.Binary}, {Kind: value.Date}, {Kind: value.Float, Bits: 32}, {Kind: value.Float, Bits: 64},
		decimal(1, 0), decimal(9, 2), decimal(18, 18), decimal(19, 4), decimal(38, 10), zoned,
		nested(value.List, integer), nested(value.List, null), nested(value.List, nested(value.List, boolean)),
		nested(value.Struct, text, zoned, nested(value.Struct, decimal(30, 2), boolean)), nested(value.Map, text, integer),
		nested(value.List, nested(value.Struct, nested(value.Map, integer, nested(value.List, text)), integer)),
	} {
		add(t, "", "", false)
	}
	for bits := 8; bits <= 64; bits *= 2 {
		add(value.Type{Kind: value.Int, Bits: bits}, "", "", false)
		add(value.Type{Kind: value.Uint, Bits: bits}, "", "", false)
	}
	for unit := value.Second; unit <= value.Nano; unit++ {
		for _, t := range []value.Type{{Kind: value.Time}, {Kind: value.Timestamp}, {Kind: value.Timestamp, Zone: "+05:30"}} {
			stored := t
			t.Unit, stored.Unit = unit, max(unit, value.Milli)
			add(t, stored.String(), "", unit == value.Nano)
		}
		add(value.Type{Kind: value.Duration, Unit: unit}, "", "", true)
	}
	add(value.Type{Kind: value.Float, Bits: 16}, "Float32", "Float32", false)
	add(decimal(39, 0), "", "", true)
	add(decimal(76, 40), "", "", true)
	add(decimal(3, 7), "Decimal(7, 7)", "", true)
	add(decimal(5, -2), "Decimal(7, 0)", "", true)
	add(decimal(18, -30), "Decimal(48, 0)", "", true)
	add(decimal(76, -3), "String", "", true)
	add(nested(value.List, decimal(12, -3)), "List(Decimal(15, 0))", "", true)
	add(nested(value.Map, text, value.Type{Kind: value.Duration, Unit: value.Second}), "", "", true)
	deep := integer
	for range 31 {
		deep = nested(value.Struct, deep)
	}
	for _, t := range []value.Type{
		deep, nested(value.List), nested(value.Struct, nested(value.List)), nested(value.List, value.Type{Kind: value.Number}),
		nested(value.Map, text, value.Type{Kind: value.Timestamp, Unit: value.Nano, Wide: true}),
	} {
		add(t, "String", "String", false)
	}
	return all
}

func (s *sample) typeIn(format string) string {
	if format == "parquet" {
		return cmp.Or(s.parquet, s.Type.String())
	}
	return cmp.Or(s.arrow, s.Type.String())
}

// want returns the exact form of a value as it is read back.
func (s *sample) want(format string, v *value.Value) string {
	if v.Kind != value.Null && v.Kind != value.Text && s.typeIn(format) == "String" {
		v = &value.Value{Kind: value.Text, Bytes: value.AppendCSV(nil, v)}
	}
	return exact(v)
}

func randomValue(r *rand.Rand, t *value.Type) value.Value {
	if r.IntN(6) == 0 {
		return value.Value{}
	}
	v := value.Value{Kind: t.Kind, Flags: t.Flags()}
	word := [...]int64{int64(r.Uint64()), int64(r.Uint64()), math.MinInt64, math.MaxInt64, -1, 0}[r.IntN(6)]
	switch t.Kind {
	case value.Bool:
		v.Int = word & 1
	case value.Int:
		v.Int = word >> (64 - t.Bits)
	case value.Uint:
		v.Int = int64(uint64(word) >> (64 - t.Bits))
	case value.Float:
		f := [...]float64{math.Float64frombits(uint64(word)), math.Inf(-1), r.NormFloat64()}[r.IntN(3)]
		if t.Bits < 64 {
			f = float64(float32(f))
		}
		v.Int = int64(math.Float64bits(f))
	case value.Decimal:
		digits := []byte{"+-"[r.IntN(2)]}
		for range [...]int{t.Precision, 1 + r.IntN(t.Precision)}[r.IntN(2)] {
			digits = append(digits, byte('0'+r.IntN(10)))
		}
		unscaled, _ := new(big.Int).SetString(string(digits), 10)
		return value.OfUnscaled(unscaled, t.Scale)
	case value.Number:
		v.Bytes = fmt.Appendf(nil, "%d.50", word)
	case value.Text, value.Binary:
		for range r.IntN(5) {
			v.Bytes = append(v.Bytes, [...]string{"a", "é", "\x00", "\xff", "text "}[r.IntN(5)]...)
		}
	case value.Date:
		v.Int = word >> 42
	case value.Time:
		return value.OfTicks(t.Kind, t.Unit, r.Int64N(value.SecondsPerDay*t.Unit.PerSecond()))
	case value.Timestamp, value.Duration:
		v = value.OfTicks(t.Kind, t.Unit, word>>(31-10*int(t.Unit)))
		v.Flags = t.Flags()
	case value.List, value.Struct, value.Map:
		v.Bytes = randomMembers(r, t)
	}
	return v
}

func randomMembers(r *rand.Rand, t *value.Type) (members []byte) {
	if t.Kind == value.Struct {
		for _, f := range t.Fields {
			member := randomValue(r, &f.Type)
			members = value.AppendNested(value.AppendFieldName(members, f.Name), &member)
		}
		return members
	}
	for i := range r.IntN(4) {
		member := randomValue(r, &integer)
		if len(t.Fields) > 0 {
			member = randomValue(r, &t.Fields[len(t.Fields)-1].Type)
		}
		if t.Kind == value.Map {
			key := value.Value{Kind: value.Int, Int: int64(i)}
			if t.Fields[0].Type.Kind == value.Text {
				key = value.Value{Kind: value.Text, Bytes: fmt.Append(nil, i)}
			}
			members = value.AppendNested(members, &key)
		}
		members = value.AppendNested(members, &member)
	}
	return members
}

// exact spells a value in a form that no unit, scale or width changes, as exact does in pythonReader.
func exact(v *value.Value) string {
	switch v.Kind {
	case value.Null:
		return "null"
	case value.Float:
		if math.IsNaN(v.Float64()) {
			return "nan"
		}
	case value.Uint:
		return fmt.Sprint(uint64(v.Int))
	case value.Decimal:
		fraction, _ := new(big.Rat).SetString(string(value.AppendText(nil, v)))
		return fraction.RatString()
	case value.Text:
		return fmt.Sprintf("t%x", string([]rune(string(v.Bytes))))
	case value.Binary:
		return fmt.Sprintf("b%x", v.Bytes)
	case value.Time, value.Timestamp, value.Duration:
		return fmt.Sprintf("%d+%d", v.Int, v.Aux)
	case value.List, value.Struct, value.Map:
		var members []string
		for member := range v.Elements() {
			members = append(members, exact(&member))
		}
		return "[" + strings.Join(members, ",") + "]"
	}
	return fmt.Sprint(v.Int)
}
