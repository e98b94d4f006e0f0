package connectors

import (
	"reflect"
	"strings"
)

// FileOptions are the reader options of a file source, under their Polars names.
// The zero value of each field leaves the choice to the reader.
type FileOptions struct {
	// Separator is the one character between CSV fields. It is detected if empty.
	Separator string `yaml:"separator"`
	// QuoteChar is the one character that encloses CSV fields, or empty for none.
	QuoteChar *string `yaml:"quote_char,null"`
	// HasHeader, if false, names the columns column_1, column_2 and so on.
	HasHeader *bool `yaml:"has_header"`
	// NewColumns replaces the names of the first CSV columns.
	NewColumns []string `yaml:"new_columns"`
	// SkipRows is the number of CSV rows above the header. They are detected if it is nil.
	SkipRows *int `yaml:"skip_rows"`
	// SkipRowsAfterHeader is the number of CSV rows between the header and the data.
	SkipRowsAfterHeader int `yaml:"skip_rows_after_header"`
	// CommentPrefix starts the CSV lines that are not rows.
	CommentPrefix string `yaml:"comment_prefix"`
	// NullValues are CSV cells to read as NULL, besides the empty one.
	NullValues []string `yaml:"null_values,single"`
	// ColumnNullValues gives single columns one such cell each. In YAML it is null_values as a mapping.
	ColumnNullValues map[string]string `yaml:"null_values,mapping"`
	// Encoding names a CSV file's character set, such as utf8 or windows-1252. It is detected if empty.
	Encoding string `yaml:"encoding"`
	// DecimalComma says whether CSV numbers have a comma for a point. It is detected if nil.
	DecimalComma *bool `yaml:"decimal_comma"`
	// TryParseDates reads CSV columns of ISO dates or timestamps as such, whatever they face.
	TryParseDates bool `yaml:"try_parse_dates"`
	// TruncateRaggedLines drops the extra fields of a long CSV row, which is otherwise an error.
	TruncateRaggedLines bool `yaml:"truncate_ragged_lines"`
	// InferSchema, if false, reads every untyped column as text.
	InferSchema *bool `yaml:"infer_schema"`
	// InferSchemaLength of 0 does the same. Other lengths change nothing, since every row counts.
	InferSchemaLength *int `yaml:"infer_schema_length"`
	// SchemaOverrides maps untyped columns to the cast_to type to read them as.
	SchemaOverrides map[string]string `yaml:"schema_overrides"`
	// SheetName, SheetID (from 1) or TableName picks what to read from a workbook. The default is the first sheet.
	SheetName string `yaml:"sheet_name"`
	SheetID   *int   `yaml:"sheet_id"`
	TableName string `yaml:"table_name"`
	// HivePartitioning says whether folders named column=value add columns. If it is nil,
	// those below the fixed part of a folder's or a glob's path do.
	HivePartitioning *bool `yaml:"hive_partitioning"`
	// StorageOptions hold an object store's settings and credentials. They are never printed.
	StorageOptions map[string]string `yaml:"storage_options"`
	// Columns lists the only columns to read.
	Columns []string `yaml:"columns,single"`
	// NRows is the most rows to read.
	NRows *int `yaml:"n_rows"`
}

// Headed reports whether the first row names the columns.
func (o *FileOptions) Headed() bool { return o.HasHeader == nil || *o.HasHeader }

// Set names the options that are not at their zero value.
func (o *FileOptions) Set() (names []string) {
	for field, v := range reflect.ValueOf(o).Elem().Fields() {
		if !v.IsZero() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			names = append(names, name)
		}
	}
	return names
}
