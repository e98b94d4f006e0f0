package propose

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/rowdiff/rowdiff/stream"
)

const spoolBuffer = 32 << 10

// spool is a temporary file of numbers and cells, which is created by the first write.
// A cell is its length plus one, or zero for NULL, and then its bytes.
type spool struct {
	env  *Env
	file *os.File
	out  *bufio.Writer
	// Bytes from start to size are not yet part of a stretch.
	start, size int64
	err         error
}

// stretch is a part of a spool that can be read back.
type stretch struct {
	spool    *spool
	from, to int64
}

func (s *spool) write(bytes []byte) {
	if s.file == nil && s.err == nil {
		if s.file, s.err = s.env.TempFile(); s.err != nil {
			s.env.Abort(s.err)
		}
		s.out = bufio.NewWriterSize(s.file, spoolBuffer)
	}
	if s.err == nil {
		_, err := s.out.Write(bytes)
		s.size += int64(len(bytes))
		s.note(err)
	}
}

func (s *spool) note(err error) {
	if err != nil {
		s.err = s.env.Failure(err)
		s.env.Abort(s.err)
	}
}

func (s *spool) number(n uint64) {
	var room []byte
	if s.out != nil {
		room = s.out.AvailableBuffer()
	}
	s.write(binary.AppendUvarint(room, n))
}

func (s *spool) cell(cell []byte) {
	if cell == nil {
		s.number(0)
		return
	}
	s.number(uint64(len(cell)) + 1)
	s.write(cell)
}

// cut returns all that was written since the last cut. It can be read only if err is nil.
func (s *spool) cut() stretch {
	if s.file != nil && s.err == nil {
		s.note(s.out.Flush())
	}
	from := s.start
	s.start = s.size
	return stretch{s, from, s.size}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // Nothing in it is wanted any more.
		_ = os.Remove(s.file.Name())
		s.file = nil
	}
}

// scanner reads a stretch. After a failure, which it keeps in err, it returns zeros.
type scanner struct {
	env     *Env
	in      *bufio.Reader
	records int
	err     error
}

func (s stretch) open() *scanner {
	section := io.NewSectionReader(s.spool.file, s.from, s.to-s.from)
	return &scanner{env: s.spool.env, in: bufio.NewReaderSize(section, spoolBuffer), err: s.spool.err}
}

// more reports whether another record follows.
func (s *scanner) more(ctx context.Context) bool {
	if s.records++; s.records%1024 == 1 && s.err == nil {
		s.err = context.Cause(ctx)
	}
	if s.err != nil {
		return false
	}
	_, err := s.in.Peek(1)
	if err != io.EOF {
		s.note(err)
	}
	return err == nil
}

func (s *scanner) note(err error) {
	if err != nil && s.err == nil {
		s.err = s.env.Failure(err)
	}
}

func (s *scanner) number() uint64 {
	n, err := binary.ReadUvarint(s.in)
	if s.note(err); s.err != nil {
		return 0
	}
	return n
}

// cell reads the next cell into a buffer, which it may replace.
func (s *scanner) cell(buffer *[]byte) []byte {
	size := int(s.number())
	if size == 0 {
		return nil
	}
	*buffer = slices.Grow(stream.Keep(*buffer), size)[:size-1]
	_, err := io.ReadFull(s.in, *buffer)
	s.note(err)
	return *buffer
}
