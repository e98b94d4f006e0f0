package rowdiff_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	formats "github.com/rowdiff/rowdiff/connectors/format"
	"github.com/rowdiff/rowdiff/join"
	"github.com/xuri/excelize/v2"
)

func folderContent(t *testing.T, folder string) map[string]string {
	t.Helper()
	content := map[string]string{}
	for _, entry := range must(os.ReadDir(folder)) {
		content[entry.Name()] = string(must(os.ReadFile(filepath.Join(folder, entry.Name()))))
	}
	return content
}

func wantFiles(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	if got := folderContent(t, folder); !maps.Equal(got, want) {
		t.Errorf("got  %.600q\nwant %.600q", got, want)
	}
}

func TestResultFilesAreInKeyOrderWhateverTheTuning(t *testing.T) {
	var lines [2][]string
	want := map[string]string{
		"removed_rows.csv": "id,v\n", "added_rows.csv": "id,v\n", "changed_rows.csv": "id,v_source,v_target,v_is_match\n",
	}
	for id := -900; id < 900; id++ {
		old := fmt.Sprintf("%d,a%d\n", id, id)
		switch (id + 900) % 4 {
		case 0:
			lines[0], want["removed_rows.csv"] = append(lines[0], old), want["removed_rows.csv"]+old
		case 1:
			lines[1], want["added_rows.csv"] = append(lines[1], old), want["added_rows.csv"]+old
		case 2:
			lines[0], lines[1] = append(lines[0], old), append(lines[1], fmt.Sprintf("%d,\n", id))
			want["changed_rows.csv"] += fmt.Sprintf("%d,a%d,,false\n", id, id)
		default:
			lines[0], lines[1] = append(lines[0], old), append(lines[1], old)
		}
	}
	for i, options := range []Options{{}, Options{Threads: 3}.Tuned(Tuning{BatchRows: 7}), Options{}.Tuned(Tuning{BatchRows: 50, ForceSpill: true})} {
		config := csvFiles(t, "id,v\n"+strings.Join(lines[0], ""), "id,v\n"+strings.Join(lines[1], ""), "id")
		config.OutputPath, config.OutputFormat = filepath.Join(t.TempDir(), "new", "folder"), "csv"
		var emitted bytes.Buffer
		options.Emit, options.EmitFormat = &emitted, "csv"
		mustRun(t, config, options)
		wantFiles(t, config.OutputPath, want)

		changes := map[string]int{}
		for _, record := range must(csv.NewReader(&emitted).ReadAll()) {
			changes[record[0]]++
		}
		if !maps.Equal(changes, map[string]int{"_change": 1, "added": 450, "removed": 450, "changed": 450}) {
			t.Errorf("emitted %v", changes)
		}
		rand.New(rand.NewPCG(uint64(i), 0)).Shuffle(len(lines[1]), func(a, b int) { lines[1][a], lines[1][b] = lines[1][b], lines[1][a] })
	}
}

// checkColumnsAgainstRows checks that a model's Parquet files are the same bytes when a baseline is
// saved too, which has them written row by row. It reports whether they were otherwise written by column.
func checkColumnsAgainstRows(t *testing.T, seed uint64, threads int) bool {
	t.Helper()
	var folders [2]string
	var taken [2]join.Paths
	for i, baseline := range []string{"", filepath.Join(t.TempDir(), "baseline.json")} {
		m := newModel(seed)
		config := m.config()
		config.Source, config.Target, config.OutputPath = m.store(t, 0), m.store(t, 1), t.TempDir()
		_, err := runChecked(t, config, Options{Threads: threads, MemoryLimit: 1 << 30, SaveBaseline: baseline}.Tuned(Tuning{Taken: &taken[i]}))
		if repeated := (*DataIntegrityError)(nil); errors.As(err, &repeated) {
			return false
		} else if err != nil {
			t.Fatal(err)
		}
		folders[i] = config.OutputPath
	}
	wantFiles(t, folders[0], folderContent(t, folders[1]))
	return taken[0][join.WrittenByColumn].Load() && !taken[1][join.WrittenByColumn].Load()
}

