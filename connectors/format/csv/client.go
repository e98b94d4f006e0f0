package csv

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
)

// This file finds what a SQL client prints around a table: a dashed rule below the header, and a row count.

func isBoxRule(line []byte) bool {
	return bytes.HasPrefix(line, []byte("+-")) && len(bytes.Trim(line, "+-")) == 0
}

// isRule reports whether the row below the header underlines it. A few dashes in
// every cell may as well be data that stands for no value.
func (t *table) isRule(rule, header record, below []record) bool {
	marks := string(append([]byte{t.separator, ' ', '+'}, t.tail...))
	if len(bytes.Trim(rule.line, "-"+marks)) > 0 {
		return false
	}
	runs := bytes.FieldsFunc(rule.line, func(r rune) bool { return bytes.ContainsRune([]byte(marks), r) })
	names := slices.DeleteFunc(slices.Clone(header.cells), func(name []byte) bool { return len(name) == 0 })
	if len(names) == 1 && len(runs) > 1 {
		names = bytes.Fields(names[0])
	}
	if len(runs) == 0 || len(runs) != len(names) {
		return false
	}
	shortest, longest, asWide := len(runs[0]), 0, true
	for i, run := range runs {
		shortest, longest = min(shortest, len(run)), max(longest, len(run))
		asWide = asWide && len(run) == utf8.RuneCount(names[i])
	}
	headsValues := untyped.ValueColumns(header.cells, cellsOf(below[:min(len(below), 5)])) > 0
	if len(runs) == 1 {
		return isBoxRule(rule.line) || longest > 2 && (asWide || headsValues)
	}
	return asWide && shortest < longest || longest > 3 || longest > 2 && headsValues || len(rule.cells) == 1 && longest > 2
}

// takeRule notes a rule, and whether the client pads its values to the rule's width.
func (t *table) takeRule(rule, header record) error {
	if len(header.cells) == 1 && len(bytes.Fields(rule.line)) > 1 {
		return &stream.ConnectorError{
			Place: t.info.Name, Cause: "has columns of fixed width, with no separator between them",
			Fix: "export it with one, as with -s in sqlcmd or SET MARKUP CSV ON in SQL*Plus",
		}
	}
	t.notes = append(t.notes, "a dashed rule skipped")
	if t.aligned = slices.ContainsFunc(header.cells, func(name []byte) bool { return len(bytes.Trim(name, " ")) < len(name) }); t.aligned {
		t.boxed = len(header.cells) > 2 && len(header.cells[0]) == 0
		t.quoted = t.quoted && t.options.QuoteChar != nil
		t.heading = [][]byte{bytes.Clone(header.line), bytes.Clone(rule.line)}
		t.warnings = append(t.warnings, "is padded to align its columns, so spaces at the ends of its values are lost")
	}
	return nil
}

// repeatsHeading reports whether a line is the header or its rule again, as on each page of SQL*Plus and below a box.
func (l *layout) repeatsHeading(line []byte) bool {
	return slices.ContainsFunc(l.heading, func(h []byte) bool { return bytes.Equal(h, bytes.TrimSuffix(line, []byte{'\r'})) })
}

// rowCount is a client's count of the rows, which is the last thing in a file.
type rowCount struct {
	rows  int64
	start int // of its line
	line  int64
}

// longestRowCount is how near to the end of a file a row count starts.
const longestRowCount = 256

var rowCountLine = regexp.MustCompile(`(?im)^ *(?:` +
	`\((\d{1,18}) (?:rows?|row\(s\))(?: affected)?\)` + // psql, sqlcmd, Trino
	`|(\d{1,18}) (?:rows?|row\(s\)|record\(s\)) (?:selected|in set)(?:\.| \([\w. ]+\))?` + // SQL*Plus, mysql, Db2, Beeline
	`)\s*(?:^(?:Completion time|Time|Elapsed): .*\s*)?\z`)

func findRowCount(text []byte, lineEnd byte) *rowCount {
	from := max(0, len(text)-longestRowCount)
	m := rowCountLine.FindSubmatchIndex(text[from:])
	if m == nil || from+m[0] > 0 && text[from+m[0]-1] != lineEnd {
		return nil
	}
	rows, _ := strconv.ParseInt(string(text[from+max(m[2], m[4]):from+max(m[3], m[5])]), 10, 64) // It is a few digits.
	return &rowCount{rows: rows, start: from + m[0]}
}

// cutRowCount takes a row count off a chunk that holds the end of the input. In a single
// column the line could be a value, and is one unless it counts the lines above it.
func (s *splitter) cutRowCount(c *chunk) {
	count := findRowCount(c.data, s.lineEnd)
	if count == nil {
		return
	}
	above := c.data[:count.start]
	count.line = s.line + int64(bytes.Count(above, []byte{s.lineEnd}))
	spare := count.line - s.firstLine - count.rows
	blankAbove := len(above) == 0 || bytes.Count(above[len(bytes.TrimRight(above, "\r\n")):], []byte{s.lineEnd}) > 1
	if s.width > 1 || s.aligned || spare == 0 || spare == 1 && blankAbove {
		c.data, s.count = above, count
	}
}

// checkRowCount holds a whole reading against the client's count, which also tells how many empty rows at the end are data.
func (p *pass) checkRowCount() error {
	count := p.splitter.count
	if count == nil || p.rowsLeft <= 0 {
		return nil
	}
	missing := count.rows - p.rows
	if missing < 0 || missing > int64(p.blanks)+p.odd.blank+int64(p.options.SkipRowsAfterHeader) {
		return &stream.ConnectorError{
			Place: place(p.info.Name, count.line),
			Cause: fmt.Sprintf("this line counts %s, but the table above it has %d", stream.Count(count.rows, "row"), p.rows),
			Fix:   "check the option has_header, and that no row is lost or spans lines; or else remove the line, or stop before it with the option n_rows",
		}
	}
	return p.giveBlanks(int(min(missing, int64(p.blanks))))
}
