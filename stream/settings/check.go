package settings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

// Checker gathers the problems of some settings. Its methods take paths within the block that it is at.
type Checker struct {
	*Findings
	at string
}

// Findings are what the checkers of one configuration have found.
type Findings struct {
	Origin             Origin
	Problems, Warnings []*stream.ConfigError
	// Parsing says that the settings are exactly those of the file, and that a caller may still add to them.
	Parsing bool
	// failed holds the paths of the problems.
	failed []string
}

// NewChecker returns a checker that is at the top of a configuration.
func NewChecker(origin Origin) Checker { return Checker{Findings: &Findings{Origin: origin}} }

// Err returns the first problem, if there is one.
func (f *Findings) Err() error {
	if len(f.Problems) > 0 {
		return f.Problems[0]
	}
	return nil
}

// In returns a checker that is at a block within this one's.
func (c Checker) In(path string) Checker { return Checker{c.Findings, c.Path(path)} }

// Path returns the whole path of a setting.
func (c Checker) Path(path string) string {
	if c.at == "" || path == "" {
		return c.at + path
	}
	return c.at + "." + path
}

// Place is as an Origin's.
func (c Checker) Place(path string) string { return c.Origin.Place(c.Path(path)) }

// Written reports whether the file that is being parsed has a setting, even with no value.
func (c Checker) Written(path string) bool { return c.Parsing && c.Origin.Line(c.Path(path)) != "" }

// Unknown is as an Origin's.
func (c Checker) Unknown(path string) bool { return c.Origin.Unknown(c.Path(path)) }

// Failed reports whether a setting, or one inside it, has a problem.
func (c Checker) Failed(path string) bool {
	return slices.ContainsFunc(c.failed, func(other string) bool { return c.Path(path) == "" || within(other, c.Path(path)) })
}

func subject(path string) string { return cmp.Or(path, "the configuration") }

func (c Checker) problem(path, predicate, fix string) *stream.ConfigError {
	return &stream.ConfigError{Place: c.Place(path), Cause: subject(c.Path(path)) + " " + predicate, Fix: fix}
}

// Fail notes a problem. The predicate completes a sentence that starts with the setting's path.
func (c Checker) Fail(path, predicate, fix string) {
	c.Problems, c.failed = append(c.Problems, c.problem(path, predicate, fix)), append(c.failed, c.Path(path))
}

// Warn is like Fail, for something that does not make the settings invalid.
func (c Checker) Warn(path, predicate, fix string) {
	c.Warnings = append(c.Warnings, c.problem(path, predicate, fix))
}

// FailText is Fail for a fault in a setting's text. It does nothing if a variable leaves that text unknown.
func (c Checker) FailText(path, predicate, fix string) {
	if !c.Unknown(path) {
		c.Fail(path, predicate, fix)
	}
}

// Refuse is FailText with a message that quotes the text as it was written, and so shows no variable's value.
func (c Checker) Refuse(path, given, fix string) {
	c.FailText(path, fmt.Sprintf("cannot be %q", cmp.Or(c.Origin.expansions[c.Path(path)].written, given)), fix)
}

// Lacks is Fail for a setting that is missing. It does nothing if that only follows from a problem in or around it.
func (c Checker) Lacks(path, predicate, fix string) {
	if !slices.ContainsFunc(c.failed, func(other string) bool { return other == "" || within(c.Path(path), other) }) {
		c.Fail(path, predicate, fix)
		c.Problems[len(c.Problems)-1].Missing = c.Path(path)
	}
}

// OneOf refuses a setting that is set to none of some choices.
func (c Checker) OneOf(path, given string, choices []string) {
	if given != "" && !slices.Contains(choices, given) {
		c.Refuse(path, given, "use one of "+strings.Join(choices, ", "))
	}
}

// CheckTags holds the fields of a struct to their choices and ranges. It does not look into the structs within.
func CheckTags[T any](c Checker, settings *T, block Block) {
	for _, field := range Fields(reflect.TypeFor[T]()) {
		given := reflect.Indirect(reflect.ValueOf(settings).Elem().FieldByIndex(field.Index))
		switch choices := block.choices(&field); {
		case !given.IsValid(), given.Kind() != reflect.Map && c.Failed(field.Key):
		case choices != nil && given.Kind() == reflect.Map:
			members := given.Interface().(map[string]string)
			for _, key := range slices.Sorted(maps.Keys(members)) {
				c.OneOf(field.Key+"."+key, cmp.Or(members[key], " "), choices)
			}
		case choices != nil:
			c.OneOf(field.Key, given.String(), choices)
		case field.Tag.Get("range") != "":
			if limits := parseRange(field.Tag.Get("range")); !limits.holds(given.Convert(reflect.TypeFor[float64]()).Float()) {
				c.Fail(field.Key, fmt.Sprintf("cannot be %v", given), cmp.Or(field.Tag.Get("fix"), limits.advice()))
			}
		}
	}
}

// interval is the value of a range tag. It holds only finite numbers.
type interval struct {
	low, high float64
	// open says that low itself is outside.
	open bool
}

func parseRange(tag string) interval {
	low, high, _ := strings.Cut(strings.Trim(tag, "[]()"), ",")
	i := interval{high: math.MaxFloat64, open: tag[0] == '('}
	i.low, _ = strconv.ParseFloat(low, 64) // The tags are ours.
	if high != "" {
		i.high, _ = strconv.ParseFloat(high, 64)
	}
	return i
}

func (i interval) bounded() bool { return i.high < math.MaxFloat64 }

func (i interval) holds(n float64) bool { return n <= i.high && (n > i.low || n == i.low && !i.open) }

func (i interval) advice() string {
	switch {
	case i.open:
		return fmt.Sprintf("give a number above %v and at most %v", i.low, i.high)
	case i.bounded():
		return fmt.Sprintf("make it %v to %v", i.low, i.high)
	}
	return fmt.Sprintf("make it %v or more", i.low)
}
