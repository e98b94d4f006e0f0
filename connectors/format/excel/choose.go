package excel

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

type sheet struct {
	name   string
	hidden bool
	// cells is false for a chart or a macro that has a tab of its own.
	cells bool
}

// area is a rectangle of cells, with its edges. Rows and columns count from 0.
type area struct{ top, bottom, left, right int }

// namedTable is a range that was formatted as a table.
type namedTable struct {
	name    string
	columns []string
	// body leaves out the header and the totals.
	body area
}

// choice is the part of the workbook that is read.
type choice struct {
	sheet int
	area  area
	// named is nil unless table_name is set.
	named *namedTable
}

func (t *table) sheetNames() string {
	var names []string
	for _, s := range t.book.sheets() {
		names = append(names, s.name)
	}
	return stream.QuoteNames(names)
}

func (t *table) badOption(cause, fix string) error {
	return &stream.ConfigError{Place: t.info.Name, Cause: cause, Fix: fix}
}

// choose applies sheet_name, sheet_id and table_name. As in Excel, names ignore case.
func (t *table) choose(ctx context.Context) error {
	sheets, name, id := t.book.sheets(), t.options.SheetName, t.options.SheetID
	t.area = area{bottom: math.MaxInt, right: mostColumns - 1}
	switch {
	case name != "" && id != nil:
		return t.badOption("the options sheet_name and sheet_id are both set", "keep one of them")
	case name != "":
		if t.sheet = slices.IndexFunc(sheets, func(s sheet) bool { return s.name == name }); t.sheet < 0 {
			t.sheet = slices.IndexFunc(sheets, func(s sheet) bool { return strings.EqualFold(s.name, name) })
		}
		if t.sheet < 0 {
			return t.badOption(fmt.Sprintf("has no sheet %q, only %s", name, t.sheetNames()), "set sheet_name to one of them")
		}
	case id != nil:
		if t.sheet = *id - 1; t.sheet < 0 || t.sheet >= len(sheets) {
			return t.badOption(fmt.Sprintf("has no sheet number %d, only %s", *id, t.sheetNames()), "count sheet_id from 1, or set sheet_name")
		}
	default:
		if t.sheet = slices.IndexFunc(sheets, func(s sheet) bool { return s.cells }); t.sheet < 0 {
			return &stream.ConnectorError{Place: t.info.Name, Cause: "has no sheet of cells", Fix: "check that it is the right workbook"}
		}
	}
	if !sheets[t.sheet].cells {
		return t.badOption(fmt.Sprintf("the sheet %q is a chart or a macro", sheets[t.sheet].name), "choose another of "+t.sheetNames())
	}
	if t.options.TableName != "" {
		return t.chooseTable(ctx, name != "" || id != nil)
	}
	return nil
}

func (t *table) chooseTable(ctx context.Context, sheetChosen bool) error {
	var others []string
	for i, s := range t.book.sheets() {
		if !s.cells || sheetChosen && i != t.sheet {
			continue
		}
		tables, err := t.book.tables(ctx, i)
		if err != nil {
			return err
		}
		for _, named := range tables {
			if strings.EqualFold(named.name, t.options.TableName) {
				t.choice = choice{sheet: i, area: named.body, named: &named}
				return nil
			}
			others = append(others, named.name)
		}
	}
	cause := fmt.Sprintf("has no table %q", t.options.TableName)
	if sheetChosen {
		cause += fmt.Sprintf(" on the sheet %q", t.book.sheets()[t.sheet].name)
	}
	if len(others) == 0 {
		return t.badOption(cause+", nor any other", "remove table_name, and set sheet_name to one of "+t.sheetNames())
	}
	return t.badOption(cause+", only "+stream.QuoteNames(others), "set table_name to one of them")
}

// describeChoice says what was read, unless there was nothing else to read.
func (t *table) describeChoice() (notes, warnings []string) {
	sheets := t.book.sheets()
	read := sheets[t.sheet]
	switch {
	case t.named != nil:
		return []string{fmt.Sprintf("table %q of sheet %q", t.named.name, read.name)}, nil
	case len(sheets) == 1:
		return nil, nil
	case read.hidden && t.options.SheetName == "" && t.options.SheetID == nil:
		warnings = []string{fmt.Sprintf("was read from its first sheet, %q, which is hidden; set the option sheet_name", read.name)}
	}
	return []string{fmt.Sprintf("sheet %q (%d of %d)", read.name, t.sheet+1, len(sheets))}, warnings
}
