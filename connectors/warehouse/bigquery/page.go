//go:build full

package bigquery

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	api "google.golang.org/api/bigquery/v2"
)

const (
	firstPageRows = 1000
	mostPageRows  = 200_000

	// What the library's decoding holds for a byte of a reply, and for a JSON object, which
	// is a map inside an ARRAY or a STRUCT.
	byteCost, cellCost, nestedCost = 4, 100, 400
)

var errLargePage = errors.New("the page is too large")

type meterKey struct{}

// meteredBody is the body of a reply. It works out the memory that decoding it will take, and
// fails at a limit, since a page can be asked for only in rows.
type meteredBody struct {
	io.ReadCloser
	limit, bytes, objects int64
	objectCost            int64
	// thorough counts what is past the limit too, for the error to say how much is needed.
	thorough bool
}

func (m *meteredBody) cost() int64 { return m.bytes*byteCost + m.objects*m.objectCost }

func (m *meteredBody) Read(p []byte) (int, error) {
	for {
		n, err := m.ReadCloser.Read(p)
		m.bytes, m.objects = m.bytes+int64(n), m.objects+int64(bytes.Count(p[:n], []byte("{")))
		if m.cost() <= m.limit {
			return n, err
		} else if err != nil || !m.thorough {
			return 0, errLargePage
		}
	}
}

// fetch replaces the page in hand with the one at a token, in as many rows as fit the budget.
func (r *result) fetch(token string) error {
	r.drop()
	budget := r.job.env.Budget
	objectCost := int64(nestedCost)
	if r.columns != nil && !slices.ContainsFunc(r.columns, func(c column) bool { return c.Type.Kind.Nested() }) {
		objectCost = cellCost
	}
	for {
		var m *meteredBody
		err := persist(r.ctx, func(ctx context.Context) (err error) {
			m = &meteredBody{limit: budget.Reader(), objectCost: objectCost, thorough: r.pageRows == 1}
			r.page, err = r.call(context.WithValue(ctx, meterKey{}, m), token)
			return err
		})
		switch {
		case errors.Is(err, errLargePage) && r.pageRows == 1:
			return budget.CheckReader("", "one row", m.cost())
		case errors.Is(err, errLargePage):
			r.pageRows = max(1, r.pageRows/8)
			continue
		case err != nil:
			return err
		case r.page == nil:
			return damaged("a reply is empty")
		}
		r.charged = m.cost()
		r.job.env.Pool.Charge(r.charged)
		if rows := int64(len(r.page.Rows)); rows > 0 {
			r.pageRows = min(max(1, rows*(m.limit/2)/r.charged), 8*r.pageRows, mostPageRows)
		}
		return nil
	}
}

func (r *result) call(ctx context.Context, token string) (*api.GetQueryResultsResponse, error) {
	if r.table != nil {
		return r.tablePage(ctx, token)
	}
	j := r.job
	call := located(j.jobs.GetQueryResults(j.Project, j.id), j.location).
		MaxResults(r.pageRows).TimeoutMs(10_000).FormatOptionsUseInt64Timestamp(true)
	if token != "" {
		call.PageToken(token)
	}
	return call.Context(ctx).Do()
}

func (r *result) drop() {
	r.job.env.Pool.Charge(-r.charged)
	r.page, r.charged = nil, 0
}
