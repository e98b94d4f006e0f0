package file

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"regexp"

	"github.com/klauspost/compress/zstd"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/xz"
	"github.com/rowdiff/rowdiff/connectors/storage/inflate"
	"github.com/rowdiff/rowdiff/stream"
)

// packedBuffer is how much compressed data is read at a time.
const packedBuffer = 64 << 10

// bzip2Start has the mark of a block or of the end too, since a CSV header could start with BZh.
var bzip2Start = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// compressionOf names the compression that some first bytes show, if any.
func compressionOf(head []byte) string {
	switch {
	case startsWith(head, "\x1F\x8B"):
		return "gzip"
	case startsWith(head, "\x28\xB5\x2F\xFD"), len(head) > 3 && head[0]>>4 == 5 && string(head[1:4]) == "\x2A\x4D\x18":
		return "zstd"
	case startsWith(head, xz.Magic):
		return "xz"
	case bzip2Start.Match(head):
		return "bzip2"
	}
	return ""
}

// expand takes the input's compression off its stored bytes.
func (in *input) expand(raw io.Reader) (io.ReadCloser, error) {
	switch in.compression {
	case "":
		return io.NopCloser(raw), nil
	case "gzip":
		return io.NopCloser(inflate.NewGzipReader(raw)), nil
	}
	packed, window := bufio.NewReaderSize(raw, packedBuffer), in.env.Budget.Reader()/2
	switch in.compression {
	case "bzip2":
		return io.NopCloser(bzip2.NewReader(packed)), nil
	case "xz":
		r, err := xz.NewReader(packed, window)
		return &xzReader{content: r, name: in.Name(), env: in.env, window: window}, err
	}
	decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(uint64(window)))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// explain words an error from reading the input's content.
func (in *input) explain(err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		const longWindow = 128 * stream.MiB // what zstd --long writes
		return in.env.Budget.CheckWhole(in.Name(), "its zstd window", max(2*longWindow, 2*in.env.Budget.Reader()), 0)
	}
	return connectors.Unreadable(in.Name(), in.compression, err)
}

// xzReader charges the pool for the dictionary, and says when a larger one is needed.
type xzReader struct {
	content         *xz.Reader
	name            string
	env             *connectors.Env
	window, charged int64
}

func (r *xzReader) Read(b []byte) (int, error) {
	n, err := r.content.Read(b)
	r.charge(min(r.content.Dictionary(), r.window))
	if err != nil && !errors.Is(err, io.EOF) && r.content.Starved() {
		return n, r.env.Budget.CheckWhole(r.name, "its xz dictionary", 2*r.content.Dictionary(), 0)
	}
	return n, err
}

func (r *xzReader) charge(size int64) {
	r.env.Pool.Charge(size - r.charged)
	r.charged = size
}

func (r *xzReader) Close() error {
	r.charge(0)
	return nil
}
