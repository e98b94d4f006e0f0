package excel

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/connectors"
)

// xlsx is an Office Open XML workbook, with all that its sheets refer to.
type xlsx struct {
	*archive
	list []sheet
	// sheetParts holds the part of each sheet.
	sheetParts []string
	strings    *sharedStrings
	styles     styles
	epoch1904  bool
	// stale says that the writer asked for every formula to be calculated on opening.
	stale bool
}

func openXLSX(ctx context.Context, name string, file io.ReaderAt, size int64, env *connectors.Env) (workbook, error) {
	a, err := openArchive(name, file, size, env)
	if err != nil {
		return nil, err
	}
	x := &xlsx{archive: a, strings: newSharedStrings(env)}
	if err := x.load(ctx); err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

func (x *xlsx) sheets() []sheet { return x.list }

func (x *xlsx) close() { x.strings.free() }

func (x *xlsx) load(ctx context.Context) error {
	links, err := x.links(ctx, "")
	if err != nil {
		return err
	}
	main := x.find(links, "officeDocument", "xl/workbook.xml")
	if main == "" || path.Ext(main) == ".bin" {
		return x.otherKind()
	}
	if links, err = x.links(ctx, main); err != nil {
		return err
	}
	if err := x.readWorkbook(ctx, main, links); err != nil {
		return err
	}
	if part := x.find(links, "styles", "xl/styles.xml"); part != "" {
		if err := x.readStyles(ctx, part); err != nil {
			return err
		}
	}
	// Some writers link to the strings although they wrote none. A cell that needs one says so.
	if part := x.find(links, "sharedStrings", "xl/sharedStrings.xml"); x.has(part) {
		return x.read(ctx, part, "sst", x.readStrings)
	}
	return nil
}

func (x *xlsx) readWorkbook(ctx context.Context, part string, links []link) error {
	var file excelize.File
	if err := x.decode(ctx, part, "workbook workbookPr date1904 calcPr fullCalcOnLoad sheets sheet name id state", &file.WorkBook); err != nil {
		return err
	}
	book, byID := file.WorkBook, map[string]link{}
	x.epoch1904, x.stale = book.WorkbookPr != nil && book.WorkbookPr.Date1904, book.CalcPr != nil && *cmp.Or(book.CalcPr.FullCalcOnLoad, new(false))
	for _, l := range links {
		byID[l.id] = l
	}
	for _, s := range book.Sheets.Sheet {
		l, ok := byID[s.ID]
		if !ok && s.ID != "" { // A module of old macros has a tab, but no part.
			return fmt.Errorf("the sheet %q is missing", s.Name)
		}
		x.list = append(x.list, sheet{name: unescaped(s.Name), hidden: s.State != "" && s.State != "visible", cells: l.kind == "worksheet"})
		x.sheetParts = append(x.sheetParts, l.part)
	}
	return nil
}

func (x *xlsx) readStyles(ctx context.Context, part string) error {
	var file excelize.File
	if err := x.decode(ctx, part, "styleSheet numFmts numFmt numFmtId formatCode cellXfs xf", &file.Styles); err != nil || file.Styles.CellXfs == nil {
		return err
	}
	if file.Styles.NumFmts != nil {
		for _, format := range file.Styles.NumFmts.NumFmt {
			if err := x.styles.define(format.NumFmtID, format.FormatCode); err != nil {
				return err
			}
		}
	}
	for _, style := range file.Styles.CellXfs.Xf {
		x.styles.formats = append(x.styles.formats, *cmp.Or(style.NumFmtID, new(0)))
	}
	x.styles.resolve()
	return nil
}

func (x *xlsx) readStrings(s *scanner) {
	var text []byte
	for s.child(1) {
		if s.is("si") {
			text = s.appendString(text[:0])
			s.fail(x.strings.add(text))
		}
	}
}

func (x *xlsx) tables(ctx context.Context, sheet int) (tables []namedTable, err error) {
	links, err := x.links(ctx, x.sheetParts[sheet])
	for _, l := range links {
		if l.kind == "table" && err == nil {
			tables = append(tables, namedTable{})
			err = x.readTable(ctx, l.part, &tables[len(tables)-1])
		}
	}
	return tables, err
}

// readTable is by hand because excelize loads the whole sheet to list its tables, and does not say which rows are totals.
func (x *xlsx) readTable(ctx context.Context, part string, t *namedTable) error {
	stored := struct {
		Name        string `xml:"name,attr"`
		DisplayName string `xml:"displayName,attr"`
		Range       string `xml:"ref,attr"`
		Headers     uint16 `xml:"headerRowCount,attr"`
		Totals      uint16 `xml:"totalsRowCount,attr"`
		Columns     []struct {
			Name string `xml:"name,attr"`
		} `xml:"tableColumns>tableColumn"`
	}{Headers: 1}
	if err := x.decode(ctx, part, "table name displayName ref headerRowCount totalsRowCount tableColumns tableColumn", &stored); err != nil {
		return err
	}
	from, to, _ := strings.Cut(stored.Range, ":")
	top, left, okFrom := parseCellName([]byte(from))
	bottom, right, okTo := parseCellName([]byte(cmp.Or(to, from)))
	t.name, t.body = cmp.Or(stored.DisplayName, stored.Name), area{top + int(stored.Headers), bottom - int(stored.Totals), left, right}
	for _, column := range stored.Columns {
		t.columns = append(t.columns, unescaped(column.Name))
	}
	if !okFrom || !okTo || bottom < top || right < left || len(t.columns) != right-left+1 {
		return fmt.Errorf("the range of the table %q does not fit its columns", t.name)
	}
	return nil
}
