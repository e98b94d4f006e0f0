package mcpserver

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestCallsTakeTurnsAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopping, stop := context.WithCancel(t.Context())
		started, ended := make(chan int, 3), make(chan error, 3)
		handle := inTurn(&server{stopping: stopping, turn: make(chan struct{}, 1)}, func(ctx context.Context, n *int) (int, error) {
			started <- *n
			<-ctx.Done()
			return 0, ctx.Err()
		})
		var cancels []context.CancelFunc
		for n := range 3 {
			ctx, cancel := context.WithCancel(t.Context())
			cancels = append(cancels, cancel)
			go func() {
				_, _, err := handle(ctx, nil, n)
				ended <- err
			}()
			synctest.Wait()
		}
		if <-started != 0 || len(started) > 0 {
			t.Fatal("a call did not wait for its turn")
		}
		for _, end := range []func(){cancels[1], cancels[0], stop} {
			end()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			synctest.Wait()
		}
		if <-started != 2 || len(started) > 0 {
			t.Error("a call that was cancelled while it waited was run")
		}
	})
}
