package rowdiff

import (
	"context"
	"slices"

	"github.com/rowdiff/rowdiff/connectors/pushdown"
	"github.com/rowdiff/rowdiff/dialect"
	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stages/propose"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Explain returns the SQL that Run would send for a pushdown, and runs only the probes for the columns.
func Explain(ctx context.Context, config *Config, options Options) (sql string, err error) {
	if !config.pushesDown() || options.Local {
		return "", &ConfigError{
			Cause: "there is no SQL to explain, since this comparison reads its rows here",
			Fix:   "name two tables of one warehouse, or set pushdown: true on two of Postgres or DuckDB",
		}
	}
	err = withSession(ctx, config, options, func(s *session) error {
		return s.retrying(ctx, func(p *pipeline) error {
			r, refusals := p.remote()
			if refusals != nil {
				return refusals[0]
			}
			sql = r.job.Explain(slices.Concat(r.keyFetches(), r.sampleFetch(), r.exampleFetch()))
			return nil
		})
	})
	return sql, err
}

// remoteRun is a pass over both tables that their engine makes.
type remoteRun struct {
	*pipeline
	job    *pushdown.Job
	totals *pushdown.Totals
	tally  *join.Tally
	// row is the one last fetched, and cells holds its bytes.
	row   join.Row
	cells []byte
	// sampled are the first of the sample rows, to show among the examples.
	sampled []join.Example
}

// remote compiles the plan, or else returns everything in it that is refused.
func (p *pipeline) remote() (*remoteRun, []*ConfigError) {
	if refusal := plan.CheckStoredNames(p.settings, p.schemas()); refusal != nil {
		return nil, []*ConfigError{placed(refusal, p.config.places.of("normalize_column_names"))}
	}
	job, refusals := p.pair.Compile(p.plan)
	return &remoteRun{pipeline: p, job: job}, refusals
}

// runRemote is like run, for a pushdown.
func (p *pipeline) runRemote(ctx context.Context) (_ *join.Tally, err error) {
	r, refusals := p.remote()
	if refusals != nil {
		return nil, refusals[0]
	}
	p.progress.begin("joining")
	if p.unparsed, err = r.job.Check(ctx); err != nil {
		return nil, err
	}
	if r.totals, err = r.job.Count(ctx); err != nil {
		return nil, err
	}
	t := r.totals
	r.tally = &join.Tally{Rows: t.Rows, Added: t.Added, Removed: t.Removed, Changed: t.Changed, Mismatches: slices.Clone(t.Mismatches)}
	p.progress.begin("writing")
	for _, step := range []func(context.Context) error{r.fetchKeys, r.fetchSample, r.fetchExamples} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return r.tally, nil
}

func (r *remoteRun) keyFetches() []pushdown.Fetch {
	if o := &r.options; r.config.OutputPath == "" && o.Baseline == "" && o.SaveBaseline == "" && o.Emit == nil {
		return nil
	}
	values := r.options.SaveBaseline != "" || r.checksValues()
	return []pushdown.Fetch{
		{Kind: "added", About: "the keys of the added rows", Pick: dialect.Pick{Added: true, Values: values}},
		{Kind: "missing", About: "the keys of the removed rows", Pick: dialect.Pick{Removed: true, Values: values}},
		{Kind: "mismatch", About: "the keys of the changed rows", Pick: dialect.Pick{Changed: true, Values: values}},
	}
}

// checksValues reports whether the baseline has digests, for which values are fetched, hashed and dropped.
func (r *remoteRun) checksValues() bool { return r.baseline != nil && r.baseline.HasDigests() }

func (r *remoteRun) sampleFetch() []pushdown.Fetch {
	rows := r.sampleRows()
	if rows == 0 {
		return nil
	}
	return []pushdown.Fetch{{Kind: "samples", About: "some changed rows with their values", Pick: dialect.Pick{Changed: true, Values: true, Limit: r.limit(rows)}}}
}

// sampleRows is how many changed rows something has a use for, of those that may be fetched.
func (r *remoteRun) sampleRows() int {
	if r.config.OutputPath == "" {
		return min(r.config.PushdownSampleRows, r.options.Examples)
	}
	return r.config.PushdownSampleRows
}

func (r *remoteRun) exampleFetch() []pushdown.Fetch {
	if r.options.Examples <= 0 {
		return nil
	}
	pick := dialect.Pick{Added: true, Removed: true, Changed: true, Values: r.checksValues(), Limit: r.limit(r.options.Examples)}
	return []pushdown.Fetch{{Kind: "samples", About: "the lowest keys that differ", Pick: pick}}
}

// limit is how many rows to ask for, so that some are left once the accepted ones are out.
func (r *remoteRun) limit(rows int) int64 {
	if r.tally == nil {
		return int64(rows)
	}
	return int64(rows) + min(r.tally.Accepted, 1<<63-1-int64(rows))
}

// each shows use the rows of some fetches, as a local join would.
func (r *remoteRun) each(ctx context.Context, fetches []pushdown.Fetch, use func(*join.Row) error) error {
	if r.baseline != nil {
		r.baseline.Rewind()
	}
	for _, fetch := range fetches {
		if err := r.job.Fetch(ctx, fetch, r.totals, func(from *pushdown.Row) error { return use(r.load(from)) }); err != nil {
			return err
		}
	}
	return nil
}

// firstOf is like each, for up to some number of the rows that the baseline does not accept.
func (r *remoteRun) firstOf(ctx context.Context, fetches []pushdown.Fetch, most int, use func(*join.Row) error) error {
	return r.each(ctx, fetches, func(row *join.Row) error {
		if most == 0 || r.baseline != nil && r.baseline.Accept(row) {
			return nil
		}
		most--
		return use(row)
	})
}

func (r *remoteRun) load(from *pushdown.Row) *join.Row {
	row, p := &r.row, r.plan
	if row.Change = join.Changed; !from.Present[stream.Source] {
		row.Change = join.Added
	} else if !from.Present[stream.Target] {
		row.Change = join.Removed
	}
	row.Key, row.Mismatch, r.cells = from.Values[row.Change.Side()][:p.Keys], from.Differs, append(stream.Keep(r.cells), 0)
	for side, values := range from.Values {
		row.Cells[side] = slices.Grow(row.Cells[side][:0], len(p.Columns))[:len(p.Columns)]
		clear(row.Cells[side])
		for i := p.Keys; i < len(values); i++ {
			if start := len(r.cells); values[i].Kind != value.Null {
				r.cells = value.AppendCell(r.cells, &p.Columns[i].Sides[side].Type, &values[i])
				row.Cells[side][i] = r.cells[start:]
			}
		}
	}
	return row
}

// fetchKeys passes every differing key to the baselines, the result files and the emitter.
func (r *remoteRun) fetchKeys(ctx context.Context) error {
	if r.files != nil && r.files.Watches() {
		if err := r.each(ctx, r.keyFetches(), r.files.NewWatcher().Found); err != nil {
			return err
		}
	}
	return r.each(ctx, r.keyFetches(), func(row *join.Row) (err error) {
		if r.saver != nil {
			err = r.saver.Write(row)
		}
		if err != nil || r.baseline != nil && r.tally.Accept(row, r.baseline.Accept) {
			return err
		}
		if r.files != nil {
			err = r.files.Write(row)
		}
		if err == nil && r.emitter != nil {
			err = r.emitter.Found(row)
		}
		return err
	})
}

func (r *remoteRun) fetchSample(ctx context.Context) error {
	if r.sampleFile != nil && r.sampleFile.Watches() {
		if err := r.firstOf(ctx, r.sampleFetch(), r.sampleRows(), r.sampleFile.NewWatcher().Found); err != nil {
			return err
		}
	}
	return r.firstOf(ctx, r.sampleFetch(), r.sampleRows(), func(row *join.Row) error {
		if len(r.sampled) < r.options.Examples {
			r.sampled = append(r.sampled, join.NewExample(r.plan, row))
		}
		if r.sampleFile == nil {
			return nil
		}
		return r.sampleFile.Write(row)
	})
}

// notFetched is shown in place of the values of a changed row that is not in the sample.
const notFetched = "(not fetched)"

func (r *remoteRun) fetchExamples(ctx context.Context) error {
	return r.firstOf(ctx, r.exampleFetch(), r.options.Examples, func(row *join.Row) error {
		example := join.NewExample(r.plan, row)
		example.Values = nil
		for i := range example.Cells {
			example.Cells[i].Values = [2]string{notFetched, notFetched}
		}
		if row.Change == join.Changed && len(r.sampled) > 0 {
			example, r.sampled = r.sampled[0], r.sampled[1:]
		}
		r.tally.Examples = append(r.tally.Examples, example)
		return nil
	})
}

// remoteEntries is like the Entries of a propose.Crosswalk, for a pushdown.
func (p *pipeline) remoteEntries(ctx context.Context, fraction, confidence float64, support int64) ([][]propose.Entry, error) {
	// Each engine writes other types as text in its own way.
	columns := slices.DeleteFunc(propose.Mappable(p.plan), func(i int) bool {
		target := &p.plan.Columns[i].Sides[stream.Target]
		return target.Read.Kind != value.Text || target.Type.Kind != value.Text
	})
	p.plan = p.plan.Comparing(columns)
	r, refusals := p.remote()
	if refusals != nil {
		return nil, refusals[0]
	}
	p.progress.begin("joining")
	if _, err := r.job.Check(ctx); err != nil || len(columns) == 0 {
		return nil, err
	}
	entries := propose.NewEntries(p.plan, p.env.Budget, confidence, support)
	err := r.job.Agreements(ctx, propose.Mappable(p.plan), fraction, support, func(a pushdown.Agreement) error {
		return entries.Add(a.Column, propose.Entry{Source: a.Source, Target: a.Target, Rows: a.Rows, Agreeing: a.Agreeing})
	})
	return entries.Sorted(), err
}
