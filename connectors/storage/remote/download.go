package remote

import (
	"context"
	"io"

	"github.com/cespare/xxhash/v2"
)

// download reads a span of a file over as many requests as it takes.
type download struct {
	file *File
	// offset is that of the next byte to return. end is negative for the end of the file.
	offset, end int64
	failures    int

	request *request
	body    io.ReadCloser
	// at is the offset of the body's next byte, which is behind offset if the server has no ranges.
	at     int64
	digest xxhash.Digest // of the body so far, if the file has no tag
}

// read returns at least one byte, or io.EOF at the true end, or an error that may be shown.
func (d *download) read(ctx context.Context, b []byte) (int, error) {
	for {
		n, err := d.attempt(ctx, b)
		if err == nil {
			if d.offset += int64(n); n == 0 {
				d.close()
				return 0, io.EOF
			}
			d.failures = 0
			return n, nil
		}
		if err := d.failed(ctx, err); err != nil {
			return 0, err
		}
	}
}

func (d *download) failed(ctx context.Context, err error) error {
	d.close()
	d.failures++
	if err := d.file.policy.pauseOrFail(ctx, d.file.name, d.failures, err); err != nil {
		return err
	}
	d.file.env.Log.Info("asking again", "name", d.file.name, "offset", d.offset)
	return nil
}

// start makes the first request, and reports whether the server sent the whole file.
func (d *download) start(ctx context.Context) (whole bool, err error) {
	for {
		if whole, err = d.connect(ctx); err == nil {
			return whole, nil
		}
		if err := d.failed(ctx, err); err != nil {
			return false, err
		}
	}
}

// attempt returns no bytes and no error at the end.
func (d *download) attempt(ctx context.Context, b []byte) (int, error) {
	end := d.end
	if end < 0 {
		end = d.file.version.Size
	}
	if d.offset == end {
		return 0, nil
	}
	if end >= 0 {
		b = b[:min(int64(len(b)), end-d.offset)]
	}
	if d.body == nil {
		if _, err := d.connect(ctx); err != nil {
			return 0, err
		}
	}
	for {
		behind := d.offset - d.at
		part := b
		if behind > 0 {
			part = b[:min(int64(len(b)), behind)]
		}
		n, ended, err := d.receive(ctx, part)
		switch {
		case err != nil:
			return 0, err
		case n > 0 && behind == 0:
			return n, nil
		case ended && end >= 0:
			return 0, io.ErrUnexpectedEOF
		case ended && d.at < max(d.offset, d.file.seen.bytes):
			return 0, changed()
		case ended:
			d.file.length = d.at
			return 0, nil
		}
	}
}

func (d *download) connect(ctx context.Context) (whole bool, err error) {
	f := d.file
	span := Span{Length: -1}
	// Without a tag, only reading from the start can show that it is still the same file.
	if f.version.Tag != "" {
		span.Offset, span.Tag = d.offset, f.version.Tag
		if d.end >= 0 {
			span.Length = d.end - d.offset
		}
	}
	var reply *Reply
	d.request = f.policy.newRequest(ctx)
	err = d.request.await(ctx, func() (err error) {
		reply, err = f.bucket.Get(d.request.ctx, f.key, span)
		return err
	})
	if err != nil {
		return false, err
	}
	if d.body, d.at = reply.Body, span.Offset; reply.Whole {
		d.at = 0
	}
	d.digest.Reset()
	if !f.met {
		f.version, f.met = reply.Version, true
	}
	if f.version.Tag != "" && reply.Tag != f.version.Tag || f.version.Size >= 0 && reply.Size >= 0 && reply.Size != f.version.Size {
		return false, changed()
	}
	return reply.Whole, nil
}

// receive reads from the body once. An error that comes with bytes is left for the next call.
func (d *download) receive(ctx context.Context, b []byte) (n int, ended bool, err error) {
	f := d.file
	if ahead := f.seen.bytes - d.at; ahead > 0 {
		b = b[:min(int64(len(b)), ahead)]
	}
	err = d.request.await(ctx, func() (err error) {
		n, err = d.body.Read(b)
		return err
	})
	if n == 0 {
		if err == io.EOF { //nolint:errorlint // An error that only wraps EOF is no clean end.
			return 0, true, nil
		}
		return 0, false, err
	}
	if err != nil {
		d.body = failedBody{d.body, err}
	}
	if d.at += int64(n); f.length >= 0 && d.at > f.length {
		return 0, false, changed()
	}
	if f.version.Tag == "" {
		_, _ = d.digest.Write(b[:n]) // It cannot fail.
		switch now := (fingerprint{d.at, d.digest.Sum64()}); {
		case now.bytes > f.seen.bytes:
			f.seen = now
		case now.bytes == f.seen.bytes && now != f.seen:
			return 0, false, changed()
		}
	}
	return n, false, nil
}

// failedBody is a body that has returned an error, and would not be sure to return it again.
type failedBody struct {
	io.Closer
	err error
}

func (s failedBody) Read([]byte) (int, error) { return 0, s.err }

// close ends the current request. A later read makes another.
func (d *download) close() {
	if d.body != nil {
		_ = d.body.Close() // It was only read.
	}
	if d.request != nil {
		d.request.hangUp(nil)
	}
	d.body, d.request = nil, nil
}
