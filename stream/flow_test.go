package stream

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stream/value"
)

func batchOf(pool *Pool, rows int) *Batch {
	column := pool.Column(&value.Type{Kind: value.Bool}, Parts{Rows: rows, Values: pool.Allocate(rows)})
	return &Batch{Rows: rows, Columns: []arrow.ArrayData{column}}
}

type stepFunc func(*Batch) (*Batch, error)

func (stepFunc) Begin(context.Context, *Batch)   {}
func (f stepFunc) Work(b *Batch) (*Batch, error) { return f(b) }
func (stepFunc) End(*Batch)                      {}

// Each batch takes longer than those after it, so that the steps finish in reverse.
func TestPassKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const batches = 8
		pool, in, out := checkedPool(t), make(chan *Batch, batches), make(chan *Batch, batches)
		for rows := range batches {
			in <- batchOf(pool, rows)
		}
		close(in)
		start := time.Now()
		err := Pass(t.Context(), in, out, new(Meter), batches, func() Step[*Batch] {
			return stepFunc(func(b *Batch) (*Batch, error) {
				time.Sleep(time.Duration(batches-b.Rows) * time.Second)
				return b, nil
			})
		})
		if took := time.Since(start); err != nil || took != batches*time.Second {
			t.Errorf("got %v after %v of the test's own clock", err, took)
		}
		for rows := range batches {
			b := <-out
			if b.Release(); b.Rows != rows {
				t.Errorf("batch %d came in place %d", b.Rows, rows)
			}
		}
	})
}

func TestPassClosesOnlyOnSuccess(t *testing.T) {
	failure, interrupt := errors.New("failure"), errors.New("interrupt")
	for _, want := range []error{nil, failure, interrupt} {
		pool := checkedPool(t)
		ctx, cancel := context.WithCancelCause(t.Context())
		in, out := make(chan *Batch, 2), make(chan *Batch, 2)
		in <- batchOf(pool, 1)
		in <- batchOf(pool, 2)
		if want == nil {
			close(in)
		}
		var meter Meter
		work := stepFunc(func(b *Batch) (*Batch, error) {
			if b.Rows == 2 && errors.Is(want, failure) {
				return nil, failure
			}
			if b.Rows == 2 && want != nil {
				cancel(want)
			}
			return b, nil
		})
		err := Pass(ctx, in, out, &meter, 2, func() Step[*Batch] { return work })
		cancel(nil)
		Drain(out)
		closed := false
		select {
		case <-out:
			closed = true
		default:
		}
		if !errors.Is(err, want) || closed != (want == nil) || meter.Rows.Load() != 3 {
			t.Errorf("want %v: got %v after %d rows, closed %t", want, err, meter.Rows.Load(), closed)
		}
	}
}

func TestSendReleasesWhatItCannotDeliver(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Send(ctx, make(chan *Batch), batchOf(checkedPool(t), 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGateOpensWhenBytesLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, gate := checkedPool(t), NewGate(100)
		small, large := batchOf(pool, 10), batchOf(pool, 200)
		gate.Enter(small)
		gate.Enter(large)
		opened := make(chan error, 1)
		go func() { opened <- gate.Wait(t.Context()) }()
		small.Release()
		if synctest.Wait(); len(opened) > 0 {
			t.Fatal("the gate opened with 200 bytes inside")
		}
		large.Columns[0].Release()
		large.Columns = batchOf(pool, 99).Columns
		large.Reweigh()
		if err := <-opened; err != nil {
			t.Error(err)
		}
		large.Release()
		if held := gate.held.Load(); held != 0 {
			t.Errorf("the gate still counts %d bytes", held)
		}
	})
}

// job numbers its items from 1. One step of it fails for every item from failFrom on.
type job struct {
	items, failFrom int
	failingStep     string
	taken           int
	given           []int
	closed          atomic.Int32
}

type jobWorker struct {
	*job
	item int
}

func (w *jobWorker) outcome(step string) error {
	if step == w.failingStep && w.item >= w.failFrom {
		return fmt.Errorf("%s %d", step, w.item)
	}
	return nil
}

func (w *jobWorker) Take(context.Context) (bool, error) {
	w.taken++
	w.item = w.taken
	return w.item <= w.items, w.outcome("take")
}

func (w *jobWorker) Work() error {
	for range 20 * (w.item % 5) { // Lets later items overtake this one.
		runtime.Gosched()
	}
	return w.outcome("work")
}

func (w *jobWorker) Give(context.Context) error {
	err := w.outcome("give")
	if err == nil {
		w.given = append(w.given, w.item)
	}
	return err
}

func (w *jobWorker) Close() { w.closed.Add(1) }

func TestInOrderKeepsOrderAndReportsTheFirstError(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		for step, want := range map[string]struct {
			err   string
			given int
		}{"none": {"<nil>", 100}, "take": {"take 54", 53}, "work": {"work 54", 53}, "give": {"give 54", 53}} {
			j := &job{items: 100, failFrom: 54, failingStep: step}
			err := InOrder(t.Context(), workers, func() Worker { return &jobWorker{job: j} })
			if fmt.Sprint(err) != want.err || len(j.given) != want.given || !slices.IsSorted(j.given) || int(j.closed.Load()) != workers {
				t.Errorf("%d workers, %s fails: got %v, gave %v, closed %d", workers, step, err, j.given, j.closed.Load())
			}
		}
	}
}

func TestInOrderNeverSucceedsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	j := &job{items: 100}
	if err := InOrder(ctx, 3, func() Worker { return &jobWorker{job: j} }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after %d items", err, len(j.given))
	}
}
