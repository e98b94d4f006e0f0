package rowdiff

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A saved baseline accepts all of its own run, for every kind of key and way of pairing.
func TestSavedBaselineAcceptsItsRun(t *testing.T) {
	for seed := range uint64(60) {
		m := newModel(seed)
		want := m.compare()
		if want.repeated[0] != nil || want.repeated[1] != nil {
			continue
		}
		path := filepath.Join(t.TempDir(), "baseline.json")
		run := func(options Options) *Result {
			m := newModel(seed)
			config := m.config()
			config.Source, config.Target = m.store(t, 0), m.store(t, 1)
			return mustRun(t, config, options)
		}
		wantCounts(t, run(Options{SaveBaseline: path}), want.counts)
		saved := must(os.ReadFile(path))
		got := run(Options{Baseline: path, SaveBaseline: path, Examples: 5, forceSpill: seed%2 == 0})
		if !got.IsPerfectMatch || got.AcceptedCount != want.added+want.removed+want.changed || len(got.ColumnMismatches)+len(got.Examples) > 0 {
			t.Errorf("seed %d: %s\n%.800s", seed, got.ReportSummary, saved)
		}
		if again := must(os.ReadFile(path)); m.pairBy != "content" && string(again) != string(saved) {
			t.Errorf("seed %d: saved again as\n%.400s\nafter\n%.400s", seed, again, saved)
		}
	}
}

func TestBaselineAcceptsOnlyWhatItLists(t *testing.T) {
	const big = "123456789012345678901234567890"
	config := csvFiles(t, "id,a,b\n1,x,x\n2,x,x\n3,x,x\n"+big+"1,x,x\n"+big+"2,x,x\n", "id,a,b\n1,y,y\n2,y,x\n4,x,x\n", "id")
	config.OutputPath, config.OutputFormat = t.TempDir(), "csv"
	path := writeFile(t, "baseline.json", `{"changed": [{"key": {"id": 1}, "columns": ["a", "gone"]}, {"key": {"id": 2.0}, "columns": ["a"]}],
		"removed": [{"id": 4}, {"id": `+big+`1}], "added": [{"id": 3}], "primary_keys": ["id"]}`)
	got := mustRun(t, config, Options{Baseline: path})
	wantCounts(t, got, counts{5, 3, 1, 2, 1})
	if got.AcceptedCount != 2 || !maps.Equal(got.ColumnMismatches, map[string]int64{"b": 1}) {
		t.Errorf("accepted %d, with mismatches %v", got.AcceptedCount, got.ColumnMismatches)
	}
	wantFiles(t, config.OutputPath, map[string]string{
		"added_rows.csv": "id,a,b\n4,x,x\n", "removed_rows.csv": "id,a,b\n3,x,x\n" + big + "2,x,x\n",
		"changed_rows.csv": "id,a_source,a_target,a_is_match,b_source,b_target,b_is_match\n1,x,y,true,x,y,false\n",
	})
}

func TestBaselineByContentCountsCopies(t *testing.T) {
	config := csvFiles(t, "v\na\na\na\nb\n", "v\nb\n")
	config.PairBy, config.OutputPath, config.OutputFormat = "content", t.TempDir(), "csv"
	path := writeFile(t, "baseline.json", `{"primary_keys": ["v"], "removed": [{"v": "a"}, {"v": "a"}]}`)
	wantCounts(t, mustRun(t, config, Options{Baseline: path}), counts{4, 1, 0, 1, 0})
	wantFiles(t, config.OutputPath, map[string]string{"removed_rows.csv": "v\na\n"})
}

func TestBadBaselineIsAConfigError(t *testing.T) {
	const good = `{"primary_keys": ["id"], "added": [{"id": 1}], "changed": [{"key": {"id": 2}, "columns": ["v"]}]}`
	cases := map[string]string{
		strings.Replace(good, `["id"]`, `["sku"]`, 1):      `is for the primary_keys ["sku"]`,
		strings.Replace(good, `{"id": 1}`, `{"no": 1}`, 1): `at entry 1 of "added"`,
		strings.Replace(good, "columns", "colum", 1):       `at entry 1 of "changed"`,
		strings.Replace(good, "added", "extra", 1):         "unknown member",
		`{"added": []}`: "no primary_keys",
		good + good:     "more follows",
	}
	for cut := range len(good) {
		cases[good[:cut]] = "not a valid baseline"
	}
	config := csvFiles(t, "id,v\n2,a\n", "id,v\n2,b\n", "id")
	for text, phrase := range cases {
		t.Run(fmt.Sprint(len(text)), func(t *testing.T) {
			_, err := runChecked(t, config, Options{Baseline: writeFile(t, "accepted.json", text)})
			wantError[*ConfigError](t, err, "accepted.json", phrase)
		})
	}
}
