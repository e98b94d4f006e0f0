package excel

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func textValue(s string) value.Value { return value.Value{Kind: value.Text, Bytes: []byte(s)} }

func numberValue(s string) value.Value { return value.Value{Kind: value.Number, Bytes: []byte(s)} }

func instant(t time.Time) value.Value {
	return value.Value{Kind: value.Timestamp, Unit: value.Micro, Int: t.Unix(), Aux: int32(t.Nanosecond())}
}

func startWriter(t *testing.T, out io.Writer, names string, matches ...int) *writer {
	var fields []value.Field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, value.Field{Name: name})
	}
	w, err := NewWriter(out, fields, stream.Sheet{Place: "rows.xlsx", Folder: t.TempDir(), Pool: stream.NewPool(0), Matches: matches})
	must(t, err)
	t.Cleanup(w.Discard)
	return w.(*writer)
}

// written returns a workbook with one column, whose values go through a part.
func written(t *testing.T, values ...value.Value) []byte {
	var out bytes.Buffer
	w := startWriter(t, &out, "v")
	part := w.NewPart()
	for _, v := range values {
		must(t, part.Write([]value.Value{v}))
	}
	must(t, errors.Join(part.Encode(), part.Append(), part.Append(), w.Close()))
	return out.Bytes()
}

func TestWrittenValuesAreReadBack(t *testing.T) {
	at := time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC)
	zoned := instant(at)
	zoned.Flags = value.Zoned
	for _, c := range []struct {
		value.Value
		want   string
		isText bool
	}{
		{value.OfBool(false), "false", false},
		{value.Value{Kind: value.Int, Int: -999_999_999_999_999}, "-999999999999999", false},
		{value.Value{Kind: value.Int, Int: 1e15}, `"1000000000000000"`, true},
		{value.Value{Kind: value.Uint, Int: -1}, `"18446744073709551615"`, true},
		{value.Value{Kind: value.Decimal, Int: 150, Aux: 2}, "1.5", false},
		{numberValue("0.000123456789012345"), "0.000123456789012345", false},
		{numberValue("1.000000000000001"), `"1.000000000000001"`, true},
		{numberValue("1e-400"), `"1e-400"`, true},
		{value.OfFloat(0.30000000000000004), `"0.30000000000000004"`, true},
		{value.OfFloat(math.NaN()), `"NaN"`, true},
		{value.Value{Kind: value.Binary, Bytes: []byte{0, 0x12}}, `"0012"`, true},
		{value.Value{Kind: value.Date, Int: -25508}, `"1900-03-01"`, false},
		{value.Value{Kind: value.Date, Int: -25509}, `"1900-02-28"`, true},
		{value.Infinity(value.Date, 1), `"infinity"`, true},
		{instant(at), `"2024-01-02 03:04:05"`, false},
		{instant(at.Add(time.Microsecond)), `"2024-01-02 03:04:05.000001"`, true},
		{zoned, shownText(string(value.AppendCSV(nil, &zoned))), true},
	} {
		book := written(t, c.Value)
		expect(t, book, options{}, "v\n"+c.want)
		if kind, err := inExcelize(t, book).GetCellType(writtenSheet, "A2"); err != nil || (kind == excelize.CellTypeInlineString) != c.isText {
			t.Errorf("%s is a cell of type %d, %v", c.want, kind, err)
		}
	}
}

func TestWrittenTextSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pieces := []string{"_", "x", "_x000D_", "_x0041", "x005F_", "\x00", "\x01", "\x7F", "\r", "\n", "\t", " ", "\uFFFE", "\uFFFD", "😀", "&#xA;", "<"}
	texts := []string{"=1+1", "007", "", "TRUE", "#N/A", strings.Repeat("é", excelize.TotalCellChars), strings.Repeat("<", excelize.TotalCellChars)}
	for range 2000 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		texts = append(texts, text)
	}
	values, want := []value.Value{}, "v"
	for _, text := range texts {
		values, want = append(values, textValue(text)), want+"\n"+shownText(text)
	}
	expect(t, written(t, values...), options{}, want)
}

