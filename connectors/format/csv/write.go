package csv

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type writer struct {
	*bufio.Writer
	line []byte
	// guarded says that text is kept from running as a formula.
	guarded bool
}

// NewWriter writes a header and then rows, with NULL as an empty field and the empty
// string as "". It is a stream.NewWriter.
func NewWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	return newWriter(w, fields, false)
}

// NewFileWriter is NewWriter for a file that may be opened in a spreadsheet. It puts an
// apostrophe before text that would run there as a formula.
func NewFileWriter(w io.Writer, fields []value.Field) (stream.Writer, error) {
	return newWriter(w, fields, true)
}

func newWriter(w io.Writer, fields []value.Field, guarded bool) (stream.Writer, error) {
	names := make([]value.Value, len(fields))
	for i := range fields {
		names[i] = value.Value{Kind: value.Text, Bytes: []byte(fields[i].Name)}
	}
	out := &writer{Writer: bufio.NewWriterSize(w, readSize), guarded: guarded}
	return out, out.Write(names)
}

func (w *writer) Write(row []value.Value) error {
	line := w.appendLine(w.line, row)
	_, err := w.Writer.Write(line)
	w.line = stream.Keep(line)
	return err
}

func (w *writer) NewPart() stream.Part { return &part{whole: w} }

type part struct {
	whole *writer
	lines []byte
}

func (p *part) Write(row []value.Value) error {
	p.lines = p.whole.appendLine(p.lines, row)
	return nil
}

func (p *part) Encode() error { return nil }

func (p *part) Append() error {
	_, err := p.whole.Writer.Write(p.lines)
	p.lines = p.lines[:0]
	return err
}

func (w *writer) appendLine(line []byte, row []value.Value) []byte {
	last := len(line)
	for i := range row {
		v, start := &row[i], len(line)
		// In a table of differences a target's value follows its source's, and most often equals it.
		if i > 0 && v.Kind == row[i-1].Kind && v.Identical(&row[i-1]) {
			line, last = append(line, line[last:]...), start
			continue
		}
		last = start
		if w.guarded && v.Kind == value.Text && isFormula(v.Bytes) {
			line = append(line, '\'')
		}
		line = value.AppendCSV(line, v)
		if (v.Kind == value.Text || v.Kind == value.Binary || v.Kind.Nested()) && needsQuotes(line[start:]) {
			line = quote(line, start)
		}
		line = append(line, ',')
	}
	line[len(line)-1] = '\n'
	return line
}

// isFormula reports whether a spreadsheet may run some text. A number with a sign is none,
// though it is text in a column that also holds a word.
func isFormula(text []byte) bool {
	if len(text) > 0 && text[0] > '-' && text[0] < utf8.RuneSelf {
		return text[0] == '=' || text[0] == '@'
	}
	trimmed := bytes.TrimSpace(text) // Some spreadsheets trim a cell first.
	switch first, _ := utf8.DecodeRune(trimmed); first {
	case '=', '@', '＝', '＠', '＋', '－':
		return true
	case '+', '-':
		return len(bytes.Trim(trimmed[1:], "0123456789.,")) > 0 && value.ClassifyNumber(trimmed) == 0
	}
	return false
}

func needsQuotes(cell []byte) bool {
	for _, c := range cell {
		if c == ',' || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	return len(cell) == 0
}

// quote encloses the end of a line in quotes, in place.
func quote(line []byte, start int) []byte {
	end := len(line)
	line = append(line, make([]byte, 2+bytes.Count(line[start:], []byte{'"'}))...)
	to := len(line) - 1
	line[to] = '"'
	for from := end - 1; from >= start; from-- {
		to--
		if line[to] = line[from]; line[to] == '"' {
			to--
			line[to] = '"'
		}
	}
	line[start] = '"'
	return line
}

func (w *writer) Close() error { return w.Flush() }
