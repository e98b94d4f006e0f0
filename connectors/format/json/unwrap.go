package json

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// walkBytes is how much text a walker looks at, and gathers, at a time. No longer key is in a record_path.
const walkBytes = 64 << 10

var errStopped = errors.New("the walk was stopped")

// walker goes through the objects around a table's records, and holds none of them. Of a
// value that it passes over it follows only the strings and brackets.
type walker struct {
	*table
	text *bufio.Reader
	line int64
	// out gathers the records and every line break, for yield.
	out     []byte
	yield   func([]byte) bool
	records int64
}

func (t *table) newWalker(text io.Reader, yield func([]byte) bool) *walker {
	return &walker{table: t, text: bufio.NewReaderSize(text, walkBytes), line: 1, yield: yield}
}

// recordPathReader reads as one array of the records under record_path, each on the line where it was.
type recordPathReader struct {
	next func() ([]byte, bool)
	stop func()
	rest []byte
	err  error
}

func (t *table) unwrap(text io.Reader) *recordPathReader {
	u := &recordPathReader{err: io.EOF}
	u.next, u.stop = iter.Pull(func(yield func([]byte) bool) {
		w := t.newWalker(text, yield)
		if err := w.documents(); err != nil {
			u.err = err
		} else {
			yield(append(w.out, ']'))
		}
	})
	return u
}

func (u *recordPathReader) Read(b []byte) (int, error) {
	for len(u.rest) == 0 {
		var more bool
		if u.rest, more = u.next(); !more {
			return 0, u.err
		}
	}
	n := copy(b, u.rest)
	u.rest = u.rest[n:]
	return n, nil
}

