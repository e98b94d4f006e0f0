package source

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format"
	"github.com/rowdiff/rowdiff/connectors/storage/file"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/settings"
)

// SetOption sets a reader option, or the format, from a value as it is typed on a command line.
// The value is YAML, except that text needs no quotes. The error is a *ConfigError.
func (s *Source) SetOption(name, value string) error {
	names := append([]string{"format"}, settings.Keys(reflect.TypeFor[connectors.FileOptions]())...)
	c := settings.NewChecker(settings.Origin{})
	switch {
	case slices.Contains(connectors.OptionsBlock().Idle, name):
		return nil
	case !slices.Contains(names, name):
		return &stream.ConfigError{Cause: fmt.Sprintf("there is no reader option %q", name), Fix: "the nearest is " + stream.Nearest(name, names)}
	case !s.takesOption(name):
		return &stream.ConfigError{Cause: fmt.Sprintf("%s does not apply to a side of type %s", name, s.Type), Fix: "remove it"}
	case name == "format" && value == "":
		return settings.NoValue(name)
	case name == "format":
		s.Format = value
		c.OneOf(name, value, s.kind().formats)
		return c.Err()
	}
	given, err := settings.ParseArgument[connectors.FileOptions](name, value)
	if err != nil {
		return err
	}
	alone := *given
	alone.QuoteChar = cmp.Or(given.QuoteChar, new("")) // The run checks the options against each other.
	if connectors.CheckOptions(c, &alone); c.Err() != nil {
		return c.Err()
	}
	if !s.kind().takes("options") {
		s.StorageOptions = given.StorageOptions
		return nil
	}
	settings.Copy(&s.Options, given, name)
	s.shared = slices.DeleteFunc(slices.Clone(s.shared), func(other string) bool { return other == name })
	return nil
}

// SetOption sets a reader option on each side that takes it.
func (p Pair) SetOption(name, value string) error {
	both := p.Sides
	sides := slices.DeleteFunc(both[:], func(s *Source) bool { return !s.takesOption(name) })
	switch {
	case len(sides) == 0:
		return p.Sides[stream.Source].SetOption(name, value)
	case len(sides) == 1 && (name == "n_rows" || name == "columns"):
		return &stream.ConfigError{Cause: name + " applies only to files, so the two sides would be cut differently", Fix: "set it on one side if that is meant"}
	case len(sides) == 2 && name == "format":
		// Where one suffix tells its format and the other does not, the other is meant.
		if unknown := slices.DeleteFunc(slices.Clone(sides), (*Source).suffixTellsFormat); len(unknown) == 1 {
			sides = unknown
		}
	}
	for _, side := range sides {
		if err := side.SetOption(name, value); err != nil {
			return err
		}
		if slices.Contains(side.Options.Set(), name) && anyTakes(format.Names(), name) {
			side.shared = append(side.shared, name)
		}
	}
	return nil
}

func (s *Source) takesOption(name string) bool {
	return s.kind().takes("options") || name == "storage_options" && s.kind().takes(name)
}

func (s *Source) suffixTellsFormat() bool {
	name, _ := file.Misfits(&file.Spec{Path: s.Path, Options: &connectors.FileOptions{}, Formats: format.All()})
	return name != ""
}

// formats returns those that a file source may be in. Each also accepts the options that the
// source shares with the other side, and is read without those that it has no use for.
func (s *Source) formats() []connectors.Format {
	formats := format.All()
	for i, f := range formats {
		unused := slices.DeleteFunc(slices.Clone(s.shared), func(name string) bool { return slices.Contains(f.Options, name) })
		if len(unused) == 0 {
			continue
		}
		formats[i].Options = slices.Concat(f.Options, unused)
		formats[i].Open = func(ctx context.Context, in connectors.Input, options *connectors.FileOptions, env *connectors.Env) (connectors.Table, error) {
			return f.Open(ctx, in, without(options, unused), env)
		}
	}
	return formats
}

func without(options *connectors.FileOptions, names []string) *connectors.FileOptions {
	rest := *options
	for _, name := range names {
		settings.Copy(&rest, &connectors.FileOptions{}, name)
	}
	return &rest
}

// checkShared refuses an option that was set for both sides, once they are open, if neither took it.
func (p Pair) checkShared(formats [2]string) error {
	for _, option := range slices.Concat(p.Sides[stream.Source].shared, p.Sides[stream.Target].shared) {
		taken := false
		for side, s := range p.Sides { // A folder may hold several formats.
			taken = taken || slices.Contains(s.Options.Set(), option) && anyTakes(strings.Fields(formats[side]), option)
		}
		if !taken {
			return &stream.ConfigError{
				Cause: fmt.Sprintf("the option %s applies to neither side, which are read as %s and %s", option, formats[stream.Source], formats[stream.Target]),
				Fix:   "remove the option, or set format",
			}
		}
	}
	return nil
}

// anyTakes reports whether an option belongs to one of some formats, and is not one that all take.
func anyTakes(formats []string, option string) bool {
	return slices.ContainsFunc(formats, func(name string) bool { return format.Takes(name, option) })
}
