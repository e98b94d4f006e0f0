package dialect

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream/value"
)

func plain(x value.Exact) string { return string(value.AppendPlain(nil, x, 0)) }

// size returns how many digits a number has before and after its point.
func size(x value.Exact) (whole, scale int) {
	digits, point := x.Digits(nil)
	return max(0, point), max(0, len(digits)-point)
}

// wholeDigits is the most digits that an exact type has before its point.
func wholeDigits(t *value.Type) int { return t.Digits() - t.Scale }

func (d *Dialect) decimalType(whole, scale int) string {
	return fill(d.values.decimal, strconv.Itoa(max(1, whole+scale)), strconv.Itoa(scale))
}

func (d *Dialect) exactLiteral(x value.Exact) string {
	if _, scale := size(x); scale == 0 && x.Abs().Cmp(value.Exact{Coef: 1, Exp: 18}) < 0 {
		return plain(x)
	}
	return as("'"+plain(x)+"'", d.decimalType(size(x)))
}

func (d *Dialect) floatLiteral(f float64) string {
	return as("'"+strconv.FormatFloat(f, 'g', -1, 64)+"'", d.values.float)
}

// widened returns a number, as a 64-bit float if it is a narrower one.
func (d *Dialect) widened(v operand) string {
	if v.typ.Kind == value.Float && v.typ.Bits < 64 {
		return as(v.sql, d.values.float)
	}
	return v.sql
}

// numberIn returns a sentinel as a literal, and whether a column of some type can hold it.
func (d *Dialect) numberIn(v *value.Value, t *value.Type) (string, bool) {
	x, _ := v.Exact()
	if t.Kind == value.Float {
		f, _ := value.ParseFloat(v.Bytes, max(32, t.Bits))
		exact := t.Bits < 64 || !value.IsInteger(v.Bytes) || !math.IsInf(f, 0) && x.Cmp(value.Integral(f)) == 0
		return d.floatLiteral(f), exact && !math.IsInf(f, 0) && (f != 0 || x.Sign() == 0 || t.Bits < 64)
	}
	whole, scale := size(x)
	if t.Kind == value.Number && t.Precision == 0 {
		return d.exactLiteral(x), d.values.strict || max(whole, scale) <= 38
	}
	return d.exactLiteral(x), whole <= wholeDigits(t) && scale <= max(0, t.Scale)
}

// commonDecimal is a decimal type for two others. Unless it is ample, their largest values do not fit.
type commonDecimal struct {
	whole, scale int
	ample        bool
}

// roomFor returns the type in which two exact types compare, with some digits to spare.
func (d *Dialect) roomFor(a, b *value.Type, spare ...value.Exact) (commonDecimal, error) {
	r := commonDecimal{max(wholeDigits(a), wholeDigits(b)), max(a.Scale, b.Scale), true}
	if d.values.digits == 0 || spare == nil && a.SameLayout(b) {
		return r, nil
	}
	if a.Kind == value.Number || b.Kind == value.Number {
		return r, refuse("a number of any length", "its arithmetic has only $1 digits", strconv.Itoa(d.values.digits))
	}
	most := d.values.digits
	if spare != nil { // They are the absolute and the relative tolerance.
		absoluteWhole, absoluteScale := size(spare[0])
		relativeWhole, relativeScale := size(spare[1])
		r.whole, r.scale, most = max(r.whole, absoluteWhole), max(r.scale, absoluteScale), most-2
		if spare[1].Sign() > 0 {
			most -= relativeWhole + relativeScale + 1
		}
		if most-r.scale < max(1, absoluteWhole) {
			return r, refuse("a tolerance", "its arithmetic has only $1 digits", strconv.Itoa(d.values.digits))
		}
	}
	if r.whole+r.scale > most {
		r.whole, r.ample = most-r.scale, false
	}
	return r, nil
}

// fitted casts an exact number to a room's type, or to NULL if it is too large.
func (d *Dialect) fitted(v operand, r commonDecimal) string {
	sql := as(v.sql, d.decimalType(r.whole, r.scale))
	if d.values.digits == 0 || wholeDigits(v.typ) <= r.whole {
		return sql
	}
	largest := strings.Repeat("9", r.whole)
	if v.typ.Scale > 0 {
		largest = as("'"+largest+"."+strings.Repeat("9", v.typ.Scale)+"'", d.decimalType(wholeDigits(v.typ), v.typ.Scale))
	} else {
		largest = as("'0"+largest+"'", d.decimalType(min(d.values.digits, wholeDigits(v.typ)), 0))
	}
	return when(fill("$1 BETWEEN -$2 AND $2", v.sql, largest), sql)
}

