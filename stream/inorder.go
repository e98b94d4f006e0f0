package stream

import (
	"cmp"
	"context"
	"sync"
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
//
// One goroutine takes for all the workers and the caller's gives for them. Taking and
// giving cannot be shared, so they should never wait for a goroutine to be woken.
func InOrder(ctx context.Context, workers int, newWorker func() Worker) error {
	var running sync.WaitGroup
	ctx, cancel := context.WithCancelCause(ctx)
	idle, taken, toWork := make(chan Worker, workers), make(chan *item, workers), make(chan *item, workers)
	for range workers {
		w := newWorker()
		defer w.Close()
		idle <- w
		running.Go(func() {
			for it := range toWork {
				if it.err = context.Cause(ctx); it.err == nil {
					it.err = it.worker.Work()
				}
				close(it.worked)
			}
		})
	}
	running.Go(func() { take(ctx, idle, taken, toWork) })
	err := give(ctx, taken, idle)
	cancel(err)
	running.Wait()
	return err
}

// item is one turn of a worker.
type item struct {
	worker        Worker
	err           error
	worked, given chan struct{}
}

// take fetches items until there are none or one fails. A failure is an item too.
func take(ctx context.Context, idle <-chan Worker, taken, toWork chan<- *item) {
	defer close(taken)
	defer close(toWork)
	for turn := (chan struct{})(nil); ; {
		it := &item{worked: make(chan struct{}), given: make(chan struct{})}
		select {
		case it.worker = <-idle:
		case <-ctx.Done():
			return
		}
		more, err := it.worker.Take(context.WithValue(ctx, turnKey{}, turn))
		if err != nil {
			it.err = err
			close(it.worked)
			taken <- it
		}
		if err != nil || !more {
			return
		}
		taken <- it
		toWork <- it
		turn = it.given
	}
}

func give(ctx context.Context, taken <-chan *item, idle chan<- Worker) error {
	for it := range taken {
		if <-it.worked; it.err != nil {
			return it.err
		}
		if err := cmp.Or(it.worker.Give(ctx), context.Cause(ctx)); err != nil {
			return err
		}
		close(it.given)
		idle <- it.worker
	}
	return context.Cause(ctx)
}

type turnKey struct{}

// AwaitTurn, given the context of Take, waits until every earlier item has been given. A worker
// calls it before it takes in a huge item, so that only one is in memory at a time.
func AwaitTurn(ctx context.Context) error {
	if turn, _ := ctx.Value(turnKey{}).(chan struct{}); turn != nil {
		select {
		case <-turn:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
