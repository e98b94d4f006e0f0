package file

import (
	"cmp"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/stream/value"
)

// mostPrecision is the most digits that a Decimal holds.
const mostPrecision = 76

// wider returns the type that union_by_name gives a column of two types, if there is one.
// It holds every value of both, unless it is a float or a finer unit of time: widen checks those.
func wider(a, b value.Type) (value.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == value.Null:
		return b, true
	case b.Kind.Nested():
		return widerNested(a, b)
	case a.Same(&b) && a.SameLayout(&b):
		return a, true
	case a.Kind.Numeric() && b.Kind.Numeric():
		return widerNumber(a, b)
	case a.Kind == value.Text && b.Kind == value.Binary:
		return b, true
	case a.Kind == value.Text || b.Kind == value.Text:
		return value.Type{Kind: value.Text}, true
	case a.Kind != b.Kind && (a.Kind != value.Date || b.Kind != value.Timestamp):
		return a, false
	}
	t := value.Type{Kind: b.Kind, Unit: max(a.Unit, b.Unit), Zone: cmp.Or(a.Zone, b.Zone)}
	if a.Zone != b.Zone && a.Zone != "" && b.Zone != "" {
		t.Zone = "UTC"
	}
	t.Wide = t.Kind == value.Timestamp && t.Unit == value.Nano && (a.Wide || b.Wide || a.Unit != b.Unit)
	return t, true
}

// widerNumber takes the types in the order of their kinds.
func widerNumber(a, b value.Type) (value.Type, bool) {
	switch {
	case b.Kind == value.Number:
		return a, false
	case a.Kind == b.Kind && a.Kind != value.Decimal:
		return value.Type{Kind: a.Kind, Bits: max(a.Bits, b.Bits)}, true
	case a.Kind == value.Float || b.Kind == value.Float:
		return value.Type{Kind: value.Float, Bits: 64}, true
	case b.Kind == value.Uint && b.Bits < 64:
		return value.Type{Kind: value.Int, Bits: max(a.Bits, 2*b.Bits)}, true
	}
	scale := max(a.Scale, b.Scale)
	precision := max(a.Digits()-a.Scale, b.Digits()-b.Scale) + scale
	return value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}, precision <= mostPrecision
}

func widerNested(a, b value.Type) (value.Type, bool) {
	if a.Kind != b.Kind || len(a.Fields) == 0 || len(b.Fields) == 0 {
		return value.Type{Kind: a.Kind}, a.Kind == b.Kind
	}
	a.Fields = slices.Clone(a.Fields)
	places, added := []int{0, 1}[:min(2, len(a.Fields))], []int(nil)
	if a.Kind == value.Struct {
		places, added = placesOf(a.Fields, b.Fields, false)
	}
	for i, at := range places {
		if at >= 0 {
			var ok bool
			if a.Fields[i].Type, ok = wider(a.Fields[i].Type, b.Fields[at].Type); !ok {
				return a, false
			}
		}
	}
	for _, at := range added {
		a.Fields = append(a.Fields, b.Fields[at])
	}
	return a, true
}

// appendWidened appends a value as a cell of a type that wider chose, and reports whether it is still the same value.
func appendWidened(dst []byte, v value.Value, to *value.Type) ([]byte, bool) {
	switch {
	case to.Kind.Nested():
		return appendMember(dst, v, to)
	case to.Kind == value.Text:
		return value.AppendText(dst, &v), true
	case !widen(&v, to):
		return dst, false
	}
	return value.AppendCell(dst, to, &v), true
}

// appendMember is appendWidened in the encoding of nested values. A struct gets NULL for the fields that it lacks.
func appendMember(dst []byte, v value.Value, to *value.Type) ([]byte, bool) {
	switch {
	case v.Kind == value.Null, v.Kind.Nested() && len(to.Fields) == 0:
		return value.AppendNested(dst, &v), true
	case !v.Kind.Nested():
		ok := widen(&v, to)
		return value.AppendNested(dst, &v), ok
	}
	dst, mark := value.BeginNested(dst, v.Kind)
	ok := true
	if v.Kind != value.Struct {
		for i, rest := 0, v.Bytes; len(rest) > 0 && ok; i++ {
			v, rest = value.NextNested(rest)
			dst, ok = appendMember(dst, v, &to.Fields[i%len(to.Fields)].Type)
		}
		return value.EndNested(dst, mark), ok
	}
	members := make(map[string][]value.Value, len(to.Fields)) // A struct may repeat a name.
	for name, member := range v.Entries() {
		members[value.Borrow(name.Bytes)] = append(members[value.Borrow(name.Bytes)], member)
	}
	for i := 0; i < len(to.Fields) && ok; i++ {
		field, member := &to.Fields[i], value.Value{}
		if left := members[field.Name]; len(left) > 0 {
			member, members[field.Name] = left[0], left[1:]
		}
		dst, ok = appendMember(value.AppendFieldName(dst, field.Name), member, &field.Type)
	}
	return value.EndNested(dst, mark), ok
}

// widen converts a value that is not NULL or nested, and reports whether it is still the same value.
func widen(v *value.Value, to *value.Type) bool {
	ok := true
	switch {
	case to.Kind == value.Text:
		*v = value.Value{Bytes: value.AppendText(nil, v)}
	case to.Kind == value.Decimal:
		exact, _ := v.Exact()
		*v = value.OfUnscaled(exact.Unscaled(to.Scale), to.Scale)
	case to.Kind == value.Float && v.Kind != value.Float:
		// These are the rules by which an integer and a decimal equal a float.
		exact, _ := v.Exact()
		f, spell := exact.Float64(), value.Integral
		if v.Kind == value.Decimal {
			spell = value.Shortest
		}
		ok, *v = !math.IsInf(f, 0) && spell(f).Cmp(exact) == 0, value.OfFloat(f)
	case to.Kind == value.Timestamp && v.Infinite() != 0:
		*v, ok = value.Infinity(to.Kind, v.Infinite()), to.Wide || to.Unit != value.Nano
		v.Unit = to.Unit
	case to.Kind == value.Time || to.Kind == value.Timestamp || to.Kind == value.Duration:
		v.Int, v.Kind, v.Unit = v.Seconds(), to.Kind, to.Unit
		_, fits := v.Ticks(to.Unit)
		ok = fits || to.Wide
	}
	v.Kind, v.Flags = to.Kind, to.Flags()
	return ok
}
