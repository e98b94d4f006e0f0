package excel

import (
	"bytes"
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

// Each test here shows why a part of the reader is not left to excelize. If one finds that
// excelize has been mended, that part can go.

// wholeBook is a workbook with all that excelize asks for. parts replaces some of its parts.
func wholeBook(t *testing.T, rows string, parts map[string]string) []byte {
	main, links := ` xmlns="`+excelize.NameSpaceSpreadSheet.Value+`"`, excelize.SourceRelationship.Value
	link := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="a" Type="` + links + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	all := partsAround("<worksheet><sheetData>" + rows + "</sheetData></worksheet>")
	all["_rels/.rels"], all["xl/_rels/workbook.xml.rels"] = link("officeDocument", "xl/workbook.xml"), link("worksheet", "sheet.xml")
	maps.Copy(all, parts)
	for _, name := range []string{"xl/workbook.xml", "xl/styles.xml", "xl/sharedStrings.xml", "xl/sheet.xml"} {
		all[name] = strings.Replace(all[name], ">", main+` xmlns:r="`+links+`">`, 1)
	}
	return zipOf(t, all)
}

func inExcelize(t *testing.T, data []byte, o ...excelize.Options) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(data), o...)
	must(t, err)
	t.Cleanup(func() { must(t, book.Close()) })
	return book
}

// excelizeGives checks the raw rows that excelize reads with no error.
func excelizeGives(t *testing.T, data []byte, want string) {
	t.Helper()
	rows, err := inExcelize(t, data).GetRows("S", excelize.Options{RawCellValue: true})
	if got := fmt.Sprint(rows); err != nil || got != want {
		t.Errorf("excelize now gives %s and %v, and not %s", got, err, want)
	}
}

func TestExcelizeStreamsNoCellTypes(t *testing.T) {
	book := wholeBook(t, rowsOf("a|b|c|d")+`<row><c><v>1</v></c><c t="str"><v>1</v></c><c t="b"><v>1</v></c><c s="1"><v>1</v></c></row>`, nil)
	excelizeGives(t, book, "[[a b c d] [1 1 1 1]]")
	expect(t, book, options{}, `a|b|c|d`+"\n"+`1|"1"|true|"1900-01-01"`)
}

func TestExcelizeTakesACutSheetForAWholeOne(t *testing.T) {
	book := wholeBook(t, "", map[string]string{"xl/sheet.xml": "<worksheet><sheetData>" + rowsOf("id\n1") + "<ro"})
	excelizeGives(t, book, "[[id] [1]]")
	refuse(t, book, options{}, "cut short")
}

func TestExcelizeIgnoresAWrongChecksum(t *testing.T) {
	book := bytes.Replace(wholeBook(t, rowsOf("id\n1234"), nil), []byte("1234"), []byte("1235"), 1)
	excelizeGives(t, book, "[[id] [1235]]")
	refuse(t, book, options{}, "checksum")
}

func TestExcelizeLosesEscapedCharacters(t *testing.T) {
	book := wholeBook(t, rowsOf("id\na_xD83D__xDE00_"), nil)
	excelizeGives(t, book, "[[id] [a]]")
	expect(t, book, options{}, "id\n\"a😀\"")
	book = wholeBook(t, rowsOf("id\na&#55357;&#xDE00;"), nil)
	excelizeGives(t, book, "[[id] [a\uFFFD\uFFFD]]")
	refuse(t, book, options{}, "malformed")
	expect(t, wholeBook(t, rowsOf("id\n<![CDATA[&#xDE00;]]>\uFFFD"), nil), options{}, "id\n"+shownText("&#xDE00;\uFFFD"))
}

func TestExcelizeMisnumbersWrappedStyles(t *testing.T) {
	book := wholeBook(t, rowsOf("a|b")+`<row><c s="1"><v>61</v></c><c s="2"><v>61</v></c></row>`, map[string]string{
		"xl/styles.xml": `<styleSheet><cellStyleXfs><xf numFmtId="22"/></cellStyleXfs><cellXfs><xf/><mc:AlternateContent><mc:Choice><xf numFmtId="14"/></mc:Choice>` +
			`<mc:Fallback><xf numFmtId="14"/></mc:Fallback></mc:AlternateContent><xf numFmtId="1"/></cellXfs></styleSheet>`,
	})
	if got := len(inExcelize(t, book).Styles.CellXfs.Xf); got != 2 {
		t.Errorf("excelize now finds %d styles", got)
	}
	expect(t, book, options{}, "a|b\n\"1900-03-01\"|61")
}

func TestExcelizeRoundsTimesToSeconds(t *testing.T) {
	if got, err := excelize.ExcelDateToTime(45292+0.25/86400, false); err != nil || !got.Equal(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("excelize now gives %v, %v", got, err)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestExcelizeHoldsPartsThatAreNotRead(t *testing.T) {
	const size = 4 * stream.MiB
	book := inExcelize(t, wholeBook(t, rowsOf("id"), map[string]string{"xl/pivotCache/records.xml": strings.Repeat(" ", size)}),
		excelize.Options{UnzipXMLSizeLimit: 1024, TmpDir: t.TempDir()})
	if held, ok := book.Pkg.Load("xl/pivotCache/records.xml"); !ok || len(held.([]byte)) != size {
		t.Error("excelize no longer holds every part")
	}
}

func TestExcelizeHoldsAnEntryForEveryString(t *testing.T) {
	const count = 100_000
	list := "<sst>" + strings.Repeat("<si><t>a</t></si>", count) // It has no end.
	data := wholeBook(t, `<row><c t="s"><v>0</v></c></row>`, map[string]string{"xl/sharedStrings.xml": list})
	book := inExcelize(t, data, excelize.Options{UnzipXMLSizeLimit: 1024, TmpDir: t.TempDir()})
	before := liveHeap()
	if _, err := book.GetCellValue("S", "A1"); err != nil || liveHeap()-before < 16*count {
		t.Errorf("excelize now gives %v, and holds %d bytes", err, liveHeap()-before)
	}
	refuse(t, data, options{}, "cut short")
}

func TestExcelizeLoadsASheetToListItsTables(t *testing.T) {
	book := inExcelize(t, wholeBook(t, rowsOf("id\n1"), nil))
	_, err := book.GetTables("S")
	if _, loaded := book.Sheet.Load("xl/sheet.xml"); err != nil || !loaded {
		t.Errorf("excelize now gives %v, and does not load the sheet", err)
	}
}

func TestLargeTagsAndListsAreRefused(t *testing.T) {
	env := connectortest.Env(t)
	env.Budget.Limit = stream.MinLimit
	for part, content := range map[string]string{
		"xl/sheet.xml":  `<worksheet><sheetData a="` + strings.Repeat("x", 20<<20) + `"/></worksheet>`,
		"xl/styles.xml": "<styleSheet><cellXfs>" + strings.Repeat("<xf/>", 200_000) + "</cellXfs></styleSheet>",
	} {
		if _, err := readIn(t, env, wholeBook(t, rowsOf("id"), map[string]string{part: content}), options{}); err == nil || !strings.Contains(err.Error(), "--memory-limit") {
			t.Errorf("%s gave %v", part, err)
		}
	}
	styles := "<styleSheet><cellXfs>" + strings.Repeat("<xf><alignment/></xf>", 65_490) + "</cellXfs></styleSheet>\r\n\x00\x00"
	_, err := readIn(t, env, wholeBook(t, rowsOf("id"), map[string]string{"xl/styles.xml": styles}), options{})
	must(t, err)
}
