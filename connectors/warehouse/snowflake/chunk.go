//go:build full

package snowflake

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

const (
	// smallChunk is the most of a chunk that is kept in memory.
	smallChunk = 256 << 10
	downloads  = 3
)

// spool holds one chunk, whole, before any of it is read. So a broken download can start
// again, no connection waits on a slow reader, and the server's chunk size costs no memory.
type spool struct {
	env  *connectors.Env
	head bytes.Buffer
	rest *os.File
}

func (s *spool) fetch(ctx context.Context, chunk *gosnowflake.ArrowStreamBatch) (content io.Reader, err error) {
	defer func() { *chunk = gosnowflake.ArrowStreamBatch{} }() // It would keep its buffers.
	for range downloads {
		var body io.ReadCloser
		if body, err = chunk.GetStream(ctx); err != nil { // The driver has already tried again.
			break
		}
		content, err = s.fill(body)
		body.Close()
		if local := (*fs.PathError)(nil); err == nil || ctx.Err() != nil || errors.As(err, &local) {
			return content, err
		}
		_ = chunk.Reset() // It only closes the body again.
	}
	if signed := (*url.Error)(nil); errors.As(err, &signed) {
		err = signed.Err
	}
	return nil, &stream.ConnectorError{
		Cause: "cannot download a part of the result: " + err.Error(),
		Fix:   "check that the hosts in SYSTEM$ALLOWLIST() can be reached, and run again",
	}
}

func (s *spool) fill(body io.Reader) (_ io.Reader, err error) {
	s.head.Reset()
	if size, err := s.head.ReadFrom(io.LimitReader(body, smallChunk)); err != nil || size < smallChunk {
		return &s.head, err
	}
	if s.rest == nil {
		if s.rest, err = s.env.TempFile(); err != nil {
			return nil, err
		}
	}
	size, err := io.Copy(io.NewOffsetWriter(s.rest, 0), body)
	return io.MultiReader(&s.head, bufio.NewReaderSize(io.NewSectionReader(s.rest, 0, size), 64<<10)), err
}

func (s *spool) close() {
	if s.rest != nil {
		s.rest.Close()
		_ = os.Remove(s.rest.Name()) // Otherwise it goes with the spill folder.
	}
}

// allocator lends the Arrow reader memory within the reader's budget. It can refuse only by
// a panic, which the reader recovers from.
type allocator struct {
	env     *connectors.Env
	held    int64
	refusal error
}

func (a *allocator) charge(size int64) {
	a.held += size
	a.env.Pool.Charge(size)
}

func (a *allocator) Allocate(size int) []byte {
	if err := a.env.Budget.CheckReader("", "a block of the result", a.held+int64(size)); err != nil {
		a.refusal = err
		panic(err)
	}
	a.charge(int64(size))
	return make([]byte, size)
}

func (a *allocator) Reallocate(size int, old []byte) []byte {
	fresh := a.Allocate(size)
	copy(fresh, old)
	a.Free(old)
	return fresh
}

func (a *allocator) Free(b []byte) { a.charge(-int64(len(b))) }
