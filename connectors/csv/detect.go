package csv

import (
	"bytes"
	"context"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// layout is what the start of a file tells about all of it.
type layout struct {
	dialect
	names []string
	// headerWidth also counts the unnamed, empty columns that a spreadsheet leaves at the right.
	headerWidth int
	commas      []bool
	// start is where the rows begin in the decoded text, on firstLine.
	start, firstLine int64
	notes, warnings  []string
}

// record is one row from the start of a file.
type record struct {
	cells untyped.Row // without their quotes
	end   int
}

func (r record) blank() bool { return r.cells.Blank() }

func cellsOf(records []record) []untyped.Row {
	rows := make([]untyped.Row, len(records))
	for i, r := range records {
		rows[i] = r.cells
	}
	return rows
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
			return connectors.Unreadable(t.info.Name, "csv", err)
		}
		head = head[:used+n]
		if found, err := t.findLayout(head, ended); found || err != nil {
			return err
		}
		if err := t.env.Budget.CheckRow(place(t.info.Name, 1), int64(size)); err != nil {
			return err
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
	if t.separator == 0 {
		t.separator = t.chooseSeparator(head[skipped:], ended, above)
	}
	if t.options.Separator == "" && t.separator != ',' {
		t.notes = append(t.notes, fmt.Sprintf("separated by %q", t.separator))
	}

	const sampleRows = 1000
	text := head[skipped:]
	records := t.records(text, ended, above, sampleRows)
	titles := t.rowsAboveHeader(records)
	if titles == len(records) {
		if !ended {
			return false, nil
		}
		return false, t.noHeader(head)
	}
	if titles > 0 {
		t.notes = append(t.notes, stream.Count(int64(titles), "row")+" above the header skipped")
	}
	start := t.skip(text, ended, above+titles)
	if t.options.Headed() {
		start = records[titles].end
	}
	if start += t.skip(text[start:], ended, t.options.SkipRowsAfterHeader); start == len(text) && !ended {
		return false, nil
	}
	t.start = int64(skipped + start)
	t.firstLine = 1 + int64(bytes.Count(head[:t.start], []byte{t.lineEnd}))
	rows := t.records(text[start:], ended, 0, sampleRows)
	if err := t.nameColumns(records[titles], rows); err != nil {
		return false, err
	}
	t.findDecimalCommas(rows)
	return true, nil
}

// rowsAboveHeader counts the titles and blank rows that come before the table.
func (t *table) rowsAboveHeader(records []record) (titles int) {
	headed := t.options.Headed()
	if !headed && untyped.UsualWidth(cellsOf(records)) == 1 {
		return 0 // An empty line in a single column is a NULL.
	}
	if t.options.SkipRows == nil && headed {
		titles = untyped.CountTitles(cellsOf(records))
	}
	for titles < len(records) && records[titles].blank() && (headed || len(records[titles].cells) == 1) {
		titles++
	}
	return titles
}

func (t *table) noHeader(head []byte) error {
	if t.quoted && bytes.Count(head, []byte{t.quote})%2 == 1 {
		return (&splitter{name: t.info.Name, line: 1}).unclosedQuote()
	}
	return &stream.ConnectorError{
		Place: t.info.Name, Cause: "is empty, without even a header row",
		Fix: "check that whatever wrote it finished, and that skip_rows leaves a row",
	}
}

// separators are those that are detected, the likeliest first.
const separators = ",;\t|"

func newDialect(head []byte, ended bool, options *connectors.FileOptions) dialect {
	d := dialect{lineEnd: '\n', quote: '"', quoted: true}
	if options.Separator != "" {
		d.separator = options.Separator[0]
	}
	if q := options.QuoteChar; q != nil {
		if d.quoted = *q != ""; d.quoted {
			d.quote = (*q)[0]
		}
	}
	if options.CommentPrefix != "" {
		d.comment = []byte(options.CommentPrefix)
	}
	// Classic Mac OS, and so some versions of Excel, end lines with a lone carriage return.
	inside, mayOpen := false, true
	for i, c := range head {
		switch {
		case d.quoted && c == d.quote && (inside || mayOpen):
			inside, mayOpen = !inside, true
		case inside:
		case c == '\r' || c == '\n':
			// A return that ends the head may yet have a line feed after it.
			if rest := bytes.TrimLeft(head[i:], "\r"); len(rest) == 0 && ended || len(rest) > 0 && rest[0] != '\n' {
				d.lineEnd = '\r'
			}
			return d
		default:
			mayOpen = c == d.separator || d.separator == 0 && strings.IndexByte(separators, c) >= 0
		}
	}
	return d
}

// fields calls use with the end of each field in text, until it returns false.
func (d *dialect) fields(text []byte, ended bool, use func(end int, last bool) bool) {
	scan := scanner{dialect: d}
	var block [1]marks
	lastLine := 0
	for i := 0; i*blockSize < len(text); i++ {
		scan.scanPlain(text, i, block[:])
		for ends := block[0].ends; ends != 0; ends &= ends - 1 {
			end, last := i*blockSize+bits.TrailingZeros64(ends), block[0].lineEnds&ends&-ends != 0
			if !use(end, last) {
				return
			}
			if last {
				lastLine = end + 1
			}
		}
	}
	if ended && lastLine < len(text) && !scan.inside {
		use(len(text), true)
	}
}

// skip returns where the text goes on after some rows. Comments do not count as rows.
func (d *dialect) skip(text []byte, ended bool, rows int) (at int) {
	d.fields(text, ended, func(end int, last bool) bool {
		if rows > 0 && last {
			if d.comment == nil || !bytes.HasPrefix(text[at:], d.comment) {
				rows--
			}
			at = min(end+1, len(text))
		}
		return rows > 0
	})
	if rows > 0 {
		return len(text)
	}
	return at
}

// records parses up to most whole rows after the first few, leaving out comments.
func (d *dialect) records(text []byte, ended bool, above, most int) (records []record) {
	offset := d.skip(text, ended, above)
	text = text[offset:]
	var cells [][]byte
	from, total := 0, 0
	d.fields(text, ended, func(end int, last bool) bool {
		cell := text[from:end]
		if from = end + 1; len(cells) == 0 && d.comment != nil && bytes.HasPrefix(cell, d.comment) {
			return true
		}
		if last {
			cell = bytes.TrimSuffix(cell, []byte{'\r'})
		}
		if d.quoted && len(cell) > 0 && cell[0] == d.quote {
			cell, _ = d.unquote(nil, cell)
		}
		// A row with too many cells is ended here, to be refused without reading on.
		if cells = append(cells, cell); last || len(cells) > value.MaxColumns {
			records, total, cells = append(records, record{cells, offset + min(from, len(text))}), total+len(cells), nil
		}
		return len(records) < most && total <= 2*value.MaxColumns
	})
	return records
}

// chooseSeparator picks the one that cuts the header, and most rows, into the same several fields.
func (d dialect) chooseSeparator(head []byte, ended bool, above int) byte {
	best, bestScore := byte(','), [2]int{}
	for _, d.separator = range []byte(separators) {
		records := d.records(head, ended, above, 100)
		records = slices.DeleteFunc(records[untyped.CountTitles(cellsOf(records)):], record.blank)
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
	if err := connectors.CheckColumns(t.info.Name, len(header.cells)); err != nil {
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
	for i, cell := range header.cells[:used] {
		switch {
		case bytes.IndexByte(cell, 0) >= 0:
			return &stream.ConnectorError{
				Place: t.info.Name, Cause: "was read as csv, but holds binary data",
				Fix: "set format to what it is, or the option encoding if it is text",
			}
		case !utf8.Valid(cell):
			return notUTF8(place(t.info.Name, max(1, t.firstLine-1)))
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
	untyped.UniqueNames(t.names)
	return nil
}
