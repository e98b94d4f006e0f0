package excel

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

func TestMalformedSheets(t *testing.T) {
	for rows, want := range map[string]string{
		`<row r="3"/><row r="2"/>`:                "out of order",
		`<row r="999999999"/>`:                    "out of order",
		`<row><c r="B2"/><c r="B2"/></row>`:       "out of order",
		`<row r="2"><c r="A3"/></row>`:            "out of order",
		`<row><c r="XFE2"/></row>`:                "malformed",
		`<row><wrapped><c/></wrapped></row>`:      "malformed",
		`<row><c t="s"><v>2</v></c></row>`:        "string 3, of only 2",
		`<row><c s="9"><v>2</v></c></row>`:        "style that is not there",
		`<row><c><v>1,5</v></c></row>`:            "not of its type",
		`<row><c t="b"><v>2</v></c></row>`:        "not of its type",
		`<row><c><v>1</v><v>2</v></c></row>`:      "two values",
		`<row><c t="str"><f>A1</f></c></row>`:     "without its result",
		`<row><c t="str"><v>&x;</v></c></row>`:    "malformed",
		"<row><c t=\"str\"><v>\xFF</v></c></row>": "not UTF-8",
		`<row><c></row></c>`:                      "malformed",
	} {
		refuse(t, bookOf(t, rowsOf("id")+rows), options{}, want)
	}
}

func TestASheetCutInsideAWholeZipIsRefused(t *testing.T) {
	sheet := "<worksheet><sheetData>" + rowsOf("id|n\n1|a\n2|b") + "</sheetData></worksheet>"
	for size := range len(sheet) {
		refuse(t, zipOf(t, partsAround(sheet[:size])), options{}, "cut short")
	}
}

func TestDamageIsNeverAnotherTable(t *testing.T) {
	env := connectortest.Env(t)
	for _, name := range []string{"features.xlsx", "features.xls"} {
		data := fixture(t, name)
		want, err := readIn(t, env, data, options{})
		must(t, err)
		check := func(damaged []byte, detectable bool, at int) {
			got, err := readIn(t, env, damaged, options{})
			var connector *stream.ConnectorError
			if err != nil && !errors.As(err, &connector) || err == nil && detectable && got.String() != want.String() {
				t.Errorf("%s damaged at %d gave %v and\n%s", name, at, err, got)
			}
		}
		for at := 0; at < len(data); at += 43 {
			check(data[:at], true, at)
			flipped := slices.Clone(data)
			flipped[at] ^= 1 << (at % 8)
			check(flipped, name == "features.xlsx", at) // An .xls file has no checksum.
		}
	}
}

func record(kind int, body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return slices.Concat([]byte{byte(kind), byte(kind >> 8), byte(len(joined)), byte(len(joined) >> 8)}, joined)
}

// craftedStream has what Excel writes and xlwt does not, with its cells out of order.
func craftedStream() []byte {
	at := func(column byte) []byte { return []byte{0, 0, column, 0, 0, 0} }
	formula := func(column byte, result uint64) []byte {
		return record(recordFormula, at(column), binary.LittleEndian.AppendUint64(nil, result), make([]byte, 8))
	}
	globals := func(start byte) []byte {
		return slices.Concat(
			record(recordBOF, []byte{0, 6, 5, 0}), record(recordBoundSheet, []byte{start, 0, 0, 0, 0, 0, 1, 0, 'S'}),
			record(recordSST, []byte{2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 12, 1, 0, 2, 0, 0, 0, 'a'}),
			record(recordContinue, []byte{1}, wide("Ł"), []byte{0, 0}), record(recordContinue, []byte{0, 0, 9, 9, 1, 0, 0, 'z'}),
			record(recordEOF))
	}
	const special = 0xFFFF << 48
	return slices.Concat(globals(byte(len(globals(0)))), record(recordBOF, []byte{0, 6, 0x10, 0}),
		record(recordLabelSST, at(1), []byte{1, 0, 0, 0}), record(recordLabelSST, at(0), []byte{0, 0, 0, 0}),
		record(recordBOF, []byte{0, 6, 0x20, 0}), record(recordNumber, at(0), make([]byte, 8)), record(recordEOF),
		formula(2, math.Float64bits(2.5)), formula(3, special|1<<16|boolResult), formula(4, special|7<<16|errorResult),
		formula(5, special), record(recordShrFmla), record(recordString, []byte{2, 0, 0, 'o'}), record(recordContinue, []byte{0, 'k'}),
		formula(6, special|emptyResult), record(recordLabel, at(7), []byte{1, 0, 0, 0xE9}),
		record(recordEOF))
}

func scanStream(t *testing.T, data []byte) (cells []string, err error) {
	env := connectortest.Env(t)
	book := &xls{env: env, data: data, strings: newSharedStrings(env)}
	defer book.close()
	if err := book.readGlobals(); err != nil || len(book.list) == 0 {
		return nil, err
	}
	_, err = book.scan(t.Context(), 0, func(r *row) error {
		for i := range r.cells {
			cells = append(cells, string(r.textOf(&r.cells[i])))
		}
		return nil
	})
	return cells, err
}

func TestCraftedStream(t *testing.T) {
	data := craftedStream()
	if cells, err := scanStream(t, data); err != nil || strings.Join(cells, "|") != "aŁ|z|2.5|true|#DIV/0!|ok||é" {
		t.Errorf("got %q, %v", cells, err)
	}
	for size := range data {
		if cells, err := scanStream(t, data[:size]); err == nil {
			t.Errorf("%d bytes gave %q", size, cells)
		}
	}
}

func FuzzBIFF(f *testing.F) {
	data, err := workbookStream("seed", fixture(f, "features.xls"))
	must(f, err)
	f.Add(data)
	f.Add(craftedStream())
	f.Fuzz(func(t *testing.T, data []byte) { _, _ = scanStream(t, data) })
}

func FuzzSheet(f *testing.F) {
	f.Add(rowsOf("Title\n\n|id|n\n|1|a|b"), true)
	f.Add(`<row r="2"><c r="B2" s="2"><f/><v>60.5</v></c><c t="s"><v>0</v></c><c t="d"><v>01:02:03</v></c></row>`, false)
	f.Fuzz(func(t *testing.T, rows string, headed bool) {
		_, _ = readIn(t, connectortest.Env(t), bookOf(t, rows), options{HasHeader: &headed, NRows: new(100)})
	})
}

func FuzzOpen(f *testing.F) {
	f.Add(fixture(f, "features.xls"))
	f.Add(fixture(f, "features.xlsx"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = readIn(t, connectortest.Env(t), data, options{NRows: new(100)})
	})
}

// FuzzScanner checks that text which encoding/xml reads too is the same text.
func FuzzScanner(f *testing.F) {
	f.Add("a&lt;&#x1F600;\r\nb\r<![CDATA[&\r\n]]><!-- c --><?p q?>")
	f.Add(strings.Repeat("&amp;", 10_000))
	f.Fuzz(func(t *testing.T, inside string) {
		document := `<t a = '>' b="">` + inside + "</t>"
		s := &scanner{ctx: t.Context(), input: strings.NewReader(document), budget: stream.Budget{Limit: stream.MinLimit}}
		s.root()
		got := s.appendText(nil)
		if s.finish() != nil {
			return
		}
		var want []byte
		for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
			token, err := decoder.Token()
			if text, ok := token.(xml.CharData); ok {
				want = append(want, text...)
			}
			if _, end := token.(xml.EndElement); (end || errors.Is(err, io.EOF)) && !bytes.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			} else if end || err != nil {
				return
			}
		}
	})
}
