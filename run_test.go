package rowdiff_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	. "github.com/rowdiff/rowdiff"
	"go.uber.org/goleak"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// hangGuard is far longer than any run here takes.
const hangGuard = time.Minute

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func csvFiles(t *testing.T, source, target string, keys ...string) *Config {
	t.Helper()
	return &Config{
		Source: Source{Path: writeFile(t, "old.csv", source)}, Target: Source{Path: writeFile(t, "new.csv", target)},
		PrimaryKeys: keys,
	}
}

// runChecked is Run, and fails the test if a goroutine, a buffer or a file outlives it.
func runChecked(t *testing.T, config *Config, options Options) (*Result, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangGuard)
	defer cancel()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var leaked int64
	options.Tuning().Leaked, options.SpillDir = &leaked, t.TempDir()
	result, err := Run(ctx, config, options)
	if leaked != 0 {
		t.Errorf("%d bytes were not returned to the pool", leaked)
	}
	if left := must(os.ReadDir(options.SpillDir)); len(left) > 0 {
		t.Errorf("the spill folder still holds %v", left)
	}
	descriptors, _ := filepath.Glob("/proc/self/fd/*") // There are none to see outside Linux.
	for _, descriptor := range descriptors {
		if path, _ := os.Readlink(descriptor); strings.HasPrefix(path, filepath.Dir(options.SpillDir)) {
			t.Errorf("%s is still open", path)
		}
	}
	return result, err
}

func mustRun(t *testing.T, config *Config, options Options) *Result {
	t.Helper()
	result, err := runChecked(t, config, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantError fails unless err is an E whose message has every phrase.
func wantError[E error](t *testing.T, err error, phrases ...string) {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got %T (%v), want a %T", err, err, typed)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q lacks %q", err, phrase)
		}
	}
}

type counts struct{ source, target, added, removed, changed int64 }

func wantCounts(t *testing.T, r *Result, want counts) {
	t.Helper()
	if got := (counts{r.TotalRowsSource, r.TotalRowsTarget, r.AddedCount, r.RemovedCount, r.ChangedCount}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if perfect := want.added+want.removed+want.changed == 0; r.IsPerfectMatch != perfect {
		t.Errorf("IsPerfectMatch is %v with %+v", r.IsPerfectMatch, want)
	}
}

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
	const sampled = 10_000
	var lines strings.Builder
	for id := range sampled + 1 {
		fmt.Fprintln(&lines, id)
	}
	table := "id\n" + lines.String()
	config := csvFiles(t, "", table)
	config.Source.Path = "-"
	wantCounts(t, mustRun(t, config, Options{GuessKey: true, Stdin: strings.NewReader(table)}), counts{source: sampled + 1, target: sampled + 1})
	_, err := runChecked(t, config, Options{GuessKey: true, Stdin: strings.NewReader(table + "5\n")})
	wantError[*DataIntegrityError](t, err, "source", "more than once: 5")
}

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got != string(must(os.ReadFile(path))) {
		t.Errorf("this differs from %s, which -update rewrites:\n%s", path, got)
	}
}

func TestReportIgnoresTuning(t *testing.T) {
	for name, options := range map[string]Options{
		"defaults":     {},
		"one thread":   {Threads: 1, MemoryLimit: MinMemoryLimit},
		"tiny batches": Options{Threads: 7}.Tuned(Tuning{BatchRows: 1}),
		"forced spill": Options{}.Tuned(Tuning{BatchRows: 2, ForceSpill: true}),
	} {
		t.Run(name, func(t *testing.T) {
			options.Examples = 10
			r := mustRun(t, must(Load("testdata/report/rowdiff.yaml")), options)
			if spilled := r.Stats.SpilledBytes > 0; spilled != options.Tuning().ForceSpill {
				t.Errorf("%d bytes were spilled", r.Stats.SpilledBytes)
			}
			got := r.ReportSummary + "\n"
			for _, example := range r.Examples {
				got += fmt.Sprintln(example)
			}
			r.Stats, r.ReportSummary = Stats{}, ""
			got += "\n" + string(must(json.MarshalIndent(r, "", "  "))) + "\n"
			golden(t, "testdata/report/report.golden", got)
		})
	}
}

