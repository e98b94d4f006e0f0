package stream

import (
	"fmt"
	"io"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Writer writes one table in one format, holding no more than a few MiB of it. An error
// from the underlying writer is returned as it is. Its methods, and its parts' Append, are called one at a time.
type Writer interface {
	// Write adds a row, whose values it must not keep. Each is NULL or of its field's
	// kind, and fits the field's type.
	Write(row []value.Value) error
	// Flush passes on the rows so far, if the format can be read before its end.
	Flush() error
	// Close ends the table. A table that is given up is not closed, so that it looks cut short.
	Close() error
	// NewPart lets another goroutine encode rows, and may be called from any. They have no order with those given to Write.
	NewPart() Part
}

// Part holds some of a table's rows in memory, for one goroutine. It is empty again after Append.
type Part interface {
	// Write is as a Writer's, and Encode does whatever else can be done before the part's turn.
	Write(row []value.Value) error
	Encode() error
	// Append adds the rows to the table.
	Append() error
}

// ColumnPart is a Part that also takes rows by column.
type ColumnPart interface {
	// WriteColumns is Write for a few KiB of rows. Each vector has its field's type and no dictionary,
	// and its values are followed by Slack.
	WriteColumns(columns []*Vector) error
}

// NewWriter starts a table with the given columns, whose names all differ.
//
// A format that declares types is never given a Number or a Wide timestamp, except
// inside a nested value. A text format writes binary as hex and a nested value as JSON.
type NewWriter func(w io.Writer, fields []value.Field) (Writer, error)

// Sheet is what the writer of a spreadsheet needs beside its columns.
type Sheet struct {
	// Place names the file in errors, and Folder takes the temporary files.
	Place, Folder string
	// Pool is charged for the rows that wait in memory.
	Pool *Pool
	// Matches lists the Bool columns that say whether the two columns before them match.
	Matches []int
}

// SheetWriter is a Writer that keeps its rows in a temporary file until Close.
type SheetWriter interface {
	Writer
	// Discard removes that file, if the table is given up.
	Discard()
}

// NewSheetWriter is NewWriter for a spreadsheet.
type NewSheetWriter func(w io.Writer, fields []value.Field, sheet Sheet) (SheetWriter, error)

// Output is a format that rowdiff writes.
type Output struct {
	// Name is also the suffix of its files.
	Name string
	// Typed says that the format declares its columns' types.
	Typed bool
	// Wrote, if set, tells a file that rowdiff wrote from one that a person has saved under its name.
	Wrote func(path string) bool
	// ByColumn says that its parts are ColumnParts.
	ByColumn bool
	// One of New and NewSheet is set. A stream has New.
	New      NewWriter
	NewSheet NewSheetWriter
}

// UniqueNames renames the later columns of a header that repeats a name, as Polars does.
func UniqueNames(names []string) {
	repeats := make(map[string]int, len(names))
	for i, name := range names {
		if repeats[name]++; repeats[name] > 1 {
			names[i] = fmt.Sprintf("%s_duplicated_%d", name, repeats[name]-2)
		}
	}
}
