package file

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// part is one of the files of a table.
type part struct {
	path string
	// size and tag are those of the version that was first opened.
	size int64
	tag  string
	met  bool
	// empty marks a file with no bytes, or no columns and no rows, which is skipped.
	empty bool
	// blank names the columns that are declared with another type than the table's, and hold only NULLs.
	blank           []string
	notes, warnings []string
}

// openPart is a part that is open, with its partitions as further columns.
type openPart struct {
	*single
	part *part
	// fields are the file's own columns and then those with the values in texts.
	fields []value.Field
	texts  []string
}

// visit opens a part for as long as use takes. With whole set it is surveyed first.
func (t *multi) visit(ctx context.Context, p *part, whole bool, use func(*openPart) error) error {
	s, err := t.volume.open(ctx, p.path)
	if err != nil {
		return err
	}
	if p.met && (s.Size() != p.size || s.Tag() != p.tag) {
		_ = s.Close() // It was only read.
		return changed(s.Name())
	}
	p.size, p.tag, p.met = s.Size(), s.Tag(), true
	one, err := openOne(ctx, s, t.spec, t.env)
	if err != nil {
		return err
	}
	defer one.Close()
	o := &openPart{single: one, part: p}
	if err := t.describe(ctx, o, whole); err != nil {
		return err
	}
	return use(o)
}

func changed(name string) error {
	return &stream.ConnectorError{Place: name, Cause: "changed while it was being read", Fix: "run again once nothing is writing to it"}
}

func (t *multi) describe(ctx context.Context, o *openPart, whole bool) error {
	if whole {
		if err := o.Survey(ctx); err != nil {
			return err
		}
	}
	own := o.Info().Fields
	if len(own) == 0 && !o.Info().Partial { // as in an empty JSON array
		return o.noColumns(ctx)
	}
	added, texts, err := t.partitionFields(o.part, own)
	o.fields, o.texts = slices.Concat(own, added), texts
	return err
}

// noColumns returns the error for a file without columns, which is errEmpty unless it has rows.
func (o *openPart) noColumns(ctx context.Context) error {
	failure := &stream.ConnectorError{Place: o.input.Name(), Cause: "has no columns", Fix: narrowerPattern, Err: errEmpty}
	err := o.Read(ctx, &connectors.Request{Meter: new(stream.Meter), Progress: func(float64) {}}, func(b *stream.Batch) error {
		defer b.Release()
		if b.Rows > 0 {
			failure.Err = nil
		}
		return nil
	})
	return cmp.Or[error](err, failure)
}

// read emits the rows of a part. places gives the place of each of the table's columns in the part.
func (t *multi) read(ctx context.Context, o *openPart, places []int, req *connectors.Request, emit connectors.Emit) error {
	inner := *req
	inner.Columns = nil
	constants := make([]*constant, len(req.Columns))
	own := len(o.fields) - len(o.texts)
	for i, column := range req.Columns {
		column.Index = places[column.Index]
		field := &o.fields[column.Index]
		var err error
		switch {
		case declaredNull(field) || slices.Contains(o.part.blank, field.Name):
			constants[i], err = newConstant(t.env.Pool, "", field, &column, "")
		case column.Index >= own:
			constants[i], err = newConstant(t.env.Pool, o.input.Name(), field, &column, o.texts[column.Index-own])
		default:
			inner.Columns = append(inner.Columns, column)
		}
		if err != nil {
			return err
		}
	}
	if len(inner.Columns) == len(req.Columns) {
		return o.Read(ctx, &inner, emit)
	}
	return o.Read(ctx, &inner, func(b *stream.Batch) error {
		columns := make([]arrow.ArrayData, len(constants))
		for i, c := range constants {
			if c != nil {
				columns[i] = c.column(b.Rows)
			} else {
				columns[i], b.Columns = b.Columns[0], b.Columns[1:]
			}
		}
		b.Columns = columns
		return emit(b)
	})
}

func declaredNull(f *value.Field) bool { return !f.Untyped && f.Type.Kind == value.Null }

// onlyNulls reads one column of a part as far as its first value.
func (t *multi) onlyNulls(ctx context.Context, p *part, name string) (bool, error) {
	if p.empty || slices.Contains(p.blank, name) {
		return true, nil
	}
	found := errors.New("found a value")
	err := t.visit(ctx, p, false, func(o *openPart) error {
		at := indexOf(o.fields, name)
		if at < 0 {
			return found
		}
		column := connectors.Column{Type: o.fields[at].Type}
		if o.fields[at].Untyped {
			column.Type, column.Allowed = value.SawText.Plain()
		}
		req := &connectors.Request{Columns: []connectors.Column{column}, Meter: new(stream.Meter), Progress: func(float64) {}}
		return t.read(ctx, o, []int{at}, req, func(b *stream.Batch) error {
			defer b.Release()
			vector := stream.View(&column.Type, b.Columns[0])
			for row := range b.Rows {
				if !vector.IsNull(row) {
					return found
				}
			}
			return nil
		})
	})
	if errors.Is(err, found) {
		return false, nil
	}
	return err == nil, err
}
