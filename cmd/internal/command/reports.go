package command

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/cmd/internal/report"
	"github.com/rowdiff/rowdiff/stream"
)

func reportFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "html", TakesFile: true, Usage: "write a report to `FILE` as one offline page"},
		&cli.IntFlag{Name: "html-max-rows", Value: 1000, Usage: "put up to `N` differing rows, with their values, in the page"},
		&cli.StringFlag{Name: "markdown", TakesFile: true, Usage: "write a report to `FILE` for a pull request comment"},
		&cli.IntFlag{Name: "markdown-max-rows", Usage: "put up to `N` differing rows, with their values, in the comment"},
		&cli.StringFlag{Name: "junit", TakesFile: true, Usage: "write a report to `FILE` as JUnit XML"},
		&cli.StringFlag{Name: "otel", TakesFile: true, Usage: "write OpenTelemetry gauges to `FILE` as OTLP JSON"},
		toggle("otel-send", "send the gauges to the endpoint in OTEL_EXPORTER_OTLP_ENDPOINT"),
	}
}

// fileReports are the reports that a run was asked for, besides the one that it prints.
type fileReports struct {
	files []fileReport
	// examples is the most differing rows that any of them shows.
	examples  int
	resource  report.Resource
	collector *report.Collector
}

type fileReport struct {
	flag, path string
	write      func(io.Writer, *report.Outcome) error
}

// askedReports reads the flags and the environment.
func (v *invocation) askedReports(c *cli.Context) (r *fileReports, err error) {
	r = &fileReports{}
	for _, flag := range []string{"html", "markdown"} {
		rows := c.Int(flag + "-max-rows")
		if rows < 0 {
			return nil, usagef("--%s-max-rows cannot be negative", flag)
		}
		if c.IsSet(flag) {
			r.examples = max(r.examples, rows)
		}
	}
	for _, file := range []fileReport{
		{flag: "html", write: func(w io.Writer, o *report.Outcome) error { return report.HTML(w, o, c.Int("html-max-rows")) }},
		{flag: "markdown", write: func(w io.Writer, o *report.Outcome) error { return report.Markdown(w, o, c.Int("markdown-max-rows")) }},
		{flag: "junit", write: report.JUnit},
		{flag: "otel", write: func(w io.Writer, o *report.Outcome) error { return report.OTel(w, o, r.resource) }},
	} {
		if !c.IsSet(file.flag) {
			continue
		}
		// A flag in the path's place would otherwise become the name of a file.
		if file.path = c.String(file.flag); file.path == "" || file.path[0] == '-' {
			return nil, usagef("--%s needs the path of a file, but got %q", file.flag, file.path)
		}
		r.files = append(r.files, file)
	}
	// This cannot wait for the configuration, since a profile is started as soon as that is read.
	if err := refuseOverlap(r.files, v.flagClaims(c)); err != nil {
		return nil, err
	}
	if c.IsSet("otel") || c.Bool("otel-send") {
		r.resource, err = report.ResourceFromEnv()
	}
	if err == nil && c.Bool("otel-send") {
		r.collector, err = report.CollectorFromEnv()
	}
	return r, err
}

// check finds what would stop a report from being written, before any row is read.
func (r *fileReports) check(config *rowdiff.Config) error {
	if err := refuseOverlap(r.files, configClaims(config)); err != nil {
		return err
	}
	for _, file := range r.files {
		// The run would make this folder, but only after the check.
		if folder := config.OutputPath; folder != "" && realPath(folder) == realPath(filepath.Dir(file.path)) {
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return stream.WriteFailure(folder, err)
			}
		}
		if err := stream.CheckWritable(file.path); err != nil {
			return err
		}
	}
	return nil
}

func outcomeOf(c *cli.Context, config *rowdiff.Config, options rowdiff.Options, result *rowdiff.Result) *report.Outcome {
	o := &report.Outcome{
		Result: result, Version: Version(), Finished: time.Now(), PairBy: cmp.Or(config.PairBy, "key"),
		Baseline: options.Baseline, IgnoredNames: options.Ignore, FailOnWarning: c.Bool("fail-on-warning"),
	}
	for _, rule := range config.Rules {
		if rule.Ignore {
			o.IgnoredNames = append(o.IgnoredNames, rule.ColumnNames...)
		}
		if rule.Ignore && rule.Pattern != "" {
			o.IgnoredPatterns = append(o.IgnoredPatterns, rule.Pattern)
		}
	}
	return o
}

// write replaces the earlier reports only once all of the new ones are whole.
func (r *fileReports) write(ctx context.Context, o *report.Outcome) error {
	var drafts []*stream.Draft
	for _, file := range r.files {
		draft, err := stream.NewDraft(file.path)
		if err != nil {
			return err
		}
		defer draft.Discard()
		if err := cmp.Or(file.write(draft, o), draft.Finish()); err != nil {
			return stream.WriteFailure(file.path, err)
		}
		drafts = append(drafts, draft)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for _, draft := range drafts {
		if err := draft.Publish(); err != nil {
			return err
		}
	}
	return nil
}

func (r *fileReports) send(ctx context.Context, o *report.Outcome) error {
	if r.collector == nil {
		return nil
	}
	return r.collector.Send(ctx, o, r.resource)
}
