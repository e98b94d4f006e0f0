package stream

import (
	"context"
	"strconv"
	"time"
)

// Retry is the policy for repeating a request that failed. The caller decides which failures may pass.
type Retry struct {
	// Times is how many failures in a row are followed by another try.
	Times int
	// Pause follows the first failure, and doubles with each of the next seven.
	Pause time.Duration
}

// Again pauses after a number of failures in a row, and reports whether to try again.
// retryAfter is the server's Retry-After header, if it sent one, and replaces the pause.
func (r Retry) Again(ctx context.Context, failures int, retryAfter string) bool {
	pause := r.Pause << min(failures-1, 7)
	if seconds, err := strconv.ParseUint(retryAfter, 10, 16); err == nil {
		pause = time.Duration(seconds) * time.Second
	}
	return failures <= r.Times && Sleep(ctx, pause) == nil
}

// Sleep waits for a time, or fails as soon as the context ends.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return context.Cause(ctx)
}
