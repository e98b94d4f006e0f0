package plan

import "slices"

// Under returns the plan that a compared column would have under another rule, if it
// were read as the same types. It reports false if the rule does not fit the column.
func (c Column) Under(rule *Rule, s *Settings) (*Column, bool) {
	c.Rule, c.Match = rule, Match{}
	for side := range c.Sides {
		c.Sides[side].Steps = nil
	}
	r := &resolver{Settings: s, plan: &Plan{}}
	return &c, r.follow(&c, false) == nil
}

// AsRead returns a plan that pairs the same rows, and leaves all but their keys as they are read.
func (p *Plan) AsRead() *Plan {
	bare := *p
	bare.Columns = slices.Clone(p.Columns)
	for i := p.Keys; i < len(p.Columns); i++ {
		c := &bare.Columns[i]
		c.Match, c.Clash = Match{NullsMatch: true}, false
		for side := range c.Sides {
			c.Sides[side].Steps, c.Sides[side].Type = nil, c.Sides[side].Read
		}
	}
	return &bare
}

// Renames reports whether a rule is one that gives a source column its target name.
func (s *Settings) Renames(rule *Rule, stored string) bool {
	return rule.RenameTo != "" && s.name(rule.Names[0]) == s.name(stored)
}
