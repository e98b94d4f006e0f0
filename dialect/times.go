package dialect

import (
	"fmt"
	"strconv"
	"time"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream/value"
)

func temporal(t *value.Type) bool { return t.Kind >= value.Date && t.Kind <= value.Duration }

func inNanos(t *value.Type) bool { return t.Kind == value.Timestamp && t.Unit == value.Nano }

// floorDivide rounds down, before 1970 too.
func (d *Dialect) floorDivide(n, by string) string {
	return fill(d.times.divide, fill("$1 - MOD(MOD($1, $2) + $2, $2)", n, by), by)
}

// naive returns a date or a timestamp as a timestamp with no zone, rounded down to a microsecond.
func (s *scope) naive(v operand) string {
	switch {
	case inNanos(v.typ):
		return fill(s.times.fromMicros, "0", s.floorDivide(s.let(fill(s.times.nanos, v.sql)), "1000"))
	case v.typ.Kind == value.Timestamp && v.typ.Zone == "" && v.typ.Unit == value.Micro:
		return v.sql
	}
	return fill(s.times.toNaive, v.sql)
}

// instant returns a date or a timestamp in parts that are the same for two that are one instant.
func (s *scope) instant(v operand, other *value.Type) []form {
	epoch := fill(s.times.fromMicros, "0", "0")
	switch {
	case v.typ.Kind == value.Date && other.Kind == value.Date:
		return []form{{v.sql, "DATE '1970-01-01'"}}
	case v.typ.SameLayout(other) && v.typ.Zone == "" && other.Zone == "":
		return []form{{v.sql, epoch}}
	case v.typ.SameLayout(other) && v.typ.Zone != "" && other.Zone != "":
		return []form{{v.sql, fill(s.times.toZoned, epoch)}}
	case inNanos(v.typ) || inNanos(other):
		return s.finely(v)
	}
	return s.finely(v)[:1]
}

// finely returns a date or a timestamp as a naive one in microseconds, and the nanoseconds beyond that.
func (s *scope) finely(v operand) []form {
	beyond := when(v.sql+" IS NOT NULL", "0")
	if inNanos(v.typ) {
		beyond = fill("MOD(MOD($1, 1000) + 1000, 1000)", fill(s.times.nanos, v.sql))
	}
	return []form{{s.naive(v), fill(s.times.fromMicros, "0", "0")}, {beyond, "0"}}
}

// timeKey returns the parts of a key that is a time of day on both sides, or a duration.
func (s *scope) timeKey(key operand, other *value.Type) ([]form, error) {
	if key.typ.Unit != other.Unit && s.times.unitsApart {
		return nil, unlike(key.typ, other)
	}
	return []form{{key.sql, "TIME '00:00:00'"}}, nil // Only Spark has durations, and it needs no constant.
}

// sameTime is the condition that two values match, of which at least one is temporal.
func (s *scope) sameTime(limits *plan.Match, source, target operand) (string, error) {
	a, b := source.typ.Kind, target.typ.Kind
	var parts [2][]form
	switch {
	case a.Instant() && b.Instant():
		parts = [2][]form{s.instant(source, target.typ), s.instant(target, source.typ)}
	case a.Instant() && b == value.Text:
		stamp, nanos := s.parseISO(target.sql)
		parts = [2][]form{s.finely(source), {{sql: stamp}, {sql: nanos}}}
	case a == b && (source.typ.Unit == target.typ.Unit || !s.times.unitsApart):
		return source.sql + " = " + target.sql, nil
	default:
		return "", unlike(source.typ, target.typ)
	}
	same := "TRUE"
	for i := range parts[0] {
		same = both(same, parts[0][i].sql+" = "+parts[1][i].sql)
	}
	if limits.Gap == 0 {
		return same, nil
	}
	if b != value.Text {
		parts = [2][]form{s.finely(source), s.finely(target)}
	}
	return "(" + same + "\n      OR " + s.withinGap(parts[0], parts[1], limits.Gap) + ")", nil
}

// withinGap is the condition that two timestamps, in the parts that finely gives, are at most a gap apart.
func (s *scope) withinGap(a, b []form, gap time.Duration) string {
	stamps := s.lets(a[0].sql, b[0].sql)
	micros := fill(s.times.micros, stamps[0]) + " - " + fill(s.times.micros, stamps[1])
	if s.times.infinite != "" {
		micros = when(fill("NOT ($1 OR $2)", fill(s.times.infinite, stamps[0]), fill(s.times.infinite, stamps[1])), micros)
	}
	micros = s.let(micros)
	// The first test keeps the second from overflowing.
	return when(fmt.Sprintf("ABS(%s) <= %d", micros, gap.Microseconds()+1), fmt.Sprintf("ABS(%s * 1000 + %s - %s) <= %d", micros, a[1].sql, b[1].sql, gap.Nanoseconds()))
}

