package rowdiff

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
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
	options.leaked, options.SpillDir = &leaked, t.TempDir()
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