// A worker encodes short rows by itself, and takes its turn at the stream for a long one.
func TestEveryRowIsEmittedOnceWhateverItsSize(t *testing.T) {
	var source, target strings.Builder
	want := []string{"_change,id,v_source,v_target,v_is_match,w_source,w_target,w_is_match"}
	for id := range 3000 {
		cell := strings.Repeat("x", 1+id%400+40_000*(id%500/499))
		fmt.Fprintf(&source, "%d,%s,a\n", id, cell)
		fmt.Fprintf(&target, "%d,%s,b\n", id, cell)
		want = append(want, fmt.Sprintf("changed,%d,%s,%s,true,a,b,false", id, cell, cell))
	}
	slices.Sort(want)
	for _, threads := range []int{1, 4} {
		var emitted bytes.Buffer
		mustRun(t, csvFiles(t, "id,v,w\n"+source.String(), "id,v,w\n"+target.String(), "id"), Options{Emit: &emitted, EmitFormat: "csv", Threads: threads})
		if got := slices.Sorted(strings.FieldsSeq(emitted.String())); !slices.Equal(got, want) {
			t.Errorf("on %d threads got %d lines, want %d, or they differ", threads, len(got), len(want))
		}
	}
}

func TestResultFilesWithoutAKey(t *testing.T) {
	for way, want := range map[string]map[string]string{
		"position": {"changed_rows.csv": "row,v_source,v_target,v_is_match\n1,b,a,false\n2,b,c,false\n", "removed_rows.csv": "row,v\n3,a\n"},
		"content":  {"added_rows.csv": "v\nc\n", "removed_rows.csv": "v\nb\nb\n"},
	} {
		config := csvFiles(t, "v\nb\nb\na\n", "v\na\nc\n")
		config.PairBy, config.OutputPath, config.OutputFormat = way, t.TempDir(), "csv"
		mustRun(t, config, Options{})
		wantFiles(t, config.OutputPath, want)
	}
}

// writerFunc lets a test act when a row is emitted.
type writerFunc func() error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f() }

func TestOnlyASuccessfulRunTouchesEarlierFiles(t *testing.T) {
	folder := t.TempDir()
	run := func(ctx context.Context, target string, emit io.Writer) error {
		config := csvFiles(t, "id,v\n1,a\n2,b\n", target, "id")
		config.OutputPath, config.OutputFormat = folder, "ndjson"
		_, err := Run(ctx, config, Options{Emit: emit, SpillDir: t.TempDir()})
		return err
	}
	if err := run(t.Context(), "id,v\n1,a\n3,c\n", nil); err != nil {
		t.Fatal(err)
	}
	earlier := map[string]string{"added_rows.ndjson": `{"id":3,"v":"c"}` + "\n", "removed_rows.ndjson": `{"id":2,"v":"b"}` + "\n"}
	wantFiles(t, folder, earlier)

	wantError[*DataIntegrityError](t, run(t.Context(), "id,v\n1,x\n1,y\n", nil), "not unique")
	wantError[*ConnectorError](t, run(t.Context(), "id,v\n1,x\n", writerFunc(func() error { return io.ErrClosedPipe })), "--emit")
	ctx, cancel := context.WithCancel(t.Context())
	if err := run(ctx, "id,v\n1,x\n", writerFunc(func() error { cancel(); return nil })); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted run gave %v", err)
	}
	wantFiles(t, folder, earlier)

	if err := run(t.Context(), "id,v\n1,a\n", nil); err != nil {
		t.Fatal(err)
	}
	delete(earlier, "added_rows.ndjson")
	wantFiles(t, folder, earlier)
}

