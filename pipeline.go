package rowdiff

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/join"
	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stages"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// pipeline is one pass over both tables:
//
//	source ─ read ─ stage ─ stage ─┐
//	                               ├─ join ─ tally
//	target ─ read ─ stage ─ stage ─┘
type pipeline struct {
	*session
	plan    *plan.Plan
	meters  stream.Meters
	stages  []*stages.Stage
	spilled int64
	// reserved is what the pool has been charged for copies of each side's largest batch.
	reserved [2]int64
	// alone says that the join is reading only one side.
	alone atomic.Bool
	// unparsed is a pushdown's count, by column, of what the stages would count.
	unparsed map[string]int64
	outputs
	// newReader, if set, makes what reads the pairs in place of comparing them.
	newReader func() join.PairReader
}

// run wires the goroutines and waits for them. The first to fail ends them all.
func (p *pipeline) run(ctx context.Context) (tally *join.Tally, err error) {
	const depth, firstDepth = 2, 32 // The gates bound the queues in bytes.
	if err := p.fitWidth(); err != nil {
		return nil, err
	}
	held := p.widthBytes(p.env.Threads)
	p.env.Pool.Charge(held)
	defer func() { p.env.Pool.Charge(-held - p.reserved[stream.Source] - p.reserved[stream.Target]) }()
	queued := p.queueBytes()
	p.progress.begin("reading")
	inTurn := p.local(stream.Source) && p.local(stream.Target) // A table cannot be asked while it is being read.
	store := spill.NewStore(p.folder, p.env.Pool)
	group, ctx := errgroup.WithContext(ctx)
	var ends [2]chan *stream.Batch
	for _, side := range stream.Sides() {
		first, meter := make(chan *stream.Batch, firstDepth), p.meters.Add(side.String()+" read")
		defer stream.Drain(first)
		group.Go(func() error { return p.read(ctx, side, first, stream.NewGate(queued), meter) })
		ends[side] = first
		for _, stage := range stages.For(p.plan, side, p.env.Pool, p.env.Budget) {
			in, out, meter := ends[side], make(chan *stream.Batch, depth), p.meters.Add(stage.Name())
			defer stream.Drain(out)
			group.Go(func() error { return stage.Run(ctx, in, out, meter, p.env.Threads) })
			ends[side], p.stages = out, append(p.stages, stage)
		}
	}
	group.Go(func() (err error) {
		tally, err = join.Run(ctx, &join.Options{
			Plan: p.plan, Pool: p.env.Pool, Budget: p.env.Budget, Store: store, Meters: &p.meters, Threads: p.env.Threads,
			Examples: p.options.Examples, ForceSpill: p.options.forceSpill, Taken: p.options.taken, Progress: p.progress.advance,
			NewReader: p.newReader, Accept: p.accept(), Watchers: p.watchers, Sorted: p.sorted(),
			InTurn: inTurn, Alone: &p.alone, LooseRows: p.options.looseRows,
			OneWriter: p.config.oneWriter(),
		}, ends)
		return err
	})
	err = group.Wait()
	p.spilled = store.Bytes()
	return tally, cmp.Or(err, store.Close())
}

// oneWriter reports whether the caller feeds both sides, perhaps from one goroutine.
func (c *Config) oneWriter() bool { return c.Source.Records != nil && c.Target.Records != nil }

// queueBytes is how much of one side may be in the pipeline. Less stays in the cache, but
// it takes more to ride out a pause to decompress a Parquet page, in which a core would go idle.
func (s *session) queueBytes() int64 {
	size := int64(max(2, s.env.Threads)*s.env.BatchScale) * stream.MiB
	if s.tables[stream.Source].Info().Format == "parquet" || s.tables[stream.Target].Info().Format == "parquet" {
		size = max(size, 8*stream.MiB)
	}
	return min(size, s.env.Budget.Data()/16)
}

// local reports whether a side is in files on this machine, so that nothing is gained by reading it early.
func (s *session) local(side stream.Side) bool {
	info := s.tables[side].Info()
	return !info.Once && !info.Remote
}

// request asks for one side of some columns.
func request(columns []plan.Column, side stream.Side) *connectors.Request {
	req := &connectors.Request{Meter: new(stream.Meter), Progress: func(float64) {}}
	for i := range columns {
		if s := &columns[i].Sides[side]; s.Index >= 0 {
			req.Columns = append(req.Columns, connectors.Column{Index: s.Index, Type: s.Read, Allowed: s.Allowed})
		}
	}
	return req
}

// fillAbsent adds NULLs for the columns of the plan that only the other side has.
func (p *pipeline) fillAbsent(b *stream.Batch, side stream.Side) {
	for i := 0; len(b.Columns) < len(p.plan.Columns); i++ {
		if s := &p.plan.Columns[i].Sides[side]; s.Index < 0 {
			nulls := stream.NewBuilder(p.env.Pool, &s.Type)
			for range b.Rows {
				nulls.AppendNull()
			}
			b.Columns = slices.Insert(b.Columns, i, nulls.Finish())
		}
	}
}

// read sends one side's batches, and closes out only if that was all of them.
func (p *pipeline) read(ctx context.Context, side stream.Side, out chan<- *stream.Batch, gate *stream.Gate, meter *stream.Meter) error {
	req := request(p.plan.Columns, side)
	req.Meter, req.Alone, req.Progress = meter, &p.alone, func(fraction float64) { p.progress.read(side, fraction) }
	var between stream.Clock
	lean := p.tables[side].Info().Lean
	clock := time.Now()
	err := p.tables[side].Read(ctx, req, func(b *stream.Batch) error {
		between.Lap(&clock)
		defer meter.Blocked.Lap(&clock)
		if b.Rows == 0 {
			b.Release()
			return nil
		}
		p.fillAbsent(b, side)
		if err := p.admit(b, side, lean); err != nil {
			b.Release()
			return err
		}
		meter.Count(b)
		p.progress.rows.Add(int64(b.Rows))
		gate.Enter(b)
		if err := stream.Send(ctx, out, b); err != nil {
			return err
		}
		return gate.Wait(ctx)
	})
	if err != nil {
		return err
	}
	if meter.Busy.Total() == 0 {
		meter.Busy.Add(between.Total())
	}
	p.env.Log.Info("read", "side", side.String(), "rows", meter.Rows.Load())
	p.progress.read(side, 1)
	close(out)
	return nil
}
