package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"
)

const (
	// suspectAlpha is benchstat's level of significance, and leastCount the fewest samples that can reach it.
	suspectAlpha = 0.05
	leastCount   = 4
	// confirmAlpha is stricter, since any one of the suspects can fail the guard.
	confirmAlpha = 0.01
)

type guard struct {
	options
	suites [2]suite
	out    io.Writer
}

// printf ignores failure, since the exit status carries the verdict.
func (g *guard) printf(format string, args ...any) { _, _ = fmt.Fprintf(g.out, format, args...) }

// check returns the benchmarks that are slower in both rounds.
func (g *guard) check(ctx context.Context) ([]string, error) {
	names, err := g.common(ctx)
	if err != nil {
		return nil, err
	}
	suspects, err := g.round(ctx, "First round", names, g.count, suspectAlpha)
	if len(suspects) == 0 {
		return nil, err
	}
	return g.round(ctx, "Second round", suspects, 2*g.count, confirmAlpha)
}

// common runs everything once to learn the names. That also generates the input, so its times are dropped.
func (g *guard) common(ctx context.Context) (names []string, err error) {
	var found [2]map[string]float64
	for which := range found {
		if found[which], err = g.measure(ctx, which, g.bench, "1x"); err != nil {
			return nil, err
		}
	}
	for which := range found {
		for _, name := range slices.Sorted(maps.Keys(found[which])) {
			if _, shared := found[1-which][name]; !shared {
				g.printf("Only in the %s: %s\n", buildName(which), name)
			} else if which == work {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the base and the work tree have no benchmark in common that matches %q", g.bench)
	}
	return names, nil
}

func (g *guard) measure(ctx context.Context, which int, pattern, benchtime string) (map[string]float64, error) {
	output, err := g.suites[which](ctx, pattern, benchtime)
	if err != nil {
		return nil, fmt.Errorf("the benchmarks of the %s failed: %w", buildName(which), err)
	}
	return readSeconds(output)
}

// round samples and reports each benchmark, and returns those that are slower.
func (g *guard) round(ctx context.Context, title string, names []string, count int, alpha float64) (slower []string, err error) {
	const line = "%-44s %9s %9s %9s  %s\n"
	g.printf("\n"+line, title+" (sec/op)", "base", "work", "change", "")
	for _, name := range names {
		samples, err := g.sample(ctx, name, count)
		if err != nil {
			return nil, err
		}
		medians, test := compare(samples, alpha)
		remark := test.String()
		if test.P < alpha && medians[work] > medians[base]*(1+g.floor) {
			slower, remark = append(slower, name), remark+"  slower"
		}
		g.printf(line, name, benchunit.Scale(medians[base], benchunit.Decimal), benchunit.Scale(medians[work], benchunit.Decimal),
			test.FormatDelta(medians[base], medians[work]), remark)
	}
	return slower, nil
}

// sample lets the builds take turns at going first, so that a steady drift favours neither.
func (g *guard) sample(ctx context.Context, name string, count int) (samples [2][]float64, err error) {
	for turn := range count {
		for _, which := range [2]int{turn % 2, 1 - turn%2} {
			seconds, err := g.measure(ctx, which, only(name), g.benchtime)
			if err != nil {
				return samples, err
			}
			value, ok := seconds[name]
			if !ok {
				return samples, fmt.Errorf("the %s gave no result for %s when it ran alone", buildName(which), name)
			}
			samples[which] = append(samples[which], value)
		}
	}
	return samples, nil
}

func compare(seconds [2][]float64, alpha float64) (medians [2]float64, test benchmath.Comparison) {
	thresholds := benchmath.DefaultThresholds
	thresholds.CompareAlpha = alpha
	var samples [2]*benchmath.Sample
	for which := range samples {
		samples[which] = benchmath.NewSample(seconds[which], &thresholds)
		medians[which] = benchmath.AssumeNothing.Summary(samples[which], 1-alpha).Center
	}
	return medians, benchmath.AssumeNothing.Compare(samples[base], samples[work])
}
