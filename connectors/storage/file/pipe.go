package file

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

const (
	// readAhead is how far a pipe is read beyond its reader.
	readAhead = 512 << 10
	// inMemory is how much of a pipe is held before the rest goes to the spill folder.
	inMemory = 9 * stream.MiB
	// patience is how long a reader waits before it suspects that its writer is blocked on the other pipe.
	patience = 100 * time.Millisecond
)

// Pipes is the pipes of one run. Two may share a writer, which cannot feed one while
// the other is full. So while a reader waits on one, the other is read ahead without limit.
type Pipes struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader

	mu       sync.Mutex
	changed  *sync.Cond
	starving int
}

// pipe is an input that can be read only once. A goroutine of its own does the opening
// and reading, since neither can be interrupted, and is abandoned if it is still blocked at the end.
type pipe struct {
	*Pipes
	name string
	env  *connectors.Env
	file io.Closer // once it is open, unless it is standard input
	// redirected is set if standard input is a regular file.
	redirected *watchedFile

	// held is the bytes that are still wanted. The reader is offset bytes into held[next].
	held         []segment
	next         int
	offset       int64
	unread       int64
	memory       int64
	spool        *os.File
	spooled      int64
	keep, closed bool
	err          error // io.EOF at a clean end
}

// segment is bytes in memory, or else a range of the spool.
type segment struct {
	data     []byte
	at, size int64
}

func (ps *Pipes) open(path string, env *connectors.Env) *pipe {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.changed == nil {
		ps.changed = sync.NewCond(&ps.mu)
	}
	p := &pipe{Pipes: ps, name: path, env: env, keep: true}
	if path == "-" {
		p.name = "standard input"
		if p.redirected, p.err = watchRedirected(ps.Stdin, p.name); p.err != nil {
			return p
		}
	}
	go p.pump(path)
	return p
}

func (p *pipe) pump(path string) {
	source := p.Stdin
	if p.redirected != nil {
		source = p.redirected
	} else if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			p.receive(nil, err)
			return
		}
		defer file.Close()
		p.mu.Lock()
		p.file, source = file, file
		p.mu.Unlock()
	}
	buffer := make([]byte, 256<<10)
	for n, err := 0, error(nil); p.receive(buffer[:n], err); {
		n, err = source.Read(buffer)
	}
}

// receive stores what was read, waits until more is wanted, and reports whether to go on.
func (p *pipe) receive(data []byte, err error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	if p.err = err; err != nil && err != io.EOF { //nolint:errorlint // An error that only wraps EOF is no clean end.
		p.err = cannotRead(p.name, err)
	}
	if err := p.store(data); err != nil {
		p.err = err
	}
	p.changed.Broadcast()
	for p.err == nil && !p.closed && p.unread >= readAhead && p.starving == 0 {
		p.changed.Wait()
	}
	return p.err == nil && !p.closed
}

func (p *pipe) store(data []byte) (err error) {
	size := int64(len(data))
	if size == 0 {
		return nil
	}
	p.unread += size
	var last *segment
	if p.next < len(p.held) {
		last = &p.held[len(p.held)-1]
	}
	if last != nil && len(last.data)+len(data) <= cap(last.data) {
		last.data, last.size = append(last.data, data...), last.size+size
		return nil
	}
	if p.memory < inMemory {
		held := append(p.env.Pool.Allocate(max(len(data), 16<<10))[:0], data...)
		p.held, p.memory = append(p.held, segment{data: held, size: size}), p.memory+int64(cap(held))
		return nil
	}
	if p.spool == nil {
		if p.spool, err = p.env.TempFile(); err != nil {
			return err
		}
	}
	if _, err := p.spool.WriteAt(data, p.spooled); err != nil {
		return cannotSpool(p.spool, err)
	}
	if last != nil && last.data == nil {
		last.size += size
	} else {
		p.held = append(p.held, segment{at: p.spooled, size: size})
	}
	p.spooled += size
	return nil
}

func (p *pipe) Name() string { return p.name }
func (p *pipe) Once() bool   { return true }

func (p *pipe) unchanged() error {
	if p.redirected == nil {
		return nil
	}
	return p.redirected.check()
}

func (p *pipe) Stream(ctx context.Context, last bool) (io.ReadCloser, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.keep {
		return nil, &stream.ConnectorError{Place: p.name, Cause: "cannot be read a second time", Fix: "save it to a file first"}
	}
	p.keep, p.next, p.offset, p.unread = !last, 0, 0, 0
	for _, s := range p.held {
		p.unread += s.size
	}
	return &pipeReader{p, ctx, context.AfterFunc(ctx, func() { p.signal(func() {}) })}, nil
}

// signal makes a change under the lock, and wakes those who wait for one.
func (p *pipe) signal(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

type pipeReader struct {
	*pipe
	ctx  context.Context
	stop func() bool
}

func (r *pipeReader) Close() error {
	r.stop()
	return nil
}

func (r *pipeReader) Read(b []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unread == 0 && r.err == nil {
		r.wait()
	}
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	if r.next == len(r.held) {
		return 0, r.err
	}
	s := r.held[r.next]
	b = b[:min(int64(len(b)), s.size-r.offset)]
	if s.data != nil {
		copy(b, s.data[r.offset:])
	} else if _, err := r.spool.ReadAt(b, s.at+r.offset); err != nil {
		return 0, cannotSpool(r.spool, err)
	}
	if r.offset, r.unread = r.offset+int64(len(b)), r.unread-int64(len(b)); r.offset == s.size {
		if r.offset = 0; r.keep {
			r.next++
		} else {
			r.drop()
		}
		r.changed.Broadcast()
	}
	return len(b), nil
}

// wait blocks, with the lock held, until there is something to read or return.
func (r *pipeReader) wait() {
	waiting, starved := true, 0
	timer := time.AfterFunc(patience, func() {
		r.signal(func() {
			if waiting {
				starved, r.starving = 1, r.starving+1
			}
		})
	})
	r.changed.Broadcast()
	for r.unread == 0 && r.err == nil && r.ctx.Err() == nil {
		r.changed.Wait()
	}
	timer.Stop()
	waiting, r.starving = false, r.starving-starved
}

// drop frees the first segment.
func (p *pipe) drop() {
	p.memory -= int64(cap(p.held[0].data))
	p.env.Pool.Free(p.held[0].data)
	p.held[0], p.held = segment{}, p.held[1:]
}

func (p *pipe) Close() error {
	p.signal(func() {
		for p.closed = true; len(p.held) > 0; {
			p.drop()
		}
		// Nothing is lost if either fails to close: one was only read, and the other is scratch.
		if p.file != nil {
			_ = p.file.Close()
		}
		if p.spool != nil {
			_ = p.spool.Close()
		}
	})
	return nil
}
