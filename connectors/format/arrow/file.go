package arrow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
)

const (
	fileMagic = "ARROW1"
	headSize  = 8                  // the magic, padded
	tailSize  = 4 + len(fileMagic) // the footer's length and the magic
	blockSize = 24                 // offset, length of the metadata, length of the body
)

var errFooter = errors.New("its footer does not agree with its contents")

// fileSource reads the file format: a stream, and then a footer that repeats the
// schema and lists the other messages.
type fileSource struct {
	memory *memory
	file   io.ReaderAt
	schema *schema
	blocks []block // the dictionaries, and then the record batches

	taken                int // blocks
	done, current, total int // bytes
	metadata             []byte
}

// block is the footer's entry for a message.
type block struct{ kind, offset, metadata, body int }

func openFile(ctx context.Context, in connectors.Input, m *memory) (*fileSource, error) {
	file, size, err := in.Random(ctx)
	if err != nil {
		return nil, err
	}
	s := &fileSource{memory: m, file: file}
	footer, err := s.readFooter(int(size))
	if err == nil {
		err = s.checkCoverage(footer)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *fileSource) close() {
	s.memory.free(s.metadata)
	s.metadata = nil
}

func (s *fileSource) progress(part float64) (float64, bool) {
	return (float64(s.done) + part*float64(s.current)) / float64(max(1, s.total)), s.total > 0
}

// fill reads bytes that lie inside the file into s.metadata.
func (s *fileSource) fill(what string, offset, size int) error {
	if err := s.memory.replace(&s.metadata, what, size); err != nil {
		return err
	}
	return readAt(s.file, s.metadata, int64(offset))
}

// readFooter sets the schema and the blocks, and returns where the footer starts.
func (s *fileSource) readFooter(size int) (start int, err error) {
	if size < headSize+tailSize {
		return 0, io.ErrUnexpectedEOF
	}
	var tail [tailSize]byte
	if err := readAt(s.file, tail[:], int64(size-tailSize)); err != nil {
		return 0, err
	}
	if string(tail[4:]) != fileMagic {
		return 0, io.ErrUnexpectedEOF
	}
	length := int(binary.LittleEndian.Uint32(tail[:]))
	if start = size - tailSize - length; start < headSize {
		return 0, errFooter
	}
	if err := s.fill("the footer", start, length); err != nil {
		return 0, err
	}
	footer := (&flatbuffer{data: s.metadata}).root()
	if s.schema, err = parseSchema(s.memory.env, s.memory.name, footer.child(1)); err != nil {
		return 0, err
	}
	for i, kind := range []int{dictionaryMessage, recordMessage} {
		for entry := range slices.Chunk(footer.packed(2+i, blockSize), blockSize) {
			b := block{kind, word(entry, 0), int(binary.LittleEndian.Uint32(entry[8:])), word(entry, 2)}
			if b.offset < headSize || b.offset > start || b.body < 0 || b.body > start-b.offset-b.metadata {
				return 0, errFooter
			}
			s.blocks = append(s.blocks, b)
			s.total += b.metadata + b.body
		}
	}
	if footer.bad {
		return 0, errMetadata
	}
	return start, nil
}

// checkCoverage makes sure that the footer lists every message once. It has no
// checksum, and one that lost an entry would make the table shorter.
func (s *fileSource) checkCoverage(footer int) error {
	blocks := slices.SortedFunc(slices.Values(s.blocks), func(a, b block) int { return cmp.Compare(a.offset, b.offset) })
	blocks = append(blocks, block{offset: footer})
	for i, b := range blocks[1:] {
		end := blocks[i].offset + blocks[i].metadata + blocks[i].body
		// Only the end marker and padding may lie between them, and no message is as small.
		if gap := b.offset - end; gap < 0 || gap > 8+mostPadding {
			return errFooter
		}
	}
	if err := s.fill("the schema", headSize, blocks[0].offset-headSize); err != nil {
		return err
	}
	head := s.metadata
	for bytes.HasPrefix(head, make([]byte, 8)) {
		head = head[8:]
	}
	// A file with no other message has its end marker here.
	head = bytes.TrimSuffix(head, []byte("\xFF\xFF\xFF\xFF\x00\x00\x00\x00"))
	// Polars leaves out the length before the schema.
	framed, _ := unframe(head)
	for _, metadata := range [][]byte{framed, head} {
		if m, err := parseMessage(metadata); err == nil {
			if first, err := schemaOf(s.memory.env, s.memory.name, m); err == nil && first.equal(s.schema) {
				return nil
			}
		}
	}
	return errFooter
}

// unframe splits the length of a message's metadata from all that follows it.
func unframe(b []byte) (rest []byte, length int) {
	if len(b) >= 4 && binary.LittleEndian.Uint32(b) == continuation {
		b = b[4:]
	}
	if len(b) < 4 {
		return nil, 0
	}
	return b[4:], int(binary.LittleEndian.Uint32(b))
}

func (s *fileSource) next(context.Context) (*message, error) {
	s.done, s.current = s.done+s.current, 0
	if s.taken == len(s.blocks) {
		return nil, nil
	}
	b := s.blocks[s.taken]
	s.taken, s.current = s.taken+1, b.metadata+b.body
	if err := s.fill("the metadata of a message", b.offset, b.metadata); err != nil {
		return nil, err
	}
	metadata, length := unframe(s.metadata)
	if length != len(metadata) {
		return nil, errFooter
	}
	m, err := parseMessage(metadata)
	if err != nil {
		return nil, err
	}
	// Writers differ in whether the message counts the padding of its body.
	if padding := b.body - m.body.size; m.kind != b.kind || padding < 0 || padding > mostPadding {
		return nil, errFooter
	}
	m.body.file, m.body.start = s.file, int64(b.offset+b.metadata)
	return m, nil
}
