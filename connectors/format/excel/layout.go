package excel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rowdiff/rowdiff/connectors/format/untyped"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// layout is where the table lies in its area.
type layout struct {
	// firstRow is the first that holds data, and titles how many lie above the header.
	firstRow, titles int
	// columns holds the sheet's column for each field, and fieldOf the reverse.
	columns []int
	fieldOf []int // -1 for a column outside the table
	// headers holds the name of each field as it is written, which may be empty.
	headers []string
}

// detect finds the header and the columns from the first rows.
func (t *table) detect(ctx context.Context) error {
	if t.named != nil && t.options.SkipRows != nil {
		return &stream.ConfigError{Place: t.info.Name, Cause: "skip_rows and table_name are both set", Fix: "remove skip_rows, since a named table knows its header"}
	}
	if t.named != nil {
		t.firstRow = t.area.top
		for i, name := range t.named.columns {
			t.addColumn(t.area.left+i, name)
		}
		t.nameFields()
		return nil
	}
	head, err := t.readHead(ctx)
	if err != nil {
		return err
	}
	names := map[int]string{}
	left, right := mostColumns, 0
	if t.options.Headed() {
		if head, err = t.fromHeader(head); err != nil {
			return err
		}
		header := &head[0]
		t.titles, t.firstRow = header.index, header.index+1
		for i := range header.cells {
			c := &header.cells[i]
			if c.doubt == uncalculated {
				return t.noResult(header, c)
			}
			names[c.column] = string(header.textOf(c))
		}
	} else {
		t.titles, t.firstRow = head[0].index, head[0].index
	}
	for i, r := range head {
		if n := t.options.NRows; i > 0 && n != nil && r.index-t.firstRow >= *n {
			break
		}
		for _, c := range r.cells {
			if !c.empty() {
				left, right = min(left, c.column), max(right, c.column)
			}
		}
	}
	if !t.options.Headed() && left == right { // An empty cell in a single column is a NULL.
		t.titles, t.firstRow = t.skipRows(), t.skipRows()
	}
	for column := left; column <= right; column++ {
		t.addColumn(column, names[column])
	}
	t.nameFields()
	return nil
}

// readHead returns copies of the first rows that have a value. There is at least one.
func (t *table) readHead(ctx context.Context) (head []row, err error) {
	const headRows = 100
	size := 0
	_, err = t.book.scan(ctx, t.sheet, func(r *row) error {
		if !r.blank() && r.index >= t.skipRows() {
			head = append(head, row{index: r.index, cells: slices.Clone(r.cells), text: slices.Clone(r.text)})
			size += r.size()
		}
		if len(head) == headRows || size > stream.MiB {
			return errEnough
		}
		return nil
	})
	switch {
	case len(head) > 0 && (t.options.NRows != nil || errors.Is(err, errEnough)):
		return head, nil // A fault within n_rows is met again by the next scan.
	case err == nil && len(head) == 0:
		fix := "check that whatever wrote it finished"
		if t.skipRows() > 0 {
			fix = "check that skip_rows leaves a row"
		} else if len(t.book.sheets()) > 1 {
			fix = "set the option sheet_name to another of " + t.sheetNames()
		}
		cause := fmt.Sprintf("the sheet %q is empty, without even a header row", t.book.sheets()[t.sheet].name)
		return nil, &stream.ConnectorError{Place: t.info.Name, Cause: cause, Fix: fix}
	}
	return head, err
}

// skipRows counts the rows at the top of the sheet that the options leave out.
func (t *table) skipRows() int {
	if t.options.SkipRows == nil {
		return 0
	}
	return *t.options.SkipRows
}

// fromHeader returns the first rows without the titles, unless the options say where the header is.
func (t *table) fromHeader(head []row) ([]row, error) {
	if t.options.SkipRows != nil {
		return head, nil
	}
	header, sure := headerOf(head)
	if !sure {
		return nil, untyped.DoubtfulTitles(t.info.Name, head[header].index)
	}
	return head[header:], nil
}

