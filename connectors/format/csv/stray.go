package csv

import (
	"bytes"
	"slices"

	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
)

// checkQuotes refuses a row of the chunk that may be several, folded into one by a stray quote.
func (g *gridBuilder) checkQuotes() error {
	if !g.multiline {
		return nil
	}
	return g.eachRow(func(ends []int32) error {
		from := int(ends[0]) + 1
		if g.foldsRowsAt(g.chunk.data, ends, g.headerWidth) {
			return foldedRows(place(g.info.Name, g.lineAt(from)))
		}
		return nil
	})
}

// foldsRows reports whether each line of a row would be a whole row too, if the quotes around
// its line ends were plain text. Quotes are trusted if the options name them.
func (t *table) foldsRows(row []byte, width int) bool {
	ends := []int32{-1}
	t.fields(row, true, func(end int, _ bool) bool {
		ends = append(ends, int32(end))
		return true
	})
	return t.foldsRowsAt(row, ends, width)
}

// foldsRowsAt is foldsRows for the row whose fields lie between some places in a text.
func (t *table) foldsRowsAt(text []byte, ends []int32, width int) bool {
	const short = 4 << 10 // A longer row is quicker to unfold, since that stops early.
	row := text[ends[0]+1 : ends[len(ends)-1]]
	if t.options.QuoteChar != nil || width < 2 || len(row) < short && bytes.Count(row, []byte{t.separator}) < 2*(width-1) || bytes.IndexByte(row, t.lineEnd) < 0 {
		return false
	}
	lines := t.unfold(text, ends, width)
	if len(lines) < 2 {
		return false
	}
	// A column of numbers or dates tells lines that are rows from lines of prose.
	unlike := false
	for column := range width {
		values, words := 0, 0
		for _, line := range lines {
			if untyped.IsValue(line[column]) {
				values++
			} else if len(bytes.TrimSpace(line[column])) > 0 {
				words++
			}
		}
		if values > 1 && values > words {
			return true
		}
		unlike = unlike || values > 0 && words > 0
	}
	return !unlike && !t.quoting
}

// unfold cuts a row into its first lines as if the fields that span lines had no quotes. It leaves
// out blank lines, and returns nil unless the first line and most others have width cells.
func (t *table) unfold(text []byte, ends []int32, width int) (lines []untyped.Row) {
	const mostLines = 100
	var line untyped.Row
	ragged := 0
	endLine := func() {
		if len(line) == width {
			lines = append(lines, slices.Clone(line))
		} else if !line.Blank() {
			if ragged++; len(lines) == 0 {
				ragged = mostLines
			}
		}
		line = line[:0]
	}
	separator := append([]byte{t.separator}, t.tail...)
fields:
	for i, end := range ends[1:] {
		field := t.bare(text, int(ends[i])+1, int(end))
		if bytes.IndexByte(field, t.lineEnd) < 0 {
			line = append(line, field)
			continue
		}
		for part := range bytes.SplitAfterSeq(field, []byte{t.lineEnd}) {
			for cell := range bytes.SplitSeq(part, separator) {
				if line = append(line, cell); len(line) > width {
					break
				}
			}
			if bytes.HasSuffix(part, []byte{t.lineEnd}) {
				endLine()
			}
			if len(lines)+ragged >= mostLines || 3*ragged > mostLines {
				break fields
			}
		}
	}
	if endLine(); 2*ragged > len(lines) {
		return nil
	}
	return lines
}

func foldedRows(place string) error {
	return &stream.ConnectorError{
		Place: place,
		Cause: "a quote opens in this row and closes on a later line, but each of these lines has all the fields of a row",
		Fix:   `set the option quote_char: null if quotes are plain text, or quote_char: '"' if the lines are one value`,
	}
}
