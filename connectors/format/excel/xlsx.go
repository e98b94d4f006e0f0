package excel

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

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
	if err := x.readSmall(ctx, main, "workbook", func(s *scanner) { x.readWorkbook(s, links) }); err != nil {
		return err
	}
	if part := x.find(links, "styles", "xl/styles.xml"); part != "" {
		if err := x.read(ctx, part, "styleSheet", x.readStyles); err != nil {
			return err
		}
	}
	// Some writers link to the strings although they wrote none. A cell that needs one says so.
	if part := x.find(links, "sharedStrings", "xl/sharedStrings.xml"); x.has(part) {
		return x.read(ctx, part, "sst", x.readStrings)
	}
	return nil
}

func isTrue(attribute string) bool { return attribute == "1" || attribute == "true" }

func (x *xlsx) readWorkbook(s *scanner, links []link) {
	byID := map[string]link{}
	for _, l := range links {
		byID[l.id] = l
	}
	for s.child(1) {
		switch string(s.name) {
		case "workbookPr":
			x.epoch1904 = x.epoch1904 || isTrue(s.attribute("date1904"))
		case "calcPr":
			x.stale = isTrue(s.attribute("fullCalcOnLoad"))
		case "sheets":
			for s.child(2) {
				name, id, state := unescaped(s.attribute("name")), s.attribute("id"), s.attribute("state")
				l, ok := byID[id]
				if !ok && id != "" { // A module of old macros has a tab, but no part.
					s.fail(fmt.Errorf("the sheet %q is missing", name))
				}
				x.list = append(x.list, sheet{name: name, hidden: state != "" && state != "visible", cells: l.kind == "worksheet"})
				x.sheetParts = append(x.sheetParts, l.part)
			}
		}
	}
}

// count returns an attribute that is a whole number.
func (s *scanner) count(name, unset string) int {
	n, ok := parseCount([]byte(cmp.Or(s.attribute(name), unset)))
	if !ok {
		s.fail(fmt.Errorf("its XML has a %s that is no number", name))
	}
	return n
}

func (x *xlsx) readStyles(s *scanner) {
	for s.child(1) {
		switch string(s.name) {
		case "numFmts":
			for s.child(2) {
				s.fail(x.styles.define(s.count("numFmtId", ""), s.attribute("formatCode")))
			}
		case "cellXfs":
			for s.child(2) {
				// A style may be wrapped in alternatives, and then the first one stands for it.
				if s.is("AlternateContent") && (!s.child(3) || !s.child(4)) || !s.is("xf") || len(x.styles.formats) == mostStyles {
					s.fail(errors.New("its list of styles is malformed"))
				}
				x.styles.formats = append(x.styles.formats, s.count("numFmtId", "0"))
			}
		}
	}
	x.styles.resolve()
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
			err = x.readSmall(ctx, l.part, "table", func(s *scanner) { tables = append(tables, readTable(s)) })
		}
	}
	return tables, err
}

func readTable(s *scanner) namedTable {
	t := namedTable{name: cmp.Or(s.attribute("displayName"), s.attribute("name"))}
	from, to, found := bytes.Cut([]byte(s.attribute("ref")), []byte(":"))
	if !found {
		to = from
	}
	top, left, okFrom := parseCellName(from)
	bottom, right, okTo := parseCellName(to)
	t.body = area{top + s.count("headerRowCount", "1"), bottom - s.count("totalsRowCount", "0"), left, right}
	for s.child(1) {
		for columns := s.is("tableColumns"); columns && s.child(2) && len(t.columns) <= mostColumns; {
			t.columns = append(t.columns, unescaped(s.attribute("name")))
		}
	}
	if !okFrom || !okTo || bottom < top || right < left || len(t.columns) != right-left+1 {
		s.fail(fmt.Errorf("the range of the table %q does not fit its columns", t.name))
	}
	return t
}
