package rowdiff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// padded returns a CSV table with rows of 2 KB. A file's types are first taken from 1 MiB, and a pipe's from 8.
func padded(rows int, value string) string {
	var out strings.Builder
	out.WriteString("id,v,filler\n")
	for id := range rows {
		fmt.Fprintf(&out, "%d,%s,%s\n", id, value, strings.Repeat("x", 2000))
	}
	return out.String()
}

func TestLateValueRetypesTheWholeColumn(t *testing.T) {
	const rows = 800
	for name, c := range map[string]struct {
		source, target, late string
		rule                 Rule
		changed              int64
		restarts             bool
	}{
		"a word makes 1.0 and 1.00 text":  {"1.0", "1.00", "word", Rule{}, rows, true},
		"a fraction leaves them numbers":  {"1", "1.00", "0.5", Rule{}, 0, false},
		"a fraction changes how 1 prints": {"1", "1", "0.5", Rule{CastTo: "String"}, rows, true},
		"a first value types a blank":     {"", "", "word", Rule{}, 0, true},
		"a word lifts a refusal":          {"1", "1", "n/a", Rule{NullValues: []Sentinel{TextSentinel("n/a")}}, 0, true},
	} {
		for _, piped := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/piped=%v", name, piped), func(t *testing.T) {
				source := padded(rows, c.source)
				config := csvFiles(t, source, padded(rows, c.target)+"-1,"+c.late+",x\n", "id")
				c.rule.Pattern = "v"
				if config.Rules = []Rule{c.rule}; piped {
					config.Source.Path = "-"
				}
				var log strings.Builder
				got := mustRun(t, config, Options{Stdin: strings.NewReader(source), Logger: slog.New(slog.NewTextHandler(&log, nil))})
				if restarted := strings.Contains(log.String(), "scanning for them"); restarted != (c.restarts && !piped) {
					t.Errorf("restarted is %v", restarted)
				}
				wantCounts(t, got, counts{source: rows, target: rows + 1, added: 1, changed: c.changed})
			})
		}
	}
}

func TestLateValueInAPipeGivesNoVerdict(t *testing.T) {
	config := csvFiles(t, "", padded(1, "1"), "id")
	config.Source.Path = "-"
	_, err := runChecked(t, config, Options{Stdin: strings.NewReader(padded(4400, "1") + "-1,word,x\n")})
	wantError[*ConnectorError](t, err, "standard input", "4402", "schema_overrides")
}

func TestFailedSourceIsNoShortTable(t *testing.T) {
	for _, rows := range []int{1, 4400} {
		config := csvFiles(t, padded(1, "1"), "", "id")
		config.Target.Path = "-"
		cut := io.MultiReader(strings.NewReader(padded(rows, "1")), iotest.ErrReader(io.ErrUnexpectedEOF))
		_, err := runChecked(t, config, Options{Stdin: cut})
		wantError[*ConnectorError](t, err, "standard input")
	}
}

func TestRunEndsWithItsContextsCause(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	config := csvFiles(t, "", "id\n1\n", "id")
	config.Source.Path = "-"
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("enough")
	result, err := Run(ctx, config, Options{Stdin: silent, SpillDir: t.TempDir(), Progress: func(Progress) { cancel(cause) }})
	if result != nil || !errors.Is(err, cause) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestRunRefusesWhatItCannotDo(t *testing.T) {
	file := Source{Path: writeFile(t, "a.csv", "id,v\n1,2\n")}
	keys := []string{"id"}
	for want, config := range map[string]*Config{
		"target.path is missing":        {Source: file, PrimaryKeys: keys},
		"and so is source.path":         {Source: Source{Path: "-"}, Target: Source{Path: "-"}, PrimaryKeys: keys},
		"threshold cannot be 2":         {Source: file, Target: file, PrimaryKeys: keys, Threshold: 2},
		`the key column "ID" is not in`: {Source: file, Target: file, PrimaryKeys: []string{"ID"}},
		"tolerance":                     {Source: file, Target: file, PairBy: "content", DefaultAbsoluteTolerance: 1},
	} {
		_, err := runChecked(t, config, Options{})
		wantError[*ConfigError](t, err, want)
	}
	_, err := runChecked(t, &Config{Source: file, Target: file, PrimaryKeys: keys}, Options{MemoryLimit: MinMemoryLimit - 1})
	wantError[*ConfigError](t, err, "128MiB")
}

func TestThresholdIsInclusive(t *testing.T) {
	config := csvFiles(t, "id,v\n1,a\n2,a\n3,a\n4,a\n", "id,v\n1,a\n2,a\n3,a\n4,b\n", "id")
	for threshold, verdict := range map[float64]string{0: "DRIFT", 0.2499: "DRIFT", 0.25: "MATCH"} {
		config.Threshold = threshold
		r := mustRun(t, config, Options{})
		if r.IsMatch != (verdict == "MATCH") || r.IsPerfectMatch || r.MatchRatePercentage != 75 || !strings.HasPrefix(r.ReportSummary, verdict) {
			t.Errorf("at %v, got %+v", threshold, r)
		}
	}
}

func TestGuessKey(t *testing.T) {
	for _, c := range []struct{ source, target, want string }{
		{"name,order_id\na,1\nb,2\n", "", "order_id"},
		{"paid,customerId\n1,1\n2,2\n", "", "customerId"},
		{"name,order_id,line_no\na,1,1\nb,1,2\nc,2,1\n", "", "order_id line_no"},
		{"price,ok,name\n1.5,true,a\n2.5,false,b\n", "", "name"},
		{"id,name\n,a\n2,b\n", "", "name"},
		{"id,name\n1,a\n2,b\n", "id,name\n1,a\n1,b\n", "name"},
		{"a,b,c\nx,y,1\ny,x,1\nx,x,1\n", "", "a b"},
		{"a,b\nx,1\nx,1\n", "", ""},
		{"a,b\n1.5,2.5\n", "", ""},
	} {
		if c.target == "" {
			c.target = c.source
		}
		result, err := runChecked(t, csvFiles(t, c.source, c.target), Options{GuessKey: true})
		if c.want == "" {
			wantError[*ConfigError](t, err, "no key was given", "--pair-by")
		} else if err != nil || !slices.Equal(result.PrimaryKeys, strings.Fields(c.want)) || !strings.Contains(result.ReportSummary, "picked from") {
			t.Errorf("%q: got %+v, %v, want the key %s", c.source, result, err, c.want)
		}
	}
}

func TestGuessedKeyIsStillCheckedInEveryRow(t *testing.T) {
	var lines strings.Builder
	for id := range guessRows + 1 {
		fmt.Fprintln(&lines, id)
	}
	table := "id\n" + lines.String()
	config := csvFiles(t, "", table)
	config.Source.Path = "-"
	wantCounts(t, mustRun(t, config, Options{GuessKey: true, Stdin: strings.NewReader(table)}), counts{source: guessRows + 1, target: guessRows + 1})
	_, err := runChecked(t, config, Options{GuessKey: true, Stdin: strings.NewReader(table + "5\n")})
	wantError[*DataIntegrityError](t, err, "source", "more than once: 5")
}
