package bench

import (
	"io"
	"os"

	"github.com/rowdiff/rowdiff/connectors/format/excel"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// sheetRows is the most rows that a sheet holds below its header.
const sheetRows = 1<<20 - 1

// xlsxEncoder uses the writer of the result files, which holds the rows in a temporary file until the end.
type xlsxEncoder struct {
	writer  stream.SheetWriter
	err     error
	columns []column
}

func newXLSX(w io.Writer, columns []column) encoder {
	e, fields := &xlsxEncoder{columns: columns}, make([]value.Field, len(columns))
	for i := range columns {
		fields[i].Name = columns[i].name
	}
	e.writer, e.err = excel.NewWriter(w, fields, stream.Sheet{Place: "the table", Folder: os.TempDir(), Pool: stream.NewPool(0)})
	return e
}

func (e *xlsxEncoder) write(rows int) error {
	row := make([]value.Value, len(e.columns))
	for r := 0; r < rows && e.err == nil; r++ {
		for i := range e.columns {
			row[i] = e.columns[i].value(r)
		}
		if e.err = e.writer.Write(row); e.err != nil {
			e.writer.Discard()
		}
	}
	return e.err
}

func (c *column) value(r int) value.Value {
	switch {
	case c.isNull(r):
		return value.Value{}
	case c.kind == text:
		return value.Value{Kind: value.Text, Bytes: c.text(r)}
	case c.kind == float:
		return value.OfFloat(c.floats[r])
	case c.kind == timestamp:
		return value.OfTicks(value.Timestamp, value.Micro, c.ints[r])
	}
	return value.Value{Kind: [...]value.Kind{integer: value.Int, boolean: value.Bool, date: value.Date}[c.kind], Int: c.ints[r]}
}

func (e *xlsxEncoder) close() error {
	if e.err != nil {
		return e.err
	}
	return e.writer.Close()
}
