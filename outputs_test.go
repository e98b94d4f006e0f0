package rowdiff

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

	"github.com/rowdiff/rowdiff/connectors/all"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/join"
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
	for i, options := range []Options{{}, {batchRows: 7, Threads: 3}, {batchRows: 50, forceSpill: true}} {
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
		_, err := runChecked(t, config, Options{Threads: threads, MemoryLimit: 1 << 30, SaveBaseline: baseline, taken: &taken[i]})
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
	want := map[string]string{"notes.txt": "", "changed_rows.xlsx": "", "removed_rows.csv": "id\n1\n"}
	earlier := map[string]string{"added_rows.parquet": "", "changed_rows_pks_only.ndjson": "", "changed_rows_sample.csv": "", ".rowdiff-draft-KILLED": "", ".rowdiff-lock": ""}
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
	for _, format := range names(all.Files()) {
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
