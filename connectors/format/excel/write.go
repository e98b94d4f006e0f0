package excel

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

const (
	writtenSheet = "Sheet1"
	// bufferBytes covers the chunk that excelize gathers, in a buffer that grows by doubling.
	bufferBytes   = 3 * excelize.StreamChunkSize
	anotherFormat = "set output_format to parquet or csv"
)

// writer writes one sheet through excelize, which keeps the rows in a temporary file until Close.
type writer struct {
	stream.Sheet
	fields []value.Field
	book   *excelize.File
	sheet  *excelize.StreamWriter
	// plain and marked hold the style for each look.
	plain, marked [looks]int
	// size is a low estimate of the bytes of XML so far.
	rows, size int
	cells      []excelize.Cell
	// pointers holds the cells of a row as excelize takes them, with nil where there is none.
	pointers []any
	text     []byte
}

// NewWriter writes an .xlsx workbook. It is a stream.NewSheetWriter.
func NewWriter(out io.Writer, fields []value.Field, sheet stream.Sheet) (stream.SheetWriter, error) {
	w := &writer{Sheet: sheet, fields: fields, cells: make([]excelize.Cell, len(fields)), pointers: make([]any, len(fields))}
	if len(fields) > mostColumns {
		return nil, w.tooMany(mostColumns, "columns", anotherFormat+", or ignore some columns")
	}
	w.Pool.Charge(bufferBytes)
	w.book = excelize.NewFile(excelize.Options{TmpDir: sheet.Folder})
	w.book.SetZipWriter(func(io.Writer) excelize.ZipWriter { // Its own would hold the whole file in memory.
		archive := zip.NewWriter(out)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
		return archiveWriter{archive, w.tooMany(4, "GiB of cells", anotherFormat+", or ignore some columns")}
	})
	if err := w.start(); err != nil {
		w.Discard()
		return nil, err
	}
	return w, nil
}

func (w *writer) tooMany(most int, what, fix string) error {
	return &stream.ConnectorError{Place: w.Place, Cause: fmt.Sprintf("would have more than %d %s, which is the limit for a sheet", most, what), Fix: fix}
}

// start defines the styles, and writes and freezes the header.
func (w *writer) start() (err error) {
	style := func(s excelize.Style) int {
		id, failure := w.book.NewStyle(&s)
		err = errors.Join(err, failure)
		return id
	}
	red := excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"FFC7CE"}}
	for l, s := range lookStyles() {
		w.plain[l] = style(s)
		s.Fill = red
		w.marked[l] = style(s)
	}
	if err != nil {
		return err
	}
	if w.sheet, err = w.book.NewStreamWriter(writtenSheet); err != nil {
		return err
	}
	const width = 24 // A date in a narrow column is shown as ####.
	frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := errors.Join(w.sheet.SetColWidth(1, max(1, len(w.fields)), width), w.sheet.SetPanes(frozen)); err != nil {
		return err
	}
	names := make([]value.Value, len(w.fields))
	for i := range names {
		names[i] = value.Value{Kind: value.Text, Bytes: []byte(w.fields[i].Name)}
	}
	return w.Write(names)
}

func (w *writer) Write(row []value.Value) error {
	if w.rows == mostRows {
		return w.tooMany(mostRows-1, "rows below its header", anotherFormat+", or compare fewer rows at a time")
	}
	for i := range row {
		content, l, ok := w.convert(&row[i])
		if !ok {
			fault := stream.Fault{Column: w.fields[i].Name, Problem: fmt.Sprintf("longer than the %d characters that a cell holds", excelize.TotalCellChars)}
			return fault.ConnectorError(w.Place+", cell "+cellName(w.rows, i), anotherFormat+", or ignore the column")
		}
		w.grow(len(w.text))
		if w.rows == 0 {
			l = heading
		}
		w.cells[i], w.pointers[i] = excelize.Cell{StyleID: w.plain[l], Value: content}, &w.cells[i]
		if content == nil {
			w.pointers[i] = nil
		}
	}
	for _, match := range w.Matches {
		for i := match - 2; i <= match && row[match].Kind == value.Bool && row[match].Int == 0; i++ {
			w.cells[i].StyleID, w.pointers[i] = w.marked[slices.Index(w.plain[:], w.cells[i].StyleID)], &w.cells[i]
		}
	}
	w.rows++
	return w.spillFailure(w.sheet.SetRow(cellName(w.rows-1, 0), w.pointers))
}

// grow counts a cell, and collects garbage after each MiB while the buffer of excelize is still growing.
// The buffer's last doubling would otherwise come on top of a full heap, and pass the memory limit.
func (w *writer) grow(text int) {
	const tagBytes = 16
	before := w.size
	if w.size += text + tagBytes; before < excelize.StreamChunkSize && w.size/stream.MiB > before/stream.MiB {
		runtime.GC()
	}
}

func (w *writer) spillFailure(err error) error {
	if err != nil {
		return stream.SpillFailure(w.Folder, err)
	}
	return nil
}

func (w *writer) Flush() error { return nil }

func (w *writer) Close() error {
	defer w.Discard()
	if err := w.sheet.Flush(); err != nil {
		return w.spillFailure(err)
	}
	return w.book.Write(io.Discard) // The zip writer has the real destination.
}

func (w *writer) Discard() {
	if w.book != nil {
		_ = w.book.Close() // Its temporary file goes with the spill folder at the latest.
		w.book, w.sheet = nil, nil
		w.Pool.Charge(-bufferBytes)
	}
}

func (w *writer) NewPart() stream.Part { return &part{whole: w} }

// part holds values until its turn, since a cell is written with the number of its row.
type part struct {
	whole  *writer
	values []byte
}

func (p *part) Write(row []value.Value) error {
	for i := range row {
		p.values = value.AppendNested(p.values, &row[i])
	}
	return nil
}

func (p *part) Encode() error { return nil }

func (p *part) Append() (err error) {
	row, rest := make([]value.Value, len(p.whole.fields)), p.values
	for p.values = p.values[:0]; len(rest) > 0 && err == nil; err = p.whole.Write(row) {
		for i := range row {
			row[i], rest = value.NextNested(rest)
		}
	}
	return err
}

// Wrote reports whether a workbook is as NewWriter left it. Any spreadsheet that saves one puts in its own name.
func Wrote(path string) bool {
	book, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer book.Close()
	part, err := book.Open("docProps/app.xml")
	if err != nil {
		return false
	}
	defer part.Close()
	text, _ := io.ReadAll(io.LimitReader(part, 4<<10)) // What cannot be read is not ours.
	return bytes.Contains(text, []byte("<Application>Go Excelize</Application>"))
}
