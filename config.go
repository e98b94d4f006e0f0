package rowdiff

import (
	"strconv"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Config says what to compare and which differences to forgive. Each field is the
// setting that its tag names, and its zero value is that setting's default.
type Config struct {
	Source Source `yaml:"source,expand"`
	Target Source `yaml:"target,expand"`
	// PrimaryKeys are unique together on each side. A renamed key has its target name.
	PrimaryKeys []string `yaml:"primary_keys"`
	// PairBy is key, position or content.
	PairBy string `yaml:"pair_by"`
	// SchemaMode is intersection, exact, allow_additions or allow_removals.
	SchemaMode string `yaml:"schema_mode"`
	// StrictTypes fails every row of a column whose two types differ after the rules.
	StrictTypes bool `yaml:"strict_types"`
	// NormalizeColumnNames trims and lowercases column names.
	NormalizeColumnNames bool `yaml:"normalize_column_names"`
	// Threshold is the largest mismatch ratio, from 0 to 1, that is still a match.
	Threshold float64 `yaml:"threshold"`

	// Each default holds for a column whose rule is silent.
	DefaultAbsoluteTolerance float64    `yaml:"default_absolute_tolerance"`
	DefaultRelativeTolerance float64    `yaml:"default_relative_tolerance"`
	DefaultTreatNullAsEqual  *bool      `yaml:"default_treat_null_as_equal"`
	DefaultWhitespaceMode    string     `yaml:"default_whitespace_mode"`
	DefaultNullValues        []Sentinel `yaml:"default_null_values"`

	Rules []Rule `yaml:"rules"`
	// ReportTopColumnsLimit is how many drifting columns the summary lists, 5 if nil.
	ReportTopColumnsLimit *int `yaml:"report_top_columns_limit"`
	// OutputPath is a folder to write the differing rows to, in OutputFormat: parquet, csv, json, ndjson or arrow.
	OutputPath   string `yaml:"output_path"`
	OutputFormat string `yaml:"output_format"`

	places places
}

// Source is one side of a comparison.
type Source struct {
	// Type is the kind of source. The default is file.
	Type string `yaml:"type"`
	// Path is a file, a named pipe, or "-" for standard input.
	Path string `yaml:"path"`
	// Format overrides the one that the suffix or the first bytes point to.
	Format  string      `yaml:"format"`
	Options FileOptions `yaml:"options"`

	// Records, if set, supplies the rows in place of every other field. It is read once,
	// and stays the caller's to release. Any error from its Err, io.EOF too, fails the run.
	// One goroutine may feed both sides' Records in any order, unless the key is to be guessed.
	Records array.RecordReader `yaml:"-"`
}

// FileOptions are the reader options of a file source.
type FileOptions = connectors.FileOptions

// Rule changes how the columns that it selects are compared. A field that is nil or an
// empty string is not set, so a zero, a false or an empty list can override a default.
type Rule struct {
	// ColumnNames selects columns by their exact names, and Pattern by a regular
	// expression that matches the start of a name.
	ColumnNames []string `yaml:"column_names"`
	Pattern     string   `yaml:"pattern"`
	// Ignore leaves the columns out.
	Ignore bool `yaml:"ignore"`
	// RenameTo is the target's name for the one column in ColumnNames.
	RenameTo string `yaml:"rename_to"`

	// NullValues are read as NULL (stage 1).
	NullValues []Sentinel `yaml:"null_values"`
	// RegexReplace is applied to text in order (stage 2).
	RegexReplace []Replacement `yaml:"regex_replace"`
	// WhitespaceMode trims text: none, left, right or both (stage 3).
	WhitespaceMode string `yaml:"whitespace_mode"`
	// CaseInsensitive lowercases text (stage 3).
	CaseInsensitive bool `yaml:"case_insensitive"`
	// ValueMap translates the source's text into the target's terms (stage 4).
	ValueMap map[string]string `yaml:"value_map"`
	// PadZeros turns values into text of at least this width (stage 5).
	PadZeros *int `yaml:"pad_zeros"`
	// DatetimeFormat is a strptime pattern that parses text (stage 6).
	DatetimeFormat string `yaml:"datetime_format"`
	// Timezone labels timestamps that have a zone, and refuses others (stage 6).
	Timezone string `yaml:"timezone"`
	// CastTo is Int64, Float64, String, Boolean, Date or Datetime (stage 7).
	CastTo string `yaml:"cast_to"`
	// Two numbers match within AbsoluteTolerance + RelativeTolerance × |source| (stage 8).
	AbsoluteTolerance *float64 `yaml:"absolute_tolerance"`
	RelativeTolerance *float64 `yaml:"relative_tolerance"`
	// A rule may set one of these two limits on how unlike two texts can be (stage 8).
	MaxLevenshteinDistance   *int     `yaml:"max_levenshtein_distance"`
	MinJaroWinklerSimilarity *float64 `yaml:"min_jaro_winkler_similarity"`
	// TreatNullAsEqual says whether two NULLs match (stage 9).
	TreatNullAsEqual *bool `yaml:"treat_null_as_equal"`
}

// Replacement is one entry of regex_replace.
type Replacement struct{ Pattern, With string }

// Sentinel is a value that stands for NULL in the columns whose type can hold it.
type Sentinel struct {
	kind value.Kind
	text string
}

// TextSentinel returns a sentinel for text columns.
func TextSentinel(text string) Sentinel { return Sentinel{value.Text, text} }

// NumberSentinel returns a sentinel for numeric columns.
func NumberSentinel(number float64) Sentinel {
	return Sentinel{value.Number, strconv.FormatFloat(number, 'f', -1, 64)}
}

// BoolSentinel returns a sentinel for boolean columns.
func BoolSentinel(truth bool) Sentinel { return Sentinel{value.Bool, strconv.FormatBool(truth)} }
