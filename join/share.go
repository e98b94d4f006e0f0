package join

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// each shares some numbered pieces of work out among the workers.
func (j *join) each(ctx context.Context, count int, work func(context.Context, *worker, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for _, w := range j.workers[:min(count, len(j.workers))] {
		group.Go(func() error {
			for i := int(next.Add(1) - 1); i < count; i = int(next.Add(1) - 1) {
				err := cmp.Or(work(ctx, w, i), w.tally.failure, context.Cause(ctx))
				if err == nil && i%16 == 0 { // Each pause ends a batch of --emit arrow, at a cost for every column.
					err = w.tally.settle()
				}
				if err != nil {
					return err
				}
			}
			return w.tally.settle()
		})
	}
	return group.Wait()
}

// eachRange shares out the numbers below a count, a step at a time.
func (j *join) eachRange(ctx context.Context, count, step int, work func(w *worker, from, to int)) error {
	return j.each(ctx, (count+step-1)/step, func(_ context.Context, w *worker, i int) error {
		defer j.meters.join.Busy.Since(time.Now())
		work(w, i*step, min(count, (i+1)*step))
		return nil
	})
}

// eachBlock empties a set of lists on every worker, lending them its blocks. The partitions spill if they fill meanwhile.
func (j *join) eachBlock(ctx context.Context, s *listSet, use func(w *worker, block []byte)) error {
	return j.each(ctx, len(j.workers), func(ctx context.Context, w *worker, first int) (err error) {
		defer j.meters.join.Busy.Since(time.Now())
		for i := 0; i < len(s.lists) && err == nil; i++ {
			err = s.drain(ctx, &s.lists[(first+i)%len(s.lists)], func(block []byte) error {
				use(w, block)
				j.Pool.Free(block)
				return cmp.Or(w.tally.failure, j.storage.relieve(ctx, j.storage.high, j.partitioned[:]))
			})
		}
		return err
	})
}
