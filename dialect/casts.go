package dialect

import (
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stream/value"
)

// cast is stage 7, and NULL for a value that will not cast. field is the setting that asks for it.
func (s *scope) cast(in operand, to *value.Type, field string) (string, error) {
	from := in.typ.Kind
	switch {
	case from == value.Null:
		return as("NULL", s.typeName(to)), nil
	case from == value.Text && to.Kind == value.Text:
		return in.sql, nil
	case from.Nested() || from == value.Number && s.values.digits > 0 && to.Kind != value.Text:
		return "", refuse(field, "it cannot convert $1 exactly", in.typ.String())
	case temporal(in.typ) || temporal(to):
		return s.castTime(in, to, field)
	case to.Kind == value.Text:
		return s.toText(in), nil
	case from == value.Bool:
		return as(bitOf(in.sql), s.typeName(to)), nil
	case to.Kind == value.Bool:
		return "(" + in.sql + " <> 0)", nil
	case to.Kind == value.Float:
		return s.toFloat(in), nil
	}
	return s.toInteger(in), nil
}

func (d *Dialect) typeName(t *value.Type) string {
	return map[value.Kind]string{
		value.Text: d.values.text, value.Int: d.values.integer, value.Float: d.values.float, value.Bool: "BOOLEAN", value.Date: "DATE", value.Timestamp: d.times.naive,
	}[t.Kind]
}

// multiply scales an exact number by a factor, into a type that holds the product.
func (s *scope) multiply(in operand, factor value.Exact, out *value.Type) (string, error) {
	const digits = 38
	factorWhole, factorScale := size(factor)
	switch v := &s.values; {
	case in.typ.Kind == value.Float:
		return "", refuse("multiply_by", "it would round the factor to a float")
	case !v.strict && (out.Kind != value.Decimal || out.Precision > digits):
		return "", refuse("multiply_by", "a product may need more than 38 digits")
	case v.productPlaces > 0 && out.Scale > v.productPlaces && (v.alwaysRoundsProduct || in.typ.Digits()+factorWhole+factorScale >= digits):
		return "", refuse("multiply_by", "it would round a product to $1 places", strconv.Itoa(v.productPlaces))
	}
	whole := wholeDigits(in.typ)
	if least := s.values.wideDigits; least > 0 {
		whole = max(whole, least-in.typ.Scale)
	}
	product := as(in.sql, s.decimalType(whole, in.typ.Scale)) + " * " + as("'"+plain(factor)+"'", s.decimalType(factorWhole, factorScale))
	return as(product, s.decimalType(wholeDigits(out), out.Scale)), nil
}

// wholeNumber reads text that is an integer of up to 38 digits.
func (s *scope) wholeNumber(text string) operand {
	return operand{s.let(when(s.matches(text, "[-+]?0*[0-9]{1,38}"), as(text, s.decimalType(38, 0)))), &value.Type{Kind: value.Decimal, Precision: 38}}
}

func (s *scope) toInteger(in operand) string {
	switch in.typ.Kind {
	case value.Int:
		return as(in.sql, s.values.integer)
	case value.Float:
		inRange := fill("$1 >= $2 AND $1 < $3", s.widened(in), s.floatLiteral(-1<<63), s.floatLiteral(1<<63))
		return when(inRange, as(fill(s.values.truncate, s.widened(in)), s.values.integer))
	case value.Text:
		in = s.wholeNumber(in.sql)
	default:
		if in.typ.Scale != 0 || in.typ.Kind == value.Number {
			in.sql = s.let(when(s.finite(in), fill(s.values.halfEven, in.sql)))
		}
	}
	return when(in.sql+" BETWEEN -9223372036854775807 - 1 AND 9223372036854775807", as(in.sql, s.values.integer))
}

// toFloat returns the nearest float. A decimal goes through text, since engines round a direct cast twice.
func (s *scope) toFloat(in operand) string {
	switch t := in.typ; {
	case t.Kind == value.Text:
		return s.parseFloat(in.sql)
	case t.Kind == value.Float:
		return s.widened(in)
	case t.Kind == value.Int || t.Kind == value.Uint:
		return as(in.sql, s.values.float)
	case s.values.strict && (t.Precision == 0 || t.Precision > 300):
		return s.clamped(in.sql)
	}
	return as(as(in.sql, s.values.text), s.values.float)
}

// clamped casts a decimal of any size to a float, where leaving the floats' range would be an error.
func (s *scope) clamped(decimal string) string {
	return fill("CASE WHEN $1 = 'NaN' THEN 'NaN' WHEN ABS($1) > 1.797693134862315807e308 THEN CAST(SIGN($1) AS $2) * 'Infinity' "+
		"WHEN ABS($1) < 2.4703282292062328e-324 THEN CAST(SIGN($1) AS $2) * 0 ELSE CAST($1 AS $2) END", decimal, s.values.float)
}