// documents walks the whole text, which may hold several, such as the pages of an API.
func (w *walker) documents() error {
	for w.out = append(w.out, '['); ; {
		if err := w.holders(0); err != nil {
			return err
		}
		if _, err := w.peek(); errors.Is(err, errCutShort) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// holders walks an object that has the key at a level of the path, or a list of such objects.
func (w *walker) holders(level int) error {
	if c, err := w.peek(); err != nil {
		return err
	} else if c == '[' {
		return w.members(']', func() error { return w.holder(level) })
	}
	return w.holder(level)
}

func (w *walker) holder(level int) error {
	const mostShown = 1000
	path, found := w.options.RecordPath, false
	if c, err := w.peek(); err != nil {
		return err
	} else if c != '{' {
		return w.fault(fmt.Sprintf("has no object where record_path looks for the key %q", path[level]), "check record_path")
	}
	var others []string
	err := w.fields(func(name string) error {
		switch {
		case name != path[level]:
			if len(others) < mostShown {
				others = append(others, fmt.Sprintf("%.100s", name))
			}
			return w.pass(nil)
		case found:
			return repeatedKey(w.place(), []byte(name))
		}
		if found = true; level+1 < len(path) {
			return w.holders(level + 1)
		}
		return w.list(name)
	})
	if err != nil || found {
		return err
	}
	has := "none"
	if len(others) > 0 {
		has = stream.QuoteNames(others)
	}
	return w.fault(fmt.Sprintf("has an object without the key %q of record_path: it has %s", path[level], has),
		"write the key as the file has it, and nested keys as a list")
}

// list passes on the records under a key. As in pandas, null holds none.
func (w *walker) list(name string) error {
	c, err := w.peek()
	if err != nil {
		return err
	}
	if word, _ := w.text.Peek(len("null")); string(word) == "null" { // Any error comes again.
		return w.pass(nil)
	}
	if c != '[' {
		return w.fault(fmt.Sprintf("has no array under the key %q", name), "make record_path the list of keys that leads to the array of records")
	}
	return w.members(']', func() error {
		if w.records++; w.records > 1 {
			w.out = append(w.out, ',')
		}
		return w.pass(func(piece []byte) { w.out = append(w.out, piece...) })
	})
}

// findRecords looks through an object, and the objects in it, for the first array of objects.
func (w *walker) findRecords(path []string) (found []string, err error) {
	err = w.fields(func(name string) error {
		c, err := w.peek()
		switch {
		case err != nil:
			return err
		case c == '{' && len(path) < value.MaxDepth:
			found, err = w.findRecords(append(path, name))
			return err
		case c != '[':
			return w.pass(nil)
		}
		return w.members(']', func() error {
			if c, err := w.peek(); err == nil && c == '{' {
				found = slices.Clone(append(path, name))
				return errStopped
			}
			return w.pass(nil)
		})
	})
	return found, err
}

// fields calls visit before each value of the object that comes next.
func (w *walker) fields(visit func(name string) error) error {
	var key lexer
	key.table = w.table
	return w.members('}', func() error {
		if c, err := w.peek(); err != nil || c != '"' {
			return w.misplaced(c, err, "a key in double quotes")
		}
		key.data, key.line = key.data[:0], w.line
		if err := w.pass(func(piece []byte) { key.data = append(key.data, piece[:min(len(piece), walkBytes-len(key.data))]...) }); err != nil {
			return err
		}
		name, err := key.data, error(nil)
		if len(name) < walkBytes {
			if name, _, err = key.text(0); err != nil {
				return err
			}
		}
		if c, err := w.peek(); err != nil || c != ':' {
			return w.misplaced(c, err, "a colon")
		}
		w.skip(1)
		return visit(string(name))
	})
}

// members calls visit before each member of the list or object that comes next.
func (w *walker) members(closer byte, visit func() error) error {
	w.skip(1)
	for first := true; ; first = false {
		switch c, err := w.peek(); {
		case err == nil && c == closer:
			w.skip(1)
			return nil
		case err != nil, !first && c != ',':
			return w.misplaced(c, err, "a comma or "+string(closer))
		case !first:
			w.skip(1)
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

// pass goes over the next value, and gives its text to keep, if that is set.
func (w *walker) pass(keep func([]byte)) error {
	c, err := w.peek()
	if err != nil || strings.IndexByte(`"[{-0123456789tfnNI`, c) < 0 {
		return w.misplaced(c, err, "a value")
	}
	for extent, ended := (valueTracker{bare: c != '"' && c|0x20 != '{'}), false; !ended; {
		data, err := w.window()
		if err != nil {
			return err
		}
		if data, ended = extent.cut(data); keep != nil {
			keep(data)
		}
		w.consume(data, keep == nil)
	}
	return nil
}

// valueTracker follows one value through the pieces of its text.
type valueTracker struct {
	depth                 int
	bare, quoted, escaped bool
}

// cut returns the part of some text that belongs to the value, and whether that is its end.
func (e *valueTracker) cut(data []byte) ([]byte, bool) {
	if e.bare {
		if end := bytes.IndexAny(data, "\",:[]{} \t\r\n"); end >= 0 {
			return data[:end], true
		}
		return data, false
	}
	for at := 0; at < len(data); at++ {
		switch c := data[at]; {
		case e.escaped:
			e.escaped = false
		case c == '"':
			e.quoted = !e.quoted
		case e.quoted && c == '\\':
			e.escaped = true
		case e.quoted:
			at = skipPlain(data, at+1) - 1
		case c|0x20 == '{': // or a bracket
			e.depth++
		case c|0x20 == '}':
			e.depth--
		}
		if e.depth == 0 && !e.quoted {
			return data[:at+1], true
		}
	}
	return data, false
}

// peek goes over white space, and returns the byte after it.
func (w *walker) peek() (byte, error) {
	for {
		data, err := w.window()
		if err != nil {
			return 0, err
		}
		at := skipSpace(data, 0)
		if w.consume(data[:at], true); at < len(data) {
			return data[at], nil
		}
	}
}

var errCutShort = errors.New("the text has ended")

// window passes on what has gathered, and returns some of the text that comes next.
func (w *walker) window() ([]byte, error) {
	if len(w.out) >= walkBytes {
		if !w.yield(w.out) {
			return nil, errStopped
		}
		w.out = w.out[:0]
	}
	if _, err := w.text.Peek(1); err == io.EOF { // An error that only wraps EOF is no clean end.
		failure := connectors.CutShort(w.info.Format).ConnectorError(w.place(), checkWriter)
		failure.Err = errCutShort
		return nil, failure
	} else if err != nil {
		return nil, connectors.Unreadable(w.info.Name, w.info.Format, err)
	}
	return w.text.Peek(w.text.Buffered())
}

// consume goes over the start of the window. Text that is dropped leaves its line breaks.
func (w *walker) consume(data []byte, dropped bool) {
	lines := bytes.Count(data, []byte{'\n'})
	if w.line += int64(lines); dropped {
		for range lines {
			w.out = append(w.out, '\n')
		}
	}
	w.skip(len(data))
}

func (w *walker) skip(size int) { _, _ = w.text.Discard(size) } // The bytes are in the window.

func (w *walker) place() string { return fmt.Sprintf("%s:%d", w.info.Name, w.line) }

func (w *walker) fault(cause, fix string) *stream.ConnectorError {
	return &stream.ConnectorError{Place: w.place(), Cause: cause, Fix: fix}
}

// misplaced returns peek's error, or else one for the byte that it found.
func (w *walker) misplaced(found byte, err error, wanted string) error {
	if err != nil {
		return err
	}
	return misread(w.place(), w.info.Format, rune(found), wanted)
}
