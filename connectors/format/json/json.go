// Package json reads and writes tables of JSON objects, as one array or one after
// another. It is internal to rowdiff.
//
// A splitter cuts the text into chunks, each just before the brace that opens a record,
// and workers parse the chunks into batches. A worker remembers what followed each field
// in the record before, so the comma, key and colon of a member usually cost one comparison.
// encoding/json allocates for every value, keeps the last of two equal keys and reads
// every lone surrogate as the same character; it is the twin in the tests.
package json

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type table struct {
	input   connectors.Input
	options *connectors.FileOptions
	env     *connectors.Env
	info    connectors.Info
	// indexes gives each field's place in info.Fields.
	indexes map[string]int
	// chunkBytes is how much text a worker takes at a time.
	chunkBytes int
}

// OpenArray reads the first records of a JSON array. It is a connectors.Opener. Objects
// with no array around them are read too, but not a lone one that seems to wrap the table.
func OpenArray(ctx context.Context, in connectors.Input, options *connectors.FileOptions, env *connectors.Env) (connectors.Table, error) {
	return open(ctx, in, options, env, "json", stream.BatchBytes)
}

// OpenLines is OpenArray for NDJSON, where a lone object is always one row.
func OpenLines(ctx context.Context, in connectors.Input, options *connectors.FileOptions, env *connectors.Env) (connectors.Table, error) {
	return open(ctx, in, options, env, "ndjson", stream.BatchBytes)
}

func open(ctx context.Context, in connectors.Input, options *connectors.FileOptions, env *connectors.Env, format string, chunkBytes int) (connectors.Table, error) {
	t := &table{
		input: in, options: options, env: env, chunkBytes: chunkBytes, indexes: map[string]int{},
		info: connectors.Info{Name: in.Name(), Format: format, Once: in.Once()},
	}
	if format == "json" && len(options.RecordPath) == 0 {
		if err := t.checkWrapper(ctx); err != nil {
			return nil, err
		}
	}
	if err := t.survey(ctx, untyped.SampleBytes(in)); err != nil {
		return nil, err
	}
	// An option may name a field that only later records have.
	if slices.ContainsFunc(slices.Concat(options.Columns, slices.Collect(maps.Keys(options.SchemaOverrides))), t.lacks) {
		if err := connectors.Survey(ctx, t); err != nil {
			return nil, err
		}
	}
	if t.info.Partial { // On a pipe, an option is the only way to announce such a field.
		for _, name := range slices.Sorted(maps.Keys(options.SchemaOverrides)) {
			t.field(name)
		}
	}
	if err := untyped.CheckOverrides(t.info.Name, t.info.Fields, options); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *table) lacks(name string) bool {
	_, ok := t.indexes[name]
	return !ok
}

// field returns the field with a name, which it adds if it is new.
func (t *table) field(name string) *value.Field {
	if t.lacks(name) {
		t.indexes[name] = len(t.info.Fields)
		field := untyped.Field(name, t.options)
		field.Marks.StoresNumbers = true
		t.info.Fields = append(t.info.Fields, field)
	}
	return &t.info.Fields[t.indexes[name]]
}

func (t *table) Info() connectors.Info {
	info := t.info
	info.Fields = slices.Clone(info.Fields)
	return info
}

func (t *table) Survey(ctx context.Context) error { return t.survey(ctx, math.MaxInt64) }

func (t *table) survey(ctx context.Context, limit int64) error {
	p := &pass{table: t, request: &connectors.Request{Meter: new(stream.Meter)}, limit: limit}
	if err := p.run(ctx, false); err != nil {
		return err
	}
	t.info.Partial = !p.ended && p.rows < p.mostRows
	t.info.MayGrow = t.info.Partial
	if lone := p.ended && p.rows == 1 && !p.splitter.array; lone && t.info.Format == "json" && !p.scalars && len(t.info.Fields) > 0 {
		return &stream.ConnectorError{
			Place: t.info.Name,
			Cause: "is one object that holds only lists and objects, and not an array of records",
			Fix:   `export it as records, as pandas does with orient="records", ` + orAsRow,
		}
	}
	return t.checkSparse(p.rows, p.bytes)
}

func (t *table) Read(ctx context.Context, req *connectors.Request, emit connectors.Emit) error {
	return (&pass{table: t, request: req, emit: emit, limit: math.MaxInt64}).run(ctx, !req.Preview)
}

func (t *table) Close() error { return nil }

// Sniff reports whether the first bytes of an input are those of JSON records, in an array
// or not. A CSV header such as [id],name or {id},name is not.
func Sniff(head []byte) bool {
	rest, array := bytes.CutPrefix(plainHead(head), []byte("["))
	return opensRecord(rest) || array && (len(rest) == 0 || string(rest) == "]")
}

func opensRecord(head []byte) bool {
	return bytes.HasPrefix(head, []byte(`{"`)) || bytes.HasPrefix(head, []byte(`{}{`)) || bytes.HasPrefix(head, []byte(`{},{`))
}

// plainHead drops white space, a byte order mark and the zero bytes of UTF-16.
func plainHead(head []byte) []byte {
	for _, mark := range []string{"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"} {
		head = bytes.TrimPrefix(head, []byte(mark))
	}
	return slices.DeleteFunc(slices.Clone(head), func(c byte) bool { return c == 0 || isSpace(c) })
}
