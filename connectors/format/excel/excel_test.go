package excel

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestEveryWriterGivesTheSameTable(t *testing.T) {
	want := `id|code|price|paid|day|at|clock|note
1|"007"|0.1|true|"2024-02-29"|"2024-01-02 03:04:05.678"|"01:02:03"|" Łódź & <😀> "
2|"12"|-1234567.891|false|"1904-03-01"|"1999-12-31 23:59:59"|"23:59:59.5"|"a\nb"
-3|NULL|1e-7|NULL|"9999-12-31"|"2024-01-02 00:00:00"|NULL|"` + strings.Repeat("é", 9000) + `"
1099511627776|"x"|12.34|true|NULL|NULL|"00:00:00"|"` + strings.Repeat("😀", 5000) + `"`
	for name := range strings.FieldsSeq(`openpyxl.xlsx openpyxl-1904.xlsx openpyxl-iso.xlsx
		xlsxwriter.xlsx xlsxwriter-inline-1904.xlsx xlwt.xls xlwt-1904.xls`) {
		t.Run(name, func(t *testing.T) {
			expect(t, fixture(t, name), options{}, want, "1 row with no value skipped")
			got, err := readIn(t, connectortest.Env(t), fixture(t, name), options{})
			must(t, err)
			if day, at := got.Fields[4].Seen, got.Fields[5].Seen; len(got.Warnings) > 0 ||
				day != value.SawDate|value.SawStored || at != value.SawNaive|value.SawMillis|value.SawStored {
				t.Errorf("the evidence is %b and %b, with the warnings %q", day, at, got.Warnings)
			}
		})
	}
}

func TestReportsWithTitlesAndFormulas(t *testing.T) {
	expect(t, fixture(t, "features.xlsx"), options{}, `id|value|group
1|"plain bold"|"north"
2|"bell\a _x0041_\r"|NULL
3|"2"|NULL
4|"ab"|NULL
5|"#N/A"|NULL
6|"true"|NULL
7|"0"|NULL`, `sheet "Report" (1 of 3)`, "2 rows above the header", "1 empty column at the left", "2 merged ranges", "1 formula, the first in C10")
	expect(t, fixture(t, "features.xls"), options{}, "id|value\n1|\"plain bold\"\n2|\"#N/A\"\n3|\"\"\n4|\"5\"",
		"2 rows above the header", "1 merged range", "1 formula, the first in C6")
	refuse(t, fixture(t, "openpyxl.xlsx"), options{SheetName: "Formulas"}, "cell Formulas!B2: holds a formula that was saved without its result")
}

func TestChoosing(t *testing.T) {
	book, old := fixture(t, "features.xlsx"), fixture(t, "features.xls")
	expect(t, book, options{TableName: "stock"}, "id|two\nlines\n1|10\n2|20", `table "Stock" of sheet "Tables"`)
	expect(t, old, options{SheetName: "łódź"}, "only")
	expect(t, old, options{SheetID: new(2), HasHeader: new(false)}, "column_1\n\"only\"", "(2 of 2)")
	refuse(t, book, options{SheetName: "Q3"}, `only "Report", "Tables", "Empty"`)
	refuse(t, book, options{SheetID: new(0)}, "count sheet_id from 1")
	refuse(t, book, options{SheetID: new(4)}, "has no sheet number 4")
	refuse(t, book, options{SheetID: new(1), SheetName: "Report"}, "both set")
	refuse(t, book, options{SheetID: new(3)}, `"Empty" is empty`)
	refuse(t, book, options{TableName: "Sales"}, `only "Stock"`)
	refuse(t, book, options{TableName: "Stock", SheetID: new(1)}, "nor any other")
	refuse(t, old, options{TableName: "Stock"}, "does not apply to an .xls")
}