func TestExcelizeAloneChangesText(t *testing.T) {
	var out bytes.Buffer
	w := startWriter(t, &out, "v")
	must(t, errors.Join(w.sheet.SetRow("A2", []any{"\x01 _x0001_"}), w.Close()))
	expect(t, out.Bytes(), options{}, "v\n"+shownText("\uFFFD _x0001_"))
}

func TestWrittenTimestampsKeepTheirMilliseconds(t *testing.T) {
	random, values, want := rand.New(rand.NewPCG(1, 0)), []value.Value{}, "v"
	for i := range 6000 {
		millis := []int64{random.Int64N(4e12) - 2e12, random.Int64N(253402300800e3), 253402300800e3 - int64(i/3) - 1}[i%3]
		at := time.UnixMilli(millis).UTC()
		values, want = append(values, instant(at)), want+"\n"+shownText(at.Format(time.DateTime+".999"))
	}
	expect(t, written(t, values...), options{}, want)
}

func TestTheHeaderIsFrozenAndDifferencesAreMarked(t *testing.T) {
	var out bytes.Buffer
	w := startWriter(t, &out, "id a b same c d alike", 3, 6)
	one := numberValue("1")
	must(t, errors.Join(w.Write([]value.Value{one, one, {}, value.OfBool(false), one, one, value.OfBool(true)}), w.Close()))
	book := inExcelize(t, out.Bytes())
	if panes, err := book.GetPanes(writtenSheet); err != nil || !panes.Freeze || panes.YSplit != 1 {
		t.Errorf("the panes are %+v, %v", panes, err)
	}
	for column := range 7 {
		id, err := book.GetCellStyle(writtenSheet, cellName(1, column))
		must(t, err)
		if style, err := book.GetStyle(id); err != nil || (len(style.Fill.Color) > 0) != (column >= 1 && column <= 3) {
			t.Errorf("column %d has the style %+v, %v", column, style, err)
		}
	}
}

func TestWhatASheetCannotHoldIsRefused(t *testing.T) {
	refused := func(err error, want string) {
		t.Helper()
		if e, ok := errors.AsType[*stream.ConnectorError](err); !ok || !strings.HasPrefix(e.Place, "rows.xlsx") || !strings.Contains(e.Error(), want) || e.Fix == "" {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	_, err := NewWriter(io.Discard, make([]value.Field, mostColumns+1), stream.Sheet{Place: "rows.xlsx"})
	refused(err, "more than 16384 columns")
	w := startWriter(t, io.Discard, "v")
	for _, text := range []string{strings.Repeat("a", 32768), strings.Repeat("😀", 16384), strings.Repeat("\x01", 5000), strings.Repeat("a", stream.MiB)} {
		refused(w.Write([]value.Value{textValue(text)}), `cell A2: column "v" holds a value, longer than the 32767`)
	}
	w.rows = mostRows - 1
	must(t, w.Write([]value.Value{{}}))
	refused(w.Write([]value.Value{{}}), "more than 1048575 rows")
}

func TestALargeSheetGoesThroughTheFolderAndLeavesNothing(t *testing.T) {
	for _, closed := range []bool{true, false} {
		w := startWriter(t, io.Discard, "v")
		for i := range 600 {
			must(t, w.Write([]value.Value{textValue(strings.Repeat("a", 30_000) + strconv.Itoa(i))}))
		}
		during, _ := os.ReadDir(w.Folder)
		if closed {
			must(t, w.Close())
		}
		w.Discard()
		if after, _ := os.ReadDir(w.Folder); len(during) != 1 || len(after) != 0 || w.Pool.InUse() != 0 {
			t.Errorf("the folder held %v and then %v, with %d bytes in use", during, after, w.Pool.InUse())
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	must(t, reader.Close())
	if err := startWriter(t, closed, "v").Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
