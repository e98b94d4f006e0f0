package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/stream"
)

// Outcome is a result, with what the file reports also say of the run behind it.
type Outcome struct {
	*rowdiff.Result
	Version  string
	Finished time.Time
	// PairBy is position or content when the result has no primary keys.
	PairBy string
	// Baseline is the path of the accepted drift, if any.
	Baseline string
	// FailOnWarning says that a warning fails the run, even on a match.
	FailOnWarning bool
}

// WithExamples returns a copy of a result with no more than its first few examples.
// A run keeps as many as its largest report needs, and the others must not show them.
func WithExamples(r *rowdiff.Result, most int) *rowdiff.Result {
	fewer := *r
	fewer.Examples = r.Examples[:min(most, len(r.Examples))]
	return &fewer
}

// verdict returns the summary's first line, which holds no name or value.
func (o *Outcome) verdict() string {
	line, _, _ := strings.Cut(o.ReportSummary, "\n")
	return line
}

func (o *Outcome) failedByWarning() bool { return o.FailOnWarning && len(o.Warnings) > 0 }

func (o *Outcome) pairedRows() int64 { return o.TotalRowsSource - o.RemovedCount }

// columnDrift is the changed rows of one column, and their share of the paired rows.
type columnDrift struct {
	Name  string
	Rows  int64
	Share string
}

// drifting returns the columns that have changed rows, those with the most first.
func (o *Outcome) drifting() (columns []columnDrift) {
	counts := o.ColumnMismatches
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	}) {
		columns = append(columns, columnDrift{name, counts[name], stream.Percent(counts[name], o.pairedRows())})
	}
	return columns
}

// uncompared is the columns that were left out for one reason.
type uncompared struct {
	Reason string
	Names  []string
}

// notCompared returns the columns that were left out and do not count as drift.
func (o *Outcome) notCompared() []uncompared {
	lost := map[string]bool{}
	for _, name := range o.ColumnsLost {
		lost[name] = true
	}
	allowed := slices.DeleteFunc(slices.Clone(o.ColumnsOnlyInSource), func(name string) bool { return lost[name] })
	return withNames(uncompared{"Only in the source", allowed}, uncompared{"Only in the target", o.ColumnsOnlyInTarget}, uncompared{"Ignored", o.ColumnsIgnored})
}

func withNames(groups ...uncompared) []uncompared {
	return slices.DeleteFunc(groups, func(g uncompared) bool { return len(g.Names) == 0 })
}

// inertJSON returns one line of JSON that can stand in an HTML comment and be printed on
// a terminal. The encoder escapes angle brackets and C0 controls, but no other controls.
func inertJSON[T json.RawMessage | *commentResult | *commentError](document T) (string, error) {
	text, err := json.Marshal(document)
	var out strings.Builder
	for _, r := range string(text) {
		if strconv.IsPrint(r) && r != '@' {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String(), err
}
