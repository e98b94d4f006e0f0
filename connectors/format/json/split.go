package json

import (
	"bytes"
	"context"
	"io"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// ending says what comes after a chunk.
type ending uint8

const (
	beforeRecord ending = iota // the brace that opens the next record
	endOfInput
	tooLarge // more of a record that is already over the limit
)

// chunk is some whole records, if the text is valid.
type chunk struct {
	data []byte
	// unread is the rest of the line of a record that is too large.
	unread int64
	// offset and line are those of the first byte.
	offset, line int64
	array        bool
	ending       ending
	// huge says that the chunk holds the splitter's one permit to be far above the usual size.
	huge bool
}

// splitter cuts text into chunks. It checks nothing: a wrong cut is only ever made in
// text that is not JSON, and then the parser fails at or before the cut.
type splitter struct {
	*table
	text   io.Reader
	permit chan struct{}

	carry        []byte
	offset, line int64
	// array says that the text starts with a bracket, once begun is set.
	array, begun, ended bool
}

// next fills a chunk, reusing its buffer.
func (s *splitter) next(ctx context.Context, c *chunk) error {
	pool, size := s.env.Pool, s.chunkBytes
	c.data = pool.Reallocate(len(s.carry)+size, c.data[:0])[:len(s.carry)]
	copy(c.data, s.carry)
	c.offset, c.line = s.offset, s.line
	var scan scanner
	if s.array && s.offset > 0 {
		scan.depth = 1
	}
	for {
		held := len(c.data)
		if err := s.grow(ctx, c); err != nil {
			return err
		}
		n, ended, err := connectors.Fill(s.text, c.data[held:])
		if err != nil {
			return connectors.Unreadable(s.info.Name, s.info.Format, err)
		}
		c.data = c.data[:held+n]
		if !s.begun {
			if at := skipSpace(c.data, held); at < len(c.data) {
				s.begun, s.array = true, c.data[at] == '['
			}
		}
		if c.array = s.array; ended {
			c.ending, s.ended = endOfInput, true
			return nil
		}
		if cut := s.cut(c.data, held, &scan); cut > 0 {
			s.carry = append(s.carry[:0], c.data[cut:]...)
			c.data, c.ending = c.data[:cut], beforeRecord
			s.offset, s.line = s.offset+int64(cut), s.line+int64(bytes.Count(c.data, []byte{'\n'}))
			return nil
		}
		if int64(len(c.data)) > s.env.Budget.Row()+stream.BatchBytes {
			c.ending, c.unread, s.ended = tooLarge, stream.RestOfLine(s.text), true
			return nil
		}
	}
}

// grow makes room for one more piece of text. Only one worker at a time may hold a
// huge record, since each can take an eighth of the memory limit.
func (s *splitter) grow(ctx context.Context, c *chunk) error {
	size := len(c.data) + s.chunkBytes
	if size > 4*stream.BatchBytes && !c.huge {
		select {
		case s.permit <- struct{}{}:
			c.huge = true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if size+stream.Slack > cap(c.data) {
		if err := stream.AwaitTurn(ctx); err != nil {
			return err
		}
		most := int(s.env.Budget.Row()) + 2*stream.BatchBytes
		c.data = s.env.Pool.Reallocate(max(size, min(2*len(c.data), most)), c.data)
	}
	c.data = c.data[:size]
	return nil
}

// cut returns where a record starts in data[from:], as late as it cheaply can, or else 0.
func (s *splitter) cut(data []byte, from int, scan *scanner) int {
	if s.array {
		return scan.lastRecord(data, 1)
	}
	if cut := lastLineRecord(data, from); cut > 0 {
		return cut
	}
	return scan.lastRecord(data, 0)
}

// lastLineRecord finds a line break with a closing brace before it and an opening one
// after. No string holds a line break, and no value has two objects without a comma
// between them, so this is between records whatever came before.
func lastLineRecord(data []byte, from int) int {
	for end := len(data); ; {
		at := bytes.LastIndexByte(data[from:end], '\n')
		if at < 0 {
			return 0
		}
		after := skipSpace(data, from+at)
		for end = from + at; end > from && isSpace(data[end-1]); {
			end--
		}
		if end > 0 && data[end-1] == '}' && after < len(data) && data[after] == '{' {
			return after
		}
	}
}

// scanner follows strings and brackets through a buffer that grows between calls.
type scanner struct {
	at, depth int
	quoted    bool
}

// lastRecord returns the place of the last brace that opens at a depth, or 0.
func (s *scanner) lastRecord(data []byte, recordDepth int) (last int) {
	at, depth, quoted := s.at, s.depth, s.quoted
	for ; at < len(data); at++ {
		if quoted {
			if at = skipPlain(data, at); at == len(data) {
				break
			}
			if quoted = data[at] != '"'; data[at] == '\\' {
				at++
			}
			continue
		}
		switch c := data[at]; {
		case c == '"':
			quoted = true
		case c|0x20 == '{': // or a bracket
			if c == '{' && depth == recordDepth {
				last = at
			}
			depth++
		case c|0x20 == '}':
			depth--
		}
	}
	s.at, s.depth, s.quoted = at, depth, quoted
	return last
}
