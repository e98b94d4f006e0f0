//go:build full

package bigquery

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	api "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

// parting is how long an interrupt waits for the reply to a new job, and then for the one to its cancellation.
const parting = 3 * time.Second

// job is one statement. Its name is chosen here, so sending it again cannot run it twice,
// and it can be cancelled before the server has answered.
type job struct {
	*session
	id, location string
	// opens asks for a session on the server, and within names the one that the job runs in.
	opens  bool
	within string
}

func (s *session) newJob() *job {
	return &job{session: s, id: "rowdiff_" + rand.Text(), location: s.Location}
}

// run returns once a statement has finished.
func (j *job) run(ctx context.Context, statement string) (*result, error) {
	r := &result{ctx: ctx, job: j, pageRows: firstPageRows}
	err := j.start(ctx, statement)
	if err == nil {
		err = r.wait()
	}
	if err != nil {
		// A job that the server refused is over. After any other failure it may be running, and billing.
		if ctx.Err() != nil || transient(err) {
			j.cancel(ctx)
		}
		r.drop()
		return nil, err
	}
	return r, nil
}

// probe ends the statement that asks for a table's columns.
const probe = " WHERE 1 = 0"

func (s *session) Query(ctx context.Context, statement string) (database.Result, error) {
	r, err := s.newJob().run(ctx, statement)
	if hasReason(err, tooLarge) && !strings.Contains(statement, "ORDER BY ") { // A table would not keep the order.
		r, err = s.throughTable(ctx, statement)
	}
	if err != nil {
		return nil, explain(err)
	}
	// The probe names every column, and so also the masked ones that are then ignored.
	if !s.VisibleOnly && !strings.HasSuffix(statement, probe) {
		if err := r.job.checkPolicies(ctx); err != nil {
			return nil, cmp.Or(explain(err), r.Close())
		}
	}
	for i := range r.columns {
		if c := &r.columns[i]; strings.HasSuffix(strings.ToLower(statement), strings.ToLower(quote(c.Name)+probe)) {
			// Alone, the name of a column that is also its table's would select the whole row.
			c.Select = quote(c.Name) + "." + quote(c.Name)
		}
	}
	return r, nil
}

func (j *job) request(statement string) *api.Job {
	query := &api.JobConfigurationQuery{
		Query: statement, UseLegacySql: new(false), MaximumBytesBilled: j.MaximumBytesBilled,
		ConnectionProperties: []*api.ConnectionProperty{{Key: "time_zone", Value: "UTC"}},
		CreateSession:        j.opens,
		// A result from the cache need not say which policies shaped it.
		UseQueryCache: new(j.VisibleOnly),
	}
	if j.within != "" {
		query.ConnectionProperties = append(query.ConnectionProperties, &api.ConnectionProperty{Key: "session_id", Value: j.within})
	}
	if j.Dataset != "" {
		query.DefaultDataset = &api.DatasetReference{ProjectId: j.Project, DatasetId: j.Dataset}
	}
	return &api.Job{
		JobReference:  &api.JobReference{ProjectId: j.Project, JobId: j.id, Location: j.location},
		Configuration: &api.JobConfiguration{Query: query},
	}
}

func (j *job) start(ctx context.Context, statement string) error {
	var started *api.Job
	err := persist(ctx, func(attempt context.Context) (err error) {
		if attempt.Err() != nil {
			return context.Cause(attempt)
		}
		// The reply is worth a short wait after an interrupt: it says that the job exists, and where.
		lasting, hangUp := context.WithCancel(context.WithoutCancel(attempt))
		defer hangUp()
		defer context.AfterFunc(attempt, func() { time.AfterFunc(parting, hangUp) })()
		started, err = j.jobs.Insert(j.Project, j.request(statement)).Context(lasting).Do()
		return err
	})
	if hasStatus(err, http.StatusConflict) { // An attempt that seemed to fail did not.
		return nil
	} else if err != nil {
		return err
	}
	if started != nil && started.JobReference != nil {
		j.location = cmp.Or(started.JobReference.Location, j.location)
	}
	return failureOf(started)
}

// failureOf returns a job's failure in the form that it has when its rows are asked for.
func failureOf(state *api.Job) error {
	if state == nil || state.Status == nil || state.Status.ErrorResult == nil {
		return nil
	}
	failure := state.Status.ErrorResult
	return &googleapi.Error{Message: cmp.Or(failure.Message, "the job failed"), Errors: []googleapi.ErrorItem{{Reason: failure.Reason}}}
}

// outcome returns what the server knows of a job that is complete, or else its failure.
func (j *job) outcome(ctx context.Context) (state *api.Job, err error) {
	err = persist(ctx, func(ctx context.Context) (err error) {
		state, err = located(j.jobs.Get(j.Project, j.id), j.location).Context(ctx).Do()
		return err
	})
	if err == nil && state == nil {
		err = damaged("a reply is empty")
	}
	return state, cmp.Or(err, failureOf(state))
}

// checkPolicies refuses a result that a policy had a part in. Unlike the catalog, a job's
// statistics need no permission of their own, and cover the tables behind a view.
func (j *job) checkPolicies(ctx context.Context) error {
	state, err := j.outcome(ctx)
	if err != nil || state.Statistics == nil {
		return err
	}
	const optOut = "set visible_only: true to compare only what this account sees"
	if rows := state.Statistics.RowLevelSecurityStatistics; rows != nil && rows.RowLevelSecurityApplied {
		return &stream.ConnectorError{Cause: "a row access policy may hide rows", Fix: optOut}
	}
	if masks := state.Statistics.DataMaskingStatistics; masks != nil && masks.DataMaskingApplied {
		return &stream.ConnectorError{Cause: "a data policy masks a column, and may hide differences in it", Fix: "ignore the masked columns, or " + optOut}
	}
	return nil
}

func (j *job) cancel(ctx context.Context) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), parting)
	defer stop()
	if persist(ctx, func(ctx context.Context) error {
		_, err := located(j.jobs.Cancel(j.Project, j.id), j.location).Context(ctx).Do()
		return err
	}) != nil {
		j.env.Log.Warn("cannot cancel the job, which may still be running", "engine", "bigquery", "job", j.id)
	}
}

// located gives a call the job's location, if that is known.
func located[Call interface{ Location(string) Call }](call Call, location string) Call {
	if location == "" {
		return call
	}
	return call.Location(location)
}
