package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/stream"
)

var (
	//go:embed page/head.html
	pageHead string
	//go:embed page/report.html
	pageMarkup string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

// page is what the markup is filled from. Every row is in the markup, so the page is
// whole in a viewer that runs no script, and the script is never handed a value.
type page struct {
	*Outcome
	Policy string
	Style  template.CSS
	Script template.JS

	Word, Reason, Tolerated string
	FailedByWarning         bool
	Matching                int64
	NotCompared             []uncompared
	Drift                   []columnDrift
	Tables                  []rowTable
}

// rowTable is the rows of one kind of change.
type rowTable struct {
	Change, Title string
	Total         int64
	Rows          []rowdiff.Difference
	// Filters are the columns that the rows can be filtered by.
	Filters []string
}

// Shown returns the number of rows that the table holds.
func (t rowTable) Shown() int64 { return int64(len(t.Rows)) }

// HTML writes a page that needs no other file, with up to maxRows differing rows.
func HTML(w io.Writer, o *Outcome, maxRows int) error {
	drift := o.drifting()
	markup, err := template.New("report").Funcs(template.FuncMap{
		"plain": stream.Plain, "harmless": Harmless, "grouped": stream.Grouped, "count": stream.Count, "highlight": highlight,
		// The longest bar fills the chart, and the shortest can still be seen.
		"bar": func(rows int64) string {
			return fmt.Sprintf("%.2f%%", max(0.5, 100*float64(rows)/float64(drift[0].Rows)))
		},
	}).Parse(pageHead + pageMarkup)
	if err != nil {
		return err
	}
	style, styleHash := inlined(pageStyle)
	script, scriptHash := inlined(pageScript)
	p := page{
		Outcome: o, Style: template.CSS(style), Script: template.JS(script),
		Policy:          fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", styleHash, scriptHash),
		Tolerated:       strconv.FormatFloat(o.Threshold*100, 'g', 10, 64) + "%",
		FailedByWarning: o.failedByWarning(), Matching: o.pairedRows() - o.ChangedCount,
		NotCompared: o.notCompared(), Drift: drift, Tables: rowTables(WithExamples(o.Result, maxRows), drift),
	}
	p.Word, p.Reason, _ = strings.Cut(o.verdict(), ": ")
	return markup.Execute(w, p)
}

// inlined returns a file as a browser will see it, and the hash by which the policy allows it.
func inlined(file string) (text, hash string) {
	text = strings.ReplaceAll(file, "\r\n", "\n")
	sum := sha256.Sum256([]byte(text))
	return text, "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func rowTables(r *rowdiff.Result, drift []columnDrift) []rowTable {
	tables := []rowTable{
		{Change: "changed", Title: "Changed rows", Total: r.ChangedCount},
		{Change: "added", Title: "Added rows", Total: r.AddedCount},
		{Change: "removed", Title: "Removed rows", Total: r.RemovedCount},
	}
	for i := range tables {
		t := &tables[i]
		for _, d := range r.Examples {
			if d.Change == t.Change {
				t.Rows = append(t.Rows, d)
			}
		}
		if t.Change == "changed" {
			for _, column := range drift {
				t.Filters = append(t.Filters, column.Name)
			}
		} else if len(t.Rows) > 0 {
			for _, v := range slices.Concat(t.Rows[0].Key, t.Rows[0].Values) {
				t.Filters = append(t.Filters, v.Column)
			}
		}
	}
	return slices.DeleteFunc(tables, func(t rowTable) bool { return t.Total == 0 })
}
