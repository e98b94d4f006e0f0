package propose

import (
	"bytes"
	"slices"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/strptime"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Change is what to add to the rule that governs a column.
type Change struct {
	// Sentinels are null_values besides those that the column has.
	Sentinels []value.Value
	// Trim is for both ends of text, and Fold lowercases it.
	Trim, Fold bool
	Format     *strptime.Format
	Tolerance
}

func (c *Change) appliedTo(rule plan.Rule) *plan.Rule {
	rule.Sentinels = slices.Concat(rule.Sentinels, c.Sentinels)
	rule.TrimLeft, rule.TrimRight, rule.Lowercase = rule.TrimLeft || c.Trim, rule.TrimRight || c.Trim, rule.Lowercase || c.Fold
	if c.Format != nil {
		rule.Format = c.Format
	}
	if c.Absolute > 0 {
		rule.Absolute = c.Absolute
	}
	if c.Relative > 0 {
		rule.Relative = c.Relative
	}
	return &rule
}

// trial runs a changed rule on the pairs of one column.
type trial struct {
	Change
	judge judge
	// harmful says that the change breaks a match, makes one by losing a value, or stops the run.
	harmful             bool
	explained, unparsed int64
	keys                [][]byte
}

func (t *trial) passed() bool { return !t.harmful && t.explained > 0 }

func (t *trial) hear(p *pair, dates *dateClues) {
	const examples = 3
	if t.harmful && t.Format == nil { // A format's counts may still rule out its twin.
		return
	}
	then := t.judge.verdict(p.cells)
	if t.judge.unparsed {
		t.unparsed++
	}
	t.judge.release(p.cells)
	switch {
	case then == p.now || then == matches && p.now == matchesUnparsed:
	case then != matches || t.Format != nil && finerThanMicros(p.cells[dates.side]):
		t.harmful = true
	default:
		t.explained++
		if at, _ := slices.BinarySearchFunc(t.keys, p.key, bytes.Compare); at < examples {
			t.keys = slices.Insert(t.keys[:min(len(t.keys), examples-1)], at, slices.Clone(p.key))
		}
	}
}

// yieldsTo reports whether another trial reads the day and the month in the other order,
// and the data does not speak against it. What the text can be read as counts first: if a
// migration swapped the two wherever it could, the wrong order would explain more rows.
func (t *trial) yieldsTo(other *trial) bool {
	if t.Format == nil || other.Format == nil || t == other || t.Trim != other.Trim || other.Format.Source != twin(t.Format) {
		return false
	}
	return other.unparsed < t.unparsed || other.unparsed == t.unparsed && other.explained >= t.explained
}
