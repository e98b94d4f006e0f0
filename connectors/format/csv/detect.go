package csv

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
)

// layout is what the start of a file tells about all of it.
type layout struct {
	dialect
	names []string
	// headerWidth also counts the unnamed, empty columns that a spreadsheet leaves at the right.
	headerWidth int
	// heading holds the lines of the header and its rule, if a SQL client may print them again.
	heading [][]byte
	// quoting says that the first rows show a writer that quotes its values.
	quoting bool
	// start is where the rows begin in the decoded text, on firstLine.
	start, firstLine int64
	notes, warnings  []string
}

// detect reads enough of the file to find its layout.
func (t *table) detect(ctx context.Context) error {
	input, err := t.openText(ctx, false)
	if err != nil {
		return err
	}
	defer input.Close()
	var head []byte
	for size := readSize; ; size = min(2*size, int(t.env.Budget.Row())+1) {
		used := len(head)
		head = slices.Grow(head, size-used)[:size]
		n, ended, err := connectors.Fill(input, head[used:])
		if err != nil {
			return unreadable(t.info.Name, err)
		}
		head = head[:used+n]
		if found, err := t.findLayout(head, ended); found || err != nil {
			return err
		}
		if int64(size) > t.env.Budget.Row() {
			return t.env.Budget.CheckRow(place(t.info.Name, 1), int64(size)+stream.RestOfLine(input))
		}
	}
}

var sepLine = regexp.MustCompile(`^"?sep=([^\r\n"])"?[,;\t]*(\r\n|\n|\r)`)

// findLayout reports false if it must see more of the file.
func (t *table) findLayout(head []byte, ended bool) (found bool, err error) {
	t.layout = layout{dialect: newDialect(head, ended, t.options)}
	skipped := 0
	if m := sepLine.FindSubmatch(head); m != nil && len(m[1]) == 1 {
		if skipped = len(m[0]); t.separator == 0 {
			t.separator = m[1][0]
		}
		t.notes = append(t.notes, "a sep= line")
	}
	above := 0
	if t.options.SkipRows != nil {
		above = max(0, *t.options.SkipRows-min(1, skipped))
	}
	text := head[skipped:]
	if count := findRowCount(text, t.lineEnd); ended && count != nil && count.start > 0 {
		text = text[:count.start]
	}
	if t.separator == 0 {
		t.separator = t.chooseSeparator(text, ended, above)
	}
	if t.options.Separator == "" && t.separator != ',' {
		t.notes = append(t.notes, fmt.Sprintf("separated by %q", t.separator))
	}
	records := t.records(text, ended, above, sampleRows)
	titles, sure := t.rowsAboveHeader(records)
	switch {
	case titles == len(records) && ended:
		return false, t.noHeader(head)
	case titles == len(records), titles+1 == len(records) && !ended && len(head) < min(3*records[titles].end, stream.MiB): // A rule may follow.
		return false, nil
	case !sure:
		return false, untyped.DoubtfulTitles(t.info.Name, titles+min(1, skipped))
	case titles > 0:
		t.notes = append(t.notes, stream.Count(int64(titles), "row")+" above the header skipped")
	}
	start := t.skip(text, ended, above+titles)
	if records = records[titles:]; t.options.Headed() {
		if records, start, err = t.readHeading(text, ended, start, records); err != nil {
			return false, err
		}
	}
	if start += t.skip(text[start:], ended, t.options.SkipRowsAfterHeader); start == len(text) && !ended {
		return false, nil
	}
	t.start = int64(skipped + start)
	t.firstLine = 1 + int64(bytes.Count(head[:t.start], []byte{t.lineEnd}))
	t.quoting = slices.ContainsFunc(records, func(r record) bool { return r.quoting })
	if t.options.Headed() && t.foldsRows(records[0].line, len(records[0].cells)) {
		return false, foldedRows(place(t.info.Name, int64(above+titles+min(1, skipped)+1)))
	}
	return true, t.nameColumns(records[0], t.records(text[start:], ended, 0, sampleRows))
}

// sampleRows is how many rows the layout is judged by.
const sampleRows = 1000

// readHeading learns from the header, which starts the records and lies at an offset in text, how
// fields are spaced. It returns the records as they then read, and where the rows of data start.
func (t *table) readHeading(text []byte, ended bool, offset int, records []record) (again []record, start int, err error) {
	start = records[0].end
	if t.options.SkipRowsAfterHeader == 0 && len(records) > 1 && t.isRule(records[1], records[0], records[2:]) {
		start = records[1].end
		if err := t.takeRule(records[1], records[0]); err != nil {
			return nil, 0, err
		}
	} else if t.options.Separator == "" && t.separator != '\t' && spacedHeader(records[0], t.separator) {
		t.spaced = true
		spaced := t.records(text[offset:], ended, 0, sampleRows)
		t.spaced = len(spaced) > 0 && !spaced[0].cells[1:].Blank() && !slices.ContainsFunc(spaced, func(r record) bool { return r.tight })
		if t.spaced {
			start, t.notes = offset+spaced[0].end, append(t.notes, "a space after each separator")
		}
	}
	if t.spaced || t.aligned {
		records = t.records(text[offset:], ended, 0, sampleRows)
	}
	return records, start, nil
}

