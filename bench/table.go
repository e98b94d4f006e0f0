package bench

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

// encoder writes one format. It shares its columns with the generator, which refills
// them before each call of write.
type encoder interface {
	write(rows int) error
	// close ends the table, and leaves the writer below open.
	close() error
}

// encoders are keyed by rowdiff's name for the format, which is also its suffix. A
// format listed here gets the command, a reader benchmark and its tests with no more work.
func encoders() map[string]func(io.Writer, []column) encoder {
	return map[string]func(io.Writer, []column) encoder{
		"csv":     newCSV,
		"parquet": newParquet,
		"arrow":   newArrow,
		"json":    newJSON,
		"ndjson":  newNDJSON,
		"avro":    newAvro,
		"xlsx":    newXLSX,
	}
}

// Formats lists the formats that a table can be written in.
func Formats() []string { return slices.Sorted(maps.Keys(encoders())) }

// Table is one side of a dataset, as one file.
type Table struct {
	Dataset
	Side   stream.Side
	Order  Order
	Format string
}

// Check refuses a table that cannot be written.
func (t *Table) Check() error {
	if encoders()[t.Format] == nil {
		return fmt.Errorf("there is no format %q; choose one of %s", t.Format, strings.Join(Formats(), ", "))
	}
	if _, err := t.Order.sequence(&t.Dataset, t.Side); err != nil {
		return err
	}
	return t.Dataset.Check()
}

// Write writes the table in large pieces, and never seeks.
func (t *Table) Write(w io.Writer) error {
	if err := t.Check(); err != nil {
		return err
	}
	columns := t.columns(t.Side)
	e := encoders()[t.Format](w, columns)
	if _, err := t.generate(columns, e.write); err != nil {
		return err
	}
	return e.close()
}

// CellBytes returns the size of the table's values with no encoding or compression.
// It is the same in every format, so speeds that are based on it can be compared.
func (t *Table) CellBytes() (int64, error) {
	return t.generate(t.columns(t.Side), func(int) error { return nil })
}

// generate fills the columns with each chunk of rows in turn, and returns the size of all the cells.
func (t *Table) generate(columns []column, use func(rows int) error) (size int64, err error) {
	const chunkBytes, usualCell = 1 << 20, 16
	rowAt, err := t.Order.sequence(&t.Dataset, t.Side)
	if err != nil {
		return 0, err
	}
	chunkRows := max(1, chunkBytes/(usualCell*len(columns)+t.NoteBytes))
	var rows []row
	for place := int64(0); place < t.Rows && err == nil; {
		for rows = rows[:0]; place < t.Rows && len(rows) < chunkRows; place++ {
			rows = t.appendRows(rows, t.Side, rowAt(place))
		}
		for i := range columns {
			size += int64(columns[i].fill(rows))
		}
		if len(rows) > 0 {
			err = use(len(rows))
		}
	}
	return size, err
}
