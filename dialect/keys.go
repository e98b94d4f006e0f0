package dialect

import (
	"cmp"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// form is part of a key, with a constant of its type.
type form struct{ sql, zero string }

// keyForms returns for each side some expressions, of types alike on both, that are all the
// same exactly when two keys pair, and that with NULLS FIRST sort as a local run's keys do.
func keyForms(scopes [2]*scope, keys [2]operand, byContent bool) (forms [2][]string, err error) {
	keys, alone, err := alike(scopes, keys)
	if err != nil {
		return forms, err
	}
	for i, s := range scopes {
		parts, err := s.keyParts(keys[i], keys[1-i].typ, byContent)
		if err != nil {
			return forms, err
		}
		if alone[i] != "" {
			parts = append(parts, form{choose(alone[i], "1", "0"), "0"})
		}
		plainJoin := s.syntax.sameKey == "$1 = $2"
		if plainJoin {
			forms[i] = []string{"(" + keys[i].sql + " IS NOT NULL)"}
		}
		for _, part := range parts {
			if plainJoin {
				part.sql = fill("COALESCE($1, $2)", part.sql, part.zero)
			}
			forms[i] = append(forms[i], part.sql)
		}
	}
	return forms, nil
}

// alike converts two values, which pair by content, to types that can pair. alone is then the
// condition on each side that a value pairs with nothing, since converting it lost something.
func alike(scopes [2]*scope, keys [2]operand) (_ [2]operand, alone [2]string, err error) {
	source, target, s := keys[stream.Source], keys[stream.Target], scopes[stream.Target]
	switch a, b := source.typ.Kind, target.typ.Kind; {
	case a.Numeric() && b.Numeric() && (a == value.Float) != (b == value.Float):
		exact := stream.Source
		if a == value.Float {
			exact = stream.Target
		}
		s = scopes[exact]
		float := operand{s.let(s.toFloat(keys[exact])), &value.Type{Kind: value.Float, Bits: 64}}
		alone[exact], alone[exact.Other()] = "NOT ("+s.equalsFloat(keys[exact], float.sql)+")", "FALSE"
		keys[exact] = float
		return keys, alone, nil
	case a == value.Text && b != value.Text && b != value.Duration:
		target.sql, err = s.cast(target, source.typ, "a pair of types")
		target = operand{s.let(target.sql), source.typ}
	case (a == value.Int || a == value.Uint) && b == value.Text:
		target = s.wholeNumber(target.sql)
	default:
		return keys, alone, nil
	}
	return [2]operand{source, target}, [2]string{"FALSE", keys[stream.Target].sql + " IS NOT NULL AND " + target.sql + " IS NULL"}, err
}

func (s *scope) keyParts(key operand, other *value.Type, byContent bool) ([]form, error) {
	switch kind := key.typ.Kind; {
	case kind.Instant() && other.Kind.Instant():
		return s.instant(key, other), nil
	case !plan.Pairable(kind, other.Kind) || kind == value.Null || other.Kind == value.Null:
		return nil, unlike(key.typ, other)
	case kind == value.Text:
		return []form{{key.sql, "''"}}, nil
	case kind == value.Binary:
		return []form{{key.sql, s.values.bytesPrefix + "''"}}, nil
	case kind == value.Bool:
		return []form{{key.sql, "FALSE"}}, nil
	case kind.Nested():
		sql, err := s.nestedForm(key, other)
		return []form{{fill(cmp.Or(s.values.nestedKey, "$1"), sql), "'{}'"}}, err
	case temporal(key.typ):
		return s.timeKey(key, other)
	case kind != value.Float:
		return s.exactKey(key, other)
	case s.values.isNaN == "":
		return []form{{s.widened(key), "0"}}, nil
	}
	// Adding zero turns -0.0 into 0.0. A window cannot be partitioned by a float.
	nan := fill(s.values.isNaN, key.sql)
	number := form{choose(nan, "0", key.sql+" + 0"), "0"}
	if byContent {
		number = form{fill(s.values.scientific, number.sql, "16"), "''"}
	}
	return []form{{nan, "FALSE"}, number}, nil
}

func (s *scope) exactKey(key operand, other *value.Type) ([]form, error) {
	room, err := s.roomFor(key.typ, other)
	if err != nil || room.ample {
		if s.values.digits == 0 && (key.typ.Kind != other.Kind || key.typ.Kind == value.Decimal) {
			key.sql = as(key.sql, s.values.decimal)
		} else if s.values.digits > 0 && !key.typ.SameLayout(other) {
			key.sql = s.fitted(key, room)
		}
		return []form{{key.sql, "0"}}, err
	}
	// A key too large for the other side's type pairs with nothing there, and must not be taken for NULL.
	fitted := s.let(s.fitted(key, room))
	beyond := fill("CASE WHEN $1 IS NULL THEN NULL WHEN $2 IS NOT NULL THEN 0 WHEN $1 < 0 THEN -1 ELSE 1 END", key.sql, fitted)
	return []form{{beyond, "0"}, {fitted, "0"}, {when(fitted+" IS NULL", as(key.sql, s.values.text)), "''"}}, nil
}
