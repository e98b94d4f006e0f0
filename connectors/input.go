package connectors

import (
	"context"
	"io"
)

// Input is the bytes of one file or pipe, with any compression taken off. A file
// that changes while it is open gives an error, never a mix of two versions.
// Errors from its methods and from their readers are already *stream.ConnectorError
// values or the context's cause; a format passes them on as they are.
type Input interface {
	// Name is how messages name the input.
	Name() string
	// Once reports whether the input is a pipe that has not been spooled.
	Once() bool
	// Stream reads from the first byte. Close one reader before asking for the next.
	// A pipe keeps what is read from it so that it can start again, until a call with
	// last set.
	Stream(ctx context.Context, last bool) (io.ReadCloser, error)
	// Random gives access at any offset, from any goroutine, for as long as the table
	// is open. A pipe or a compressed file is first spooled to the spill folder.
	Random(ctx context.Context) (r io.ReaderAt, size int64, err error)
}

// ReadsAhead is a reader from Random that fetches ahead of each read, and so is slow if a file is not read in order.
type ReadsAhead interface{ ReadsAhead() }

// Opener reads the columns of one file in one format. The caller owns the input.
type Opener func(ctx context.Context, in Input, options *FileOptions, env *Env) (Table, error)

// Fill reads until b is full or the input has ended. Unlike io.ReadFull it keeps a
// clean end apart from a decompressor's complaint that its input ended early.
func Fill(r io.Reader, b []byte) (n int, ended bool, err error) {
	for n < len(b) && err == nil {
		var got int
		got, err = r.Read(b[n:])
		n += got
	}
	if err == io.EOF { // An error that only wraps EOF is no clean end.
		return n, true, nil
	}
	return n, false, err
}