func (s *scope) parseFloat(text string) string {
	const digits = "[-+]?" + unsignedDigits
	number := fill("WHEN $1 THEN $2", s.matches(text, digits+"([eE][-+]?[0-9]+)?"), as(text, s.values.float))
	if s.values.strict {
		// A short number with a short exponent is in range. A longer exponent than a decimal takes is cut down first.
		bounded := "regexp_replace(" + text + `, '([eE][-+]?)0*[1-9][0-9]{4,}$', E'\\19999')`
		number = fill("WHEN LENGTH($1) < 99 AND $2 THEN $3\n    WHEN $4 THEN $5", text, s.matches(text, digits+"([eE][-+]?[0-9]{1,2})?"),
			as(text, s.values.float), s.matches(text, digits+"([eE][-+]?[0-9]+)?"), s.clamped(as(bounded, s.values.decimal)))
	}
	infinity := anyCase("inf") + "(" + anyCase("inity") + ")?"
	return fill("CASE $1\n    WHEN $2 THEN $3 WHEN $4 THEN $5 WHEN $6 THEN $7 END", number,
		s.matches(text, "[+]?"+infinity), as("'inf'", s.values.float), s.matches(text, "-"+infinity), as("'-inf'", s.values.float),
		s.matches(text, "[-+]?"+anyCase("nan")), as("'NaN'", s.values.float))
}

// shortest names the text of a finite float with the fewest digits that read back as it, in any notation.
// No engine's own cast gives that for every float.
func (s *scope) shortest(in operand) string {
	places, own := []int{14, 15, 16}, s.values.float
	if in.typ.Bits < 64 {
		places, own = []int{5, 6, 7, 8}, s.values.narrow
	}
	// Near the ends of the range, fewer digits may overflow, and the engine's own are the shortest.
	ends := map[bool]string{true: "ABS($1) NOT BETWEEN 1e-37 AND 3e38", false: "ABS($1) NOT BETWEEN 1e-307 AND 1e308"}[in.typ.Bits < 64]
	spell := func(sql string, n int) string {
		return "TRIM(" + fill(s.values.scientific, sql, strconv.Itoa(n), strings.Repeat("9", n)) + ")"
	}
	try := func(spelled string) string {
		return fill("\n    WHEN $1 = $2 THEN $3", as(spelled, own), in.sql, spelled)
	}
	sql := "CASE WHEN " + in.sql + " IS NULL THEN NULL"
	if s.values.java {
		sql += try(spell(s.widened(in), 0))
	}
	sql += fill(" WHEN "+ends+" THEN $2", in.sql, as(in.sql, s.values.text))
	for _, n := range places {
		spelled := spell(s.widened(in), n)
		if s.values.java && in.typ.Bits < 64 { // A step towards zero changes the digits only at a tie.
			spelled = choose(spelled+" RLIKE '[13579]e'", spell(s.widened(in)+" * "+s.floatLiteral(1-0x1p-52), n), spelled)
		}
		sql += try(spelled)
	}
	return s.let(sql + " END")
}

func (s *scope) mantissa(number string) string { return s.first(number, "^[-+]?([0-9.]+)") }

// toDecimal returns a named float as a decimal: exactly if it is an integer of 64 bits, and else by its shortest digits.
func (s *scope) toDecimal(float string) operand {
	t := &value.Type{Kind: value.Decimal, Precision: 36, Scale: 14}
	name, digits := s.decimalType(22, 14), s.shortest(operand{float, &value.Type{Kind: value.Float, Bits: 64}})
	fits := "ABS($1) < 1e21"
	if s.values.strict {
		fits = "TRUE"
	}
	return operand{s.let(fill("CASE WHEN ABS($1) BETWEEN $2 AND $3 THEN $4 WHEN "+fits+" THEN $5 END", float,
		s.floatLiteral(1<<53), s.floatLiteral(1<<63-1024), as(as(float, s.values.integer), name), as(digits, name))), t}
}

func (s *scope) toText(in operand) string {
	text := as(in.sql, s.values.text)
	switch t := in.typ; {
	case t.Kind == value.Binary:
		return fill(s.values.utf8, in.sql)
	case t.Kind == value.Float:
		text = s.floatText(in)
	case t.Kind == value.Number && s.values.strict:
		text = fill("REPLACE($1, 'Infinity', 'inf')", text)
	case t.Kind == value.Decimal && s.values.fixedPoint != "":
		text = fill(s.values.fixedPoint, in.sql, strconv.Itoa(t.Scale))
	case t.Kind == value.Decimal && t.Scale == t.Precision: // DuckDB leaves out the zero before the point.
		text = fill("REPLACE(REPLACE($1, '0.', '.'), '.', '0.')", text)
	}
	if s.values.strict {
		text = "(" + text + `) COLLATE "C"`
	}
	return text
}

// floatText writes a float as value.AppendText does.
func (s *scope) floatText(in operand) string {
	parts := s.digitsOf(s.shortest(operand{s.let(when(s.finite(in), in.sql)), in.typ}))
	return fill(`CASE WHEN $1 IS NULL THEN NULL WHEN $1 = $7 THEN 'inf' WHEN $1 = -$7 THEN '-inf' WHEN NOT ($6) THEN 'NaN' ELSE $4 || CASE
    WHEN $2 = '' THEN '0.0'
    WHEN $3 BETWEEN -4 AND 0 THEN '0.' || REPEAT('0', -$3) || $2
    WHEN $3 BETWEEN 1 AND 16 THEN RPAD($2, $3, '0') || '.' || COALESCE(NULLIF(SUBSTR($2, $3 + 1), ''), '0')
    ELSE SUBSTR($2, 1, 1) || CASE WHEN LENGTH($2) > 1 THEN '.' || SUBSTR($2, 2) ELSE '' END || CASE WHEN $3 > 0 THEN 'e+' ELSE 'e' END || CAST($3 - 1 AS $5) END END`,
		in.sql, parts[0], parts[1], parts[2], s.values.text, s.finite(in), as("'inf'", s.values.float))
}
