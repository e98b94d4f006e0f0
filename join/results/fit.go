package results

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/rowdiff/rowdiff/stream/value"
)

// fit chooses the type that a column is stored as. A number of any length and a wide
// timestamp have none in Parquet or Arrow, so they take the first of some choices that
// holds every value exactly. The last choice, text, always does.
type fit struct {
	own     value.Type
	choices []value.Type
	// dropped has a bit for each choice that has failed to hold a value.
	dropped atomic.Uint32
}

func newFit(t *value.Type) *fit {
	f := &fit{own: *t}
	switch {
	case t.OrText:
		if f = newFit(t.Pure()); t.Kind != value.Text && f.choices == nil {
			f.choices = []value.Type{f.own, {Kind: value.Text}}
		}
	case t.Stored:
		f.choices = append(decimals(t), value.Type{Kind: value.Float, Bits: 64}, value.Type{Kind: value.Text})
	case t.Kind == value.Number && t.Whole:
		f.choices = []value.Type{{Kind: value.Int, Bits: 64}, {Kind: value.Float, Bits: 64}, {Kind: value.Text}}
	case t.Kind == value.Number:
		f.choices = []value.Type{{Kind: value.Float, Bits: 64}, {Kind: value.Text}}
	case t.Wide:
		f.choices = []value.Type{{Kind: t.Kind, Unit: t.Unit, Zone: t.Zone}, {Kind: t.Kind, Unit: value.Micro, Zone: t.Zone}, {Kind: value.Text}}
	}
	return f
}

// decimals returns the decimal types to try for a stored number: its own, if a file can declare that.
func decimals(t *value.Type) []value.Type {
	const mostDigits = 76
	decimal := func(precision, scale int) value.Type {
		return value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}
	}
	if t.Precision > 0 && t.Precision <= mostDigits && t.Scale >= 0 && t.Scale <= t.Precision {
		return []value.Type{decimal(t.Precision, t.Scale)}
	}
	return []value.Type{decimal(38, 10), decimal(38, 20), decimal(38, 0)}
}

// keyFit is the fit of a key column, which holds values of both sides.
func keyFit(a, b *value.Type) *fit {
	whole := func(t *value.Type) bool { return t.Kind == value.Int || t.Kind == value.Uint || t.Whole }
	switch {
	case a.Kind == value.Null:
		a = b
	case b.Kind == value.Null:
		b = a
	}
	switch {
	case a.Kind.Nested():
	case a.Same(b) && (a.SameLayout(b) || a.Stored):
		return newFit(a)
	case a.Same(b) && b.Stored:
		return newFit(b)
	case a.Kind.Numeric() && b.Kind.Numeric():
		return newFit(&value.Type{Kind: value.Number, Whole: whole(a) && whole(b)})
	case a.Kind == b.Kind:
		return newFit(&value.Type{Kind: a.Kind, Unit: max(a.Unit, b.Unit), Zone: a.Zone, Wide: true})
	}
	return &fit{own: value.Type{Kind: value.Text}, choices: []value.Type{{Kind: value.Text}}}
}

// see drops the choices that cannot hold a value. It is safe for concurrent use.
func (f *fit) see(v *value.Value) {
	dropped := f.dropped.Load()
	for i := range f.choices {
		if trial := *v; dropped>>i&1 == 0 && f.choices[i].Kind != value.Text && !convert(&trial, &f.choices[i]) {
			f.dropped.Or(1 << i)
		}
	}
}

// chosen returns the first choice that is left, or nil if the column keeps its own type.
func (f *fit) chosen() *value.Type {
	if len(f.choices) == 0 {
		return nil
	}
	return &f.choices[bits.TrailingZeros32(^f.dropped.Load())]
}

// convert gives v one of a fit's choices as its type, unless that would change it.
func convert(v *value.Value, t *value.Type) bool {
	switch {
	case v.Kind == value.Null:
	case t.Kind == value.Text:
		*v = value.Value{Kind: value.Text, Bytes: value.AppendCSV(nil, v)}
	case v.Kind == value.Text: // A stray fits no other type.
		return false
	case v.Kind == t.Kind && t.Kind != value.Timestamp && t.Kind != value.Decimal:
	case t.Kind == value.Int:
		x, finite := v.Exact()
		x, whole := x.Trunc()
		if !finite || !whole || x.Big != nil {
			return false
		}
		*v = value.Value{Kind: value.Int, Int: x.Coef}
	case t.Kind == value.Decimal:
		x, finite := v.Exact()
		x.Exp += t.Scale
		x, whole := x.Trunc()
		if !finite || !whole || x.Abs().Cmp(value.Exact{Coef: 1, Exp: t.Precision}) >= 0 {
			return false
		}
		if *v = (value.Value{Kind: value.Decimal, Aux: int32(t.Scale), Int: x.Coef}); x.Big != nil {
			*v = value.OfUnscaled(x.Big, t.Scale)
		}
	case t.Kind == value.Float:
		f := v.Float64()
		x, finite := v.Exact()
		short := x.Big == nil && x.Coef > -1e15 && x.Coef < 1e15 && x.Exp > -290 && x.Exp < 290
		if finite && !short && (math.IsInf(f, 0) || x.Cmp(value.Shortest(f)) != 0) {
			return false
		}
		*v = value.OfFloat(f)
	default:
		if _, fits := v.Ticks(t.Unit); !fits || int64(v.Aux)%(1e9/t.Unit.PerSecond()) != 0 {
			return false
		}
		v.Unit = t.Unit
	}
	return true
}
