package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// script gives each benchmark's nanoseconds, sample by sample. A list starts again when it runs out.
type script map[string][]int

// play returns a suite that prints the script as go test would, and calls sampled for each sample.
func (s script) play(sampled func()) suite {
	taken := map[string]int{}
	return func(_ context.Context, pattern, _ string) (out []byte, err error) {
		out = []byte("goos: linux\n")
		for name, times := range s {
			if pattern == "." || pattern == only(name) {
				out = fmt.Appendf(out, "Benchmark%s-2 \t 1\t %d ns/op\t 9.5 MB/s\n", name, times[taken[name]%len(times)])
			}
			if pattern == only(name) {
				taken[name]++
				sampled()
			}
		}
		return append(out, "PASS\n"...), nil
	}
}

func canned(baseline, tree script) (g *guard, report, turns *strings.Builder) {
	report, turns = new(strings.Builder), new(strings.Builder)
	return &guard{
		options: options{bench: ".", count: 6, floor: 0.1}, out: report,
		suites: [2]suite{baseline.play(func() { turns.WriteByte('b') }), tree.play(func() { turns.WriteByte('w') })},
	}, report, turns
}

func TestVerdict(t *testing.T) {
	const name = "Run/500-columns/csv-sorted"
	steady, slow := []int{100, 102, 99, 101, 98, 103}, []int{130, 128, 133, 131, 129, 127}
	for title, c := range map[string]struct {
		times          []int
		suspect, fails bool
	}{
		"the same":                {times: steady},
		"faster":                  {times: []int{70, 71, 69, 72, 68, 73}},
		"slower":                  {times: slow, suspect: true, fails: true},
		"slower under the floor":  {times: []int{105, 106, 107, 108, 109, 104}},
		"slower but within noise": {times: []int{90, 150, 95, 160, 140, 130}},
		"one wild sample":         {times: []int{100, 101, 900, 99, 102, 98}},
		"a busy first round":      {times: slices.Concat(slow, steady, steady), suspect: true},
	} {
		t.Run(title, func(t *testing.T) {
			g, report, _ := canned(script{name: steady, "Other": steady}, script{name: c.times, "Other": steady})
			var want []string
			if c.fails {
				want = []string{name}
			}
			slower, err := g.check(t.Context())
			_, second, suspect := strings.Cut(report.String(), "Second round")
			if err != nil || !slices.Equal(slower, want) || suspect != c.suspect || strings.Contains(second, "Other") {
				t.Errorf("got %q and the error %v, want %q, after:\n%s", slower, err, want, report)
			}
		})
	}
}

func TestBuildsTakeTurnsAtGoingFirst(t *testing.T) {
	g, _, turns := canned(script{"A": {1}}, script{"A": {1}})
	if _, err := g.check(t.Context()); err != nil || turns.String() != "bwwbbwwbbwwb" {
		t.Errorf("the turns were %s, with the error %v", turns, err)
	}
}

func TestLoneBenchmarksAreListed(t *testing.T) {
	g, report, _ := canned(script{"Both": {1}, "Old": {1}}, script{"Both": {1}, "New": {900}})
	slower, err := g.check(t.Context())
	if err != nil || slower != nil || !strings.Contains(report.String(), "Only in the base: Old\nOnly in the work tree: New\n") {
		t.Errorf("got %q and the error %v, after:\n%s", slower, err, report)
	}
}

func TestNoBenchmarkInCommonIsAnError(t *testing.T) {
	g, _, _ := canned(script{"Old": {1}}, script{"New": {1}})
	if _, err := g.check(t.Context()); err == nil || !strings.Contains(err.Error(), "in common") {
		t.Errorf("got the error %v", err)
	}
}

func TestAFailedBenchmarkIsAnError(t *testing.T) {
	g, _, _ := canned(script{"A": {1}}, nil)
	failure := errors.New("wrong counts")
	g.suites[work] = func(context.Context, string, string) ([]byte, error) { return nil, failure }
	if _, err := g.check(t.Context()); !errors.Is(err, failure) {
		t.Errorf("got the error %v", err)
	}
}

func TestArguments(t *testing.T) {
	o, err := parse(strings.Fields("-count 8 main -bench Join"))
	if err != nil || o.base != "main" || o.count != 8 || o.bench != "Join" {
		t.Errorf("got %+v and the error %v", o, err)
	}
	for _, args := range []string{"", "main other", "main -count 3", "main -floor -1"} {
		if _, err := parse(strings.Fields(args)); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}
