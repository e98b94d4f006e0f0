package rowdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/all"
	"github.com/rowdiff/rowdiff/connectors/file"
	"github.com/rowdiff/rowdiff/connectors/pushdown"
	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/spelling"
	"github.com/rowdiff/rowdiff/stream"
)

// session is a checked configuration with its two tables open.
type session struct {
	config   *Config
	options  Options
	settings *plan.Settings
	env      *connectors.Env
	folder   *spill.Folder
	tables   [2]connectors.Table
	progress *progress
	// pair is set for a pushdown, whose tables yield no rows.
	pair *pushdown.Pair
	// spelled holds how each side writes the columns whose text is read as a type, by name.
	spelled [2]map[string]*spelling.Choice
	// keyGuessed says that the settings' keys were picked from the first rows.
	keyGuessed bool
}

// withSession opens a session for use, and leaves nothing behind on any way out.
func withSession(ctx context.Context, config *Config, options Options, use func(*session) error) (err error) {
	s, err := newSession(config, options)
	if err != nil {
		return err
	}
	s.progress = startProgress(options.Progress)
	defer func() {
		s.progress.stop()
		err = s.withoutMasked(outward(ctx, cmp.Or(err, s.close())))
	}()
	if err := s.bothSides(ctx, s.open(&file.Pipes{Stdin: cmp.Or[io.Reader](options.Stdin, os.Stdin)})); err != nil {
		return err
	}
	for _, side := range stream.Sides() {
		if info := s.tables[side].Info(); len(info.Fields) == 0 && !info.Partial {
			s.tables[side] = connectors.Blank(s.tables[side], s.tables[side.Other()])
		}
	}
	// A run that cannot start again must know a file's types for sure before it begins.
	if options.Emit != nil || s.tables[stream.Source].Info().Once || s.tables[stream.Target].Info().Once {
		if err := s.survey(ctx); err != nil {
			return err
		}
	}
	if s.keyGuessed = len(s.settings.Keys) == 0 && s.settings.PairBy == plan.ByKey; s.keyGuessed {
		s.settings.Keys, err = s.guessKey(ctx)
		if _, late := errors.AsType[*connectors.LateValue](err); late && s.canLearn() {
			if err = s.survey(ctx); err == nil {
				s.settings.Keys, err = s.guessKey(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
	return use(s)
}

func newSession(config *Config, options Options) (*session, error) {
	c := &checker{places: config.places}
	s := &session{config: config, options: options, settings: c.settings(config)}
	s.settings.Ignore, s.settings.AnyShape = options.Ignore, options.anyShape
	c.oneOf("the format to emit", options.EmitFormat, names(all.Streams())...)
	if c.required(config, options.GuessKey); len(c.problems) > 0 {
		return nil, c.problems[0]
	}
	budget := stream.Budget{Limit: options.MemoryLimit}
	if budget.Limit == 0 {
		budget.Limit = DefaultMemoryLimit()
	}
	if budget.Limit < MinMemoryLimit {
		return nil, &ConfigError{Cause: fmt.Sprintf("a memory limit of %s is too low", stream.Size(budget.Limit)), Fix: "allow at least 128MiB"}
	}
	budget, err := budget.Lending(config.embeddedEngines())
	if err != nil {
		return nil, err
	}
	if s.folder, err = spill.NewFolder(options.SpillDir); err != nil {
		return nil, err
	}
	threads := min(cmp.Or(max(0, options.Threads), runtime.GOMAXPROCS(0)), budget.Threads())
	s.env = &connectors.Env{
		Pool: stream.NewPool(budget.Data()), Budget: budget, Threads: threads, BatchScale: budget.BatchScale(threads), BatchRows: options.batchRows,
		KeepEmptyRows: s.settings.PairBy != plan.ByKey, TempFile: s.folder.TempFile, Log: cmp.Or(options.Logger, slog.New(slog.DiscardHandler)),
	}
	s.env.PermitHost = options.PermitHost
	if s.settings.MasksAny() {
		s.env.Log = slog.New(aboveDebug{s.env.Log.Handler()})
	}
	s.env.Log.Info("starting", "memory_limit", stream.Size(budget.Limit), "threads", s.env.Threads)
	return s, nil
}

// bothSides works on the two sides at once, since two pipes may have one writer. If
// both fail by themselves, the error is the source's.
func (s *session) bothSides(ctx context.Context, work func(context.Context, stream.Side) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var failures [2]error
	for _, side := range stream.Sides() {
		group.Go(func() error {
			failures[side] = work(ctx, side)
			return failures[side]
		})
	}
	first := group.Wait()
	if errors.Is(failures[stream.Source], context.Canceled) {
		return first
	}
	return cmp.Or(failures[stream.Source], first)
}

func (s *session) close() (err error) {
	for _, table := range s.tables {
		if table != nil {
			_ = table.Close() // It was only read, and to its end if the run succeeded.
		}
	}
	if err = s.folder.Close(); s.options.leaked != nil {
		*s.options.leaked = s.env.Pool.InUse()
	}
	return err
}

// canLearn reports whether a survey could change some column's type.
func (s *session) canLearn() bool {
	for _, table := range s.tables {
		if info := table.Info(); info.Partial && !info.Once {
			return true
		}
	}
	return false
}

func (s *session) survey(ctx context.Context) error {
	s.progress.begin("typing")
	return s.bothSides(ctx, func(ctx context.Context, side stream.Side) error { return connectors.Survey(ctx, s.tables[side]) })
}

func (s *session) schemas() (schemas [2]plan.Schema) {
	for side, table := range s.tables {
		info := table.Info()
		schemas[side] = plan.Schema{Name: info.Name, Format: info.Format, Notes: info.Notes, Fields: info.Fields, Fixed: info.Once && info.Partial, Spelled: s.spelled[side]}
	}
	return schemas
}

// retrying makes the plan and calls run. Types taken from the first rows of a file may
// prove wrong, or be why the plan is refused: then it scans for them, and starts again.
func (s *session) retrying(ctx context.Context, run func(*pipeline) error) error {
	attempt := func() error {
		if err := s.learnSpellings(ctx); err != nil {
			return err
		}
		p, err := plan.Resolve(s.settings, s.schemas())
		if err != nil {
			return err
		}
		return run(&pipeline{session: s, plan: p})
	}
	canLearn, err := s.canLearn(), attempt()
	var late *connectors.LateValue
	var refusal *plan.TypeError
	var misfit *ConfigError
	mayGrow := s.tables[stream.Source].Info().MayGrow || s.tables[stream.Target].Info().MayGrow
	if doubtful := errors.As(err, &late) || errors.As(err, &refusal) || mayGrow && errors.As(err, &misfit); !doubtful || !canLearn {
		return err
	}
	s.env.Log.Info("the first rows did not settle the column types; scanning for them")
	if err := s.survey(ctx); err != nil {
		return err
	}
	return attempt()
}