func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		lines, want, remark string
		options
	}{
		"title":                {lines: "Sales\nid|n\n1|2", want: "id|n\n1|2", remark: "1 row above"},
		"title and margin":     {lines: "Sales\n\n||||id|n\n||||1|2", want: "id|n\n1|2", remark: "4 empty columns"},
		"spaces above":         {lines: " \nid\n1", want: "id\n1"},
		"beyond the header":    {lines: "id|n\n1|2|3", want: "id|n|\n1|2|3", remark: "as far as column C"},
		"unnamed index":        {lines: "|a|a\n0|1|2", want: "|a|a_duplicated_0\n0|1|2"},
		"one column":           {lines: "id\n1\n\n2\n\n", want: "id\n1\nNULL\n2"},
		"no header":            {lines: "\n1|2\n3", want: "column_1|column_2\n1|2\n3|NULL", options: options{HasHeader: new(false)}},
		"no inference":         {lines: "id\n1", want: "id\n\"1\"", options: options{InferSchema: new(false)}},
		"override":             {lines: "id\n1", want: "id\n1.0", options: options{SchemaOverrides: map[string]string{"id": "Float64"}}},
		"skip_rows":            {lines: "name\nann\n\nbob|late\ncy|early", want: "bob|late\n\"cy\"|\"early\"", remark: "3 rows above", options: options{SkipRows: new(3)}},
		"skip_rows of 0":       {lines: "name\nann\nbob|late", want: "name|\n\"ann\"|NULL\n\"bob\"|\"late\"", options: options{SkipRows: new(0)}},
		"skip_rows, no header": {lines: "x\n\n1", want: "column_1\nNULL\n1", options: options{SkipRows: new(1), HasHeader: new(false)}},
		"n_rows":               {lines: "id|n\n1|2\nword|3|4\n9bad", want: "id|n\n1|2", options: options{NRows: new(1)}},
		"no rows":              {lines: "id|n\n1|2", want: "id|n", options: options{NRows: new(0)}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, bookOf(t, rowsOf(c.lines)), c.options, c.want, c.remark) })
	}
}

func TestRowsThatMayBeDataAreNoTitles(t *testing.T) {
	refuse(t, bookOf(t, rowsOf("name\nann\nbob\ncy|late\ndi")), options{}, "skip_rows to 3")
	refuse(t, bookOf(t, rowsOf("id|name\n1|ann\n\nzone|a|b|c|d\nnorth|1|2|3|4")), options{}, "skip_rows to 3")
	refuse(t, bookOf(t, rowsOf("id|n\n1|2")), options{SkipRows: new(2)}, "skip_rows leaves a row")
}

