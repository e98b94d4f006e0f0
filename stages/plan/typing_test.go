package plan

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stages/strptime"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// stored is a table whose one column, id, has a declared type.
func stored(t value.Type) Schema { return Schema{Fields: []value.Field{{Name: "id", Type: t}}} }

func cast(name string) *value.Type {
	t, _ := value.CastType(name)
	return &t
}

func declared(name string) Schema { return stored(*cast(name)) }

// csv is a table whose one column, id, has some spellings.
func csv(seen value.Evidence) Schema {
	return Schema{Fields: []value.Field{{Name: "id", Untyped: true, Seen: seen}}}
}

func piped(seen value.Evidence) Schema {
	s := csv(seen)
	s.Fixed = true
	return s
}

func stamps(unit value.Unit, zone string) Schema {
	return stored(value.Type{Kind: value.Timestamp, Unit: unit, Zone: zone})
}

// compared and keyed put the column id under a rule that names it and sets one field.
func compared(field string, rule Rule) Settings {
	rule.Names, rule.Own = []string{"id"}, []string{field}
	return Settings{PairBy: ByPosition, Rules: []Rule{rule}}
}

func keyed(field string, rule Rule) Settings {
	s := compared(field, rule)
	s.PairBy = ByKey
	return s
}

// describeTypes gives each side's stages and final type.
func describeTypes(c *Column) string {
	var parts []string
	for side := range c.Sides {
		s := &c.Sides[side]
		for _, step := range s.Steps {
			parts = append(parts, step.Stage.String())
		}
		parts = append(parts, s.Type.String())
	}
	if c.Loose() {
		parts = append(parts, "loose")
	}
	if c.Clash {
		parts = append(parts, "clash")
	}
	return strings.Join(parts, " ")
}

