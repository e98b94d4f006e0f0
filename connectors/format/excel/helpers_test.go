package excel

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
)

type options = connectors.FileOptions

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(tb, err)
	return data
}

// result is a table with a line for its header and for each row.
type result struct {
	lines []string
	connectors.Info
}

func (r result) String() string { return strings.Join(r.lines, "\n") }

func (r result) remarks() string { return strings.Join(slices.Concat(r.Notes, r.Warnings), "; ") }

func readIn(tb testing.TB, env *connectors.Env, data []byte, o options) (result, error) {
	table, err := Open(tb.Context(), connectortest.Bytes(data), &o, env)
	if err != nil {
		return result{}, err
	}
	defer table.Close()
	if err := connectors.Survey(tb.Context(), table); err != nil {
		return result{}, err
	}
	rows, err := connectortest.Rows(tb.Context(), table, connectortest.Request(table))
	r := result{Info: table.Info()}
	var names []string
	for _, field := range r.Fields {
		names = append(names, field.Name)
	}
	for _, row := range slices.Insert(rows, 0, names) {
		r.lines = append(r.lines, strings.Join(row, "|"))
	}
	return r, err
}

// expect checks the lines of a table, and that its notes and warnings hold some phrases.
func expect(t *testing.T, data []byte, o options, want string, remarks ...string) {
	t.Helper()
	got, err := readIn(t, connectortest.Env(t), data, o)
	if err != nil || got.String() != want {
		t.Errorf("got %v and\n%.900s\nwant\n%.900s", err, got, want)
	}
	for _, remark := range remarks {
		if !strings.Contains(got.remarks(), remark) {
			t.Errorf("%q does not say %q", got.remarks(), remark)
		}
	}
}

func refuse(t *testing.T, data []byte, o options, want string) {
	t.Helper()
	if got, err := readIn(t, connectortest.Env(t), data, o); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v and\n%.200s\nwant an error with %q", err, got, want)
	}
}

func zipOf(tb testing.TB, parts map[string]string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := w.CreateHeader(&zip.FileHeader{Name: name})
		must(tb, err)
		_, err = part.Write([]byte(parts[name]))
		must(tb, err)
	}
	must(tb, w.Close())
	return out.Bytes()
}

// partsAround returns a workbook whose styles from 1 are a date, a date with a time, a time and a duration.
func partsAround(sheet string) map[string]string {
	return map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/Sheet.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="21"/>` +
			`<xf numFmtId="46"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml": `<sst><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si/></sst>`,
		"xl/sheet.xml":         sheet,
	}
}

func bookOf(tb testing.TB, rows string) []byte {
	return zipOf(tb, partsAround("<worksheet><sheetData>"+rows+"</sheetData></worksheet>"))
}

// rowsOf spells lines of cells between bars. A cell that starts with a digit is a number.
func rowsOf(lines string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		out.WriteString("<row>")
		for text := range strings.SplitSeq(line, "|") {
			switch {
			case text == "":
				out.WriteString("<c/>")
			case text[0]-'0' <= 9:
				fmt.Fprintf(&out, "<c><v>%s</v></c>", text)
			default:
				fmt.Fprintf(&out, `<c t="inlineStr"><is><t>%s</t></is></c>`, text)
			}
		}
		out.WriteString("</row>")
	}
	return out.String()
}