func TestEmptyRowsAreDataWithoutAKey(t *testing.T) {
	env := connectortest.Env(t)
	env.KeepEmptyRows = true
	got, err := readIn(t, env, bookOf(t, rowsOf("id|n\n\n1|2\n|\n3|4\n|")), options{})
	if want := "id|n\nNULL|NULL\n1|2\nNULL|NULL\n3|4"; err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

func TestCells(t *testing.T) {
	for stored, want := range map[string]string{
		`<c><v>0.10000000000000001</v></c>`:                        "0.1",
		`<c><v>1.2E+3</v></c>`:                                     "1200",
		`<c><v>1E+17</v></c>`:                                      "100000000000000000",
		`<c s="1"><v>59</v></c>`:                                   `"1900-02-28"`,
		`<c s="1"><v>60</v></c>`:                                   `"1900-02-29"`,
		`<c s="1"><v>61</v></c>`:                                   `"1900-03-01"`,
		`<c s="1"><v>-1</v></c>`:                                   `"1899-12-29"`,
		`<c s="1"><v>45292.5</v></c>`:                              `"2024-01-01 12:00:00"`,
		`<c s="2"><v>45292.9999999999</v></c>`:                     `"2024-01-02 00:00:00"`,
		`<c s="1"><v>2958466</v></c>`:                              "2958466",
		`<c s="3"><v>45292.25</v></c>`:                             `"2024-01-01 06:00:00"`,
		`<c s="4"><v>1.25</v></c>`:                                 `"30:00:00"`,
		`<c t="d"><v>2024-01-02T03:04:04.99999999987</v></c>`:      `"2024-01-02 03:04:05"`,
		`<x:c t='s' ><x:v>0</x:v ></x:c>`:                          `"東京"`,
		`<c t="s"><v>1</v></c>`:                                    `""`,
		`<c t="str"><f>A1</f><v/></c>`:                             `""`,
		`<c t="inlineStr"/>`:                                       "NULL",
		`<c r="C2"/>`:                                              "NULL",
		`<c t="str"><v>_xD83D__xDE00__x005F_x0041__xD83D_</v></c>`: `"😀_x0041__xD83D_"`,
		`<c t="str"><v>&#65;<!-- > --><![CDATA[&<]]></v></c>`:      `"A&<"`,
	} {
		t.Run(stored, func(t *testing.T) {
			expect(t, bookOf(t, rowsOf("id|v")+"<row><c><v>1</v></c>"+stored+"</row>"), options{}, "id|v\n1|"+want)
		})
	}
}

func TestNumberFormats(t *testing.T) {
	for want, codes := range map[meaning][]string{
		plainNumber:  {"General", "", "@", "0.00E+00", `0 "days"`, `0\d`, "[Red]0.0", "#,##0 m", `[$$-409]#,##0;[Red]-0`, `_-* #,##0.00\ "DM"_-`, `"yes";"yes";"no"`},
		date:         {"yyyy-mm-dd", "DD.MM.YYYY", `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, "mm", "mmm", `yyyy"年"m"月"d"日"`, "d/m/yy;@", `[$-411]ge.m.d`},
		clock:        {"h:mm", "mm:ss.0", "h:mm AM/PM", `[$-F400]h:mm:ss\ AM/PM`},
		dateAndClock: {"m/d/yy h:mm", `yyyy-mm-dd\Thh:mm:ss.000`},
		elapsed:      {"[h]:mm:ss", "[mm]:ss"},
	} {
		for _, code := range codes {
			if got := meaningOf(code); got != want {
				t.Errorf("%s means %d, want %d", code, got, want)
			}
		}
	}
}

func TestLateValuesAreFoundBySurvey(t *testing.T) {
	filler := "|id|n\n" + strings.Repeat("|1|"+strings.Repeat("x", 10_000)+"\n", 120)
	for last, want := range map[string]string{"|word": `"word"|NULL`, "|2||3": "2|NULL|3", "3|2": "2|NULL|3"} {
		book := bookOf(t, rowsOf(filler+last))
		table, err := Open(t.Context(), connectortest.Bytes(book), &options{}, connectortest.Env(t))
		must(t, err)
		var late *connectors.LateValue
		if _, err := connectortest.Rows(t.Context(), table, connectortest.Request(table)); !errors.As(err, &late) || !table.Info().Partial {
			t.Errorf("%s ended the read with %v", last, err)
		}
		must(t, connectors.Survey(t.Context(), table))
		rows, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
		if must(t, errors.Join(err, table.Close())); strings.Join(rows[120], "|") != want {
			t.Errorf("%s was read as %q", last, rows[120])
		}
	}
}

func TestAReadStopsWhenTold(t *testing.T) {
	for _, name := range []string{"openpyxl.xlsx", "xlwt.xls"} {
		env := connectortest.Env(t)
		env.BatchRows = 1
		table, err := Open(t.Context(), connectortest.Bytes(fixture(t, name)), &options{}, env)
		must(t, err)
		stop := errors.New("stop")
		if err := table.Read(t.Context(), connectortest.Request(table), func(b *stream.Batch) error { b.Release(); return stop }); !errors.Is(err, stop) {
			t.Errorf("%s: the error of emit became %v", name, err)
		}
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(stop)
		if _, err := connectortest.Rows(ctx, table, connectortest.Request(table)); !errors.Is(err, stop) {
			t.Errorf("%s: cancelling gave %v", name, err)
		}
		must(t, table.Close())
	}
}

func wide(s string) (b []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return b
}

func TestOtherFilesAreNamed(t *testing.T) {
	old := fixture(t, "features.xls")
	change := func(from, to []byte) []byte { return bytes.Replace(old, from, to, 1) }
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "is empty"},
		{[]byte("id,n\n1,2\n"), "set format to csv"},
		{wide("\uFEFFid\tn\n"), "set format to csv"},
		{[]byte("\r\n<html><table>"), "holds HTML or XML"},
		{[]byte("\x09\x04\x06\x00\x00\x00"), "Excel 95 or older"},
		{[]byte("PAR1\x00\x00"), "is neither"},
		{zipOf(t, map[string]string{"xl/workbook.bin": ""}), ".xlsb"},
		{zipOf(t, map[string]string{"mimetype": "", "content.xml": ""}), ".ods"},
		{zipOf(t, map[string]string{"a.csv": ""}), "unpack it"},
		{change([]byte("\x09\x08\x10\x00\x00\x06"), []byte("\x09\x08\x10\x00\x00\x05")), "Excel 95 or older"},
		{change([]byte("\xE1\x00\x02\x00\xB0\x04"), []byte("\x2F\x00\x02\x00\x00\x00")), "encrypted"},
		{change(wide("Workbook"), wide("Document")), "no workbook in it"},
		{change(wide("Workbook"+strings.Repeat("\x00", 24)+"\x12"), wide("EncryptedPackage"+strings.Repeat("\x00", 16)+"\x22")), "encrypted"},
	} {
		refuse(t, c.data, options{}, c.want)
	}
}

func TestMemoryLimits(t *testing.T) {
	env := connectortest.Env(t)
	env.Budget.Limit = stream.MinLimit
	huge := append(fixture(t, "features.xls"), make([]byte, env.Budget.Reader()/2)...)
	if _, err := readIn(t, env, huge, options{}); err == nil || !strings.Contains(err.Error(), "--memory-limit") {
		t.Errorf("a large .xls gave %v", err)
	}
	s := &scanner{ctx: t.Context(), input: strings.NewReader("<a>" + strings.Repeat("x", stream.MiB)), budget: stream.Budget{Limit: stream.MiB}}
	if s.root(); s.finish() == nil || !strings.Contains(s.err.Error(), "--memory-limit") {
		t.Errorf("a long text gave %v", s.err)
	}
}
