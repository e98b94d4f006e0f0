//go:build full

package bigquery

import (
	"cmp"
	"context"

	api "google.golang.org/api/bigquery/v2"
)

// throughTable runs a statement whose result is larger than a job may return, which is 10 GB compressed.
// A table has no such limit, and a temporary one needs no dataset that the account may write to.
func (s *session) throughTable(ctx context.Context, statement string) (*result, error) {
	j := s.newJob()
	j.opens = true
	r, err := j.run(ctx, "CREATE TEMP TABLE `_SESSION`.`rowdiff_result` AS "+statement)
	if err != nil {
		return nil, err
	}
	if err := r.openTable(); err != nil {
		return nil, cmp.Or(err, r.Close())
	}
	return r, nil
}

// openTable turns to the table that the job has made, and fetches its first page.
func (r *result) openTable() error {
	state, err := r.job.outcome(r.ctx)
	if err != nil {
		return err
	}
	if state.Statistics != nil && state.Statistics.SessionInfo != nil {
		r.serverSession = state.Statistics.SessionInfo.SessionId
	}
	if state.Configuration == nil || state.Configuration.Query == nil || state.Configuration.Query.DestinationTable == nil {
		return damaged("the job does not say which table holds its rows")
	}
	r.table = state.Configuration.Query.DestinationTable
	var made *api.Table
	err = persist(r.ctx, func(ctx context.Context) (err error) {
		made, err = r.job.service.Tables.Get(r.table.ProjectId, r.table.DatasetId, r.table.TableId).Context(ctx).Do()
		return err
	})
	if err != nil {
		return err
	} else if made == nil {
		return damaged("a reply is empty")
	}
	r.setColumns(made.Schema)
	if err := r.fetch(""); err != nil {
		return err
	}
	r.page.TotalRows = made.NumRows
	return nil
}

// tablePage returns a page of the table in the form of a job's.
func (r *result) tablePage(ctx context.Context, token string) (*api.GetQueryResultsResponse, error) {
	call := r.job.service.Tabledata.List(r.table.ProjectId, r.table.DatasetId, r.table.TableId).
		MaxResults(r.pageRows).FormatOptionsUseInt64Timestamp(true)
	if token != "" {
		call.PageToken(token)
	}
	page, err := call.Context(ctx).Do()
	if err != nil {
		return nil, err
	} else if page == nil {
		return nil, damaged("a reply is empty")
	}
	return &api.GetQueryResultsResponse{Rows: page.Rows, PageToken: page.PageToken}, nil
}

// endSession has the server drop the table, whose storage is billed.
func (r *result) endSession() {
	if r.serverSession == "" {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(r.ctx), parting)
	defer stop()
	j := r.job.newJob()
	j.location, j.within, r.serverSession = r.job.location, r.serverSession, ""
	if j.start(ctx, "CALL BQ.ABORT_SESSION()") != nil {
		j.env.Log.Warn("cannot end the session, whose temporary table will last for a day", "engine", "bigquery", "job", r.job.id)
	}
}
