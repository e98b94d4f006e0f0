package file

import (
	"context"
	"io"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

const (
	// aheadAfter is more than a format reads to learn its columns, so a look at the start costs no more than it asks for.
	aheadAfter = 2 * stream.MiB
	// aheadBytes is the size of each buffer, of which a low memory limit allows fewer.
	aheadBytes            = 128<<10 - stream.Slack
	leastAhead, mostAhead = 2, 32
)

// backgroundReader decompresses on a goroutine of its own, once its reader has shown that it wants much.
type backgroundReader struct {
	// content must stop waiting once ctx is cancelled.
	content io.ReadCloser
	env     *connectors.Env
	ctx     context.Context
	cancel  context.CancelFunc
	direct  int

	// Each channel has room for all the buffers. err is set before full is closed.
	buffers     [][]byte
	empty, full chan []byte
	err         error
	// current is the buffer being read, from at on.
	current []byte
	at      int
}

func (a *backgroundReader) Read(b []byte) (int, error) {
	if a.direct < aheadAfter {
		n, err := a.content.Read(b)
		if err == nil {
			a.direct += n
		}
		return n, err
	}
	if a.full == nil {
		a.start()
	}
	for a.at == len(a.current) {
		if a.current != nil {
			a.empty <- a.current
		}
		if a.current, a.at = <-a.full, 0; a.current == nil {
			return 0, a.err
		}
	}
	n := copy(b, a.current[a.at:])
	a.at += n
	return n, nil
}

func (a *backgroundReader) start() {
	count := min(max(a.env.Budget.Reader()/64/aheadBytes, leastAhead), mostAhead)
	a.empty, a.full = make(chan []byte, count), make(chan []byte, count)
	for range count {
		buffer := a.env.Pool.Allocate(aheadBytes)
		a.buffers = append(a.buffers, buffer)
		a.empty <- buffer
	}
	go func() {
		defer close(a.full)
		for a.err == nil {
			a.err = a.fill()
		}
	}()
}

func (a *backgroundReader) fill() error {
	select {
	case <-a.ctx.Done():
		return context.Cause(a.ctx)
	case buffer := <-a.empty:
		n, ended, err := connectors.Fill(a.content, buffer[:aheadBytes])
		if a.full <- buffer[:n]; ended {
			return io.EOF
		}
		return err
	}
}

// Close waits for the goroutine, so that the source can be read again at once.
func (a *backgroundReader) Close() error {
	if a.cancel(); a.full != nil {
		for range a.full {
		}
	}
	for _, buffer := range a.buffers {
		a.env.Pool.Free(buffer)
	}
	a.buffers, a.current, a.at = nil, nil, 0
	return a.content.Close()
}
