package arrow

import (
	"errors"
	"io"
)

// continuation comes before the length of a message's metadata, since Arrow 0.15.
const continuation = 0xFFFFFFFF

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	recordMessage
)

// The versions of the metadata that are read. They differ only in unions.
const (
	version4 = 3
	version5 = 4
)

// The sizes of the structs in a record batch's metadata.
const (
	nodeSize = 16 // rows and NULLs
	spanSize = 16 // offset and length of a buffer
)

// mostPadding is the most bytes that writers add to align what follows.
const mostPadding = 64

var errVersion = errors.New("its metadata is damaged, or of a version that is not supported")

// message is the metadata of one message, and the place of its body.
type message struct {
	kind, version int
	header        object
	body          body
}

// body is the buffers of a message: in memory, or at start in a file.
type body struct {
	size   int
	memory []byte
	file   io.ReaderAt
	start  int64
}

func parseMessage(metadata []byte) (*message, error) {
	root := (&flatbuffer{data: metadata}).root()
	m := &message{version: root.number(0, 2, 0), kind: root.number(1, 1, 0), header: root.child(2)}
	m.body.size = root.number(3, 8, 0)
	switch {
	case root.bad, m.header.at == 0, m.body.size < 0, m.kind == schemaMessage && m.body.size != 0:
		return nil, errMetadata
	case m.version != version4 && m.version != version5:
		return nil, errVersion
	}
	return m, nil
}

// read fills dst from an offset in the body.
func (b *body) read(dst []byte, offset int) error {
	if b.file == nil {
		copy(dst, b.memory[offset:])
		return nil
	}
	return readAt(b.file, dst, b.start+int64(offset))
}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case err == nil:
		return io.ErrUnexpectedEOF
	}
	return err
}