// finite is the condition that a number is neither NaN nor infinite.
func (d *Dialect) finite(v operand) string {
	if v.typ.Kind == value.Float || v.typ.Kind == value.Number && d.values.strict {
		return fill(d.values.finite, v.sql)
	}
	return "TRUE"
}

// both joins conditions with AND, and leaves out those that are plainly true.
func both(conditions ...string) string {
	sql := "TRUE"
	for _, condition := range conditions {
		if sql == "TRUE" {
			sql = condition
		} else if condition != "TRUE" {
			sql += " AND " + condition
		}
	}
	return sql
}

// sameNumber is the condition that two numbers are equal, or within a tolerance.
func (s *scope) sameNumber(limits *plan.Match, source, target operand) (string, error) {
	equal, err := s.equalNumbers(source, target)
	if err != nil || limits.Absolute == 0 && limits.Relative == 0 {
		return equal, err
	}
	within := s.withinExactly
	if source.typ.Kind == value.Float || target.typ.Kind == value.Float {
		within = s.withinAsFloats
	}
	near, err := within(limits, source, target)
	if finite := both(s.finite(source), s.finite(target)); finite != "TRUE" {
		near = when(finite, near)
	}
	return "(" + equal + "\n      OR " + near + ")", err
}

func (s *scope) equalNumbers(a, b operand) (string, error) {
	if a.typ.Kind == value.Float && b.typ.Kind != value.Float {
		a, b = b, a
	}
	switch {
	case a.typ.Kind == value.Float && s.values.isNaN != "":
		return fill("($1 = $2 OR $3 AND $4)", a.sql, b.sql, fill(s.values.isNaN, a.sql), fill(s.values.isNaN, b.sql)), nil
	case a.typ.Kind == value.Float && a.typ.Bits != b.typ.Bits:
		return s.widened(a) + " = " + s.widened(b), nil
	case a.typ.Kind != value.Float && b.typ.Kind == value.Float:
		return s.equalsFloat(a, s.let(s.widened(b))), nil
	}
	r, err := s.roomFor(a.typ, b.typ)
	if r.ample {
		return a.sql + " = " + b.sql, err
	}
	return s.fitted(a, r) + " = " + s.fitted(b, r), err
}

// equalsFloat compares an integer with a float's exact value, and a decimal with its shortest digits.
func (s *scope) equalsFloat(exact operand, float string) string {
	same := s.toFloat(exact) + " = " + float
	switch t := exact.typ; {
	case t.Precision > 0 && t.Precision <= 15, t.Bits > 0 && t.Bits <= 32: // No other such number has the same nearest float.
		return same
	case t.Kind == value.Int:
		return choose(both(same, float+" < "+s.floatLiteral(1<<63)), as(float, s.values.integer)+" = "+exact.sql, "FALSE")
	case t.Kind == value.Uint:
		return choose(same, as(float, "HUGEINT")+" = "+exact.sql, "FALSE")
	}
	own := s.let(s.significant(as(exact.sql, s.values.text)))
	// Only a long decimal needs the float's digits worked out.
	digits := s.mantissa(s.shortest(operand{s.let(when(both(same, "LENGTH("+own+") > 15"), float)), &value.Type{Kind: value.Float, Bits: 64}}))
	same = fill("($1 AND (LENGTH($2) <= 15 OR $2 = $3))", same, own, s.significant(digits))
	switch {
	case exact.typ.Kind != value.Number:
		return same
	case s.values.strict: // At the ends of the floats' range, far fewer digits tell two apart.
		return choose("ABS("+float+") BETWEEN 1e-307 AND 1e308", same, exact.sql+" = "+as(as(float, s.values.text), s.values.decimal))
	}
	return both(fill(s.values.finite, float), same)
}

