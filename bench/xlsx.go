package bench

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strconv"

	"github.com/klauspost/compress/flate"
)

// xlsxEncoder writes a sheet as Excel does, but shares only the strings of columns with
// few values, so that its memory does not grow with the table. The stream writer of
// excelize holds everything back until the end.
type xlsxEncoder struct {
	archive *zip.Writer
	sheet   *bufio.Writer
	err     error
	columns []column
	rows    int64
	shared  map[string]int
	strings []string
}

const (
	xlsxSpace = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	xlsxLinks = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	xlsxLink  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	xlsxType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	// xlsxEpoch is the serial number of 1 January 1970.
	xlsxEpoch = 25569
)

func newXLSX(w io.Writer, columns []column) encoder {
	e := &xlsxEncoder{archive: zip.NewWriter(w), columns: columns, shared: map[string]int{}, rows: 1}
	e.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + xlsxType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + xlsxType + `styles+xml"/>` +
			`<Override PartName="/xl/sharedStrings.xml" ContentType="` + xlsxType + `sharedStrings+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + xlsxType + `worksheet+xml"/></Types>`},
		{"_rels/.rels", xlsxLinks + `<Relationship Id="a" Type="` + xlsxLink + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/_rels/workbook.xml.rels", xlsxLinks +
			`<Relationship Id="a" Type="` + xlsxLink + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="b" Type="` + xlsxLink + `/styles" Target="styles.xml"/>` +
			`<Relationship Id="c" Type="` + xlsxLink + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook` + xlsxSpace + ` xmlns:r="` + xlsxLink + `"><sheets><sheet name="Orders" sheetId="1" r:id="a"/></sheets></workbook>`},
		{"xl/styles.xml", `<styleSheet` + xlsxSpace + `><fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>` +
			`<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="22"/></cellXfs></styleSheet>`},
		{"xl/worksheets/sheet1.xml", `<worksheet` + xlsxSpace + `><sheetData><row r="1">`},
	} {
		e.begin(part[0], part[1])
	}
	for i := range columns {
		e.put(append(e.appendShared(e.appendStart(nil, i), []byte(columns[i].name)), "</v></c>"...))
	}
	e.put([]byte("</row>"))
	return e
}

// begin ends the current part and starts another.
func (e *xlsxEncoder) begin(name, start string) {
	if e.sheet != nil && e.err == nil {
		e.err = e.sheet.Flush()
	}
	if e.err == nil {
		var part io.Writer
		part, e.err = e.archive.Create(name)
		e.sheet = bufio.NewWriterSize(part, 64<<10)
	}
	e.put([]byte(start))
}

func (e *xlsxEncoder) put(b []byte) {
	if e.err == nil {
		_, e.err = e.sheet.Write(b)
	}
}

func (e *xlsxEncoder) putText(before string, text []byte, after string) {
	if e.put([]byte(before)); e.err == nil {
		e.err = xml.EscapeText(e.sheet, text)
	}
	e.put([]byte(after))
}

func appendLetters(dst []byte, column int) []byte {
	if column >= 26 {
		dst = appendLetters(dst, column/26-1)
	}
	return append(dst, byte('A'+column%26))
}

func (e *xlsxEncoder) appendStart(dst []byte, column int) []byte {
	return append(strconv.AppendInt(appendLetters(append(dst, `<c r="`...), column), e.rows, 10), '"')
}

func (e *xlsxEncoder) appendShared(dst, text []byte) []byte {
	index, ok := e.shared[string(text)]
	if !ok {
		index, e.strings = len(e.strings), append(e.strings, string(text))
		e.shared[string(text)] = index
	}
	return strconv.AppendInt(append(dst, ` t="s"><v>`...), int64(index), 10)
}

func (e *xlsxEncoder) write(rows int) error {
	var out []byte
	for r := range rows {
		e.rows++
		out = append(strconv.AppendInt(append(out[:0], `<row r="`...), e.rows, 10), `">`...)
		for i := range e.columns {
			c := &e.columns[i]
			if c.isNull(r) {
				continue
			}
			switch out = e.appendStart(out, i); {
			case c.kind == text && !c.few:
				e.put(out)
				e.putText(` t="inlineStr"><is><t>`, c.text(r), "</t></is></c>")
				out = out[:0]
				continue
			case c.kind == text:
				out = e.appendShared(out, c.text(r))
			case c.kind == boolean:
				out = strconv.AppendInt(append(out, ` t="b"><v>`...), c.ints[r], 10)
			case c.kind == date:
				out = strconv.AppendInt(append(out, ` s="1"><v>`...), c.ints[r]+xlsxEpoch, 10)
			case c.kind == timestamp:
				out = strconv.AppendFloat(append(out, ` s="2"><v>`...), float64(c.ints[r])/(1e6*secondsPerDay)+xlsxEpoch, 'f', -1, 64)
			default:
				out = c.appendCell(append(out, "><v>"...), r)
			}
			out = append(out, "</v></c>"...)
		}
		e.put(append(out, "</row>"...))
	}
	return e.err
}

func (e *xlsxEncoder) close() error {
	e.put([]byte("</sheetData></worksheet>"))
	e.begin("xl/sharedStrings.xml", "<sst"+xlsxSpace+">")
	for _, s := range e.strings {
		e.putText("<si><t>", []byte(s), "</t></si>")
	}
	if e.put([]byte("</sst>")); e.err != nil {
		return e.err
	}
	return errors.Join(e.sheet.Flush(), e.archive.Close())
}
