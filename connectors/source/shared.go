package source

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// Shared is what any number of runs can use together: the memory, the spill folder, and the ways to reach their sources.
type Shared struct {
	Budget stream.Budget
	Pool   *stream.Pool
	Folder *spill.Folder
	// Threads is the most workers that a stage may have.
	Threads int
	Log     *slog.Logger
	// Permit and PermitHost, if set, bound the files that may be read and the hosts that may be connected to.
	Permit     func(path string) error
	PermitHost func(host, port string) bool
	// Stdin is what the path "-" reads.
	Stdin io.Reader
}

// Start divides the memory limit, of which some embedded databases get a share, and prepares a spill
// folder inside another. The caller has set Budget.Limit and the fields from Threads on, and closes the Folder.
func (s *Shared) Start(engines int, spillDir string) (err error) {
	if s.Budget.Limit < stream.MinLimit {
		return &stream.ConfigError{Cause: fmt.Sprintf("a memory limit of %s is too low", stream.Size(s.Budget.Limit)), Fix: "allow at least 128MiB"}
	}
	if s.Budget, err = s.Budget.Lending(engines); err != nil {
		return err
	}
	if s.Folder, err = spill.NewFolder(spillDir); err != nil {
		return err
	}
	s.Pool, s.Threads = stream.NewPool(s.Budget.Data()), min(s.Threads, s.Budget.Threads())
	s.Log.Info("starting", "memory_limit", stream.Size(s.Budget.Limit), "threads", s.Threads)
	return nil
}

// NewEnv returns what one run lends to its readers.
func (s *Shared) NewEnv(compiled *plan.Settings) *connectors.Env {
	env := &connectors.Env{
		Pool: s.Pool, Budget: s.Budget, Threads: s.Threads, BatchScale: s.Budget.BatchScale(s.Threads),
		KeepEmptyRows: compiled.PairBy != plan.ByKey, PermitHost: s.PermitHost, TempFile: s.Folder.TempFile, Log: s.Log,
	}
	if compiled.MasksAny() {
		env.Log = slog.New(aboveDebug{s.Log.Handler()})
	}
	return env
}

// aboveDebug drops the log lines that name single files or quote a driver.
type aboveDebug struct{ slog.Handler }

func (h aboveDebug) Enabled(ctx context.Context, level slog.Level) bool {
	return level > slog.LevelDebug && h.Handler.Enabled(ctx, level)
}
