package stream

import (
	"context"
	"sync/atomic"
)

// Releaser is a batch, or something that holds batches.
type Releaser interface{ Release() }

// Send passes a batch on, or releases it if the run ends first.
func Send[T Releaser](ctx context.Context, out chan<- T, b T) error {
	select {
	case out <- b:
		return nil
	case <-ctx.Done():
		b.Release()
		return context.Cause(ctx)
	}
}

// Receive returns the next batch, or nil once the sender has finished.
func Receive[T Releaser](ctx context.Context, in <-chan T) (b T, err error) {
	select {
	case b = <-in:
		return b, nil
	case <-ctx.Done():
		return b, context.Cause(ctx)
	}
}

// Drain releases the batches left in a channel whose sender has stopped.
func Drain[T Releaser](in <-chan T) {
	for len(in) > 0 {
		(<-in).Release()
	}
}

// Gate bounds the bytes that one side has in the pipeline. Channels bound only
// the number of batches, and a batch is as large as its largest row.
type Gate struct {
	limit int64
	held  atomic.Int64
	left  chan struct{}
}

// NewGate returns a gate that closes while limit bytes or more are inside.
func NewGate(limit int64) *Gate { return &Gate{limit: limit, left: make(chan struct{}, 1)} }

// Weight adds to a batch's cells what its arrays take, which is most of a wide batch of few rows.
func (b *Batch) Weight() int64 {
	const arrayBytes, fewColumns = 512, 1024
	return b.Bytes() + arrayBytes*int64(max(0, len(b.Columns)-fewColumns))
}

// Enter counts a batch until it is released.
func (g *Gate) Enter(b *Batch) {
	b.gate, b.held = g, b.Weight()
	g.held.Add(b.held)
}

// Reweigh counts a batch anew after its columns have changed.
func (b *Batch) Reweigh() {
	if b.gate != nil {
		size := b.Weight()
		b.gate.leave(b.held - size)
		b.held = size
	}
}

func (g *Gate) leave(size int64) {
	g.held.Add(-size)
	select {
	case g.left <- struct{}{}:
	default:
	}
}

// Wait blocks until there is room for another batch. It allows one waiter at a time.
func (g *Gate) Wait(ctx context.Context) error {
	for g.held.Load() >= g.limit {
		select {
		case <-g.left:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