// feed is a record reader with no buffer: its writer waits until each record is asked for.
type feed struct {
	records chan arrow.Record
	current arrow.Record
	// failure is what Err returns once the records have ended.
	failure error
}

func newFeed() *feed { return &feed{records: make(chan arrow.Record)} }

func (*feed) Retain()  {}
func (*feed) Release() {}

func (*feed) Schema() *arrow.Schema {
	return arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "v", Type: arrow.BinaryTypes.String}}, nil)
}

func (f *feed) Next() (more bool) {
	f.current, more = <-f.records
	return more
}

func (f *feed) Record() arrow.Record { return f.current }

func (f *feed) Err() error {
	if f.current != nil {
		return nil
	}
	return f.failure
}

// send writes the ids from one up to another, in records of 100 rows.
func (f *feed) send(t *testing.T, from, to int) {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, f.Schema())
	for id := from; id < to; id++ {
		builder.Field(0).(*array.Int64Builder).Append(int64(id))
		builder.Field(1).(*array.StringBuilder).Append(strings.Repeat("v", id%7))
		if id%100 == 99 || id == to-1 {
			select {
			case f.records <- builder.NewRecord():
			case <-t.Context().Done():
				return
			}
		}
	}
}

func TestTwoRecordReadersMayShareAWriter(t *testing.T) {
	const rows = 12_000
	id := []string{"id"}
	for name, c := range map[string]struct {
		first, turn int
		keys        []string
	}{
		"source first": {0, rows, id}, "target first": {1, rows, id}, "in short turns": {0, 100, id}, "in long turns": {1, 3000, id},
		"with a key to pick": {0, rows, nil},
	} {
		t.Run(name, func(t *testing.T) {
			feeds := [2]*feed{newFeed(), newFeed()}
			go func() {
				for from := 0; from < rows; from += c.turn {
					for _, side := range []int{c.first, 1 - c.first} {
						feeds[side].send(t, from+side, from+side+c.turn)
					}
				}
				close(feeds[c.first].records)
				close(feeds[1-c.first].records)
			}()
			config := &Config{Source: Source{Records: feeds[0]}, Target: Source{Records: feeds[1]}, PrimaryKeys: c.keys}
			wantCounts(t, mustRun(t, config, Options{GuessKey: true}), counts{source: rows, target: rows, added: 1, removed: 1})
		})
	}
}

func TestRecordReaderThatFailsAtItsEndGivesNoVerdict(t *testing.T) {
	broken := newFeed()
	broken.failure = errors.New("connection lost")
	go func() {
		broken.send(t, 0, 1)
		close(broken.records)
	}()
	config := csvFiles(t, "id,v\n0,\"\"\n", "", "id")
	config.Target = Source{Records: broken}
	_, err := runChecked(t, config, Options{})
	if wantError[*ConnectorError](t, err, "the target's records"); !errors.Is(err, broken.failure) {
		t.Errorf("%v does not wrap the reader's error", err)
	}
}

func TestDownloadsGiveTheResultOfTheFiles(t *testing.T) {
	config := must(Load("examples/orders/rowdiff.yaml"))
	want := mustRun(t, config, Options{})
	for _, ranges := range []bool{true, false} {
		files := http.FileServer(http.Dir("examples/orders"))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("ETag", `"1"`); !ranges {
				r.Header.Del("Range")
			}
			files.ServeHTTP(w, r)
		}))
		config.Source.Path, config.Target.Path = server.URL+"/legacy.csv?signature=hush", server.URL+"/warehouse.parquet?signature=hush"
		got, err := Run(t.Context(), config, Options{SpillDir: t.TempDir()})
		if server.Close(); err != nil {
			t.Fatal(err)
		}
		wantCounts(t, got, counts{want.TotalRowsSource, want.TotalRowsTarget, want.AddedCount, want.RemovedCount, want.ChangedCount})
		if strings.Contains(got.ReportSummary+got.SourceName+got.TargetName, "hush") {
			t.Errorf("the query is in the report:\n%s", got.ReportSummary)
		}
	}
}

