package csv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// readSize is how much is read and scanned at once: small enough to be scanned from the cache.
const readSize = 64 << 10

// chunk is whole rows of the input, each with its line end, and their marks.
type chunk struct {
	data  []byte // from the pool
	marks []marks
	// marksBuffer, from the pool, is where marks lies.
	marksBuffer []byte
	rows        int
	line        int64 // of the first row, from 1
	// unended says that the input stopped without a line end, and one was added.
	unended bool
	// multiline says that some field has a line end inside its quotes.
	multiline bool
}

// splitter cuts the input into chunks. Only it must see the bytes in order.
type splitter struct {
	*dialect
	name  string
	env   *connectors.Env
	input io.Reader
	size  int // to aim for in a chunk
	carry []byte
	line  int64
	ended bool
	// count is the row count that a SQL client printed below a table of this width, from firstLine.
	count     *rowCount
	width     int
	firstLine int64
}

// next fills c with up to mostRows rows, or with none at the end of the input.
func (s *splitter) next(ctx context.Context, c *chunk, mostRows int) error {
	pool := s.env.Pool
	c.data = append(pool.Reallocate(s.size+len(s.carry)+2*readSize, c.data[:0])[:0], s.carry...)
	c.marks, c.rows, c.line, c.unended = c.marks[:0], 0, s.line, false
	scan, end := scanner{dialect: s.dialect}, 0
	for c.rows < mostRows && (c.rows == 0 || len(c.marks)*blockSize < s.size) {
		// Bytes are held back until it is known whether a comment, a separator or the row count starts in them.
		first, blocks := len(c.marks), max(0, len(c.data)-s.lookAhead())/blockSize
		if s.ended {
			blocks = (len(c.data) + blockSize - 1) / blockSize
		}
		if blocks > first {
			c.resizeMarks(pool, blocks)
			scan.scan(c.data, first, c.marks[first:])
			end = max(end, c.countRows(first, mostRows))
			continue
		}
		if s.ended {
			if end < len(c.data) && c.rows == 0 {
				if scan.inside {
					return s.unclosedQuote()
				}
				if scan.escaped {
					return unreadable(s.name, io.ErrUnexpectedEOF)
				}
				end = c.addLineEnd(s.lineEnd)
			}
			break
		}
		if c.rows == 0 && int64(first*blockSize) > s.env.Budget.Row() {
			return s.hugeRow(scan.inside, int64(len(c.data))+stream.RestOfLine(s.input))
		}
		if err := s.read(ctx, c); err != nil {
			return err
		}
	}
	s.carry = append(s.carry[:0], c.data[end:]...)
	c.cut(end)
	// Only a chunk's first row can be so large, since a chunk that has a row stops growing.
	if most := s.env.Budget.Row(); int64(end) > most && int64(c.firstRowSize()) > most {
		return s.hugeRow(false, int64(c.firstRowSize()))
	}
	lines := bytes.Count(c.data, []byte{s.lineEnd})
	s.line, c.multiline = s.line+int64(lines), lines > c.rows
	return nil
}

// resizeMarks leaves room for the marks of all that data can hold, and of one more block.
func (c *chunk) resizeMarks(pool *stream.Pool, blocks int) {
	const size = int(unsafe.Sizeof(marks{}))
	c.marksBuffer = pool.Reallocate((cap(c.data)/blockSize+2)*size, c.marksBuffer)
	c.marks = unsafe.Slice((*marks)(unsafe.Pointer(unsafe.SliceData(c.marksBuffer))), len(c.marksBuffer)/size)[:blocks]
}

func (c *chunk) firstRowSize() int {
	block := slices.IndexFunc(c.marks, func(m marks) bool { return m.lineEnds != 0 })
	return block*blockSize + bits.TrailingZeros64(c.marks[block].lineEnds)
}

func (s *splitter) read(ctx context.Context, c *chunk) error {
	used := len(c.data)
	if need := used + readSize + 2*blockSize; need+stream.Slack > cap(c.data) {
		if err := stream.AwaitTurn(ctx); err != nil {
			return err
		}
		c.data = s.env.Pool.Reallocate(min(2*need, int(s.env.Budget.Row())+s.size+4*readSize), c.data)
	}
	n, ended, err := connectors.Fill(s.input, c.data[used:used+readSize])
	c.data, s.ended = c.data[:used+n], ended
	if err != nil {
		return unreadable(s.name, err)
	}
	if ended {
		s.cutRowCount(c)
	}
	return nil
}

// countRows adds the rows that end in the blocks from first on, and returns where the last one ends.
func (c *chunk) countRows(first, mostRows int) (end int) {
	for i := first; i < len(c.marks) && c.rows < mostRows; i++ {
		lineEnds := c.marks[i].lineEnds
		if lineEnds == 0 {
			continue
		}
		for c.rows+bits.OnesCount64(lineEnds) > mostRows {
			lineEnds &^= 1 << (bits.Len64(lineEnds) - 1)
		}
		c.rows += bits.OnesCount64(lineEnds)
		end = i*blockSize + bits.Len64(lineEnds)
	}
	return end
}

func (c *chunk) addLineEnd(lineEnd byte) (end int) {
	at := len(c.data)
	if at/blockSize == len(c.marks) {
		c.marks = append(c.marks, marks{})
	}
	m := &c.marks[at/blockSize]
	m.ends, m.lineEnds = m.ends|1<<(at%blockSize), m.lineEnds|1<<(at%blockSize)
	c.data, c.rows, c.unended = append(c.data, lineEnd), 1, true
	return len(c.data)
}

// cut drops the bytes and marks from end on.
func (c *chunk) cut(end int) {
	c.data, c.marks = c.data[:end], c.marks[:(end+blockSize-1)/blockSize]
	if spare := len(c.marks)*blockSize - end; spare > 0 {
		m, keep := &c.marks[len(c.marks)-1], ^uint64(0)>>spare
		m.ends, m.high = m.ends&keep, m.high&keep
	}
}

func place(name string, line int64) string { return fmt.Sprintf("%s:%d", name, line) }

func (s *splitter) unclosedQuote() error {
	return &stream.ConnectorError{
		Place: place(s.name, s.line),
		Cause: "a quote opens in this row and is never closed",
		Fix:   "check whether the file is cut short, or set the option quote_char: null if its quotes are plain text",
	}
}

func (s *splitter) hugeRow(inQuotes bool, size int64) error {
	err := s.env.Budget.CheckRow(place(s.name, s.line), size)
	if refusal := (*stream.ConnectorError)(nil); errors.As(err, &refusal) && inQuotes {
		refusal.Cause += ", most likely because a quote in it is never closed"
		refusal.Fix = "close the quote or set the option quote_char: null, or else " + refusal.Fix
	}
	return err
}
