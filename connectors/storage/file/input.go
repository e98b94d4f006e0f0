package file

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

var errEmpty = errors.New("the file is empty")

// input is a source with its compression taken off. It implements connectors.Input.
type input struct {
	source      source
	env         *connectors.Env
	compression string
	spool       *os.File
	spooled     int64
	// position is how much of the source the latest stream has read.
	position atomic.Int64
}

// newInput takes over a source, and returns the first bytes of its content too.
func newInput(ctx context.Context, s source, env *connectors.Env) (*input, []byte, error) {
	in := &input{source: s, env: env}
	head, err := in.head(ctx)
	if in.compression = compressionOf(head); in.compression != "" {
		head, err = in.head(ctx)
	}
	if err == nil && len(head) == 0 {
		empty := stream.Fault{Problem: "is empty"}.ConnectorError(s.Name(), "check that whatever wrote it succeeded")
		empty.Err, err = errEmpty, empty
	}
	if err != nil {
		_ = s.Close() // It was only read.
		return nil, nil, err
	}
	return in, head, nil
}

func (in *input) head(ctx context.Context) ([]byte, error) {
	r, err := in.Stream(ctx, false)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	head := make([]byte, 64)
	n, _, err := connectors.Fill(r, head)
	return head[:n], err
}

func (in *input) Name() string { return in.source.Name() }
func (in *input) Once() bool   { return in.source.Once() && in.spool == nil }

func (in *input) Stream(ctx context.Context, last bool) (io.ReadCloser, error) {
	if in.spool != nil {
		return io.NopCloser(io.NewSectionReader(in.spool, 0, in.spooled)), nil
	}
	if _, zipped := in.source.(*member); !zipped && in.compression == "" {
		return in.streamSource(ctx, last)
	}
	ctx, cancel := context.WithCancel(ctx)
	content, err := in.streamSource(ctx, last)
	if err != nil {
		cancel()
		return nil, err
	}
	return &backgroundReader{content: content, env: in.env, ctx: ctx, cancel: cancel}, nil
}

func (in *input) streamSource(ctx context.Context, last bool) (io.ReadCloser, error) {
	raw, err := in.source.Stream(ctx, last)
	if err != nil {
		return nil, err
	}
	in.position.Store(0)
	r := &reader{in: in, ctx: ctx, raw: raw}
	if r.content, err = in.expand(rawReader{r}); err != nil {
		_ = raw.Close() // It was only read.
		return nil, r.explain(err)
	}
	return r, nil
}

type reader struct {
	in           *input
	ctx          context.Context
	raw, content io.ReadCloser
}

type rawReader struct{ *reader }

func (r rawReader) Read(b []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil { // A decompressor may read much and return nothing.
		return 0, err
	}
	n, err := r.raw.Read(b)
	r.in.position.Add(int64(n))
	return n, err
}

func (r *reader) Read(b []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	n, err := r.content.Read(b)
	if err != nil && err != io.EOF { //nolint:errorlint // An error that only wraps EOF is no clean end.
		err = r.explain(err)
	}
	return n, err
}

func (r *reader) explain(err error) error {
	if cause := context.Cause(r.ctx); cause != nil {
		return cause
	}
	return r.in.explain(err)
}

func (r *reader) Close() error { return errors.Join(r.content.Close(), r.raw.Close()) }

func (in *input) Random(ctx context.Context) (io.ReaderAt, int64, error) {
	if s, ok := in.source.(seekable); ok && in.compression == "" && in.spool == nil {
		if r, err := s.Random(ctx); r != nil || err != nil {
			return r, s.Size(), err
		}
	}
	if in.spool == nil {
		if err := in.spoolAll(ctx); err != nil {
			return nil, 0, err
		}
	}
	return in.spool, in.spooled, nil
}

// bind makes a remote file's reads at an offset end with ctx, since they take no context themselves.
func (in *input) bind(ctx context.Context) {
	if file, ok := in.source.(*remote.File); ok {
		file.Bind(ctx)
	}
}

// after returns the outcome of a pass over the input. A change to the file comes first,
// since it may be the cause of any other error.
func (in *input) after(err error) error {
	if s, ok := in.source.(changeable); ok {
		return cmp.Or(s.unchanged(), err)
	}
	return err
}

func (in *input) spoolAll(ctx context.Context) error {
	r, err := in.Stream(ctx, true)
	if err != nil {
		return err
	}
	defer r.Close()
	spool, err := in.env.TempFile()
	if err != nil {
		return err
	}
	buffer := make([]byte, 256<<10)
	for ended := false; !ended && err == nil; {
		var n int
		if n, ended, err = connectors.Fill(r, buffer); err == nil {
			if _, err = spool.Write(buffer[:n]); err != nil {
				err = cannotSpool(spool, err)
			}
		}
		in.spooled += int64(n)
	}
	if err != nil {
		_ = spool.Close() // It is scratch.
		return err
	}
	in.spool = spool
	return nil
}

// progress returns the share of a streamed source that has been read, if its size is known.
func (in *input) progress() (float64, bool) {
	s, ok := in.source.(seekable)
	if !ok || s.Size() < 0 {
		return 0, false
	}
	return float64(in.position.Load()) / float64(max(1, s.Size())), true
}

func (in *input) Close() error {
	if in.spool != nil {
		_ = in.spool.Close()           // It is scratch,
		_ = os.Remove(in.spool.Name()) // and the spill folder's removal is the second try.
	}
	return in.source.Close()
}
