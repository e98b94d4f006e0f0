package rowdiff

import (
	"flag"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rowdiff/rowdiff/join"
)

var seeds = flag.Uint64("seeds", 100, "how many random pairs of tables to compare")

// A failure is repeated with -run 'TestRunEqualsNaiveComparison/seed=N$'.
func TestRunEqualsNaiveComparison(t *testing.T) {
	// reached counts the runs that took each path and were checked to the end, by their threads.
	reached, ran := map[int]*[len(join.Paths{})]int{1: {}, 2: {}, 16: {}}, uint64(0)
	for seed := range *seeds {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			m := newModel(seed)
			want := m.compare()
			ran++
			if threads := []int{1, 2, 16}[seed/3%3]; checkColumnsAgainstRows(t, seed, threads) {
				reached[threads][join.WrittenByColumn]++
			}
			for round, tuning := range []string{"in memory", "spilling", "in turn"} {
				config := m.config()
				config.Source, config.Target = m.store(t, 0), m.store(t, 1)
				options := Options{
					Threads: []int{1, 2, 16}[(int(seed/3)+round)%3], Examples: pick(m.Rand, 0, 1, 3, 10_000), MemoryLimit: 1 << 30, taken: new(join.Paths),
					batchRows: pick(m.Rand, 0, 1+int(want.source)/30, 1+int(want.source)/3), forceSpill: tuning == "spilling",
					looseRows: pick[int64](m.Rand, 0, 0, 1+want.source/2),
				}
				if tuning == "in turn" { // That takes two files, and many batches in which no rows line up.
					config.Source, config.Target, options.batchRows = m.csvFile(t, 0), m.csvFile(t, 1), pick(m.Rand, 1, 1, 2)
				}
				if m.chance(0.6) {
					config.OutputPath, config.OutputFormat = t.TempDir(), "ndjson"
				}
				t.Logf("by %s, %+v, %+v", m.pairBy, want.counts, options)
				if !m.checkRun(t, config, options, want) {
					continue
				}
				for path := range options.taken {
					if options.taken[path].Load() {
						reached[options.Threads][path]++
					}
				}
			}
		})
	}
	for threads, runs := range reached {
		t.Logf("runs by path on %d threads: %v", threads, *runs)
		if threads == 1 { // It has nothing to share out.
			runs[join.WrittenInPieces]++
		}
		if at := slices.Index(runs[:], 0); at >= 0 && ran >= 100 {
			t.Errorf("on %d threads no run took the path %q", threads, join.Path(at))
		}
	}
}

// checkRun holds a run to the naive comparison, and reports whether it had a verdict.
func (m *model) checkRun(t *testing.T, config *Config, options Options, want *naiveResult) bool {
	t.Helper()
	got, err := runChecked(t, config, options)
	if side := slices.IndexFunc(want.repeated[:], func(keys [][]datum) bool { return keys != nil }); side >= 0 && !m.repeats {
		m.checkRepeats(t, err, side, want.repeated[side])
		return false
	}
	if err != nil {
		t.Fatal(err)
	}
	wantCounts(t, got, want.counts)
	if repeated := (RepeatedKeys{int64(len(want.repeated[0])), int64(len(want.repeated[1]))}); m.repeats && *got.RepeatedKeys != repeated {
		t.Errorf("the repeated keys are %v, want %v", got.RepeatedKeys, repeated)
	}
	if !maps.Equal(got.ColumnMismatches, want.mismatches) {
		t.Errorf("mismatches are %v, want %v", got.ColumnMismatches, want.mismatches)
	}
	m.checkExamples(t, got.Examples, want.differences[:min(options.Examples, len(want.differences))])
	if config.OutputPath != "" {
		m.checkFiles(t, config.OutputPath, want.differences)
	}
	return true
}

// checkFiles checks that each result file has its rows in order, by the columns in which they do not match.
func (m *model) checkFiles(t *testing.T, folder string, differences []naiveDifference) {
	t.Helper()
	for _, change := range []string{"added", "removed", "changed"} {
		text, _ := os.ReadFile(filepath.Join(folder, change+"_rows.ndjson")) // An empty set has no file.
		var got, want [][]int
		for line := range strings.Lines(string(text)) {
			var columns []int
			for i, c := range m.columns {
				if strings.Contains(line, `"`+c.name+`_is_match":false`) {
					columns = append(columns, i)
				}
			}
			got = append(got, columns)
		}
		for _, d := range differences {
			if d.change == change {
				want = append(want, d.columns)
			}
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("the %s rows differ in the columns %v, want %v", change, got, want)
		}
	}
}

func (m *model) checkRepeats(t *testing.T, err error, side int, keys [][]datum) {
	t.Helper()
	lead := fmt.Sprintf(": %d keys occur more than once, and the lowest is ", len(keys))
	if len(keys) == 1 {
		lead = ": 1 key occurs more than once: "
	}
	wantError[*DataIntegrityError](t, err, [2]string{"source", "target"}[side]+`: the key ("c0"`, lead)
	_, lowest, _ := strings.Cut(err.Error(), lead)
	lowest, _, _ = strings.Cut(lowest, "; ")
	if !slices.EqualFunc(strings.Split(lowest, ", "), m.columns[:m.keys], func(shown string, c *modelColumn) bool {
		return shows(shown, c.kind, keys[0][slices.Index(m.columns, c)])
	}) {
		t.Errorf("the lowest repeated key is %s, want %+v", lowest, keys[0])
	}
}

func (m *model) checkExamples(t *testing.T, got []Difference, want []naiveDifference) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d examples, want %d", len(got), len(want))
	}
	keyColumns := m.columns
	if m.pairBy == "position" {
		keyColumns = []*modelColumn{{name: "row", kind: integer}}
	}
	for n, w := range want {
		same := got[n].Change == w.change && len(got[n].Key) == len(w.key)
		for i, part := range got[n].Key {
			same = same && part.Column == keyColumns[i].name && shows(part.Value, keyColumns[i].kind, w.key[i])
		}
		same = same && slices.EqualFunc(got[n].Cells, w.columns, func(cell CellDifference, i int) bool {
			c := m.columns[i]
			return cell.Column == c.name && shows(cell.Source, c.kind, w.rows[0][0][i]) && shows(cell.Target, c.kind, w.rows[1][0][i])
		})
		if !same {
			t.Fatalf("example %d is %+v, want %s %+.80v in columns %v", n, got[n], w.change, w.key, w.columns)
		}
	}
}

// shows reports whether some text from a report spells a value, in any of the ways that its storage may lead to.
func shows(shown string, k kind, d datum) bool {
	if d.null || shown == "NULL" {
		return d.null && shown == "NULL"
	}
	switch k {
	case text:
		start, cut := strings.CutSuffix(shown, "…")
		return shown == strconv.Quote(d.s) || cut && strings.HasPrefix(strconv.Quote(d.s), start)
	case float:
		f, err := strconv.ParseFloat(shown, 64)
		return err == nil && compareData(datum{f: f}, d) == 0
	case timestamp: // Two CSV files hold these as text.
		at, err := time.Parse(time.DateTime, strings.Trim(shown, `"`))
		return err == nil && at.Equal(time.UnixMilli(d.n))
	case date:
		return strings.Trim(shown, `"`) == time.Unix(d.n*86400, 0).UTC().Format(time.DateOnly)
	case boolean:
		return shown == strconv.FormatBool(d.n != 0)
	}
	number, ok := new(big.Rat).SetString(shown)
	return ok && number.Cmp(big.NewRat(d.n, map[kind]int64{integer: 1, decimal: 100}[k])) == 0
}
