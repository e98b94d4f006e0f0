package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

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

// local is a regular file. It stays open, so every pass reads the same one.
type local struct {
	*os.File
	size     int64
	modified time.Time
}

func openLocal(path string) (*local, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(cannotRead(path, err), file.Close())
	}
	return &local{file, info.Size(), info.ModTime()}, nil
}

func (l *local) Once() bool  { return false }
func (l *local) Size() int64 { return l.size }
func (l *local) Tag() string { return l.modified.UTC().Format(time.RFC3339Nano) }

func (l *local) Random(context.Context) (io.ReaderAt, error) { return l, nil }

func (l *local) Stream(context.Context, bool) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(l, 0, l.size)), nil
}

// ReadAt makes sure that a file which shrinks while it is read is not taken for a shorter one.
func (l *local) ReadAt(b []byte, offset int64) (int, error) {
	n, err := l.File.ReadAt(b, offset)
	switch {
	case err == nil, errors.Is(err, io.EOF) && offset+int64(n) >= l.size:
		return n, err
	case errors.Is(err, io.EOF):
		return n, &stream.ConnectorError{Place: l.Name(), Cause: "shrank while it was being read", Fix: "run again once nothing is writing to it"}
	}
	return n, cannotRead(l.Name(), err)
}

func cannotRead(name string, err error) error {
	failure := &stream.ConnectorError{Place: name, Err: err, Cause: fmt.Sprintf("cannot be read: %v", stream.Bare(err))}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		failure.Cause, failure.Fix = "there is no such file", "check the path"
		if !filepath.IsAbs(name) {
			failure.Fix += ", which starts at the working directory"
		}
	case errors.Is(err, fs.ErrPermission):
		failure.Fix = "check its permissions"
	}
	return failure
}

func cannotSpool(spool *os.File, err error) error {
	return stream.SpillFailure(filepath.Dir(filepath.Dir(spool.Name())), err)
}
