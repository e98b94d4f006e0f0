//go:build full

package bigquery

import (
	"context"
	"fmt"
	"slices"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

// result is a job that has finished.
type result struct {
	ctx     context.Context
	job     *job
	columns []column
	// table, if set, holds the rows in place of the job. It lasts as long as the server's session.
	table         *api.TableReference
	serverSession string

	page              *api.GetQueryResultsResponse
	pageRows, charged int64
	scratch           []byte
}

// wait returns once the job has finished, with its first page in hand.
func (r *result) wait() error {
	for {
		if err := r.fetch(""); err != nil {
			return err
		} else if r.page.JobComplete {
			break
		}
		// The server holds each request while the job runs, but need not.
		if err := stream.Sleep(r.ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	if len(r.page.Errors) > 0 { // They may be only warnings.
		if _, err := r.job.outcome(r.ctx); err != nil {
			return err
		}
	}
	r.setColumns(r.page.Schema)
	return nil
}

func (r *result) setColumns(schema *api.TableSchema) {
	if r.columns = nil; schema != nil {
		for _, field := range schema.Fields {
			r.columns = append(r.columns, describe(field))
		}
	}
}

func (r *result) Columns() []database.Column { return database.Columns(r.columns) }

func (r *result) Close() error {
	r.drop()
	r.endSession()
	return nil
}

func damaged(cause string) error {
	return &stream.ConnectorError{Cause: "the result is damaged: " + cause, Fix: "run again"}
}

// mostEmptyPages is how many pages in a row may have no rows and promise more.
const mostEmptyPages = 100

func (r *result) Read(columns []connectors.Column, emit connectors.Emit) error {
	batcher := database.NewBatcher(r.job.env, columns, emit)
	defer batcher.Discard()
	stated := r.page.TotalRows
	for token, empty := "", 0; ; {
		for _, row := range r.page.Rows {
			if err := r.appendRow(batcher, columns, row); err != nil {
				return err
			}
		}
		if empty++; len(r.page.Rows) > 0 {
			empty = 0
		}
		rows, next := batcher.Row()-1, r.page.PageToken
		switch {
		case next == "" && uint64(rows) == stated:
			r.drop()
			return batcher.Flush()
		case next == "" || uint64(rows) > stated:
			return &stream.ConnectorError{Cause: fmt.Sprintf("the result has %s, and BigQuery said that it has %d", stream.Count(rows, "row"), stated), Fix: "run again"}
		case next == token || empty > mostEmptyPages:
			return damaged("the server keeps offering another page without sending more rows")
		}
		token = next
		if err := r.fetch(token); err != nil {
			return explain(err)
		}
	}
}

func (r *result) appendRow(batcher *database.Batcher, columns []connectors.Column, row *api.TableRow) error {
	if row == nil || len(row.F) != len(r.columns) || slices.Contains(row.F, nil) {
		return damaged(fmt.Sprintf("row %d does not have %s", batcher.Row(), stream.Count(int64(len(r.columns)), "cell")))
	}
	for i, builder := range batcher.Columns {
		c, cell, fits := &r.columns[columns[i].Index], row.F[columns[i].Index].V, false
		if cell == nil {
			builder.AppendNull()
		} else if r.scratch, fits = c.convert(stream.Keep(r.scratch), &c.Type, cell); fits {
			builder.Append(r.scratch)
		} else {
			return batcher.Unreadable(&c.Column)
		}
	}
	return batcher.EndRow()
}
