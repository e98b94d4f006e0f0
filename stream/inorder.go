package stream

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Worker handles one item at a time for InOrder, keeping it between the calls.
type Worker interface {
	// Take fetches the next item, and reports false when none is left.
	// No two workers take at once.
	Take(ctx context.Context) (bool, error)
	// Work processes the item, alongside the other workers.
	Work() error
	// Give passes the result on. Workers give in the order that they took.
	Give(ctx context.Context) error
	// Close frees whatever the worker still holds.
	Close()
}

// InOrder runs workers until the items run out. An error waits for its item's
// turn, so the one returned is the first in the input whatever the timing.
func InOrder(ctx context.Context, workers int, newWorker func() Worker) error {
	group, ctx := errgroup.WithContext(ctx)
	line := &line{last: make(chan struct{})}
	close(line.last)
	for range workers {
		w := newWorker()
		group.Go(func() error {
			defer w.Close()
			for {
				if more, err := line.serve(ctx, w); err != nil || !more {
					return err
				}
			}
		})
	}
	return group.Wait()
}

// line orders workers: each waits for the channel of the one that took before it.
type line struct {
	mu    sync.Mutex
	last  chan struct{}
	ended bool
}

func (l *line) serve(ctx context.Context, w Worker) (more bool, err error) {
	l.mu.Lock()
	if !l.ended {
		more, err = w.Take(context.WithValue(ctx, turnKey{}, l.last))
		l.ended = err != nil || !more
	}
	turn, done := l.last, make(chan struct{})
	l.last = done
	l.mu.Unlock()

	if more && err == nil {
		err = w.Work()
	}
	select {
	case <-turn:
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	if more && err == nil {
		err = w.Give(ctx)
	}
	if err == nil {
		close(done)
		err = context.Cause(ctx)
	}
	return more, err
}

type turnKey struct{}

// AwaitTurn, given the context of Take, waits until every earlier item has been given. A worker
// calls it before it takes in a huge item, so that only one is in memory at a time.
func AwaitTurn(ctx context.Context) error {
	if turn, ok := ctx.Value(turnKey{}).(chan struct{}); ok {
		select {
		case <-turn:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
