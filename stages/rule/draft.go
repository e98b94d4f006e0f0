package rule

import (
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/propose"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/settings"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Draft is a rule for one column alone, which a proposal is built on.
type Draft struct {
	Rule
	// Governing is the index of the rule that governs the column now, if one does.
	Governing *int
	// Shared says that the governing rule selects other columns too.
	Shared bool
}

// Drafter makes drafts from the rules of a configuration.
type Drafter struct {
	Rules []Rule
	// Settings are what the rules were compiled to.
	Settings *plan.Settings
	Schemas  [2]plan.Schema
}

// Keeping returns a rule that changes nothing if it is put first. It reports false if
// there is none: YAML cannot spell the name, or the name selects another column too.
func (d *Drafter) Keeping(p *plan.Plan, c *plan.Column) (Draft, bool) {
	draft := d.governing(c)
	// A rule that renames the column must go on doing so. Any other lists the target's name, which outranks the source's.
	if !d.Settings.Renames(c.Rule, c.Sides[stream.Source].Stored) {
		draft.ColumnNames, draft.Pattern, draft.RenameTo = []string{c.Name}, "", ""
	}
	renames := slices.ContainsFunc(d.Rules, func(r Rule) bool { return r.RenameTo != "" })
	return draft, utf8.ValidString(c.Name) && (!renames || d.governsOnly(p, c, &draft.Rule))
}

// Renaming returns a rule that pairs two columns as one, with the settings that it would then have.
func (d *Drafter) Renaming(c *plan.Column) (Draft, bool) {
	draft, stored := d.governing(c), c.Sides[stream.Source].Stored
	draft.ColumnNames, draft.Pattern, draft.RenameTo = []string{stored}, "", c.Name
	return draft, utf8.ValidString(stored + " " + c.Name)
}

// governing returns a copy of the configuration's rule for a column, if it has one.
func (d *Drafter) governing(c *plan.Column) (draft Draft) {
	for i := range d.Settings.Rules {
		if c.Rule == &d.Settings.Rules[i] {
			draft = Draft{d.Rules[i], &i, c.Rule.Pattern != nil || len(c.Rule.Names) > 1}
		}
	}
	// A pattern may list null_values that do not fit a column, but a rule that names it may not.
	if draft.NullValues != nil && !slices.ContainsFunc(c.Rule.Sentinels, func(v value.Value) bool {
		return plan.Fits(&v, c.Sides[stream.Source].Read.Kind) || plan.Fits(&v, c.Sides[stream.Target].Read.Kind)
	}) {
		draft.NullValues = []settings.Scalar{}
	}
	return draft
}

// governsOnly reports whether a rule that is put first would govern one column of a plan, and disturb no other.
func (d *Drafter) governsOnly(p *plan.Plan, c *plan.Column, r *Rule) bool {
	trial := *d.Settings
	trial.Rules = slices.Concat([]plan.Rule{{Names: r.ColumnNames, RenameTo: r.RenameTo}}, trial.Rules)
	columns, err := plan.Shared(&trial, d.Schemas)
	return err == nil && len(columns) == len(p.Columns) && !slices.ContainsFunc(columns, func(other plan.Column) bool {
		return (other.Rule == &trial.Rules[0]) != (other.Name == c.Name)
	})
}

// Amend writes a proposed change into a rule. nullValues are those in force, which a new list must repeat.
func Amend(r *Rule, change *propose.Change, nullValues []settings.Scalar) {
	if change.Sentinels != nil {
		r.NullValues = slices.Clone(nullValues)
	}
	for _, v := range change.Sentinels {
		r.NullValues = append(r.NullValues, settings.NewScalar(v.Kind, string(v.Bytes)))
	}
	if change.Trim {
		r.WhitespaceMode = "both"
	}
	if change.Fold {
		r.CaseInsensitive = true
	}
	if change.Format != nil {
		r.DatetimeFormat = change.Format.Source
	}
	if change.Pad > 0 {
		r.PadZeros = new(change.Pad)
	}
	if change.Zone != nil {
		r.AssumeTimezone = change.Zone.String()
	}
	if change.Factor != nil {
		r.MultiplyBy = json.Number(value.AppendPlain(nil, *change.Factor, 0))
	}
	if change.ToDate() {
		r.CastTo = "Date"
	} else if change.Cut > 0 {
		r.TimeTolerance = map[time.Duration]string{time.Microsecond: "1us", time.Millisecond: "1ms", time.Second: "1s", time.Minute: "1m", time.Hour: "1h"}[change.Cut]
	}
	if change.Absolute > 0 {
		r.AbsoluteTolerance = new(change.Absolute)
	}
	if change.Relative > 0 {
		r.RelativeTolerance = new(change.Relative)
	}
}
