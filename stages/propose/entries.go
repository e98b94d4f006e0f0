package propose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// Entry is a source value, and the target value that Agreeing of its Rows have.
type Entry struct {
	Source, Target string
	Rows, Agreeing int64
}

// Entries keeps the entries that reach both floors, wherever they were counted.
type Entries struct {
	plan          *plan.Plan
	budget        stream.Budget
	confidence    float64
	support, size int64
	byColumn      [][]Entry
}

// NewEntries returns an empty set.
func NewEntries(p *plan.Plan, budget stream.Budget, confidence float64, support int64) *Entries {
	return &Entries{plan: p, budget: budget, confidence: confidence, support: support, byColumn: make([][]Entry, len(p.Columns))}
}

// Add keeps an entry if it is good enough, and fails once there are more than memory can hold.
func (e *Entries) Add(column int, entry Entry) error {
	// A configuration is UTF-8, and cannot spell other text.
	spelled := utf8.ValidString(entry.Source) && utf8.ValidString(entry.Target) && max(len(entry.Source), len(entry.Target)) <= longestValue
	if entry.Agreeing < e.support || float64(entry.Agreeing)/float64(entry.Rows) < e.confidence || !spelled {
		return nil
	}
	e.byColumn[column] = append(e.byColumn[column], entry)
	// Printing an entry takes several copies of it.
	if e.size += 1024 + 16*int64(len(entry.Source)+len(entry.Target)); e.size <= e.budget.Data()/2 {
		return nil
	}
	return &stream.ConnectorError{
		Cause: fmt.Sprintf("column %q has more value_map entries than fit in a memory limit of %s",
			e.plan.Columns[column].Name, stream.Size(e.budget.Limit)),
		Fix: "leave it out with --ignore, or raise --min-support or --memory-limit",
	}
}

// Sorted returns the entries by column of the plan, with the most agreeing rows first.
func (e *Entries) Sorted() [][]Entry {
	for _, list := range e.byColumn {
		slices.SortFunc(list, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(b.Agreeing, a.Agreeing), strings.Compare(a.Source, b.Source))
		})
	}
	return e.byColumn
}
