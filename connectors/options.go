package connectors

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/rowdiff/rowdiff/stream/charset"
	"github.com/rowdiff/rowdiff/stream/settings"
	"github.com/rowdiff/rowdiff/stream/value"
)

// FileOptions are the reader options of a file source, under their Polars names.
// The zero value of each field leaves the choice to the reader.
type FileOptions struct {
	Separator           string            `yaml:"separator,escapes" help:"What lies between CSV fields: one character or several. It is detected if not set."`
	QuoteChar           *string           `yaml:"quote_char,null" help:"The one character that encloses CSV fields, or null or empty for none."`
	Escape              string            `yaml:"escape" help:"The character, such as a backslash, that makes the next one plain text in a quoted CSV field, or in any field if quote_char is null."`
	HasHeader           *bool             `yaml:"has_header" help:"If false, the columns are named column_1, column_2 and so on."`
	NewColumns          []string          `yaml:"new_columns" help:"Replaces the names of the first CSV columns."`
	SkipRows            *int              `yaml:"skip_rows" range:"[0,)" help:"The number of rows above the header of a CSV file or a sheet. They are detected if it is not set."`
	SkipRowsAfterHeader int               `yaml:"skip_rows_after_header" range:"[0,)" help:"The number of CSV rows between the header and the data."`
	CommentPrefix       string            `yaml:"comment_prefix" help:"Starts the CSV lines that are not rows."`
	NullValues          []string          `yaml:"null_values,words" help:"CSV cells to read as NULL, besides the empty one."`
	ColumnNullValues    map[string]string `yaml:"null_values,mapping" help:"As a mapping, it gives single columns one such cell each."`
	Encoding            string            `yaml:"encoding" help:"The character set, such as windows-1252 or cp932. Without it or a byte order mark, text is UTF-8."`
	DecimalComma        *bool             `yaml:"decimal_comma" help:"Whether CSV numbers have a comma for a point. It is detected if not set."`
	Thousands           string            `yaml:"thousands" help:"The character that groups the digits of CSV numbers, as the comma does in 1,234.50."`
	TryParseDates       bool              `yaml:"try_parse_dates" help:"Read CSV columns of ISO dates or timestamps as such, whatever they face."`
	TruncateRaggedLines bool              `yaml:"truncate_ragged_lines" help:"Drop the extra fields of a long CSV row, which is otherwise an error."`
	InferSchema         *bool             `yaml:"infer_schema" help:"If false, every untyped column is read as text."`
	InferSchemaLength   *int              `yaml:"infer_schema_length" range:"[0,)" help:"If 0, every untyped column is read as text. Other lengths change nothing, since every row counts."`
	SchemaOverrides     map[string]string `yaml:"schema_overrides" help:"Maps untyped columns to the cast_to type to read them as."`
	SheetName           string            `yaml:"sheet_name" help:"The sheet to read from a workbook. The default is the first."`
	SheetID             *int              `yaml:"sheet_id" range:"[1,)" help:"The number of the sheet to read, from 1."`
	TableName           string            `yaml:"table_name" help:"The named table to read from a workbook."`
	RecordPath          []string          `yaml:"record_path,single" help:"The key, or the list of nested keys, under which a JSON object holds the records."`
	UnionByName         bool              `yaml:"union_by_name" help:"Let the files of a folder differ: a missing column is NULL, and a column of two widths takes the wider type."`
	HivePartitioning    *bool             `yaml:"hive_partitioning" help:"Whether folders named column=value add columns. By default those below the fixed part of the path do."`
	StorageOptions      map[string]string `yaml:"storage_options" secret:"true" help:"An object store's settings and credentials. They are never printed."`
	Columns             []string          `yaml:"columns,single" help:"The only columns to read."`
	NRows               *int              `yaml:"n_rows" range:"[0,)" help:"The most rows to read."`
}

// Headed reports whether the first row names the columns.
func (o *FileOptions) Headed() bool { return o.HasHeader == nil || *o.HasHeader }

// Set names the options that are not at their zero value.
func (o *FileOptions) Set() []string { return settings.Given(o) }

// OptionsBlock holds what the tags of FileOptions cannot say.
func OptionsBlock() settings.Block {
	return settings.Block{
		Choices:  map[string][]string{"schema_overrides": value.CastNames()},
		Idle:     strings.Fields("low_memory rechunk cache parallel use_statistics memory_map batch_size n_threads retries engine"),
		IdleHelp: "Tunes Polars. It is accepted and does nothing.",
		Refine: func(s *jsonschema.Schema) {
			const oneByte = `^[\x00-\x09\x0B\x0C\x0E-\x7F]?$|\$\{`
			for key, pattern := range map[string]string{"separator": `^[^\r\n]*$`, "quote_char": oneByte, "escape": oneByte} {
				s.Properties[key].Types, s.Properties[key].Pattern = []string{"string", "null"}, pattern
			}
		},
	}
}

// CheckOptions checks each option, and those that have a meaning in a CSV file against each other.
func CheckOptions(c settings.Checker, o *FileOptions) {
	quote := *cmp.Or(o.QuoteChar, new(`"`))
	refuse := func(option string, wrong bool, predicate, fix string) {
		if wrong {
			c.FailText(option, predicate, fix)
		}
	}
	notOneByte := func(char string) bool { return len(char) > 1 || char == "\n" || char == "\r" || char >= "\x80" }
	separator, escape, thousands := o.Separator, o.Escape, o.Thousands
	refuse("quote_char", notOneByte(quote), "must be one ASCII character", "write null if fields are never quoted")
	refuse("escape", notOneByte(escape), "must be one ASCII character", `write a backslash as '\', in single quotes`)
	refuse("separator", separator == `\t`, "is a backslash and a t", `write a tab as "\t", in double quotes`)
	refuse("separator", strings.ContainsAny(separator, "\r\n"), "holds a line end", "give only what lies between two fields")
	refuse("separator", quote != "" && strings.Contains(separator, quote), "holds the quote character", "change one of them")
	refuse("separator", escape != "" && strings.Contains(separator, escape), "holds the escape character", "change one of them")
	refuse("thousands", utf8.RuneCountInString(thousands) > 1 || strings.ContainsAny(thousands, "0123456789+-eE"),
		"must be one character that is no part of a number", `use ",", ".", " " or "'"`)
	if comma := o.DecimalComma; comma != nil {
		refuse("thousands", thousands == "," && *comma || thousands == "." && !*comma, "is also the decimal mark", "change it or decimal_comma")
	}
	if _, known := charset.Encoding(o.Encoding); !known && o.Encoding != "" {
		c.Refuse("encoding", o.Encoding, "use a name such as utf8, utf-16 or windows-1252")
	}
	settings.CheckTags(c, o, OptionsBlock())
}
