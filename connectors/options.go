package connectors

// FileOptions are the reader options of a file source, under their Polars names.
// The zero value of each field leaves the choice to the reader.
type FileOptions struct {
	// Separator is the one character between CSV fields. It is detected if empty.
	Separator string `yaml:"separator"`
	// NullValues are CSV cells to read as NULL, besides the empty one.
	NullValues []string `yaml:"null_values,single"`
	// InferSchema, if false, reads every CSV column as text.
	InferSchema *bool `yaml:"infer_schema"`
	// SchemaOverrides maps untyped columns to the cast_to type to read them as.
	SchemaOverrides map[string]string `yaml:"schema_overrides"`
}
