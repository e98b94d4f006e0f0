package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rowdiff/rowdiff/stream"
)

// source is the bytes of a file or pipe as they are stored.
type source interface {
	Name() string
	Once() bool
	Stream(ctx context.Context, last bool) (io.ReadCloser, error)
	io.Closer
}

// seekable is a source that is no pipe.
type seekable interface {
	source
	// Size is negative if it is not known.
	Size() int64
	// Tag differs between two versions of the file, if anything does.
	Tag() string
	// Random returns nil if the source can only be streamed.
	Random(ctx context.Context) (io.ReaderAt, error)
}

// changeable is a source that can tell whether it is still what was opened.
type changeable interface {
	unchanged() error
}

// local is a regular file. It stays open, so every pass reads the same one.
type local struct{ *watchedFile }

func openLocal(path string) (*local, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	w, err := watch(file, path)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &local{w}, nil
}

func (l *local) Name() string { return l.name }
func (l *local) Once() bool   { return false }
func (l *local) Size() int64  { return l.size }
func (l *local) Tag() string  { return fmt.Sprint(l.modified, l.touched) }
func (l *local) Close() error { return l.file.Close() }

func (l *local) Random(context.Context) (io.ReaderAt, error) { return l, nil }

func (l *local) Stream(context.Context, bool) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(l, 0, l.size)), nil
}

// ReadAt returns only bytes of the version that was opened.
func (l *local) ReadAt(b []byte, offset int64) (int, error) {
	n, err := l.file.ReadAt(b, offset)
	if err := l.check(); err != nil {
		return 0, err
	}
	switch {
	case err == nil, errors.Is(err, io.EOF) && offset+int64(n) >= l.size:
		return n, err
	case errors.Is(err, io.EOF):
		return n, whileRead(l.name, "shrank")
	}
	return n, cannotRead(l.name, err)
}

// unchanged also notices another file that has been moved to the path.
func (l *local) unchanged() error {
	opened, err := l.file.Stat()
	if err != nil {
		return cannotRead(l.name, err)
	}
	if named, err := os.Stat(l.name); err == nil && !os.SameFile(opened, named) {
		return whileRead(l.name, "was replaced")
	}
	return l.check()
}

func cannotRead(name string, err error) error {
	if worded, ok := errors.AsType[*stream.ConnectorError](err); ok {
		return worded
	}
	failure := &stream.ConnectorError{Place: name, Err: err, Cause: fmt.Sprintf("cannot be read: %v", stream.Bare(err))}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		failure.Cause, failure.Fix = "there is no such file", "check the path"
		if !filepath.IsAbs(name) {
			failure.Fix += ", which is relative to the working directory"
		}
	case errors.Is(err, fs.ErrPermission):
		failure.Fix = "check its permissions"
	}
	return failure
}

func cannotSpool(spool *os.File, err error) error {
	return stream.SpillFailure(filepath.Dir(filepath.Dir(spool.Name())), err)
}