// headerOf returns which of the first rows is the header. Columns that are empty in all
// of them are left out, so that a margin does not make every row look like a title.
func headerOf(head []row) (header int, sure bool) {
	used := map[int]bool{}
	for _, r := range head {
		for _, c := range r.cells {
			if !c.empty() {
				used[c.column] = true
			}
		}
	}
	columns := slices.Sorted(maps.Keys(used))
	var rows []untyped.Row
	var places []int // in head, of each of rows
	for i := 0; i < len(head) && len(rows)*len(columns) < 2*value.MaxColumns; i++ {
		if i > 0 && head[i].index > head[i-1].index+1 {
			rows, places = append(rows, nil), append(places, i)
		}
		cells := make(untyped.Row, len(columns))
		for _, c := range head[i].cells {
			if at, ok := slices.BinarySearch(columns, c.column); ok {
				cells[at] = head[i].textOf(&c)
			}
		}
		rows, places = append(rows, cells), append(places, i)
	}
	header, sure = untyped.CountTitles(rows)
	for header < len(rows)-1 && rows[header].Blank() && head[places[header]].onlySpaces() {
		header++
	}
	return places[header], sure
}

func (r *row) onlySpaces() bool {
	return untyped.Row{r.text}.Blank() && !slices.ContainsFunc(r.cells, func(c cell) bool { return c.doubt == uncalculated })
}

func (l *layout) field(column int) int {
	if column < len(l.fieldOf) {
		return l.fieldOf[column]
	}
	return -1
}

func (l *layout) addColumn(column int, header string) {
	for len(l.fieldOf) <= column {
		l.fieldOf = append(l.fieldOf, -1)
	}
	l.fieldOf[column] = len(l.columns)
	l.columns, l.headers = append(l.columns, column), append(l.headers, header)
}

// widen takes in a column that first has a value far down, and those between it and the
// table. They come last even if they lie to the left, so that no field changes its place.
// At the right it goes as far as the row's last value, so that a wide row is named only once.
func (t *table) widen(column, last int) {
	if column >= len(t.fieldOf) {
		for c := len(t.fieldOf); c <= last; c++ {
			t.addColumn(c, "")
		}
	}
	for c := column; t.field(c) < 0; c++ {
		t.addColumn(c, "")
	}
	t.nameFields()
}

// nameFields makes a field of each column that is not one yet. They are named as those
// of a CSV file are, so that a sheet pairs with its own export.
func (t *table) nameFields() {
	names := slices.Clone(t.headers)
	for i := 0; i < len(names) && !t.options.Headed(); i++ {
		names[i] = fmt.Sprintf("column_%d", i+1)
	}
	stream.UniqueNames(names)
	for _, name := range names[len(t.info.Fields):] {
		field := untyped.Field(name, t.options)
		field.Marks = value.Marks{Local: true, StoresNumbers: true, StoresDates: true} // A number that a sheet holds as text was typed or pasted by someone.
		t.info.Fields = append(t.info.Fields, field)
	}
}

// describeLayout says what was skipped, and which values lie beyond the header.
func (t *table) describeLayout() (notes, warnings []string) {
	if t.named != nil {
		return nil, nil
	}
	if t.titles > 0 {
		above := " above the header skipped"
		if !t.options.Headed() {
			above = " above the table skipped"
		}
		notes = append(notes, stream.Count(int64(t.titles), "row")+above)
	}
	if margin := slices.Min(t.columns); margin > 0 {
		notes = append(notes, stream.Count(int64(margin), "empty column")+" at the left skipped")
	}
	if last := len(t.fieldOf) - 1; t.options.Headed() && t.headers[t.fieldOf[last]] == "" {
		warnings = append(warnings, fmt.Sprintf("has values to the right of its header, as far as column %s, which were read as columns with no name", columnName(last)))
	}
	return notes, warnings
}