func TestManyPartitionedFilesAreOneTable(t *testing.T) {
	const files = 1200
	folder, flat := filepath.Join(t.TempDir(), "year=2025"), "id,day,year\n"
	for id := range files {
		path := filepath.Join(folder, fmt.Sprintf("day=%d", id%30), fmt.Sprintf("part-%d.csv", id))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, fmt.Appendf(nil, "id\n%d\n", id), 0o600); err != nil {
			t.Fatal(err)
		}
		flat += fmt.Sprintf("%d,%d,2025\n", id, id%30)
	}
	config := csvFiles(t, "", flat, "id")
	config.Source.Path = folder
	for missing, option := range map[string]*bool{"year": nil, "": new(true), "day year": new(false)} {
		config.Source.Options.HivePartitioning = option
		got := mustRun(t, config, Options{})
		if wantCounts(t, got, counts{files, files, 0, 0, 0}); strings.Join(got.ColumnsOnlyInTarget, " ") != missing {
			t.Errorf("only the target has %q, want %q", got.ColumnsOnlyInTarget, missing)
		}
	}
}

// wantAdviceThatWorks fails unless the lowest limit is refused, and the run finishes under the advised one.
func wantAdviceThatWorks(t *testing.T, config *Config, options Options, want counts, phrase string) {
	t.Helper()
	options.MemoryLimit = MinMemoryLimit
	_, err := runChecked(t, config, options)
	wantError[*ConnectorError](t, err, phrase, "--memory-limit to at least")
	options.MemoryLimit = must(strconv.ParseInt(regexp.MustCompile(`at least (\d+)MiB`).FindStringSubmatch(err.Error())[1], 10, 64)) << 20
	wantCounts(t, mustRun(t, config, options), want)
}

func TestALargeRowIsRefusedWithALimitThatHoldsIt(t *testing.T) {
	files := func(size int, keys ...string) *Config {
		cell := strings.Repeat("x", size)
		return csvFiles(t, "id,v\n1,a"+cell+"\n", "id,v\n1,b"+cell+"\n", keys...)
	}
	changed, replaced := counts{1, 1, 0, 0, 1}, counts{1, 1, 1, 1, 0}
	wantAdviceThatWorks(t, files(15e6, "id"), Options{Emit: io.Discard}, changed, "a row")
	wantAdviceThatWorks(t, files(15e6, "v"), Options{}, replaced, "a row")

	config := files(20e6, "id")
	config.OutputPath, config.DuplicateKeys = t.TempDir(), "pair"
	wantAdviceThatWorks(t, config, Options{Emit: io.Discard}, changed, "a row")

	config = files(15e6)
	config.PairBy = "content"
	path := filepath.Join(t.TempDir(), "accepted.json")
	wantAdviceThatWorks(t, config, Options{SaveBaseline: path}, replaced, "a row")
	wantAdviceThatWorks(t, config, Options{Baseline: path}, counts{source: 1, target: 1}, "an entry of the baseline")
}

func TestAWideTableIsRefusedWithALimitThatHoldsIt(t *testing.T) {
	const columns = 15_000
	var header strings.Builder
	for i := range columns {
		fmt.Fprintf(&header, ",c%d", i)
	}
	config := csvFiles(t, "id"+header.String()+"\n1"+strings.Repeat(",1", columns)+"\n", "id"+header.String()+"\n1"+strings.Repeat(",2", columns)+"\n", "id")
	wantAdviceThatWorks(t, config, Options{Threads: 64}, counts{1, 1, 0, 0, 1}, "15,001 columns")
	config.OutputPath = t.TempDir()
	wantAdviceThatWorks(t, config, Options{Emit: io.Discard}, counts{1, 1, 0, 0, 1}, "15,001 columns")
}
