package excel

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// sharedStrings holds the strings that cells refer to by number. They come in the order
// of first use, so those that repeat most are early, and stay in memory.
// excelize keeps an entry in memory for every string, and reads a list that is cut short without an error.
type sharedStrings struct {
	text shelf
	// bounds holds where each string starts in text, and where the last ends, in 8 bytes each.
	bounds shelf
	count  int
	size   uint64
}

func newSharedStrings(env *connectors.Env) *sharedStrings {
	room := int(env.Budget.Reader() / pageBytes)
	return &sharedStrings{text: shelf{env: env, room: room / 8}, bounds: shelf{env: env, room: room / 16}}
}

func (s *sharedStrings) add(text []byte) error {
	var bound [8]byte
	if s.count == 0 {
		if err := s.bounds.write(bound[:]); err != nil {
			return err
		}
	}
	s.count, s.size = s.count+1, s.size+uint64(len(text))
	binary.LittleEndian.PutUint64(bound[:], s.size)
	if err := s.bounds.write(bound[:]); err != nil {
		return err
	}
	return s.text.write(text)
}

func (s *sharedStrings) appendTo(dst []byte, index int) ([]byte, error) {
	if index < 0 || index >= s.count {
		return dst, fmt.Errorf("a cell refers to string %d, of only %d", index+1, s.count)
	}
	var room [16]byte
	bounds, err := s.bounds.appendTo(room[:0], 8*int64(index), 8*int64(index)+16)
	if err != nil {
		return dst, err
	}
	return s.text.appendTo(dst, int64(binary.LittleEndian.Uint64(bounds)), int64(binary.LittleEndian.Uint64(bounds[8:])))
}

func (s *sharedStrings) free() {
	s.text.free()
	s.bounds.free()
}

const (
	pageBytes = 64<<10 - stream.Slack
	// windowBytes is small, since a sheet that was sorted after it was filled jumps about.
	windowBytes = 2 << 10
)

// shelf is bytes that are written once and read at random. Its first pages and its last
// are in memory, and those between in a spill file.
type shelf struct {
	env   *connectors.Env
	room  int // in pages
	pages [][]byte
	last  []byte

	file    *os.File
	spilled int64
	// window holds the bytes of the file from windowAt.
	window   []byte
	windowAt int64
}

func (s *shelf) write(b []byte) error {
	for len(b) > 0 {
		if len(s.last) == pageBytes {
			if err := s.putAway(); err != nil {
				return err
			}
		}
		if s.last == nil {
			s.last = s.env.Pool.Allocate(pageBytes)[:0]
		}
		n := min(len(b), pageBytes-len(s.last))
		s.last, b = append(s.last, b[:n]...), b[n:]
	}
	return nil
}

func (s *shelf) putAway() (err error) {
	if len(s.pages) < s.room {
		s.pages, s.last = append(s.pages, s.last), nil
		return nil
	}
	if s.file == nil {
		if s.file, err = s.env.TempFile(); err != nil {
			return stream.SpillFailure("", err)
		}
		s.window = make([]byte, 0, windowBytes)
	}
	if _, err := s.file.Write(s.last); err != nil {
		return stream.SpillFailure(s.file.Name(), err)
	}
	s.spilled, s.last = s.spilled+pageBytes, s.last[:0]
	return nil
}

func (s *shelf) appendTo(dst []byte, from, to int64) ([]byte, error) {
	for from < to {
		var part []byte
		switch at := from - int64(len(s.pages))*pageBytes; {
		case at < 0:
			part = s.pages[from/pageBytes][from%pageBytes:]
		case at >= s.spilled:
			part = s.last[at-s.spilled:]
		case at >= s.windowAt && at < s.windowAt+int64(len(s.window)):
			part = s.window[at-s.windowAt:]
		default:
			part, s.window = s.window[:min(windowBytes, s.spilled-at)], s.window[:0]
			if n, err := s.file.ReadAt(part, at); n < len(part) {
				return dst, stream.SpillFailure(s.file.Name(), noEOF(err))
			}
			s.window, s.windowAt = part, at
		}
		part = part[:min(int64(len(part)), to-from)]
		dst, from = append(dst, part...), from+int64(len(part))
	}
	return dst, nil
}

func (s *shelf) free() {
	for _, page := range s.pages {
		s.env.Pool.Free(page)
	}
	s.env.Pool.Free(s.last)
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name()) // It goes with the spill folder at the latest.
	}
	*s = shelf{env: s.env}
}

func noEOF(err error) error {
	if err == io.EOF { //nolint:errorlint // Only the bare value means a clean end.
		return io.ErrUnexpectedEOF
	}
	return err
}
