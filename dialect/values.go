package dialect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream/value"
)

func as(sql, typeName string) string { return "CAST(" + sql + " AS " + typeName + ")" }

func when(condition, sql string) string { return "CASE WHEN " + condition + " THEN " + sql + " END" }

func choose(condition, yes, no string) string {
	return "CASE WHEN " + condition + " THEN " + yes + " ELSE " + no + " END"
}

// load returns a stored column as the value that a local run reads: text is plain text that
// compares by its bytes, whatever its own type or collation. native is empty if it is not known.
func (d *Dialect) load(column string, t *value.Type, native string) (string, error) {
	switch {
	case t.Kind == value.Text:
		if template := cmp.Or(d.values.stored[native], d.values.stored[""]); template != "" || native == "" {
			return fill(cmp.Or(template, "$1"), column), nil
		}
		return "", refuse("the type "+native, "it has no function that gives the text which a local run reads")
	case t.Kind.Nested():
		return d.loadNested(column, t, native)
	case native == "money":
		return as(column, d.values.decimal), nil
	case native == "bit":
		return "(" + column + " = B'1')", nil
	case native == "oid":
		return as(column, d.values.integer), nil
	}
	return column, nil
}

func (d *Dialect) loadNested(column string, t *value.Type, native string) (string, error) {
	refusal := refuse("the type "+native, "it would not compare such values as a local run does")
	switch {
	case d.values.typedArrays:
		switch element := t.Fields[0].Type.Kind; {
		case element == value.List || native == "_bpchar" || native == "_interval" || native == "_inet":
			return "", refusal
		case element == value.Text:
			return as(column, "text[]") + ` COLLATE "C"`, nil
		case element == value.Int:
			return as(column, "bigint[]"), nil
		case element == value.Decimal:
			return as(column, "numeric[]"), nil
		}
	case d.values.nullListIsEmpty && t.Kind == value.List:
		return fill("IFNULL($1, [])", column), nil
	case strings.HasPrefix(native, "nested ") || holdsMap(t):
		return "", refusal
	case d.values.castsNested:
		return as(column, native), nil
	case strings.Contains(native, " COLLATE ") || strings.Contains(native, "VARIANT"):
		return "", refusal
	}
	return column, nil
}

func holdsMap(t *value.Type) bool {
	return slices.ContainsFunc(t.Fields, func(f value.Field) bool { return f.Type.Kind == value.Map || holdsMap(&f.Type) })
}

// nulls is stage 1.
func (s *scope) nulls(in operand, sentinels []value.Value) (string, error) {
	var texts, literals []string
	for i := range sentinels {
		switch v := &sentinels[i]; {
		case !plan.Fits(v, in.typ.Kind):
		case v.Kind == value.Text:
			texts = append(texts, string(v.Bytes))
		case v.Kind == value.Bool:
			literals = append(literals, strings.ToUpper(strconv.FormatBool(v.Int != 0)))
		default:
			if literal, held := s.numberIn(v, in.typ); held {
				literals = append(literals, literal)
			}
		}
	}
	switch {
	case texts != nil:
		return choose(s.oneOf(in.sql, texts), "NULL", in.sql), nil
	case literals == nil:
		return in.sql, nil
	}
	return choose(s.widened(in)+" IN ("+strings.Join(literals, ", ")+")", "NULL", in.sql), nil
}

// differs is stages 8 and 9: the condition, which is never NULL, that two named values do not match.
func (s *scope) differs(column *plan.Column, source, target operand) (string, error) {
	same, err := "FALSE", error(nil)
	if !column.Clash && source.typ.Kind != value.Null && target.typ.Kind != value.Null {
		same, err = s.same(&column.Match, source, target)
	}
	switch {
	case !column.NullsMatch:
		return fill("NOT COALESCE($1 IS NOT NULL AND $2 IS NOT NULL AND $3, FALSE)", source.sql, target.sql, same), err
	case same == source.sql+" = "+target.sql:
		return fill("($1 IS DISTINCT FROM $2)", source.sql, target.sql), err
	}
	return fill("CASE WHEN $1 IS NULL OR $2 IS NULL THEN $1 IS NOT NULL OR $2 IS NOT NULL\n    WHEN $3 THEN FALSE ELSE TRUE END", source.sql, target.sql, same), err
}

