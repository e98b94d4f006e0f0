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
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type table struct {
	input   connectors.Input
	options *connectors.FileOptions
	env     *connectors.Env
	info    connectors.Info
	layout
	// decimals has an entry for each column.
	decimals []decimals
}

// Open reads the header and the first rows. It is a connectors.Opener.
func Open(ctx context.Context, in connectors.Input, options *connectors.FileOptions, env *connectors.Env) (connectors.Table, error) {
	t := &table{input: in, options: options, env: env, info: connectors.Info{Name: in.Name(), Format: "csv", Lean: true, Once: in.Once()}}
	if err := t.detect(ctx); err != nil {
		return nil, err
	}
	t.info.Fields = make([]value.Field, 0, len(t.names))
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
	notes, warnings := t.describeDecimals()
	info.Fields, info.Notes, info.Warnings = slices.Clone(info.Fields), slices.Concat(info.Notes, notes), slices.Concat(info.Warnings, warnings)
	return info
}

func (t *table) Survey(ctx context.Context) error { return t.survey(ctx, math.MaxInt64) }

func (t *table) survey(ctx context.Context, limit int64) error {
	request := &connectors.Request{Meter: new(stream.Meter), Columns: make([]connectors.Column, 0, len(t.info.Fields))}
	t.decimals = make([]decimals, len(t.info.Fields))
	for i := range t.info.Fields {
		if field := &t.info.Fields[i]; field.Untyped || field.Type.Kind == value.Float {
			field.Seen, request.Columns = 0, append(request.Columns, connectors.Column{Index: i})
		}
	}
	whole, err := (&pass{table: t, request: request, mostRows: 8192}).run(ctx, false, limit)
	if t.info.Partial = !whole; err != nil {
		return err
	}
	if settled := t.settleDecimals(); !settled && !whole && !t.info.Once {
		return t.Survey(ctx)
	}
	return nil
}

func (t *table) Read(ctx context.Context, req *connectors.Request, emit connectors.Emit) error {
	_, err := (&pass{table: t, request: req, emit: emit, mostRows: t.env.MaxRows()}).run(ctx, !req.Preview, math.MaxInt64)
	return err
}

func (t *table) Close() error { return nil }

// describe says what was detected and skipped in a whole reading.
func (p *pass) describe(encoding string) {
	t, odd := p.table, p.odd
	t.info.Notes, t.info.Warnings = slices.Clone(t.notes), slices.Clone(t.warnings)
	if encoding != "" {
		t.info.Notes = slices.Insert(t.info.Notes, 0, encoding)
	}
	if p.splitter.count != nil {
		t.info.Notes = append(t.info.Notes, "a row count skipped")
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
