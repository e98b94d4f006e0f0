// Package stages changes values as stages 1 to 7 of the rules say, and matches them
// as stages 8 and 9 say. It is internal to rowdiff.
package stages

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Stage applies one stage to the columns of one side that use it.
type Stage struct {
	stage   plan.Stage
	side    stream.Side
	budget  stream.Budget
	columns []*transformer
	own     *step // for Apply
}

// For returns the stages that one side needs, in order.
func For(p *plan.Plan, side stream.Side, pool *stream.Pool, budget stream.Budget) []*Stage {
	var used [plan.Stages][]*transformer
	for i := range p.Columns {
		c := &p.Columns[i]
		for s := range c.Sides[side].Steps {
			step := &c.Sides[side].Steps[s]
			used[step.Stage] = append(used[step.Stage], &transformer{
				index: i, column: c, step: step, stops: c.Stops(step, i < p.Keys), pool: pool, limit: int(budget.Row()) + stream.MiB,
				builder: stream.NewBuilder(pool, &step.Out),
			})
		}
	}
	var stages []*Stage
	for stage, columns := range used {
		if columns != nil {
			stages = append(stages, &Stage{stage: plan.Stage(stage), side: side, budget: budget, columns: columns})
		}
	}
	return stages
}

// Name is the stage's name in statistics.
func (s *Stage) Name() string { return fmt.Sprintf("%s %s", s.side, s.stage) }

// Run applies the stage to every batch on up to so many goroutines, and closes out only on success.
func (s *Stage) Run(ctx context.Context, in <-chan *stream.Batch, out chan<- *stream.Batch, meter *stream.Meter, threads int) error {
	const mostKernels = 2048 // Each goroutine has its own for each column.
	defer s.Close()
	return stream.Pass(ctx, in, out, meter, max(1, min(threads, mostKernels/len(s.columns))), func() stream.Step[*stream.Batch] { return s.newStep() })
}

// Apply replaces the stage's columns in a batch, on the caller's goroutine.
func (s *Stage) Apply(b *stream.Batch) error {
	if s.own == nil {
		s.own = s.newStep()
	}
	s.own.Begin(context.Background(), b)
	_, err := s.own.Work(b)
	return err
}

// step is one goroutine's part in a stage. Dictionaries are mapped as it begins a batch, so that each is mapped once.
type step struct {
	*Stage
	kernels []kernel // by column of the stage, made when first needed
	plain   []int    // the columns of the batch that have no dictionary
	ctx     context.Context
	// failure is for the earliest row, and in that for the first column, so that the batch size does not matter.
	failure  error
	failedAt [2]int
}

func (s *Stage) newStep() *step { return &step{Stage: s, kernels: make([]kernel, len(s.columns))} }

func (s *step) Begin(ctx context.Context, b *stream.Batch) {
	s.ctx, s.failure, s.plain = ctx, nil, s.plain[:0]
	for i, t := range s.columns {
		if in := stream.View(&t.step.In, b.Columns[t.index]); in.Dictionary == nil {
			s.plain = append(s.plain, i)
		} else if !s.replace(b, i, &in, t.applyDictionary(&in)) {
			s.plain = nil
			return
		}
	}
}

func (s *step) Work(b *stream.Batch) (*stream.Batch, error) {
	for _, i := range s.plain {
		t := s.columns[i]
		if s.kernels[i] == nil {
			s.kernels[i] = newKernel(t.column.Rule, t.step)
		}
		if in := stream.View(&t.step.In, b.Columns[t.index]); !s.replace(b, i, &in, t.apply(s.ctx, s.kernels[i], &in)) {
			break
		}
	}
	b.Reweigh()
	return b, s.failure
}

func (*step) End(*stream.Batch) {}

// replace puts a column's result in the batch. It reports false if there is none, since it grew too large.
func (s *step) replace(b *stream.Batch, i int, in *stream.Vector, out arrow.ArrayData) bool {
	t := s.columns[i]
	if out == nil {
		s.failure = s.budget.CheckRow(fmt.Sprintf("%s column %q after the %s stage", s.side, t.column.Name, s.stage), 2*s.budget.Row())
		return false
	}
	lost := out.NullN() - b.Columns[t.index].NullN()
	if t.lost.Add(int64(lost)); s.stage == plan.Time && t.step.Out.OrText {
		t.lost.Add(strays(stream.View(&t.step.Out, out)))
	}
	if lost > 0 && t.stops {
		if at := [2]int{firstLost(in, stream.View(&t.step.Out, out)), i}; s.failure == nil || slices.Compare(at[:], s.failedAt[:]) < 0 {
			s.failure, s.failedAt = s.castFailure(t, in, at[0], b.First), at
		}
	}
	b.Columns[t.index].Release()
	b.Columns[t.index] = out
	return true
}

func strays(v stream.Vector) (count int64) {
	// Most columns have none. A cell that starts with a zero is no stray, and a NULL's cell is empty.
	if v.Indexes == nil && !slices.ContainsFunc(v.Offsets[:v.Rows], func(at int32) bool { return int(at) < len(v.Values) && v.Values[at] != 0 }) {
		return 0
	}
	for row := range v.Rows {
		at := row
		if v.Indexes != nil {
			at = int(v.Indexes[row])
		}
		if value.IsStray(v.Type, v.Values[v.Offsets[at]:v.Offsets[at+1]]) && !v.IsNull(row) {
			count++
		}
	}
	return count
}

func firstLost(in *stream.Vector, out stream.Vector) (row int) {
	for in.IsNull(row) || !out.IsNull(row) {
		row++
	}
	return row
}

func (s *Stage) castFailure(t *transformer, in *stream.Vector, row int, first int64) error {
	var v value.Value
	in.Load(&v, row)
	return t.column.Unconverted(t.step, stream.Fault{Side: s.side.String(), Row: first + int64(row) + 1, Value: t.column.Show(&v)})
}

// AddUnparsed adds, by column name, the values that datetime_format could not parse.
func (s *Stage) AddUnparsed(counts map[string]int64) {
	for _, t := range s.columns {
		if lost := t.lost.Load(); s.stage == plan.Time && lost > 0 {
			counts[t.column.Name] += lost
		}
	}
}

// Close frees what the stage keeps between batches.
func (s *Stage) Close() {
	for _, t := range s.columns {
		t.forget()
	}
}
