package rowdiff

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/source"
	"github.com/rowdiff/rowdiff/connectors/source/tables"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/settings"
)

// ValidateOptions are the choices of one validation. The zero value is usable.
type ValidateOptions struct {
	// Schemas also reads each side's columns, and checks the keys and rules against them.
	Schemas bool
	// AllowMissingEnv makes an unset variable a warning, and reads it as its own name.
	AllowMissingEnv bool
	// Vet, if set, is asked about each key that the file has, known or not, before any source
	// is opened. A key is a path such as source.options.separator, and fromEnv says that its
	// value came from the environment. Each error is one more problem.
	Vet func(config *Config, key string, fromEnv bool) *ConfigError
}

// Validation is what would stop a run. As JSON it is what validate --json prints.
// Its messages hold no variable's value and no storage option.
type Validation struct {
	// Config is the path of the configuration.
	Config string `json:"config"`
	// Valid says that there are no errors.
	Valid    bool     `json:"valid"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`

	// Problems are the errors and the warnings together, in the order of the file.
	Problems []Problem `json:"-"`
	// Loaded is as much of the configuration as could be read. It can be run if Valid.
	Loaded *Config `json:"-"`
}

// Problem is one error or warning.
type Problem struct {
	Message string
	Warning bool
	// Err is what Message was made from. It may hold a variable's value.
	Err error
	// FromSource says that it came of reading a source, and so may quote one.
	FromSource bool

	line int
}

// Validate lists every problem of the configuration at path. Unless it is asked for the
// schemas, it opens no source and connects to nothing. It fails only if ctx ends.
func Validate(ctx context.Context, path string, options Options, asked ValidateOptions) (*Validation, error) {
	v := &Validation{Config: path, Errors: []string{}, Warnings: []string{}, Loaded: &Config{}}
	if text, err := settings.ReadFile(path); err != nil {
		v.add(Problem{Err: err}, "")
	} else {
		v.checkText(text, asked)
		v.checkLimits(&options)
	}
	switch {
	case !asked.Schemas:
	case slices.ContainsFunc(v.Problems, func(p Problem) bool { return !p.Warning }):
		v.add(Problem{Warning: true, Err: &ConfigError{Cause: "the columns were not checked", Fix: "correct the errors first"}}, "")
	default:
		v.checkSchemas(ctx, options)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	slices.SortStableFunc(v.Problems, func(a, b Problem) int { return cmp.Compare(a.line, b.line) })
	for _, p := range v.Problems {
		if p.Warning {
			v.Warnings = append(v.Warnings, p.Message)
		} else {
			v.Errors = append(v.Errors, p.Message)
		}
	}
	v.Valid = len(v.Errors) == 0
	return v, nil
}

// add files a problem under its own line, else under that of a setting, else last.
func (v *Validation) add(p Problem, setting string) {
	if p.Message, p.line = p.Err.Error(), math.MaxInt; p.FromSource {
		p.Message = v.Loaded.Conceal(p.Message)
	}
	places := []string{v.Loaded.origin.Line(setting)}
	if own := (*ConfigError)(nil); errors.As(p.Err, &own) {
		places = append(places, own.Place)
	}
	for _, place := range places {
		if line, err := strconv.Atoi(strings.TrimPrefix(place, v.Config+":")); err == nil {
			p.line = line
		}
	}
	// A faulty anchor is met once for each alias.
	if !slices.ContainsFunc(v.Problems, func(other Problem) bool { return other.Message == p.Message }) {
		v.Problems = append(v.Problems, p)
	}
}

func (v *Validation) checkText(text []byte, asked ValidateOptions) {
	config, compiled, check := parse(settings.File{Name: v.Config, Text: text, AllowUnset: asked.AllowMissingEnv})
	v.Loaded = config
	config.checkComplete(check, false)
	config.sources().Foresee(check, compiled)
	if asked.Vet != nil {
		for _, key := range config.origin.Paths() {
			if refusal := asked.Vet(config, key, config.origin.FromEnv(key)); refusal != nil {
				refusal.Place = config.origin.Line(key)
				v.add(Problem{Err: refusal}, "")
			}
		}
	}
	for _, problem := range check.Problems {
		v.add(Problem{Err: problem}, "")
	}
	for _, warning := range check.Warnings {
		v.add(Problem{Err: warning, Warning: true}, "")
	}
}

// checkLimits finds the hosts and the outputs that a run would refuse. A side that has an
// error already may not name its host or its path rightly, so it waits until there is none.
func (v *Validation) checkLimits(options *Options) {
	if slices.ContainsFunc(v.Problems, func(p Problem) bool { return !p.Warning }) {
		return
	}
	if err := CheckOutputs(v.Loaded, *options); err != nil {
		v.add(Problem{Err: source.Placed(err, v.Loaded.origin.Place("output_path")), FromSource: true}, "")
	}
	for _, side := range stream.Sides() {
		if err := v.Loaded.sources().CheckHosts(side, options.PermitHost, options.Permit); err != nil && !v.Loaded.origin.Unknown(side.String()) {
			v.add(Problem{Err: err}, "")
		}
	}
}

func (v *Validation) checkSchemas(ctx context.Context, options Options) {
	err := withSession(ctx, v.Loaded, options, func(s *session) error {
		// One side's failure must not cancel the other, whose own is wanted too.
		var failures [2]error
		_ = s.open(ctx, func(ctx context.Context, open func(context.Context, stream.Side) error) error {
			return tables.BothSides(ctx, func(ctx context.Context, side stream.Side) error {
				failures[side] = open(ctx, side)
				return nil
			})
		})
		for _, side := range stream.Sides() {
			v.addFromSource(s.outward(ctx, failures[side]), side.String())
		}
		if cmp.Or(failures[:]...) == nil {
			return v.review(ctx, s)
		}
		return nil
	})
	v.addFromSource(err, "")
}

func (v *Validation) addFromSource(err error, setting string) {
	if err != nil {
		v.add(Problem{Err: err, FromSource: true}, setting)
	}
}

// review checks the settings against the open tables.
func (v *Validation) review(ctx context.Context, s *session) error {
	found, err := s.Review(ctx)
	if err != nil {
		return err
	}
	if resolved, err := plan.Resolve(s.Settings, s.Schemas()); err == nil && s.pushdown != nil {
		_, refusals := s.compileSQL(resolved)
		for _, refusal := range refusals {
			found.Errors = append(found.Errors, refusal)
		}
	}
	for _, err := range found.Errors {
		v.addFromSource(s.outward(ctx, err), "")
	}
	for _, unused := range found.Unused {
		v.add(Problem{Err: unused, Warning: true, FromSource: true}, "")
	}
	for _, sentence := range found.Warnings {
		v.add(Problem{Err: &ConfigError{Cause: sentence}, Warning: true, FromSource: true}, "")
	}
	return nil
}
