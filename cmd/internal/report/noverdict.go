package report

import (
	_ "embed"
	"encoding/xml"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	metrics "go.opentelemetry.io/proto/otlp/metrics/v1"
)

// NoVerdict is what the reports say of a run that has not finished.
type NoVerdict struct {
	// Type and Message are those of the error.
	Type, Message string
	// SourceName and TargetName are empty if they are not known.
	SourceName, TargetName string
	Version                string
	At                     time.Time
}

const noVerdict = "NO VERDICT: the run did not finish"

// message is short enough for every report, even once it has been escaped.
func (n *NoVerdict) message() string {
	const longest = 2000
	if runes := []rune(n.Message); len(runes) > longest {
		return Harmless(string(runes[:longest])) + "…"
	}
	return Harmless(n.Message)
}

//go:embed page/noverdict.html
var noVerdictMarkup string

// NoVerdictHTML writes a page that gives the error.
func NoVerdictHTML(w io.Writer, n *NoVerdict) error {
	markup, err := template.New("page").Parse(pageHead + noVerdictMarkup)
	if err != nil {
		return err
	}
	style, hash := inlined(pageStyle)
	return markup.Execute(w, struct {
		*NoVerdict
		Error, Policy string
		Style         template.CSS
	}{n, n.message(), fmt.Sprintf("default-src 'none'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", hash), template.CSS(style)})
}

// commentError is the JSON that --json prints for an error.
type commentError struct {
	Error struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
}

// NoVerdictMarkdown writes a comment that gives the error, and ends with it as JSON.
func NoVerdictMarkdown(w io.Writer, n *NoVerdict) error {
	var document commentError
	document.Error.Type, document.Error.Message = n.Type, n.message()
	json, err := inertJSON(&document)
	if err == nil {
		_, err = fmt.Fprintf(w, "## ⚠️ %s\n\n%s: %s\n%s", noVerdict, n.Type, codeSpan(n.Message), resultComment(json))
	}
	return err
}

// NoVerdictJUnit writes the test case for the rows, with an error.
func NoVerdictJUnit(w io.Writer, n *NoVerdict) error {
	suite := newSuite(n.SourceName, n.TargetName, n.At)
	text := fmt.Sprintf("%s: %s: %s", noVerdict, n.Type, n.message())
	suite.Cases = []junitCase{{Class: junitClass(n.TargetName), Name: "rows", Error: &junitNote{text, n.Type, text}}}
	suite.Tests, suite.Errors, suite.Time = 1, 1, "0.000"
	return suite.write(w)
}

// gauges has no counts, since none are known. It does set the one that an alert would watch.
func (n *NoVerdict) gauges(resource Resource) *metrics.MetricsData {
	run := map[string]*common.AnyValue{"error.type": otlpText(n.Type), "rowdiff.error": otlpText(noVerdict + ": " + n.message())}
	if n.SourceName != "" && n.TargetName != "" {
		run["rowdiff.source"], run["rowdiff.target"] = otlpText(n.SourceName), otlpText(n.TargetName)
	}
	return metricsData(n.Version, n.At, run, resource, matchGauge(false))
}

// IsReport reports whether a file starts as one of the reports does.
func IsReport(file io.Reader) bool {
	head, _ := io.ReadAll(io.LimitReader(file, 64)) // What cannot be read is not known to be one.
	starts := []string{"<!doctype html>", "## ✅", "## ❌", "## ⚠️", xml.Header + "<testsuites", `{"resourceMetrics":`}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(string(head), start) })
}
