// Package csv reads and writes delimited text. It is internal to rowdiff.
//
// One splitter marks the separators and line ends outside quotes, 64 bytes at a time,
// and cuts the input into chunks of whole rows. Workers turn the chunks into batches,
// a column at a time. encoding/csv is three times slower, and cannot tell an empty
// field, which is NULL, from "", which is not.
package csv

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/untyped"
	"github.com/rowdiff/rowdiff/stream"
)

type table struct {
	input   connectors.Input
	options *connectors.FileOptions
	env     *connectors.Env
	info    connectors.Info
	layout
}

// Open reads the header and the first rows. It is a connectors.Opener.
func Open(ctx context.Context, in connectors.Input, options *connectors.FileOptions, env *connectors.Env) (connectors.Table, error) {
	t := &table{input: in, options: options, env: env, info: connectors.Info{Name: in.Name(), Format: "csv", Once: in.Once()}}
	if err := t.detect(ctx); err != nil {
		return nil, err
	}
	for _, name := range t.names {
		t.info.Fields = append(t.info.Fields, untyped.Field(name, options))
	}
	if err := untyped.CheckOverrides(t.info.Name, t.info.Fields, options); err != nil {
		return nil, err
	}
	if err := t.survey(ctx, untyped.SampleBytes(in)); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *table) Info() connectors.Info {
	info := t.info
	info.Fields = slices.Clone(info.Fields)
	return info
}

func (t *table) Survey(ctx context.Context) error { return t.survey(ctx, math.MaxInt64) }

func (t *table) survey(ctx context.Context, limit int64) error {
	request := &connectors.Request{Meter: new(stream.Meter)}
	for i, field := range t.info.Fields {
		if field.Untyped {
			request.Columns = append(request.Columns, connectors.Column{Index: i})
		}
	}
	whole, err := (&pass{table: t, request: request, mostRows: 8192}).run(ctx, false, limit)
	t.info.Partial = !whole
	return err
}

func (t *table) Read(ctx context.Context, req *connectors.Request, emit connectors.Emit) error {
	_, err := (&pass{table: t, request: req, emit: emit, mostRows: t.env.MaxRows()}).run(ctx, !req.Preview, math.MaxInt64)
	return err
}

func (t *table) Close() error { return nil }

// describe says what was detected and skipped in a whole reading.
func (t *table) describe(odd oddities, encoding string) {
	t.info.Notes, t.info.Warnings = slices.Clone(t.notes), slices.Clone(t.warnings)
	if encoding != "" {
		t.info.Notes = slices.Insert(t.info.Notes, 0, encoding)
	}
	if odd.blank > 0 {
		t.info.Notes = append(t.info.Notes, stream.Count(odd.blank, "row")+" with no value skipped")
	}
	if odd.long > 0 {
		t.info.Notes = append(t.info.Notes, stream.Count(odd.long, "long row")+" truncated")
	}
	if odd.short > 0 {
		t.info.Warnings = append(t.info.Warnings,
			fmt.Sprintf("has %s, the first on line %d, filled with NULLs", stream.Count(odd.short, "short row"), odd.firstShort))
	}
}
