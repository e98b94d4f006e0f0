package stages

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/spelling"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Matcher decides whether the two cells of one column match. It is for one goroutine.
type Matcher struct {
	column *plan.Column
	alike  bool
	// literal says that cells match only if they are the same bytes.
	literal   bool
	quick     quickMatch
	tolerance *tolerance
	fuzzy     *fuzzy
	converter Converter
	a, b      value.Value
	json      JSONForm
	forms     [2][]byte
	decoded   []byte
}

// NewMatcher returns the matcher of a column.
func NewMatcher(c *plan.Column) *Matcher {
	m := &Matcher{column: c, alike: c.Alike(), quick: newQuickMatch(c)}
	if t := &c.Sides[stream.Source].Type; m.alike && !c.Loose() && !t.OrText {
		m.literal = t.Kind != value.Null && t.Kind != value.Float && t.Kind != value.Number && !t.Kind.Nested()
	}
	if c.Absolute > 0 || c.Relative > 0 {
		m.tolerance = newTolerance(c.Absolute, c.Relative)
	} else if c.MaxEdits > 0 || c.MinSimilarity > 0 {
		m.fuzzy = &fuzzy{maxEdits: c.MaxEdits, minSimilarity: c.MinSimilarity}
	}
	return m
}

// StopOn has a long comparison give up, as a mismatch, once a channel is closed. The run's result is then void.
func (m *Matcher) StopOn(done <-chan struct{}) *Matcher {
	if m.fuzzy != nil {
		m.fuzzy.done = done
	}
	return m
}

// Match compares a source cell with a target cell. A nil cell is NULL.
func (m *Matcher) Match(source, target []byte) bool {
	switch {
	case source == nil || target == nil:
		return source == nil && target == nil && m.column.NullsMatch
	case m.alike && bytes.Equal(source, target):
		return true
	case m.column.Clash || m.literal:
		return false
	case m.quick != nil && m.quick(source, target):
		return true
	}
	return m.matchValues(source, target)
}

// matchValues is the general way, and the twin of every quick one.
func (m *Matcher) matchValues(source, target []byte) bool {
	a, b := &m.a, &m.b
	a.Load(&m.column.Sides[stream.Source].Type, source)
	b.Load(&m.column.Sides[stream.Target].Type, target)
	if (a.Flags|b.Flags)&value.Unparsed != 0 {
		sides := &m.column.Sides
		return value.IsStray(&sides[stream.Source].Type, source) && value.IsStray(&sides[stream.Target].Type, target) && bytes.Equal(a.Bytes, b.Bytes)
	}
	if m.column.JSON {
		x, y := m.json.Append(m.forms[0], a), m.json.Append(m.forms[1], b)
		if m.forms = [2][]byte{stream.Keep(x), stream.Keep(y)}; x[0] == isJSON && y[0] == isJSON {
			return bytes.Equal(x, y)
		}
	}
	switch {
	case m.fuzzy == nil && m.spellsBytes(a, b, false):
		return true
	case a.Kind == value.Text && m.column.Sides[stream.Source].Type.Kind != value.Text: // No tolerance applies to a stray.
		return m.converter.Convert(b, a) && m.equal(a, b)
	case m.column.Gap > 0 && (b.Kind == value.Text || b.Kind.Instant()):
		return m.converter.Convert(b, &value.Value{Kind: value.Timestamp}) && withinGap(a, b, m.column.Gap)
	case !m.converter.Convert(b, a):
		return false
	case m.tolerance != nil:
		return m.tolerance.matches(a, b)
	case m.fuzzy != nil:
		return m.fuzzy.matches(a.Bytes, b.Bytes)
	}
	return m.equal(a, b)
}

// spellsBytes reports whether one value is bytes, and the other the UUID that spells them
// or, inside a nested value of an untyped table, their hexadecimal. A whole column of that is decoded by a stage.
func (m *Matcher) spellsBytes(a, b *value.Value, nested bool) (ok bool) {
	side := stream.Source
	if a.Kind == value.Binary {
		a, b, side = b, a, stream.Target
	}
	if a.Kind != value.Text || b.Kind != value.Binary {
		return false
	}
	m.decoded, ok = spelling.AppendBytes(stream.Keep(m.decoded), a.Bytes, nested && m.column.Sides[side].Untyped)
	return ok && bytes.Equal(m.decoded, b.Bytes)
}

// equal compares two values that Convert has made comparable.
func (m *Matcher) equal(a, b *value.Value) bool {
	switch a.Kind {
	case value.Int, value.Uint, value.Float, value.Decimal, value.Number:
		return equalNumbers(a, b)
	case value.Text, value.Binary:
		return bytes.Equal(a.Bytes, b.Bytes)
	case value.List:
		return m.equalLists(a.Bytes, b.Bytes)
	case value.Struct, value.Map:
		return m.equalEntries(a, b)
	}
	return a.Int == b.Int && a.Aux == b.Aux
}

// equalMembers compares two values inside nested ones, where NULL equals NULL.
func (m *Matcher) equalMembers(a, b value.Value) bool {
	if a.Kind == value.Null || b.Kind == value.Null {
		return a.Kind == b.Kind
	}
	// Two untyped sides are typed together, so unlike leaves compare as the text that they are written in.
	if sides := &m.column.Sides; a.Kind != b.Kind && sides[stream.Source].Untyped && sides[stream.Target].Untyped && !a.Kind.Nested() && !b.Kind.Nested() {
		return bytes.Equal(written(&a), written(&b))
	}
	return m.spellsBytes(&a, &b, true) || m.converter.Convert(&b, &a) && m.equal(&a, &b)
}

