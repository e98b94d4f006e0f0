package remote

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// firstWindow is the least that is asked for at a time.
const firstWindow = 64 << 10

// windows reads a file at any offset with few requests. A columnar reader walks several
// parts of a file at once, each forwards in small steps. So each request reads ahead,
// and further each time that it continues an earlier one.
type windows struct {
	file  *File
	limit int64

	mu    sync.Mutex
	held  []*window
	bytes int64
	clock int64
}

type window struct {
	offset int64
	data   []byte
	// loaded and used are times by the clock. used is zero once a walk has gone past the end.
	loaded, used int64
}

func (w *window) end() int64 { return w.offset + int64(len(w.data)) }

// ReadsAhead marks a connectors.ReadsAhead.
func (*windows) ReadsAhead() {}

func (ws *windows) ReadAt(b []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	f := ws.file
	ctx := *f.ctx.Load()
	for n < len(b) {
		at := offset + int64(n)
		if at >= f.version.Size {
			return n, io.EOF
		}
		copied, ahead := ws.lookUp(b[n:], at)
		if n += copied; copied > 0 {
			continue
		}
		part := b[n : n+int(min(int64(len(b)-n), f.version.Size-at))]
		d := &download{file: f, offset: at, end: at + int64(len(part))}
		if int64(len(part)) > ws.limit/8 {
			err = fill(ctx, d, part)
		} else {
			d.end = min(f.version.Size, d.end+ahead)
			err = ws.load(ctx, d, part)
		}
		if err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}

// lookUp copies what is held at an offset, or else says how far to read ahead from there.
func (ws *windows) lookUp(b []byte, offset int64) (copied int, ahead int64) {
	if head := ws.file.head; offset < int64(len(head)) {
		return copy(b, head[offset:]), 0
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.clock++
	var before *window
	for _, w := range ws.held {
		if w.offset <= offset && offset < w.end() {
			w.used = ws.clock
			return copy(b, w.data[offset-w.offset:]), 0
		}
		if w.end() == offset {
			before = w
		}
	}
	if before == nil {
		return 0, firstWindow
	}
	// The walks that are under way share the limit, or each would push out the others' windows.
	before.used = 0
	walks := int64(1)
	for _, w := range ws.held {
		if w.used > before.loaded {
			walks++
		}
	}
	return 0, min(4*int64(len(before.data)), ws.limit/(2*walks+2))
}

// load downloads a window, copies its start to b, and keeps it.
func (ws *windows) load(ctx context.Context, d *download, b []byte) error {
	pool := ws.file.env.Pool
	w := &window{offset: d.offset, data: pool.Allocate(int(d.end - d.offset))}
	if err := fill(ctx, d, w.data); err != nil {
		pool.Free(w.data)
		return err
	}
	copy(b, w.data)
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for ws.bytes += int64(len(w.data)); ws.bytes > ws.limit && len(ws.held) > 0; {
		oldest := 0
		for i, other := range ws.held {
			if other.used < ws.held[oldest].used {
				oldest = i
			}
		}
		ws.bytes -= int64(len(ws.held[oldest].data))
		pool.Free(ws.held[oldest].data)
		ws.held = slices.Delete(ws.held, oldest, oldest+1)
	}
	ws.clock++
	w.loaded, w.used = ws.clock, ws.clock
	ws.held = append(ws.held, w)
	return nil
}

// fill reads all of a download into b, which is as long as it is.
func fill(ctx context.Context, d *download, b []byte) error {
	defer d.close()
	for len(b) > 0 {
		n, err := d.read(ctx, b)
		if err != nil {
			return err
		}
		b = b[n:]
	}
	return nil
}

func (ws *windows) free() {
	for _, w := range ws.held {
		ws.file.env.Pool.Free(w.data)
	}
	ws.held = nil
}
