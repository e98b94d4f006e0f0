package rowdiff

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

// proposeChecked calls Crosswalk or Suggest, and fails the test if a goroutine, a buffer or a file outlives it.
func proposeChecked[O, P any](t *testing.T, propose func(context.Context, *Config, Options, O) ([]P, error), config *Config, options Options, own O) ([]P, error) {
	t.Helper()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var leaked int64
	options.leaked, options.SpillDir = &leaked, t.TempDir()
	proposals, err := propose(t.Context(), config, options, own)
	if left := must(os.ReadDir(options.SpillDir)); leaked != 0 || len(left) > 0 {
		t.Errorf("left %d bytes of the pool, and %v in the spill folder", leaked, left)
	}
	return proposals, err
}

func proposalTunings() []Options {
	return []Options{{Threads: 1}, {Threads: 3, batchRows: 7, forceSpill: true}}
}

func TestProposalsWriteNothingAndAreNeverNull(t *testing.T) {
	config := csvFiles(t, "id,v\n1,a\n", "id,v\n1,b\n", "id")
	config.OutputPath = filepath.Join(t.TempDir(), "out")
	var emitted strings.Builder
	options := Options{Emit: &emitted, SaveBaseline: config.OutputPath}
	maps := must(json.Marshal(must(proposeChecked(t, Crosswalk, config, options, CrosswalkOptions{}))))
	rules := must(json.Marshal(must(proposeChecked(t, Suggest, config, options, SuggestOptions{}))))
	if _, err := os.Stat(config.OutputPath); err == nil || emitted.Len() > 0 || string(maps)+string(rules) != "[][]" {
		t.Errorf("got %s and %s, emitted %q, and the output's error is %v", maps, rules, &emitted, err)
	}
}

func TestProposalsRefuseWhatTheyCannotDo(t *testing.T) {
	config := csvFiles(t, "id,v\n1,a\n1,a\n", "id,v\n1,b\n", "id")
	for _, floors := range []CrosswalkOptions{{MinConfidence: 0.5}, {MinSupport: -1}, {SampleFraction: 2}} {
		_, err := proposeChecked(t, Crosswalk, config, Options{}, floors)
		wantError[*ConfigError](t, err, "cannot be")
	}
	_, err := proposeChecked(t, Suggest, config, Options{}, SuggestOptions{MaxShare: -1})
	wantError[*ConfigError](t, err, "cannot be")
	_, err = proposeChecked(t, Crosswalk, config, Options{}, CrosswalkOptions{})
	wantError[*DataIntegrityError](t, err, "not unique")

	config.PairBy = "content"
	_, err = proposeChecked(t, Suggest, config, Options{}, SuggestOptions{})
	wantError[*ConfigError](t, err, "pair by key or position")

	config = csvFiles(t, "id,v\n3,x\n2,y\n", "id,v\n3,1\n2,1\n", "id")
	config.Rules = []Rule{{Pattern: "v", CastTo: "Int64"}}
	_, err = proposeChecked(t, Suggest, config, Options{}, SuggestOptions{})
	wantError[*DataIntegrityError](t, err, "source at id=2", `"y"`)
}

func TestSuggestFailsIfItCannotSpill(t *testing.T) {
	config, folder := csvFiles(t, "id,v\n1,a\n", "id,v\n1,A\n", "id"), t.TempDir()
	// The first line of the log comes after the folder has been checked.
	remove := slog.New(slog.NewTextHandler(writerFunc(func() error { return os.RemoveAll(folder) }), nil))
	_, err := Suggest(t.Context(), config, Options{SpillDir: folder, Logger: remove}, SuggestOptions{})
	wantError[*ConnectorError](t, err, folder)
}
