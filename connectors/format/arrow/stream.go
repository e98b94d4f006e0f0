package arrow

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

var errNotArrow = errors.New("it does not begin as an Arrow file or stream does")

// Sniff recognises a stream from before Arrow 0.15, which has no mark. It starts with the
// length of its schema, padded to end at a multiple of 8, and the short way to the schema's root.
func Sniff(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	length, root := binary.LittleEndian.Uint32(head), binary.LittleEndian.Uint32(head[4:])
	return length%8 == 4 && root%4 == 0 && root > 0 && root < min(length, 32)
}

// streamSource reads the stream format: a schema, other messages, and an end marker.
//
// It reads in order, since random access would spool a pipe or a gzip file. Only
// for a message that is large to hold does it turn to that, where it can.
type streamSource struct {
	in     connectors.Input
	memory *memory
	reader io.ReadCloser // nil once file is set
	bytes  *bufio.Reader
	file   io.ReaderAt
	size   int64 // of file

	begun, position int64 // where the current message starts and ends
	// bare says that lengths have no continuation marker before them.
	bare           bool
	metadata, body []byte
}

func openStream(ctx context.Context, in connectors.Input, m *memory, last bool) (*streamSource, error) {
	reader, err := in.Stream(ctx, last)
	if err != nil {
		return nil, err
	}
	return &streamSource{in: in, memory: m, reader: reader, bytes: bufio.NewReader(reader)}, nil
}

func (s *streamSource) close() {
	s.memory.free(s.metadata)
	s.memory.free(s.body)
	s.metadata, s.body = nil, nil
	s.closeReader()
}

func (s *streamSource) closeReader() {
	if s.reader != nil {
		_ = s.reader.Close() // Nothing was written, and what was read has been checked.
		s.reader = nil
	}
}

func (s *streamSource) progress(part float64) (float64, bool) {
	return (float64(s.begun) + part*float64(s.position-s.begun)) / float64(max(1, s.size)), s.file != nil
}

func (s *streamSource) read(dst []byte) (err error) {
	if s.file != nil {
		err = readAt(s.file, dst, s.position)
	} else {
		_, err = io.ReadFull(s.bytes, dst)
	}
	s.position += int64(len(dst))
	return err
}

// expect prepares to read size bytes.
func (s *streamSource) expect(ctx context.Context, size int) (err error) {
	if s.file == nil && int64(size) > s.memory.env.Budget.Reader()/4 && !s.in.Once() {
		s.closeReader()
		s.memory.free(s.body)
		s.body = nil
		if s.file, s.size, err = s.in.Random(ctx); err != nil {
			return err
		}
	}
	if s.file != nil && int64(size) > s.size-s.position {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// length reads the length of the next message's metadata, which is 0 at the end.
func (s *streamSource) length() (int, error) {
	var b [4]byte
	if err := s.read(b[:]); err != nil {
		return 0, err
	}
	marked := binary.LittleEndian.Uint32(b[:]) == continuation
	if s.begun == 0 {
		s.bare = !marked
	}
	if marked == s.bare {
		return 0, errMetadata
	}
	if marked {
		if err := s.read(b[:]); err != nil {
			return 0, err
		}
	}
	length := int(int32(binary.LittleEndian.Uint32(b[:])))
	switch {
	case s.begun == 0 && s.bare && (length <= 0 || length%8 != 4 || length > s.memory.spare()):
		return 0, errNotArrow
	case length < 0:
		return 0, errMetadata
	}
	return length, nil
}

func (s *streamSource) next(ctx context.Context) (*message, error) {
	s.begun = s.position
	length, err := s.length()
	switch {
	case s.begun > 0 && errors.Is(err, io.EOF) && !isConnectorError(err):
		return nil, &stream.ConnectorError{
			Place: s.in.Name(), Err: io.ErrUnexpectedEOF,
			Cause: "the Arrow stream has no end marker, so it may be cut short",
			Fix:   "check that whatever wrote it finished and closed its writer",
		}
	case err != nil:
		return nil, err
	case length == 0:
		return nil, s.end()
	}
	if err := s.expect(ctx, length); err != nil {
		return nil, err
	}
	if err := s.fill(&s.metadata, "the metadata of a message", length); err != nil {
		return nil, err
	}
	m, err := parseMessage(s.metadata)
	if err != nil {
		return nil, err
	}
	if err := s.expect(ctx, m.body.size); err != nil {
		return nil, err
	}
	if s.file != nil {
		m.body.file, m.body.start = s.file, s.position
		s.position += int64(m.body.size)
		return m, nil
	}
	err = s.fill(&s.body, "a record batch", m.body.size)
	m.body.memory = s.body
	return m, err
}

func (s *streamSource) fill(b *[]byte, what string, size int) error {
	if err := s.memory.replace(b, what, size); err != nil {
		return err
	}
	return s.read(*b)
}

// end makes sure that the input ends with its end marker.
func (s *streamSource) end() error {
	var extra [1]byte
	switch err := s.read(extra[:]); {
	case err == nil:
		return &stream.ConnectorError{
			Place: s.in.Name(),
			Cause: "has more data after the end of its Arrow stream",
			Fix:   "write all the record batches through one stream writer",
		}
	case errors.Is(err, io.EOF) && !isConnectorError(err):
		s.position--
		return nil
	default:
		return err
	}
}

// isConnectorError tells an input's failure, which may wrap io.EOF, from its end.
func isConnectorError(err error) bool {
	_, ok := errors.AsType[*stream.ConnectorError](err)
	return ok
}

// schema reads the first message.
func (s *streamSource) schema(ctx context.Context) (*schema, error) {
	m, err := s.next(ctx)
	if err != nil {
		return nil, err
	}
	return schemaOf(s.memory.env, s.in.Name(), m)
}

func schemaOf(env *connectors.Env, name string, m *message) (*schema, error) {
	if m == nil || m.kind != schemaMessage {
		return nil, errors.New("it does not begin with a schema")
	}
	s, err := parseSchema(env, name, m.header)
	if err != nil {
		return nil, err
	}
	return s, m.header.finish()
}
