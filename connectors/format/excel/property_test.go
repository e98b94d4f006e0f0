package excel

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream/value"
)

func shown(v value.Value) string { return string(value.AppendShown(nil, &v)) }

func shownText(s string) string { return shown(value.Value{Kind: value.Text, Bytes: []byte(s)}) }

func randomText(random *rand.Rand) string {
	pieces := []string{"a", "007", " ", "\n", "\t", "<", "&amp;", `"`, "é", "😀", "_x", "]]>", strings.Repeat("long", 300)}
	var text string
	for range 1 + random.IntN(5) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

// TestAgreesWithExcelize has excelize write random sheets, and read each value back as the twin.
func TestAgreesWithExcelize(t *testing.T) {
	for seed := range uint64(8) {
		random, mac := rand.New(rand.NewPCG(seed, 0)), seed%2 == 1
		book := excelize.NewFile()
		must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &mac}))
		top, left, rows := random.IntN(3), random.IntN(30), 1+random.IntN(120)
		must(t, book.SetSheetRow("Sheet1", cellName(top, left), &[]string{"id", "number", "text", "flag", "at"}))
		for r := range rows {
			at := func(column int) string { return cellName(top+1+r, left+column) }
			number := []float64{random.NormFloat64() * math.Pow(10, float64(random.IntN(45)-30)), float64(random.IntN(1e6)) / 100}[r%2]
			must(t, book.SetCellInt("Sheet1", at(0), int64(r)))
			for _, set := range []func() error{
				func() error { return book.SetCellFloat("Sheet1", at(1), number, -1, 64) },
				func() error { return book.SetCellStr("Sheet1", at(2), randomText(random)) },
				func() error { return book.SetCellBool("Sheet1", at(3), random.IntN(2) == 0) },
				func() error { return book.SetCellValue("Sheet1", at(4), time.Unix(random.Int64N(6e9)-2e9, 0).UTC()) },
			} {
				if random.IntN(5) > 0 {
					must(t, set())
				}
			}
		}
		file, err := book.WriteToBuffer()
		must(t, err)
		must(t, book.Close())
		env := connectortest.Env(t)
		env.BatchRows = 1 + random.IntN(50)
		got, err := readIn(t, env, file.Bytes(), options{})
		must(t, err)
		want := twin(t, file.Bytes(), top, left, mac)
		if len(got.lines) != len(want) {
			t.Fatalf("seed %d: got %d lines, want %d", seed, len(got.lines), len(want))
		}
		for i, line := range got.lines {
			if line != want[i] {
				t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, line, want[i])
			}
		}
	}
}

func twin(t *testing.T, file []byte, top, left int, mac bool) []string {
	book, err := excelize.OpenReader(bytes.NewReader(file))
	must(t, err)
	defer book.Close()
	rows, err := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	must(t, err)
	lines := []string{strings.Join(rows[top][left:], "|")}
	for _, row := range rows[top+1:] {
		cells := []string{row[left], "NULL", "NULL", "NULL", "NULL"}
		for i, raw := range row[left:] {
			switch number, _ := strconv.ParseFloat(raw, 64); {
			case raw == "":
			case i == 1:
				cells[i] = strings.TrimSuffix(shown(value.OfFloat(number)), ".0")
			case i == 2:
				cells[i] = shownText(raw)
			case i == 3:
				cells[i] = fmt.Sprint(raw == "1")
			case i == 4:
				at, err := excelize.ExcelDateToTime(number, mac)
				must(t, err)
				cells[i] = shownText(at.Round(time.Second).Format(time.DateTime))
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

func TestSharedStringsSpill(t *testing.T) {
	random, env := rand.New(rand.NewPCG(1, 0)), connectortest.Env(t)
	shared := &sharedStrings{text: shelf{env: env, room: 2}, bounds: shelf{env: env, room: 1}}
	defer shared.free()
	var want []string
	for i := range 30_000 {
		want = append(want, strings.Repeat(strconv.Itoa(i), random.IntN(5)+i%10_000/9_999*40_000))
		must(t, shared.add([]byte(want[i])))
	}
	if held := env.Pool.InUse(); held > 5*(64<<10) {
		t.Errorf("%d bytes are in memory", held)
	}
	for _, i := range random.Perm(len(want)) {
		if got, err := shared.appendTo(nil, i); err != nil || string(got) != want[i] {
			t.Fatalf("string %d is %.50q, %v", i, got, err)
		}
	}
}