// same is the condition that two values match, which may be NULL for false. Like a local
// run, it converts the target to the source's type.
func (s *scope) same(limits *plan.Match, source, target operand) (sql string, err error) {
	a, b := source.typ.Kind, target.typ.Kind
	bit := &value.Type{Kind: value.Int, Bits: 8}
	switch {
	case a.Nested() || b.Nested():
		if sql, err = s.nestedForm(source, target.typ); err == nil {
			other, _ := s.nestedForm(target, source.typ)
			sql = fill(s.values.sameNested, sql, other)
		}
		return sql, err
	case a == value.Text && b == value.Binary && limits.MaxEdits == 0 && limits.MinSimilarity == 0:
		const digits = "[0-9a-fA-F]"
		uuid := s.matches(source.sql, digits+"{8}(-"+digits+"{4}){3}-"+digits+"{12}")
		spelled := fill("LOWER(REPLACE($1, '-', '')) = $2", source.sql, fill(s.values.hex, target.sql))
		return fill("($1 = $2 OR $3 AND $4)", source.sql, s.let(s.toText(target)), uuid, spelled), nil
	case a == value.Text && b != value.Duration:
		if target.sql, err = s.cast(target, source.typ, "a pair of types"); err != nil {
			return "", err
		}
		if target.sql = s.let(target.sql); limits.MaxEdits > 0 || limits.MinSimilarity > 0 {
			return s.similar(source.sql, target.sql, limits)
		}
		return source.sql + " = " + target.sql, nil
	case temporal(source.typ) || temporal(target.typ):
		return s.sameTime(limits, source, target)
	case a == value.Bool && b == value.Text:
		return choose(source.sql, s.matches(target.sql, anyCase("true")), s.matches(target.sql, anyCase("false"))), nil
	case a == value.Bool && b.Numeric():
		return s.sameNumber(limits, operand{s.let(bitOf(source.sql)), bit}, target)
	case a.Numeric() && b == value.Bool:
		return s.sameNumber(limits, source, operand{s.let(bitOf(target.sql)), bit})
	case a.Numeric() && b.Numeric():
		return s.sameNumber(limits, source, target)
	case (a == value.Int || a == value.Uint) && b == value.Text:
		return s.sameNumber(limits, source, s.wholeNumber(target.sql))
	case a.Numeric() && b == value.Text:
		return s.sameSpelled(limits, source, target.sql)
	case a == b:
		return source.sql + " = " + target.sql, nil
	}
	return "", unlike(source.typ, target.typ)
}

func unlike(source, target *value.Type) error {
	r := refuse("a pair of types", "it would not convert the target's $2 to the source's $1 as a local run does", source.String(), target.String())
	if !source.Kind.Nested() && !target.Kind.Nested() {
		r.Fix = "give them one type with cast_to"
	}
	return r
}

func bitOf(truth string) string { return fill("CASE WHEN $1 THEN 1 WHEN NOT $1 THEN 0 END", truth) }

// anyCase is a pattern for an ASCII word in any case.
func anyCase(word string) (pattern string) {
	for _, letter := range word {
		pattern += "[" + string(letter) + strings.ToUpper(string(letter)) + "]"
	}
	return pattern
}

// nestedForm returns a list, struct or map in the form that is compared with one of the same type.
func (s *scope) nestedForm(v operand, other *value.Type) (string, error) {
	switch {
	case !sameShape(v.typ, other):
		return "", unlike(v.typ, other)
	case v.typ.Kind == value.Map:
		return fill(s.values.entries, v.sql), nil
	}
	return v.sql, nil
}

// sameShape reports whether two types differ at most in the widths of their integers.
func sameShape(a, b *value.Type) bool {
	if !a.Kind.Nested() || a.Kind != b.Kind {
		return a.Kind == value.Int && b.Kind == value.Int || a.String() == b.String() && a.Unit == b.Unit
	}
	return slices.EqualFunc(a.Fields, b.Fields, func(x, y value.Field) bool {
		return (a.Kind != value.Struct || x.Name == y.Name) && sameShape(&x.Type, &y.Type)
	})
}
