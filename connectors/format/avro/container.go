package avro

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
)

// mostEmptyRows bounds a block whose rows take no bytes, since nothing else does.
const mostEmptyRows = 1 << 20

type header struct {
	schema, codec string
	marker        [16]byte
	spark         connectors.SparkMarks
}

// container reads a file's blocks in turn.
type container struct {
	header
	expander
	raw    io.Closer
	r      *bufio.Reader
	packed []byte
}

func openContainer(ctx context.Context, in connectors.Input, env *connectors.Env, last bool) (*container, error) {
	raw, err := in.Stream(ctx, last)
	if err != nil {
		return nil, err
	}
	c := &container{raw: raw, r: bufio.NewReaderSize(raw, 64<<10), expander: expander{name: in.Name(), env: env}}
	if err = c.readHeader(); err == nil {
		err = c.choose(c.codec)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *container) close() {
	c.raw.Close()
	c.env.Pool.Free(c.packed)
	c.free()
}

func (c *container) readHeader() error {
	var magic [len(Magic)]byte
	if n, err := io.ReadFull(c.r, magic[:]); string(magic[:n]) != Magic[:n] {
		return errors.New("it does not start as an Avro container file does")
	} else if err != nil {
		return err
	}
	for {
		entries, err := binary.ReadVarint(c.r)
		if entries < 0 && err == nil { // The size of the entries follows.
			entries = -entries
			_, err = binary.ReadVarint(c.r)
		}
		if err != nil {
			return err
		}
		if entries == 0 {
			_, err := io.ReadFull(c.r, c.marker[:])
			return err
		}
		for range entries {
			if err := c.readEntry(); err != nil {
				return err
			}
		}
	}
}

func (c *container) readEntry() error {
	key, err := c.readText()
	if err != nil {
		return err
	}
	text, err := c.readText()
	switch key {
	case "avro.schema":
		c.schema = text
	case "avro.codec":
		c.codec = text
	default:
		c.spark.Note(key, []byte(text))
	}
	return err
}

func (c *container) readText() (string, error) {
	// A schema takes several times its size once it is parsed.
	size, err := c.readSize("its header", 8)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	_, err = io.CopyN(&text, c.r, size)
	return text.String(), err
}

// readSize reads a number of bytes, each of which will cost some bytes of memory.
func (c *container) readSize(what string, cost int64) (int64, error) {
	size, err := binary.ReadVarint(c.r)
	if err != nil {
		return 0, err
	}
	if size < 0 || size > 1<<40 {
		return 0, errors.New(what + " has an impossible size")
	}
	return size, c.env.Budget.CheckReader(c.name, what, size*cost)
}

// next returns a block, valid until the next call, or nil at the end of the file.
func (c *container) next() (rows int64, block []byte, err error) {
	if _, err := c.r.Peek(1); err == io.EOF { // An error that only wraps EOF is no clean end.
		return 0, nil, nil
	} else if err != nil {
		return 0, nil, err
	}
	if rows, err = binary.ReadVarint(c.r); err != nil {
		return 0, nil, err
	}
	size, err := c.readSize("a block", 1)
	if err != nil {
		return 0, nil, err
	}
	c.packed = c.resize(c.packed, int(size)+len(c.marker))
	if _, err := io.ReadFull(c.r, c.packed); err != nil {
		return 0, nil, err
	}
	if [16]byte(c.packed[size:]) != c.marker {
		return 0, nil, errors.New("a block does not end with the file's sync marker")
	}
	if block, err = c.expand(c.packed[:size]); err != nil {
		return 0, nil, err
	}
	if rows < 0 || rows > max(mostEmptyRows, int64(len(block))) {
		return 0, nil, errors.New("a block has an impossible number of rows")
	}
	return rows, block, nil
}
