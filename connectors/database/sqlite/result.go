package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type result struct {
	*statement
	env      *connectors.Env
	unwatch  func()
	columns  []database.Column
	declared []value.Type
	// more says that the statement is on a row.
	more bool
}

// Query runs as far as the first row, which types the columns that declare nothing.
func (s *session) Query(ctx context.Context, sql string) (database.Result, error) {
	stmt, err := s.prepare(sql)
	if err != nil {
		return nil, err
	}
	r := &result{statement: stmt, env: s.env, unwatch: database.Interrupt(ctx, s.interrupt)}
	if err := r.describe(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *result) describe() (err error) {
	if r.width() == 0 {
		return nil
	}
	if r.more, err = r.step(); err != nil {
		return err
	}
	for i := range r.width() {
		name, native := r.column(i)
		t := declaredType(native)
		r.declared = append(r.declared, t)
		if t.Kind == value.Null && r.more {
			var v value.Value
			if err := r.load(&v, i); err != nil {
				return err
			}
			var first seenValues
			first.add(&v, &t)
			t = first.fitting(&t)
		}
		r.columns = append(r.columns, database.Column{Field: value.Field{Name: name, Type: t}, Native: native, Doubtful: r.declared[i].Kind != value.Text})
	}
	return nil
}

func (r *result) Columns() []database.Column { return r.columns }

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) (err error) {
	batcher := database.NewBatcher(r.env, columns, emit)
	defer batcher.Discard()
	var v value.Value
	var cell []byte
	mixtures := make([]sqldriver.Mixture, len(columns))
	for r.more {
		for i := range columns {
			c, fits := &columns[i], false
			if err := r.load(&v, c.Index); err != nil {
				return err
			}
			switch declared := &r.declared[c.Index]; {
			case v.Kind == value.Null:
				batcher.Columns[i].AppendNull()
			case c.Type.Kind == value.Text:
				text := v.Bytes
				if v.Kind != value.Text || declared.Kind != value.Text {
					cell = appendText(stream.Keep(cell), declared, &v)
					text = cell
				}
				// Under any other declaration, SQLite stores 1 and '1' as one value.
				unconverted := declared.Kind == value.Null || declared.Kind == value.Binary
				if (unconverted || len(text) > 1 && text[0] == 'X' && text[1] == '\'') && mixtures[i].Add(text, v.Kind == value.Text) {
					mixed := sqldriver.Ambiguity{
						Cause: "holds both text and other values that are spelled alike, such as '1' and 1",
						Fix:   "select quote(the column) in a query to tell them apart, or CAST(the column AS TEXT) to treat them as equal",
					}
					return mixed.Refusal(fmt.Sprintf("row %d", batcher.Row()), r.columns[c.Index].Name)
				}
				batcher.Columns[i].Append(text)
			default:
				if cell, fits = appendCell(stream.Keep(cell), &c.Type, &v); !fits {
					return sqldriver.Misfit(&r.columns[c.Index], &c.Type, batcher.Row())
				}
				batcher.Columns[i].Append(cell)
			}
		}
		if err := batcher.EndRow(); err != nil {
			return err
		}
		if r.more, err = r.step(); err != nil {
			return err
		}
	}
	return batcher.Flush()
}

// Survey implements database.Surveyor.
func (r *result) Survey() (_ []database.Column, err error) {
	found := make([]seenValues, len(r.columns))
	var v value.Value
	for r.more {
		for i := range found {
			if !r.columns[i].Doubtful {
				continue
			}
			if err := r.load(&v, i); err != nil {
				return nil, err
			}
			found[i].add(&v, &r.declared[i])
		}
		if r.more, err = r.step(); err != nil {
			return nil, err
		}
	}
	columns := slices.Clone(r.columns)
	for i := range columns {
		columns[i].Type = found[i].fitting(&r.declared[i])
	}
	return columns, nil
}

func (r *result) Close() error {
	if r.statement != nil {
		r.unwatch()
		r.finalize()
		r.statement = nil
	}
	return nil
}
