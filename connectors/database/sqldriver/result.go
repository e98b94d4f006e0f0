package sqldriver

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type result struct {
	session *session
	columns []Column
	rows    driver.Rows
	stmt    driver.Stmt

	ctx       context.Context
	cancel    context.CancelFunc
	unwatch   func() bool
	cancelled chan struct{} // closed once Dialect.Cancel has returned
	// ended says that the server is no longer running the statement.
	ended bool
}

func (r *result) Columns() []database.Column { return database.Columns(r.columns) }

// next reads a row. It reports false with no error only after a complete result.
func (r *result) next(row []driver.Value) (more bool, err error) {
	defer survive(&err)
	if err = r.rows.Next(row); err == nil {
		return true, nil
	}
	// Only the bare io.EOF is the end of the rows. One that is wrapped is a lost connection.
	if sets, ok := r.rows.(driver.RowsNextResultSet); ok && err == io.EOF && sets.HasNextResultSet() { //nolint:errorlint // See above.
		if err = sets.NextResultSet(); err == nil {
			return false, &stream.ConnectorError{Cause: "the query returns more than one table", Fix: "write a single SELECT"}
		}
	}
	if r.ctx.Err() != nil {
		return false, context.Cause(r.ctx)
	}
	if r.ended = true; err == io.EOF { //nolint:errorlint // See above.
		rows := r.rows
		r.rows = nil
		// A driver may pass on the io.EOF of its socket, and only mark the connection as broken.
		if conn, ok := r.session.conn.(driver.Validator); ok && !conn.IsValid() {
			_ = rows.Close() // The connection is gone.
			return false, io.ErrUnexpectedEOF
		}
		if err = rows.Close(); err == nil {
			return false, nil
		}
	}
	return false, r.session.Explain(err)
}

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	batcher := database.NewBatcher(r.session.env, columns, emit)
	defer batcher.Discard()
	converters := make([]Converter, len(columns))
	for i, c := range columns {
		converters[i] = r.columns[c.Index].converter(&c.Type)
	}
	row := make([]driver.Value, len(r.columns))
	var scratch []byte
	for {
		if more, err := r.next(row); err != nil {
			return err
		} else if !more {
			return batcher.Flush()
		}
		for i := range columns {
			cell, fits := row[columns[i].Index], false
			if cell == nil {
				batcher.Columns[i].AppendNull()
				continue
			}
			if scratch, fits = converters[i](stream.Keep(scratch), &columns[i].Type, cell); !fits {
				return Misfit(&r.columns[columns[i].Index].Column, &columns[i].Type, batcher.Row())
			}
			batcher.Columns[i].Append(scratch)
		}
		if err := batcher.EndRow(); err != nil {
			return err
		}
	}
}

// converter returns the way to read the column as its own type, or as the text that a survey chose.
func (c *Column) converter(as *value.Type) Converter {
	if c.Spell == nil || as.Kind != value.Text {
		return c.Convert
	}
	var typed []byte
	return func(dst []byte, t *value.Type, cell driver.Value) (_ []byte, fits bool) {
		if typed, fits = c.Convert(typed[:0], &c.Type, cell); !fits {
			return c.Spell(dst, t, cell)
		}
		var v value.Value
		v.Load(&c.Type, typed)
		return value.AppendText(dst, &v), true
	}
}

// Misfit is the error for a value that a type cannot hold, which is late if the column is doubtful.
func Misfit(column *database.Column, t *value.Type, row int64) error {
	err := &stream.ConnectorError{
		Place: fmt.Sprintf("row %d", row),
		Cause: fmt.Sprintf("column %q has a value that %s cannot hold exactly", column.Name, t),
		Fix:   "cast the column to text in a query",
	}
	if column.Doubtful {
		return &connectors.LateValue{ConnectorError: err}
	}
	return err
}

// Survey implements database.Surveyor.
func (r *result) Survey() ([]database.Column, error) {
	columns, row := r.Columns(), make([]driver.Value, len(r.columns))
	var scratch []byte
	for {
		if more, err := r.next(row); !more {
			return columns, err
		}
		for i, cell := range row {
			if c, fits := &r.columns[i], false; c.Doubtful && cell != nil && columns[i].Type.Kind != value.Text {
				if scratch, fits = c.Convert(scratch[:0], &c.Type, cell); !fits {
					columns[i].Type = value.Type{Kind: value.Text}
				}
			}
		}
	}
}

func (r *result) Close() (err error) {
	defer survive(&err)
	defer r.cancel()
	if !r.ended {
		r.cancel()
	}
	if r.unwatch != nil && (!r.ended || !r.unwatch()) {
		<-r.cancelled
	}
	rows, stmt := r.rows, r.stmt
	r.rows, r.stmt, r.unwatch = nil, nil, nil
	if rows != nil {
		err = rows.Close()
	}
	if stmt != nil {
		err = errors.Join(err, stmt.Close())
	}
	return err
}