// written returns a leaf of an untyped value as its file has it.
func written(v *value.Value) []byte {
	if v.Kind == value.Text || v.Kind == value.Number {
		return v.Bytes
	}
	return value.AppendText(nil, v)
}

func (m *Matcher) equalLists(a, b []byte) bool {
	for len(a) > 0 && len(b) > 0 {
		var x, y value.Value
		x, a = value.NextNested(a)
		if y, b = value.NextNested(b); !m.equalMembers(x, y) {
			return false
		}
	}
	return len(a) == len(b)
}

// equalEntries compares structs or maps in any order. A struct's field that is
// absent is NULL, since JSON leaves out what a typed format must store.
func (m *Matcher) equalEntries(a, b *value.Value) bool {
	if a.Kind == b.Kind && m.equalLists(a.Bytes, b.Bytes) {
		return true
	}
	skipNulls := a.Kind == value.Struct || b.Kind == value.Struct
	x, y := sortedEntries(a, skipNulls), sortedEntries(b, skipNulls)
	if len(x) != len(y) {
		return false
	}
	for i := range x {
		if !m.equalMembers(x[i].key, y[i].key) || !m.equalMembers(x[i].member, y[i].member) {
			return false
		}
	}
	return true
}

// Converter turns target values into the source's type. It is for one goroutine.
type Converter struct{ text []byte }

// Convert makes v comparable with like, and reports false if that would fail or lose
// something. Numbers stay as they are, since any two compare by value. Text that
// results is valid until the next call.
func (c *Converter) Convert(v, like *value.Value) bool {
	switch {
	case v.Kind == like.Kind || v.Kind.Numeric() && like.Kind.Numeric():
		return true
	case v.Kind.Nested() || like.Kind.Nested():
		return v.Kind >= value.Struct && like.Kind >= value.Struct
	case like.Kind == value.Text:
		c.text = value.AppendText(stream.Keep(c.text), v)
		ok := v.Kind != value.Duration && utf8.Valid(c.text)
		*v = value.Value{Kind: value.Text, Bytes: c.text}
		return ok
	case like.Kind.Instant() && v.Infinite() != 0:
		*v = value.Infinity(like.Kind, v.Infinite())
		return true
	case v.Kind == value.Text:
		return parseAs(v, like)
	case v.Kind == value.Binary && like.Kind == value.Bool: // A database's single bit is one byte.
		ok := len(v.Bytes) == 1 && v.Bytes[0] <= 1
		*v = value.OfBool(ok && v.Bytes[0] == 1)
		return ok
	case v.Kind == value.Bool && like.Kind == value.Binary:
		c.text = append(c.text[:0], byte(v.Int))
		*v = value.Value{Kind: value.Binary, Bytes: c.text}
		return true
	case v.Kind == value.Binary || like.Kind == value.Binary:
		return false
	case v.Kind.Instant() && like.Kind.Instant():
		if v.Kind == value.Date {
			v.Int *= value.SecondsPerDay
		}
		return asInstant(v, v.Int, v.Aux, like)
	case like.Kind.Numeric():
		var ok bool
		*v, ok = value.Cast(v, value.Int)
		return ok
	}
	return v.Kind.Numeric() && countAs(v, like)
}

func asInstant(v *value.Value, seconds int64, nanos int32, like *value.Value) bool {
	*v = value.Value{Kind: like.Kind, Unit: value.Nano, Int: seconds, Aux: nanos}
	if like.Kind == value.Date {
		v.Int /= value.SecondsPerDay
		return seconds%value.SecondsPerDay == 0 && nanos == 0
	}
	return true
}

// parseAs reads text as a value of another kind.
func parseAs(v, like *value.Value) bool {
	text := v.Bytes
	switch like.Kind {
	case value.Binary:
		v.Kind = value.Binary
		return true
	case value.Bool:
		truth, ok := value.ParseBool(text)
		*v = value.OfBool(truth)
		return ok
	case value.Date, value.Timestamp:
		seconds, nanos, e := value.ParseISO(text)
		return e != 0 && asInstant(v, seconds, nanos, like)
	case value.Time:
		seconds, nanos, rest, ok := value.ScanClock(text)
		*v = value.Value{Kind: value.Time, Unit: value.Nano, Int: seconds, Aux: nanos}
		return ok && len(rest) == 0
	case value.Duration:
		return false
	}
	v.Kind = value.Number
	if like.Kind == value.Int || like.Kind == value.Uint {
		return value.IsInteger(text)
	}
	if _, finite := value.ParseExact(text); finite && like.Flags&value.Narrow == 0 {
		return true
	}
	size := 64
	if like.Flags&value.Narrow != 0 {
		size = 32
	}
	f, ok := value.ParseFloat(text, size)
	mantissa, _, _ := bytes.Cut(bytes.ToLower(text), []byte{'e'})
	if (f == 0 || math.IsInf(f, 0)) && bytes.ContainsAny(mantissa, "123456789") {
		return false // It is out of the float's range.
	}
	if !value.IsInteger(text) {
		*v = value.OfFloat(f)
	}
	return ok
}

// countAs reads a whole number as a boolean, days or ticks.
func countAs(v, like *value.Value) bool {
	count, ok := value.Cast(v, value.Int)
	if !ok || !equalNumbers(&count, v) {
		return false
	}
	switch like.Kind {
	case value.Bool, value.Date:
		*v = value.Value{Kind: like.Kind, Int: count.Int}
	case value.Time:
		*v = value.OfTicks(like.Kind, value.Nano, count.Int)
	default:
		*v = value.OfTicks(like.Kind, like.Unit, count.Int)
	}
	return true
}
