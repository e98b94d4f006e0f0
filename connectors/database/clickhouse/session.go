//go:build full

package clickhouse

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// transport is one of the two protocols.
type transport interface {
	// send starts a statement, which is cancelled if ctx ends before its answer is closed.
	send(ctx context.Context, statement string) (answer, error)
	// set changes a setting for the statements that follow.
	set(ctx context.Context, name, setting string) error
	Close() error
}

// answer is the blocks that a statement yields.
type answer interface {
	// next has decode read one block, or reports that the server said there are no more.
	next(decode func(*bufio.Reader) error) (ended bool, err error)
	// close cancels the statement if it has not ended.
	close()
}

// exception is the server's own account of a failure.
type exception string

func (e exception) Error() string { return string(e) }

type session struct {
	transport
	env *connectors.Env
	// tablesMaySkip says that a table's own skip_unavailable_shards would hold.
	tablesMaySkip bool
}

// Query sends the statement as it is. It is described as well if its answer does not tell
// every column: over HTTP an empty result has no block, and an opaque column hides those after it.
func (s *session) Query(ctx context.Context, statement string) (database.Result, error) {
	r, err := s.start(ctx, statement)
	switch {
	case err == nil && len(r.parts) > 0:
		return r, nil
	case err != nil && !errors.Is(err, errOpaque):
		return nil, err
	}
	opaque, subquery := err != nil, "("+strings.TrimRight(statement, "; \t\r\n")+"\n)"
	_ = r.Close() // It never fails.
	described, err := s.texts(ctx, "DESCRIBE TABLE "+subquery)
	if refused := exception(""); !opaque && errors.As(err, &refused) {
		return r, nil // The statement is no query.
	} else if err != nil {
		return nil, err
	}
	parts, list := make([]*part, len(described)), make([]string, len(described))
	for i, row := range described {
		if len(row) < 2 {
			return nil, errMalformed
		}
		parts[i], list[i] = parseType(row[1]), quote(row[0])
		if parts[i].Name = row[0]; parts[i].layout == unknown {
			list[i] = parts[i].asText()
		}
	}
	if opaque {
		if r, err = s.start(ctx, "SELECT "+strings.Join(list, ", ")+" FROM "+subquery); err != nil {
			return nil, err
		}
	}
	if len(r.parts) == 0 {
		r.parts = parts
	}
	for i := range min(len(parts), len(r.parts)) {
		r.parts[i].native, r.parts[i].losesTypes = parts[i].native, parts[i].losesTypes
	}
	return r, nil
}

// start sends a statement and reads its first block. On failure the result is closed.
func (s *session) start(ctx context.Context, statement string) (r *result, err error) {
	r = &result{block: block{decoder: decoder{env: s.env}}}
	if r.answer, err = s.send(ctx, statement); err != nil {
		return nil, err
	}
	for err == nil && !r.ended && len(r.parts) == 0 {
		r.ended, err = r.answer.next(r.decode)
	}
	if err != nil {
		return r, cmp.Or(err, r.Close())
	}
	return r, nil
}

// texts returns a small result as text.
func (s *session) texts(ctx context.Context, statement string) (rows [][]string, err error) {
	r, err := s.start(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	err = r.each(func(row int) error {
		cells := make([]string, len(r.parts))
		for i, p := range r.parts {
			if holder, at := p.resolve(row); holder != nil {
				cells[i] = string(holder.appendCell(nil, at))
			}
		}
		rows = append(rows, cells)
		return nil
	})
	return rows, err
}

type result struct {
	block
	answer answer
	ended  bool
}

func (r *result) Columns() []database.Column {
	columns := make([]database.Column, len(r.parts))
	for i, p := range r.parts {
		columns[i] = database.Column{Field: value.Field{Name: p.Name, Type: p.Type}, Native: p.native}
	}
	return columns
}

// each visits the rows of the block at hand, and of those that follow.
func (r *result) each(visit func(row int) error) (err error) {
	for !r.ended && err == nil {
		for row := range r.rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		r.ended, err = r.answer.next(r.decode)
	}
	return err
}

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	for _, column := range columns {
		if p := r.parts[column.Index]; p.losesTypes {
			return &stream.ConnectorError{
				Cause: fmt.Sprintf("column %q has a Dynamic or Variant inside another type, and reading it as text would lose the types of its values", p.Name),
				Fix:   "cast it to a type without Dynamic or Variant in a query, or select toString of it to compare only the text",
			}
		}
	}
	batcher := database.NewBatcher(r.env, columns, emit)
	defer batcher.Discard()

	var scratch []byte
	err := r.each(func(row int) error {
		for i, builder := range batcher.Columns {
			if p, at := r.parts[columns[i].Index].resolve(row); p == nil {
				builder.AppendNull()
			} else if cell, verbatim := p.verbatim(at); verbatim {
				builder.Append(cell)
			} else {
				scratch = p.appendCell(stream.Keep(scratch), at)
				builder.Append(scratch)
			}
		}
		return batcher.EndRow()
	})
	if err != nil {
		return err
	}
	return batcher.Flush()
}

func (r *result) Close() error {
	if r.answer != nil {
		r.answer.close()
	}
	r.answer = nil
	r.release()
	return nil
}