func TestARunRemovesWhatAnyEarlierRunLeft(t *testing.T) {
	folder := t.TempDir()
	want := map[string]string{"notes.txt": "", "changed_rows.ods": "", "removed_rows.csv": "id\n1\n"}
	earlier := map[string]string{"added_rows.parquet": "", "changed_rows.avro": "", "changed_rows_pks_only.ndjson": "", "changed_rows_sample.csv": "", ".rowdiff-draft-KILLED": "", ".rowdiff-lock": ""}
	maps.Copy(earlier, want)
	for name, content := range earlier {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config := csvFiles(t, "", "id\n1\n2\n", "id")
	config.Source.Path, config.OutputPath, config.OutputFormat = filepath.Join(folder, "removed_rows.csv"), folder, "ndjson"
	mustRun(t, config, Options{})
	want["added_rows.ndjson"] = `{"id":2}` + "\n"
	wantFiles(t, folder, want)
}

func TestRunsThatShareAFolderLeaveTheFilesOfOne(t *testing.T) {
	folder := t.TempDir()
	var configs []*Config
	for run := range 8 {
		config := csvFiles(t, fmt.Sprintf("id,v\n1,%d\n2,%[1]d\n", run), fmt.Sprintf("id,v\n2,\n3,%d\n", run), "id")
		config.OutputPath, config.OutputFormat = folder, "csv"
		configs = append(configs, config)
	}
	for round := 0; round < 40 && !t.Failed(); round++ {
		var runs sync.WaitGroup
		for _, config := range configs {
			runs.Go(func() {
				if _, err := Run(t.Context(), config, Options{}); err != nil {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		last := strings.TrimSpace(strings.TrimPrefix(folderContent(t, folder)["added_rows.csv"], "id,v\n3,"))
		wantFiles(t, folder, map[string]string{
			"added_rows.csv": "id,v\n3," + last + "\n", "removed_rows.csv": "id,v\n1," + last + "\n",
			"changed_rows.csv": "id,v_source,v_target,v_is_match\n2," + last + ",,false\n",
		})
	}
}

func TestUnwritableOutputPathFailsFirst(t *testing.T) {
	config := csvFiles(t, "id,v\n1,a\n1,a\n", "id,v\n", "id")
	config.OutputPath = filepath.Join(config.Source.Path, "inside a file")
	_, err := runChecked(t, config, Options{})
	wantError[*ConnectorError](t, err, config.OutputPath, "cannot be written")
}

func TestEmitNeverRoundsANumber(t *testing.T) {
	config := csvFiles(t, "id,v\n1,123456789012345678901234567890\n", "id,v\n1,1\n", "id")
	_, err := runChecked(t, config, Options{Emit: io.Discard, EmitFormat: "arrow"})
	wantError[*ConnectorError](t, err, `"v_source"`, "cast_to: String")
}

func TestPyarrowAndDuckDBOpenEveryResultFormat(t *testing.T) {
	python, folder := connectortest.Python(t), t.TempDir()
	const header = "id,name,total,long,day,paid\n"
	config := csvFiles(t,
		header+"1,\"a, \"\"b\"\"\nc\",1.5,123456789012345678901234567890.5,2024-01-02,true\n2,é,2.25,1,2024-01-03,false\n",
		header+"1,z,,2,2024-01-02,false\n3,new,-3.5,3,2024-02-29,true\n", "id")
	config.Rules = []Rule{{ColumnNames: []string{"day"}, CastTo: "Date"}}
	for _, format := range []string{"parquet", "csv", "json", "ndjson", "arrow"} {
		config.OutputPath, config.OutputFormat = t.TempDir(), format
		mustRun(t, config, Options{})
		if err := os.CopyFS(folder, os.DirFS(config.OutputPath)); err != nil {
			t.Fatal(err)
		}
	}
	var emitted bytes.Buffer
	config.OutputPath = ""
	mustRun(t, config, Options{Emit: &emitted, EmitFormat: "arrow", Ignore: []string{"long"}})
	if err := os.WriteFile(filepath.Join(folder, "emitted"), emitted.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), python, "testdata/open_results.py", folder).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	opened := strings.Fields(string(out))
	if want := 3*(5+4) + 1; len(slices.Compact(opened)) != want {
		t.Errorf("opened %q, want %d", opened, want)
	}
}

func TestOpenpyxlOpensAWorkbook(t *testing.T) {
	python := connectortest.Python(t)
	if exec.CommandContext(t.Context(), python, "-c", "import openpyxl").Run() != nil {
		connectortest.Missing(t, python+" cannot import openpyxl; install it")
	}
	const header = "id,code,total,long,day\n"
	config := csvFiles(t, header+"1,007,1.5,12345678901234567890,2024-01-02\n", header+"1,=1+1,,12345678901234567890,2024-01-02\n", "id")
	config.Rules = []Rule{{ColumnNames: []string{"day"}, CastTo: "Date"}}
	config.OutputPath, config.OutputFormat = t.TempDir(), "xlsx"
	mustRun(t, config, Options{})
	workbook := filepath.Join(config.OutputPath, "changed_rows.xlsx")
	if out, err := exec.CommandContext(t.Context(), python, "testdata/open_workbook.py", workbook).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestARefusedWorkbookLeavesNothing(t *testing.T) {
	config := csvFiles(t, "id,v\n1,"+strings.Repeat("x", 40_000)+"\n", "id,v\n1,a\n2,b\n", "id")
	config.OutputPath, config.OutputFormat = t.TempDir(), "xlsx"
	_, err := runChecked(t, config, Options{})
	wantError[*ConnectorError](t, err, "changed_rows.xlsx, cell B2", `"v_source"`, "32767", "output_format")
	wantFiles(t, config.OutputPath, map[string]string{})
}

func TestMoreExamplesThanFitAreRefused(t *testing.T) {
	var rows strings.Builder
	for id := range 80_000 {
		fmt.Fprintf(&rows, "%d,%0200d\n", id, id)
	}
	config := csvFiles(t, "id,v\n"+rows.String(), "id,v\n", "id")
	_, err := runChecked(t, config, Options{MemoryLimit: MinMemoryLimit, Threads: 3, Examples: 80_000})
	wantError[*ConnectorError](t, err, "--show", "--memory-limit")
	most := must(strconv.Atoi(regexp.MustCompile(`at most (\d+)`).FindStringSubmatch(err.Error())[1]))
	if got := mustRun(t, config, Options{MemoryLimit: MinMemoryLimit, Threads: 3, Examples: most}); len(got.Examples) != most || most < 1000 {
		t.Errorf("got %d examples of the advised %d", len(got.Examples), most)
	}
}

// The stored files were written by an earlier release.
func TestStoredResultFilesOpenAndHoldTodaysRows(t *testing.T) {
	for _, format := range formats.Files().Names() {
		config := &Config{
			Source: Source{Path: "testdata/stored/old.csv"}, Target: Source{Path: "testdata/stored/new.csv"}, PrimaryKeys: []string{"region", "id"},
			OutputPath: t.TempDir(), OutputFormat: format,
		}
		mustRun(t, config, Options{})
		for name, rows := range map[string]int64{"added_rows.": 1, "removed_rows.": 1, "changed_rows.": 2} {
			wantCounts(t, mustRun(t, &Config{
				Source: Source{Path: "testdata/stored/" + name + format}, Target: Source{Path: filepath.Join(config.OutputPath, name+format)},
				PrimaryKeys: config.PrimaryKeys, SchemaMode: "exact", StrictTypes: true,
			}, Options{}), counts{source: rows, target: rows})
		}
	}
}

const overlapTable = "id,v\n1,a\n"

func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRunNeverReplacesAnInput(t *testing.T) {
	const text = "source: {path: a b.csv}\ntarget: {path: added_rows.csv}\nprimary_keys: [id]\noutput_format: csv\n"
	files := map[string]string{"a b.csv": overlapTable, "added_rows.csv": overlapTable, "c.yaml": text, "here.yaml": text + "output_path: ."}
	inFolderWith(t, files)
	for role, change := range map[string]func(*Config, *Options){
		"the target":        func(c *Config, _ *Options) { c.OutputPath = "." },
		"the configuration": func(_ *Config, o *Options) { o.SaveBaseline = "c.yaml" },
		"the source": func(c *Config, o *Options) {
			c.Source.Path, o.SaveBaseline = "file://"+must(os.Getwd())+"/a%20b.csv", "a b.csv"
		},
	} {
		config, options := must(Load("c.yaml")), Options{}
		change(config, &options)
		_, err := Run(t.Context(), config, options)
		wantError[*ConfigError](t, err, role+"; give it a path of its own")
	}
	if found := must(Validate(t.Context(), "here.yaml", Options{}, ValidateOptions{})); found.Valid {
		t.Error("validate lets a result file replace the target")
	}
	for name, content := range files {
		if string(must(os.ReadFile(name))) != content {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestOutputPathTakesVariables(t *testing.T) {
	inFolderWith(t, map[string]string{
		"a.csv": overlapTable, "b.csv": overlapTable + "2,b\n",
		"c.yaml": "source: {path: a.csv}\ntarget: {path: b.csv}\nprimary_keys: [id]\noutput_path: out/${ROWDIFF_DAY}",
	})
	if found := must(Validate(t.Context(), "c.yaml", Options{}, ValidateOptions{})); found.Valid || !strings.Contains(found.Errors[0], "output_path uses the environment variable ROWDIFF_DAY") {
		t.Errorf("got %q", found.Errors)
	}
	t.Setenv("ROWDIFF_DAY", "monday")
	config := must(Load("c.yaml"))
	must(Run(t.Context(), config, Options{}))
	must(os.Stat("out/monday/added_rows.parquet"))
	if got := config.Conceal("out/monday"); got != "out/${ROWDIFF_DAY}" {
		t.Errorf("got %s", got)
	}
}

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
		got := run(Options{Baseline: path, SaveBaseline: path, Examples: 5}.Tuned(Tuning{ForceSpill: seed%2 == 0}))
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
		strings.Replace(good, `["id"]`, `["sku"]`, 1):                             `is for the primary_keys ["sku"]`,
		strings.Replace(good, `{"id": 1}`, `{"no": 1}`, 1):                        `at entry 1 of "added"`,
		strings.Replace(good, "columns", "colum", 1):                              `at entry 1 of "changed"`,
		strings.Replace(good, "added", "extra", 1):                                "unknown member",
		`{"version": 3, "tables": {}, ` + good[1:]:                                "has version 3",
		`{"version": "2", ` + good[1:]:                                            "its version",
		strings.Replace(good, `["v"]`, `["v"], "digest": {"v": "0f"}`, 1):         "16 hex digits",
		strings.Replace(good, `{"id": 1}`, `{"key": {"id": 1}, "digest": 1}`, 1):  "its digest",
		strings.Replace(good, `{"id": 1}`, `{"key": {"id": 1}, "digets": {}}`, 1): `at entry 1 of "added"`,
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

func saveBaseline(t *testing.T, config *Config) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "accepted.json")
	mustRun(t, config, Options{SaveBaseline: path})
	return path
}

func TestBaselineAcceptsOnlyTheValuesThatItSaw(t *testing.T) {
	const source, target = "id,total,note\n1,100.00,a\n2,5,gone\n", "id,total,note\n1,100.01,b\n3,7,\n"
	path := saveBaseline(t, csvFiles(t, source, target, "id"))
	for _, c := range []struct {
		old, new string
		want     counts
		columns  map[string]int64
	}{
		{"100.01", "100.010", counts{2, 2, 0, 0, 0}, nil},
		{"100.01", "100", counts{2, 2, 0, 0, 0}, nil},
		{"100.01", "999999", counts{2, 2, 0, 0, 1}, map[string]int64{"total": 1}},
		{"100.00", "0", counts{2, 2, 0, 0, 1}, map[string]int64{"total": 1}},
		{",b\n", ",\n", counts{2, 2, 0, 0, 1}, map[string]int64{"note": 1}},
		{"gone", "went", counts{2, 2, 0, 1, 0}, nil},
		{"3,7,", "3,8,", counts{2, 2, 1, 0, 0}, nil},
		{"3,7,", "3,,", counts{2, 2, 1, 0, 0}, nil},
		{"3,7,", `3,7,""`, counts{2, 2, 1, 0, 0}, nil},
	} {
		t.Run(c.new, func(t *testing.T) {
			got := mustRun(t, csvFiles(t, strings.Replace(source, c.old, c.new, 1), strings.Replace(target, c.old, c.new, 1), "id"), Options{Baseline: path})
			if wantCounts(t, got, c.want); !maps.Equal(got.ColumnMismatches, c.columns) {
				t.Errorf("the mismatches are %v", got.ColumnMismatches)
			}
		})
	}
}

// Users keep these files, so neither the layout nor a digest may change within a version.
func TestStoredBaselinesAcceptTheirRun(t *testing.T) {
	config := &Config{Source: Source{Path: "testdata/stored/old.csv"}, Target: Source{Path: "testdata/stored/new.csv"}, PrimaryKeys: []string{"region", "id"}}
	for _, name := range []string{"baseline-1.json", "baseline-2.json"} {
		got := mustRun(t, config, Options{Baseline: "testdata/stored/" + name})
		if wantCounts(t, got, counts{source: 4, target: 4}); got.AcceptedCount != 4 {
			t.Errorf("%s accepted %d rows", name, got.AcceptedCount)
		}
	}
	if saved := must(os.ReadFile(saveBaseline(t, config))); string(saved) != string(must(os.ReadFile("testdata/stored/baseline-2.json"))) {
		t.Errorf("saved\n%s", saved)
	}
}

func TestDigestsOutlastAChangeOfFormatOrderOrColumns(t *testing.T) {
	config := csvFiles(t, "a,b,total,paid,note\n1,x,1.50,true,p\n2,x,2,true,q\n", "a,b,total,paid,note\n1,x,1.75,FALSE,r\n3,x,1e3,false,s\n", "a", "b")
	path := saveBaseline(t, config)
	config.PrimaryKeys = []string{"b", "a"}
	config.Source.Path = writeFile(t, "old.ndjson", `{"note":"new","paid":true,"total":1.5,"b":"x","a":1}
{"note":"new","paid":true,"total":2.0,"b":"x","a":2}`)
	config.Target.Path = writeFile(t, "new.csv", "total,note,paid,a,b\n1000,newer,false,3,x\n1.750,newer,false,1,x\n")
	config.Rules = []Rule{{ColumnNames: []string{"total"}, CastTo: "Float64"}}
	wantCounts(t, mustRun(t, config, Options{Baseline: path}), counts{2, 2, 1, 1, 1})
	wantCounts(t, mustRun(t, config, Options{Baseline: path, Ignore: []string{"note"}}), counts{source: 2, target: 2})
}

func TestDigestOfANestedValue(t *testing.T) {
	files := func(target string) *Config {
		return &Config{
			Source: Source{Path: writeFile(t, "old.ndjson", `{"id":1,"v":{"a":0}}`)}, Target: Source{Path: writeFile(t, "new.ndjson", `{"id":1,"v":`+target+`}`)},
			PrimaryKeys: []string{"id"},
		}
	}
	path := saveBaseline(t, files(`{"a":1,"b":[[1],[2]]}`))
	for target, changed := range map[string]int64{`{"b":[[1.0],[2]],"a":1}`: 0, `{"a":1,"b":[[1,2],[]]}`: 1, `{"a":1,"c":[[1],[2]]}`: 1} {
		wantCounts(t, mustRun(t, files(target), Options{Baseline: path}), counts{1, 1, 0, 0, changed})
	}
}

func TestAMaskedColumnLeavesNoTraceInABaseline(t *testing.T) {
	var saved []string
	for _, secret := range []string{"p", "q"} {
		config := csvFiles(t, "id,ssn,v\n1,x,a\n", "id,ssn,v\n1,"+secret+",b\n2,"+secret+",c\n", "id")
		config.Rules = []Rule{{ColumnNames: []string{"ssn"}, Mask: true}}
		path := saveBaseline(t, config)
		wantCounts(t, mustRun(t, config, Options{Baseline: path}), counts{source: 1, target: 2})
		saved = append(saved, string(must(os.ReadFile(path))))
	}
	if saved[0] != saved[1] || !strings.Contains(saved[0], `"digest": {"v": `) {
		t.Errorf("saved %s", saved)
	}
}

func TestKeyColumnsMayBeCalledKeyAndDigest(t *testing.T) {
	for keys, bare := range map[string]string{"key": `{"key": 1}`, "digest,key": `{"key": 1, "digest": "a"}`} {
		config := csvFiles(t, "key,digest,v\n1,a,b\n2,a,b\n", "key,digest,v\n2,a,b\n", strings.Split(keys, ",")...)
		byHand := writeFile(t, "accepted.json", `{"primary_keys": ["`+strings.ReplaceAll(keys, ",", `","`)+`"], "removed": [`+bare+`]}`)
		for _, path := range []string{saveBaseline(t, config), byHand} {
			wantCounts(t, mustRun(t, config, Options{Baseline: path}), counts{source: 2, target: 1})
		}
	}
}

func TestALargeBaselineInAnyOrderFitsTheLowestLimit(t *testing.T) {
	const rows = 300_000
	var source, baseline strings.Builder
	for i := range rows {
		fmt.Fprintf(&source, "%d\n", i)
		fmt.Fprintf(&baseline, `,{"id": %d}`, 1+i*7919%rows)
	}
	config := csvFiles(t, "id\n-1\n"+source.String(), "id\n-1\n", "id")
	config.OutputPath, config.OutputFormat = t.TempDir(), "csv"
	path := writeFile(t, "accepted.json", `{"removed": [`+baseline.String()[1:]+`], "primary_keys": ["id"]}`)
	wantCounts(t, mustRun(t, config, Options{Baseline: path, MemoryLimit: MinMemoryLimit}), counts{rows + 1, 1, 0, 1, 0})
	wantFiles(t, config.OutputPath, map[string]string{"removed_rows.csv": "id\n0\n"})
}

func TestAWorkbookThatAPersonSavedOutlastsARunInAnotherFormat(t *testing.T) {
	config := csvFiles(t, "id,v\n1,a\n", "id,v\n1,b\n2,c\n", "id")
	config.OutputPath, config.OutputFormat = t.TempDir(), "xlsx"
	mustRun(t, config, Options{})
	saved, book := filepath.Join(config.OutputPath, "changed_rows.xlsx"), excelize.NewFile()
	if err := errors.Join(book.SetAppProps(&excelize.AppProperties{Application: "Microsoft Excel"}), book.SaveAs(saved)); err != nil {
		t.Fatal(err)
	}
	config.OutputFormat = "csv"
	mustRun(t, config, Options{})
	if left := must(filepath.Glob(filepath.Join(config.OutputPath, "*.xlsx"))); !slices.Equal(left, []string{saved}) {
		t.Errorf("the workbooks left are %v", left)
	}
}
