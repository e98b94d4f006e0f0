// Package untyped is what the readers of formats without declared types share: how
// their columns are described, and how a cell becomes the type that the plan chose.
// It is internal to rowdiff.
package untyped

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// SampleBytes returns how much of an input is read for its types before the plan is
// made. A file that proves them wrong is read again, but a pipe cannot be.
func SampleBytes(in connectors.Input) int64 {
	if in.Once() {
		return 8 * stream.MiB
	}
	return stream.MiB
}

// Field describes a column, which is untyped unless the options give it a type.
func Field(name string, options *connectors.FileOptions) value.Field {
	if t, ok := value.CastType(options.SchemaOverrides[name]); ok {
		return value.Field{Name: name, Type: t}
	}
	if options.InferSchema != nil && !*options.InferSchema || options.InferSchemaLength != nil && *options.InferSchemaLength == 0 {
		return value.Field{Name: name, Type: value.Type{Kind: value.Text}}
	}
	return value.Field{Name: name, Untyped: true}
}

// CheckOverrides refuses a schema_overrides entry for a column that is not there.
func CheckOverrides(place string, fields []value.Field, options *connectors.FileOptions) error {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	for _, name := range slices.Sorted(maps.Keys(options.SchemaOverrides)) {
		if !slices.Contains(names, name) {
			return &stream.ConfigError{
				Place: place,
				Cause: fmt.Sprintf("schema_overrides names %q, but the columns are %s", name, stream.QuoteNames(names)),
				Fix:   "write the name as the file has it",
			}
		}
	}
	return nil
}

// Converter turns the cells of one column into its type. It is for one goroutine.
type Converter struct {
	Field  *value.Field
	Column *connectors.Column
	// Seen gathers the spellings met, unless the column is read as text.
	Seen value.Evidence

	out []byte
}

// Admits notes a cell's spelling, and reports whether the column may hold it.
func (c *Converter) Admits(spelling value.Evidence) bool {
	c.Seen |= spelling
	return spelling.Within(c.Column.Allowed)
}

// Convert returns the cell for some text with a known spelling, valid until the next
// call. Lists and structs are not its concern: a reader encodes those itself.
func (c *Converter) Convert(text []byte, spelling value.Evidence) (cell []byte, ok bool) {
	t := &c.Column.Type
	switch {
	case t.Kind == value.Text:
		return text, true
	case !c.Field.Untyped:
		c.out, ok = value.AppendCast(c.out[:0], &value.Value{Kind: value.Text, Bytes: text}, t)
		return c.out, ok
	case !c.Admits(spelling):
		return nil, false
	case t.Kind == value.Number:
		return text, true
	case t.Kind == value.Bool:
		truth, _ := value.ParseBool(text)
		v := value.OfBool(truth)
		c.out = value.AppendCell(c.out[:0], t, &v)
		return c.out, true
	}
	seconds, nanos, _ := value.ParseISO(text)
	return c.instant(seconds, nanos), true
}

// ConvertInstant is Convert for a date or timestamp column, and parses the text only once.
func (c *Converter) ConvertInstant(text []byte, extra value.Evidence) (cell []byte, ok bool) {
	seconds, nanos, spelling := value.ParseISO(text)
	if spelling == 0 || !c.Admits(spelling|extra) {
		return nil, false
	}
	return c.instant(seconds, nanos), true
}

func (c *Converter) instant(seconds int64, nanos int32) []byte {
	if c.Column.Type.Kind == value.Date {
		seconds /= value.SecondsPerDay
	}
	c.out = value.AppendCell(c.out[:0], &c.Column.Type, &value.Value{Int: seconds, Aux: nanos})
	return c.out
}

// Refusal is the error for a cell that Convert refused. place names the input and the line.
func (c *Converter) Refusal(place string, text []byte) error {
	fault := stream.Fault{Column: c.Field.Name, Value: value.Brief(&value.Value{Kind: value.Text, Bytes: text})}
	if !c.Field.Untyped {
		fault.Problem = fmt.Sprintf("which is not the %s that schema_overrides asks for", &c.Field.Type)
		return fault.ConnectorError(place, "read it as String and clean it with a rule, or list the value in the null_values option")
	}
	fault.Problem = fmt.Sprintf("but was taken for %s from the first rows, and the input cannot be read again", &c.Column.Type)
	fix := fmt.Sprintf("pin its type with the option schema_overrides: {%q: String}, or read it from a file", c.Field.Name)
	return &connectors.LateValue{ConnectorError: fault.ConnectorError(place, fix)}
}