func TestTypesAndSteps(t *testing.T) {
	const onlyKeys = " … Only the keys"
	plain, key, strict := Settings{PairBy: ByPosition}, Settings{}, Settings{PairBy: ByPosition, StrictTypes: true}
	text, integers, dates := declared("String"), declared("Int64"), declared("Date")
	parsing := func(format string) Settings {
		return compared("datetime_format", Rule{Format: must(strptime.Compile(format))})
	}
	nulls := compared("null_values", Rule{Sentinels: []value.Value{{Kind: value.Text, Bytes: []byte("N/A")}}})
	mapping := compared("value_map", Rule{ValueMap: map[string]string{"1": "2"}})
	tolerant := Rule{Match: Match{Absolute: 1}}
	zoning, padding := compared("timezone", Rule{Timezone: "Asia/Tokyo"}), compared("pad_zeros", Rule{PadZeros: new(0)})

	for name, c := range map[string]struct {
		settings       Settings
		source, target Schema
		want           string
	}{
		"a word on either side":   {plain, csv(value.SawInteger), csv(value.SawInteger | value.SawText), "String String"},
		"numbers and booleans":    {plain, csv(value.SawInteger), csv(value.SawBool), "String String"},
		"whole by its own values": {strict, csv(value.SawInteger), csv(value.SawNumber), "Int64 Float64 clash"},
		"opposite text":           {plain, csv(value.SawInteger), text, "String String"},
		"two ISO columns":         {plain, csv(value.SawDate), csv(value.SawDate), "String String"},
		"ISO opposite dates":      {plain, csv(value.SawDate | value.SawNaive), dates, "Datetime(us) Date"},
		"ISO with all digits":     {plain, csv(value.SawZoned | value.SawNanos), stamps(value.Milli, ""), "Datetime(ns, UTC) Datetime(ms)"},
		"ISO dates":               {plain, csv(value.SawDate), stamps(value.Milli, ""), "Date Datetime(ms)"},
		"ISO dates as a key":      {key, csv(value.SawDate), stamps(value.Milli, ""), "Datetime(ms) Datetime(ms)" + onlyKeys},
		"digits opposite dates":   {plain, csv(value.SawInteger), dates, "Int64 Date"},
		"opposite stored dates":   {plain, csv(value.SawDate), csv(value.SawDate | value.SawStored), "Date Date"},
		"blank opposite numbers":  {strict, csv(0), stored(value.Type{Kind: value.Int, Bits: 8}), "Int64 Int8"},
		"blank opposite booleans": {plain, csv(0), declared("Boolean"), "Boolean Boolean"},
		"blank pipe":              {nulls, piped(0), csv(0), "nulls String Null"},
		"format makes text":       {parsing("%Y%m%d"), csv(value.SawInteger), dates, "time Datetime(us) Date"},
		"format beats ISO":        {parsing("%Y-%d-%m"), csv(value.SawDate), csv(value.SawDate | value.SawStored), "time Datetime(us) Date"},
		"format with an offset":   {parsing("%F%z"), text, text, "time Datetime(us, UTC) time Datetime(us, UTC)"},
		"format with a zone name": {parsing("%F %Z"), text, dates, "time Datetime(us) Date … zones were not compared"},
		"format without text":     {parsing("%F"), dates, dates, "Date Date … datetime_format does nothing"},
		"sentinel fits one side":  {nulls, text, integers, "nulls String Int64"},
		"sentinel fits neither":   {nulls, integers, integers, "error … none of the null_values fits"},
		"default sentinel":        {Settings{PairBy: ByPosition, Default: nulls.Rules[0]}, integers, integers, "Int64 Int64"},
		"map on the source only":  {mapping, text, text, "map String String"},
		"map on integers":         {mapping, integers, text, "Int64 String … value_map does nothing"},
		"padding makes text":      {padding, integers, text, "pad String pad String"},
		"padding a list":          {padding, text, stored(value.Type{Kind: value.List}), "error … List in the target, and pad_zeros"},
		"zones":                   {zoning, stamps(value.Nano, "UTC"), stamps(value.Nano, "CET"), "Datetime(ns, Asia/Tokyo) Datetime(ns, Asia/Tokyo)"},
		"no zone":                 {zoning, stamps(value.Nano, "UTC"), stamps(value.Nano, ""), "error … has no time zone"},
		"refused cast":            {compared("cast_to", Rule{CastTo: cast("Boolean")}), text, integers, "error … cannot turn that into Boolean"},
		"tolerance after a cast":  {compared("cast_to", Rule{CastTo: cast("Int64"), Match: tolerant.Match}), text, integers, "cast Int64 Int64 loose"},
		"tolerance on text":       {compared("absolute_tolerance", tolerant), text, integers, "String Int64 … does nothing"},
		"edits on numbers":        {compared("max_levenshtein_distance", Rule{Match: Match{MaxEdits: 1}}), integers, text, "Int64 String … does nothing"},
		"tolerance on a key":      {keyed("absolute_tolerance", tolerant), integers, integers, "Int64 Int64" + onlyKeys + " … which is a key"},
		"tolerance by content":    {Settings{PairBy: ByContent, Default: tolerant}, integers, integers, "error … pairs only equal rows"},
		"key of CSV numbers":      {Settings{StrictTypes: true}, csv(value.SawInteger), declared("Float64"), "Int64 Float64" + onlyKeys},
		"key of two kinds":        {key, integers, declared("Float64"), "error … a rule that sets cast_to"},
		"key of dates and times":  {key, dates, stamps(value.Micro, ""), "error … cannot pair"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := resolve(c.settings, [2]Schema{c.source, c.target})
			checkOutcome(t, p, err, func() string { return describeTypes(&p.Columns[0]) }, c.want)
			if refusal := (*TypeError)(nil); err != nil && !errors.As(err, &refusal) {
				t.Errorf("a survey would not be tried after %v", err)
			}
		})
	}
}

// A spelling that the first rows lack may be allowed only if the plan would be the same with it.
func TestLateSpellings(t *testing.T) {
	plain, printing := Settings{PairBy: ByPosition}, compared("cast_to", Rule{CastTo: cast("String")})
	integers, millis := declared("Int64"), stamps(value.Milli, "")
	for i, c := range []struct {
		settings       Settings
		source, target Schema
		late           value.Evidence
		allowed        bool
	}{
		{plain, csv(value.SawInteger), integers, value.SawFraction, true},
		{plain, csv(value.SawInteger), integers, value.SawText, false},
		{plain, csv(0), csv(0), value.SawInteger, false},
		{plain, csv(value.SawDate), millis, value.SawNaive, false},
		{plain, piped(value.SawNaive), millis, value.SawZoned | value.SawNanos, true},
		{plain, piped(0), csv(0), value.SawText, true},
		{printing, csv(value.SawInteger), integers, value.SawFraction, false},
		{printing, csv(value.SawFraction), integers, value.SawInteger, true},
		{printing, csv(value.SawNaive), millis, value.SawZoned, false},
		{printing, piped(value.SawInteger), integers, value.SawFraction, true},
		{printing, piped(value.SawNaive), millis, value.SawNaive | value.SawMillis, true},
		{printing, piped(value.SawNaive), millis, value.SawNaive | value.SawMicros, false},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			side := must(resolve(c.settings, [2]Schema{c.source, c.target})).Columns[0].Sides[stream.Source]
			if c.late.Within(side.Allowed) != c.allowed {
				t.Errorf("%s allows %b; want %b allowed: %t", &side.Read, side.Allowed, c.late, c.allowed)
			}
		})
	}
}
