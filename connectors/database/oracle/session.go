//go:build full

package oracle

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	goora "github.com/sijms/go-ora/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream"
)

// breakTime lets the driver tell the server to stop a statement before the socket is closed.
const breakTime = 300 * time.Millisecond

type session struct {
	database.Session
	// described has the columns of the statement at hand, as they are before the server converts any.
	described []sqldriver.Meta
	// next is the column that the driver tells of next, or -1 while the statement is being described.
	next int
}

func newSession(conn driver.Conn, env *connectors.Env, dialer *dialer) *session {
	s := &session{}
	s.Session = sqldriver.NewSession(conn, env, sqldriver.Dialect{
		Describe: s.describe, Explain: dialer.explain, Cancel: func() { time.AfterFunc(breakTime, dialer.hangUp) },
	})
	return s
}

func (s *session) describe(meta sqldriver.Meta) sqldriver.Column {
	if s.next < 0 {
		s.described = append(s.described, meta)
	} else if s.next++; s.next <= len(s.described) && conversion(s.described[s.next-1]) != "" {
		meta = s.described[s.next-1]
	}
	return columnOf(meta)
}

func (s *session) Query(ctx context.Context, statement string) (database.Result, error) {
	statement = strings.TrimRight(statement, "; \t\r\n")
	from := " FROM (" + statement + "\n)"
	s.described, s.next = nil, -1
	empty, err := s.Session.Query(ctx, "SELECT *"+from+" WHERE 1 = 0")
	if err != nil {
		return nil, err
	}
	err = empty.Read(nil, func(b *stream.Batch) error {
		b.Release()
		return nil
	})
	if err = cmp.Or(err, empty.Close()); err != nil {
		return nil, err
	}
	list, converts := make([]string, len(s.described)), false
	for i, meta := range s.described {
		list[i] = quote(meta.Name)
		if form := conversion(meta); form != "" {
			list[i], converts = fmt.Sprintf(form, list[i])+" AS "+list[i], true
		}
	}
	s.next = len(s.described)
	lengths, err := s.lobLengths(ctx, from)
	if err != nil {
		return nil, err
	}
	if converts || lengths != nil {
		statement = "SELECT " + strings.Join(append(list, lengths...), ", ") + from
	}
	s.next = 0
	return s.Session.Query(ctx, statement)
}

// checkedConn is a connection whose rows end only where the server said so. The driver also
// ends them at any fetch that brings no row.
type checkedConn struct{ *goora.Connection }

type checkedRows struct {
	*goora.DataSet
	statement *goora.Stmt
	lobs      *lobResult
}

func (c checkedConn) QueryContext(ctx context.Context, text string, _ []driver.NamedValue) (driver.Rows, error) {
	statement := goora.NewStmt(text, c.Connection)
	rows, err := statement.QueryContext(ctx, nil)
	set, ok := rows.(*goora.DataSet)
	if err != nil || !ok || set == nil {
		return nil, cmp.Or(err, errCutShort, statement.Close())
	}
	return checkedRows{set, statement, lobsOf(set.Columns())}, nil
}

var errCutShort = errors.New("the rows stopped before the server had sent the last one")

func (r checkedRows) Columns() []string { return r.lobs.names }

func (r checkedRows) Next(row []driver.Value) error {
	err := r.lobs.next(r.DataSet.Next, row)
	if errors.Is(err, io.EOF) && !complete(r.statement) {
		return errCutShort
	}
	return err
}

func (r checkedRows) Close() error { return r.statement.Close() }

// complete reads what the driver knows and does not export. Should that move, no result is complete.
func complete(statement *goora.Stmt) bool {
	more := reflect.ValueOf(statement).Elem().FieldByName("_hasMoreRows")
	return more.Kind() == reflect.Bool && !more.Bool()
}