// significant leaves only the digits of a decimal, without the zeros at either end.
func (d *Dialect) significant(text string) string {
	return d.trimmed(fill("REPLACE(REPLACE($1, '-', ''), '.', '')", text), "0", "BOTH")
}

// trimmed takes a character off an end of text, which is LEADING, TRAILING or BOTH.
func (d *Dialect) trimmed(text, character, end string) string {
	return fill(cmp.Or(d.text.trim, "$4TRIM($1, $2)"), text, "'"+character+"'", end, map[string]string{"LEADING": "L", "TRAILING": "R"}[end])
}

func (s *scope) withinExactly(limits *plan.Match, source, target operand) (string, error) {
	absolute, relative := value.Shortest(limits.Absolute), value.Shortest(limits.Relative)
	r, err := s.roomFor(source.typ, target.typ, absolute, relative)
	if err != nil {
		return "", err
	}
	fitted, limit := s.lets(s.fitted(source, r), s.fitted(target, r)), s.exactLiteral(absolute)
	if limits.Relative > 0 {
		limit += " + " + as("'"+plain(relative)+"'", s.decimalType(size(relative))) + " * ABS(" + fitted[0] + ")"
	}
	near := fill("ABS($1 - $2) <= $3", fitted[0], fitted[1], limit)
	if r.ample || limits.Relative == 0 {
		return near, nil
	}
	// Numbers too large for the engine's decimals match only if floats leave no doubt.
	f := s.lets(s.toFloat(source), s.toFloat(target))
	return fill("COALESCE($1, ABS($2 - $3) + 1e-15 * ABS($2) <= $4 * ABS($2))", near, f[0], f[1], s.floatLiteral(limits.Relative)), nil
}

// withinAsFloats follows a local run's floating-point steps, its allowance for rounding included.
func (s *scope) withinAsFloats(limits *plan.Match, source, target operand) (string, error) {
	f := s.lets(s.toFloat(source), s.toFloat(target))
	formula := func(a, b string, absolute float64) string {
		limit := s.floatLiteral(absolute)
		if limits.Relative > 0 {
			limit = fill("($1 + $2 * ABS($3))", limit, s.floatLiteral(limits.Relative), a)
		}
		return fill("ABS($1 - $2) <= $3 + LEAST($4 * ($3 + ABS($1)), $3 / 1000)", a, b, limit, s.floatLiteral(4*0x1p-52))
	}
	// At the ends of the range, a step may overflow, and on Postgres it may not even underflow.
	usual, extreme := fill("GREATEST(ABS($1), ABS($2)) < 1e290", f[0], f[1]), formula("("+f[0]+" / 1024)", "("+f[1]+" / 1024)", limits.Absolute/1024)
	if s.values.strict {
		usual += fill(" AND ($1 = 0 OR ABS($1) > 1e-250)", f[0])
		asDecimal := func(sql string) string { return as(as(sql, s.values.text), s.values.decimal) }
		extreme = fill("ABS($1 - $2) <= $3 + $4 * ABS($1)", asDecimal(f[0]), asDecimal(f[1]),
			s.exactLiteral(value.Shortest(limits.Absolute)), s.exactLiteral(value.Shortest(limits.Relative)))
	}
	near := choose(usual, formula(f[0], f[1], limits.Absolute), extreme)
	exact, sides := source, [2]operand{source, target}
	if source.typ.Kind == value.Float {
		exact = target
	}
	if exact.typ.Kind == value.Float || exact.typ.Bits+exact.typ.Precision > 0 && math.Pow10(wholeDigits(exact.typ))*0x1p-52 <= limits.Absolute/1000 || limits.Relative >= 1e-12 {
		return near, nil
	}
	// Where rounding the exact side to a float would move it too far, the float becomes a decimal instead.
	coarse := s.let(fill("CASE WHEN $5 THEN GREATEST(ABS($1), ABS($2)) > ($3 + $4 * ABS($1)) * 9007199254740.992e0 END", f[0], f[1],
		s.floatLiteral(limits.Absolute), s.floatLiteral(limits.Relative), usual))
	for i := range sides {
		if sides[i].typ.Kind == value.Float {
			sides[i] = s.toDecimal(s.let(when(coarse, f[i])))
		}
	}
	exactly, err := s.withinExactly(limits, sides[0], sides[1])
	return choose(coarse, exactly, near), err
}
