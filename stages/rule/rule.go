// Package rule is the Rule block of a configuration: its fields, their checks, and the rules
// that proposals are written as. It is internal to rowdiff, whose root package exports the types.
package rule

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/rowdiff/rowdiff/stream/settings"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Rule changes how the columns that it selects are compared. A field that is nil or an
// empty string is not set, so a zero, a false or an empty list can override a default.
type Rule struct {
	ColumnNames []string `yaml:"column_names" help:"Selects columns by their exact names."`
	Pattern     string   `yaml:"pattern" help:"Selects columns by a regular expression that matches the start of a name."`
	Ignore      bool     `yaml:"ignore" help:"Leave the columns out."`
	RenameTo    string   `yaml:"rename_to" help:"The target's name for the one column in column_names."`
	Mask        bool     `yaml:"mask" help:"Compare the columns, but show none of their values. It holds whichever rule governs them."`

	NullValues               []settings.Scalar `yaml:"null_values" help:"Values to read as NULL, in the columns whose type can hold them (stage 1)."`
	RegexReplace             []Replacement     `yaml:"regex_replace,pairs" help:"Regular expressions and what replaces them in text, in order (stage 2)."`
	WhitespaceMode           string            `yaml:"whitespace_mode" choices:"none left right both" help:"Which ends of text to trim: none, left, right or both (stage 3)."`
	CaseInsensitive          bool              `yaml:"case_insensitive" help:"Lowercase text (stage 3)."`
	ValueMap                 map[string]string `yaml:"value_map" help:"Translates the source's text into the target's terms (stage 4)."`
	PadZeros                 *int              `yaml:"pad_zeros" range:"[0,1000]" help:"Turn values into text of at least this width, with zeros in front (stage 5)."`
	DatetimeFormat           string            `yaml:"datetime_format" help:"A strptime pattern that parses text, such as %Y-%m-%d (stage 6)."`
	AssumeTimezone           string            `yaml:"assume_timezone" help:"The zone whose wall time a timestamp with no zone shows, such as Europe/Paris (stage 6)."`
	Timezone                 string            `yaml:"timezone" help:"The zone to show timestamps in, such as UTC. They must have a zone (stage 6)."`
	CastTo                   string            `yaml:"cast_to" help:"The type to convert to: Int64, Float64, String, Boolean, Date or Datetime (stage 7)."`
	MultiplyBy               json.Number       `yaml:"multiply_by" help:"An exact factor for the source's numbers, such as 0.01 for cents to dollars (after stage 7)."`
	AbsoluteTolerance        *float64          `yaml:"absolute_tolerance" range:"[0,)" fix:"give a finite number of 0 or more, or use ignore to stop comparing a column" help:"Numbers match within this plus relative_tolerance times the source's size (stage 8)."`
	RelativeTolerance        *float64          `yaml:"relative_tolerance" range:"[0,)" fix:"give a finite number of 0 or more, or use ignore to stop comparing a column" help:"The share of the source's size that is added to absolute_tolerance (stage 8)."`
	TimeTolerance            string            `yaml:"time_tolerance" help:"Timestamps match within this gap, such as 1s or 500ms (stage 8)."`
	CompareAs                string            `yaml:"compare_as" choices:"json" help:"With json, text compares as the JSON value that it spells (stage 8)."`
	MaxLevenshteinDistance   *int              `yaml:"max_levenshtein_distance" range:"[0,)" help:"Texts match within this many edits (stage 8)."`
	MinJaroWinklerSimilarity *float64          `yaml:"min_jaro_winkler_similarity" range:"(0,1]" help:"Texts match when this alike. It excludes max_levenshtein_distance (stage 8)."`
	TreatNullAsEqual         *bool             `yaml:"treat_null_as_equal" help:"Whether two NULLs match (stage 9)."`
}

// Replacement is one entry of regex_replace.
type Replacement struct{ Pattern, With string }

// MarshalJSON writes the fields that are set, under the names and in the shapes of a configuration.
func (r Rule) MarshalJSON() ([]byte, error) { return settings.JSON(r) }

// Block holds what the tags of a Rule cannot say.
func Block() settings.Block {
	return settings.Block{Choices: map[string][]string{"cast_to": value.CastNames()}, Refine: func(s *jsonschema.Schema) {
		s.AnyOf = []*jsonschema.Schema{{Required: []string{"column_names"}}, {Required: []string{"pattern"}}}
		s.Properties["multiply_by"].Not = &jsonschema.Schema{Const: new(any(0))}
	}}
}
