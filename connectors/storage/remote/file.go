package remote

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// headBytes is how much of the start of a file is kept. Formats read the start several
// times, for its encoding, columns and types, and this lets one download serve them all.
const headBytes = 4 * stream.MiB

// File is one version of a file on a server. Only the reader that Random returns is
// safe for concurrent use.
type File struct {
	bucket    Bucket
	key, name string
	policy    *Policy
	env       *connectors.Env
	identity

	head []byte
	// first is the download that fills head, until a stream reads on with it.
	first   *download
	windows *windows
	ctx     atomic.Pointer[context.Context]
}

// identity is what is known of a file's content.
type identity struct {
	met     bool
	version Version
	// seen and length stand in for the tag and the size that a server does not give.
	// length is negative until a download has reached the end.
	seen   fingerprint
	length int64
}

// fingerprint is the hash of a file's first bytes.
type fingerprint struct {
	bytes int64
	hash  uint64
}

// Open begins to download a file. If there is none, the error is an fs.ErrNotExist.
func (l *Location) Open(ctx context.Context, key string, env *connectors.Env) (*File, error) {
	f := &File{bucket: l.Bucket, key: key, name: l.Root + key, policy: &l.Policy, env: env, identity: identity{length: -1}}
	f.first = &download{file: f, end: -1}
	if _, err := f.first.start(ctx); err != nil {
		return nil, err
	}
	return f, nil
}

// Name is how messages name the file.
func (f *File) Name() string { return f.name }

// Once is false, since the file can be asked for again.
func (f *File) Once() bool { return false }

// Size is negative if the server does not say.
func (f *File) Size() int64 { return f.version.Size }

// Tag names the version that is being read, if the server does.
func (f *File) Tag() string { return f.version.Tag }

// Stream reads from the first byte.
func (f *File) Stream(ctx context.Context, _ bool) (io.ReadCloser, error) {
	return &streamReader{file: f, ctx: ctx}, nil
}

type streamReader struct {
	file   *File
	ctx    context.Context
	offset int
	// rest is the download of what follows the head.
	rest *download
}

func (r *streamReader) Read(b []byte) (int, error) {
	f := r.file
	if len(b) == 0 {
		return 0, nil
	}
	if r.rest == nil && r.offset == len(f.head) {
		if len(f.head) < headBytes {
			if err := f.extendHead(r.ctx); err != nil {
				return 0, err
			}
		} else {
			r.rest, f.first = f.first, &download{file: f, offset: headBytes, end: -1}
		}
	}
	if r.rest != nil {
		return r.rest.read(r.ctx, b)
	}
	n := copy(b, f.head[r.offset:])
	r.offset += n
	return n, nil
}

func (r *streamReader) Close() error {
	if r.rest != nil {
		r.rest.close()
	}
	return nil
}

func (f *File) extendHead(ctx context.Context) error {
	const step = 64 << 10
	held := len(f.head)
	if int64(held) == f.length {
		return io.EOF
	}
	size := min(headBytes, held+step)
	if size+stream.Slack > cap(f.head) {
		f.head = f.env.Pool.Reallocate(min(headBytes, 2*held+step), f.head)
	}
	n, err := f.first.read(ctx, f.head[held:size])
	f.head = f.head[:held+n]
	return err
}

// Bind sets the context of the reads at an offset that follow, since they take none.
func (f *File) Bind(ctx context.Context) { f.ctx.Store(&ctx) }

// Random returns a reader by ranges. It returns nil if the server has none, or has no
// means of showing that two ranges are of one version.
func (f *File) Random(ctx context.Context) (io.ReaderAt, error) {
	if f.windows != nil {
		return f.windows, nil
	}
	// A small file is on its way already, and would cost more in requests than in bytes.
	if size := f.version.Size; size >= 0 && size <= firstWindow {
		for int64(len(f.head)) < size {
			if err := f.extendHead(ctx); err != nil {
				return nil, err
			}
		}
		f.Bind(ctx)
		f.windows = &windows{file: f}
		return f.windows, nil
	}
	if f.version.Size < 0 || f.version.Tag == "" {
		return nil, nil
	}
	// The formats that need ranges keep their index at the end.
	tail := &download{file: f, offset: f.version.Size - firstWindow, end: f.version.Size}
	defer tail.close()
	if whole, err := tail.start(ctx); err != nil || whole {
		return nil, err
	}
	f.first.close()
	f.Bind(ctx)
	f.windows = &windows{file: f, limit: min(64*stream.MiB, f.env.Budget.Reader()/4)}
	return f.windows, f.windows.load(ctx, tail, nil)
}

// Close ends the downloads and frees what is held.
func (f *File) Close() error {
	f.first.close()
	if f.windows != nil {
		f.windows.free()
	}
	f.env.Pool.Free(f.head)
	f.head = nil
	return nil
}