// assume reads a naive timestamp as a zone's wall time.
func (s *scope) assume(in operand, zone *time.Location) (string, error) {
	offset, fixed := plan.FixedOffset(zone)
	switch {
	case !fixed:
		r := refuse("assume_timezone", "its rules for the zone $1 may differ from those of a local run, most of all when the clocks change", zone.String())
		r.Fix = "give a fixed offset such as +01:00"
		return "", r
	case in.typ.Unit != value.Micro && s.times.shiftNanos == "":
		return "", refuse("assume_timezone", "it has no $1 with a zone", in.typ.String())
	case in.typ.Unit != value.Micro:
		return fill(s.times.shiftNanos, in.sql, strconv.Itoa(-offset)), nil
	}
	shifted := fill(s.times.fromMicros, "0", fmt.Sprintf("%s - (%d)", fill(s.times.micros, in.sql), int64(offset)*1e6))
	if s.values.strict { // Postgres multiplies an interval by a float, which holds too few digits.
		shifted = fmt.Sprintf("(%s - INTERVAL '%d seconds')", in.sql, offset)
	} else if s.times.infinite != "" {
		shifted = choose(fill(s.times.infinite, in.sql), in.sql, shifted)
	}
	return fill(s.times.toZoned, shifted), nil
}

// castTime is cast where either type is temporal.
func (s *scope) castTime(in operand, to *value.Type, field string) (string, error) {
	switch from := in.typ.Kind; {
	case from == value.Time && to.Kind == value.Text && s.times.clock != "":
		return s.trimmed(s.trimmed(fill(s.times.clock, in.sql), "0", "TRAILING"), ".", "TRAILING"), nil
	case from == value.Time || from == value.Duration:
		return "", refuse(field, "it cannot convert $1 exactly", in.typ.String())
	case to.Kind == value.Text:
		return s.instantText(in), nil
	case to.Kind.Numeric():
		return as(s.ticks(in), s.typeName(to)), nil
	case from == value.Text:
		text := in.sql
		if to.Kind == value.Date {
			text = s.let(when(s.matches(text, isoDate), text))
		}
		in.sql, _ = s.parseISO(text)
	case from.Instant():
		in.sql = s.naive(in)
	case to.Kind == value.Date:
		return when(s.inCalendar(&in, 1), fill(s.times.fromDays, in.sql)), nil
	default:
		within := s.inCalendar(&in, 86400e6)
		days := s.let(s.floorDivide(in.sql, "86400000000"))
		return when(within, fill(s.times.fromMicros, days, fill("$1 - $2 * 86400000000", in.sql, days))), nil
	}
	if to.Kind == value.Date {
		return as(in.sql, "DATE"), nil
	}
	return in.sql, nil
}

// inCalendar makes a number a named integer, and returns the condition that it counts ticks into the years 1 to 9999.
func (s *scope) inCalendar(n *operand, perDay int64) string {
	if n.typ.Kind == value.Bool {
		*n = operand{bitOf(n.sql), &value.Type{Kind: value.Int}}
	}
	n.sql = s.let(s.toInteger(*n))
	return fill("$1 BETWEEN $2 AND $3", n.sql, strconv.FormatInt(-719162*perDay, 10), strconv.FormatInt(2932897*perDay-1, 10))
}

// ticks counts days to a date, or its own units to a timestamp.
func (s *scope) ticks(in operand) (sql string) {
	switch {
	case in.typ.Kind == value.Date:
		sql = fill(s.times.days, in.sql)
	case inNanos(in.typ):
		return s.toInteger(operand{s.let(fill(s.times.nanos, in.sql)), &value.Type{Kind: value.Decimal}})
	case in.typ.Unit == value.Micro:
		sql = fill(s.times.micros, s.naive(in))
	default:
		sql = fill(s.times.divide, fill(s.times.micros, s.naive(in)), strconv.FormatInt(1e6/in.typ.Unit.PerSecond(), 10))
	}
	if s.times.infinite == "" {
		return sql
	}
	largest := map[bool]string{true: "2147483647", false: "9223372036854775807"}[in.typ.Kind == value.Date]
	return choose(fill(s.times.infinite, in.sql), choose(in.sql+" > '1970-01-01'", largest, "-"+largest), sql)
}

// instantText writes a date or a timestamp as value.AppendText does.
func (s *scope) instantText(in operand) string {
	stamp, rest, length := in.sql, s.times.afterYearNanos, len("-01-02 03:04:05.")+3*max(1, int(in.typ.Unit))
	if !inNanos(in.typ) {
		stamp, rest = s.naive(in), s.times.afterYear
	} else if in.typ.Zone != "" {
		stamp = fill(s.times.toNaive, stamp)
	}
	if in.typ.Kind == value.Date {
		length = len("-01-02")
	}
	if s.times.infinite != "" {
		stamp = when("NOT ("+fill(s.times.infinite, in.sql)+")", stamp)
	}
	stamp = s.let(stamp)
	floored := stamp
	if inNanos(in.typ) { // DuckDB would round it, perhaps into the next year.
		floored = s.naive(operand{stamp, in.typ})
	}
	year := s.let(as(fill(s.times.year, floored), s.values.integer))
	sql := fill("CASE WHEN $1 < 0 THEN '-' ELSE '' END || $2 || SUBSTR($3, 1, $4)", year,
		s.pad(as("ABS("+year+")", s.values.text), 4), fill(rest, stamp), strconv.Itoa(length))
	if in.typ.Zone != "" {
		sql += " || '+00:00'"
	}
	if s.times.infinite != "" {
		sql = choose(fill(s.times.infinite, in.sql), as(in.sql, s.values.text), sql)
	}
	if s.values.strict {
		sql = "(" + sql + `) COLLATE "C"`
	}
	return sql
}