// spacedHeader reports whether a space follows every separator in a header's line, in quotes or not.
func spacedHeader(header record, separator byte) bool {
	line := bytes.TrimRight(header.line, string(separator))
	return len(header.cells) > 1 && bytes.Count(line, []byte{separator, ' '}) == bytes.Count(line, []byte{separator})
}

// rowsAboveHeader counts the titles and blank rows that come before the table, and says whether they are sure to be no data.
func (t *table) rowsAboveHeader(records []record) (titles int, sure bool) {
	headed := t.options.Headed()
	if !headed && untyped.UsualWidth(cellsOf(records)) == 1 {
		return 0, true // An empty line in a single column is a NULL.
	}
	if sure = true; t.options.SkipRows == nil && headed {
		titles, sure = countTitles(records)
	}
	for titles < len(records) && records[titles].blank() && (headed || len(records[titles].cells) == 1) {
		titles++
	}
	return titles, sure
}

// countTitles is untyped.CountTitles for text that a SQL client may have printed.
func countTitles(records []record) (titles int, sure bool) {
	top := slices.IndexFunc(records, func(r record) bool { return !r.blank() })
	if top >= 0 && top+2 < len(records) && isBoxRule(records[top].line) && bytes.Equal(records[top].line, records[top+2].line) {
		return top + 1, true
	}
	return untyped.CountTitles(cellsOf(records))
}

func (t *table) noHeader(head []byte) error {
	if t.quoted && bytes.Count(head, []byte{t.quote})%2 == 1 {
		return (&splitter{name: t.info.Name, line: 1}).unclosedQuote()
	}
	return stream.Fault{Problem: "is empty, without even a header row"}.ConnectorError(t.info.Name, "check that whatever wrote it finished, and that skip_rows leaves a row")
}

// chooseSeparator picks the one that cuts the header, and most rows, into the same several fields.
func (t *table) chooseSeparator(head []byte, ended bool, above int) byte {
	d, best, bestScore := t.dialect, byte(','), [2]int{}
	for _, d.separator = range []byte(separators) {
		records := d.records(head, ended, above, 100)
		titles, _ := t.rowsAboveHeader(records)
		records = slices.DeleteFunc(records[titles:], record.blank)
		if len(records) == 0 || len(records[0].cells) < 2 {
			continue
		}
		score := [2]int{0, len(records[0].cells)}
		for _, r := range records {
			if len(r.cells) == score[1] {
				score[0]++
			}
		}
		if slices.Compare(score[:], bestScore[:]) > 0 {
			best, bestScore = d.separator, score
		}
	}
	return best
}

func (t *table) nameColumns(header record, rows []record) error {
	if err := t.env.CheckColumns(t.info.Name, len(header.cells)); err != nil {
		return err
	}
	t.headerWidth = len(header.cells)
	used := len(header.cells)
	if t.options.Headed() {
		_, used = header.cells.Filled()
		for _, r := range rows {
			_, extent := r.cells.Filled()
			used = max(used, min(extent, t.headerWidth))
		}
	}
	t.names = make([]string, 0, used)
	for i, cell := range header.cells[:used] {
		switch {
		case bytes.IndexByte(cell, 0) >= 0:
			return &stream.ConnectorError{
				Place: t.info.Name, Cause: "was read as csv, but holds binary data",
				Fix: "set format to what it is, or the option encoding if it is text, such as utf-16 without a byte order mark",
			}
		case !utf8.Valid(cell):
			return notInEncoding(place(t.info.Name, max(1, t.firstLine-1)), "UTF-8")
		case i < len(t.options.NewColumns):
			t.names = append(t.names, t.options.NewColumns[i])
		case t.options.Headed():
			t.names = append(t.names, string(cell))
		default:
			t.names = append(t.names, fmt.Sprintf("column_%d", i+1))
		}
	}
	if len(t.options.NewColumns) > used {
		return &stream.ConfigError{
			Place: t.info.Name, Fix: "list no more names than there are columns",
			Cause: fmt.Sprintf("new_columns has %d names, but the file has %d columns", len(t.options.NewColumns), used),
		}
	}
	stream.UniqueNames(t.names)
	return nil
}
