package csv

import (
	"context"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// randomFile returns what encoding/csv writes for a random table, and its rows as they are shown.
func randomFile(t *testing.T, random *rand.Rand, rows int, separator rune, crlf bool) (data string, want [][]string) {
	t.Helper()
	pieces := []string{"a", "é", " ", `"`, ",", ";", "\n", "#", "1", "long enough to need a second move", "\r"}
	if crlf { // The writer then changes the line ends inside cells.
		pieces = slices.DeleteFunc(pieces, func(piece string) bool { return piece == "\r" || piece == "\n" })
	}
	records := [][]string{[]string{"id", "b", "c", "d", "e"}[:2+random.IntN(4)]}
	for id := range rows {
		record, shown := []string{strconv.Itoa(id)}, []string{strconv.Quote(strconv.Itoa(id))}
		for len(record) < len(records[0]) {
			var cell strings.Builder
			for range random.IntN(5) {
				cell.WriteString(pieces[random.IntN(len(pieces))])
			}
			if record, shown = append(record, cell.String()), append(shown, strconv.Quote(cell.String())); cell.Len() == 0 {
				shown[len(shown)-1] = "NULL"
			}
		}
		records, want = append(records, record), append(want, shown)
	}
	var out strings.Builder
	writer := stdcsv.NewWriter(&out)
	writer.Comma, writer.UseCRLF = separator, crlf
	if err := writer.WriteAll(records); err != nil {
		t.Fatal(err)
	}
	return out.String(), want
}

func sameRows(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 1))
	for i := range 60 {
		rows, env := random.IntN(100), tuned(t, random.IntN(20), 1+random.IntN(4))
		if i < 2 { // These span several chunks and reads.
			rows, env.BatchRows = 15_000, 0
		}
		data, want := randomFile(t, random, rows, []rune(",;\t")[i%3], i%4 == 3)
		if i%5 == 4 {
			data = strings.TrimRight(data, "\r\n")
		}
		_, got, err := readAll(t.Context(), env, data, options{InferSchema: new(false), CommentPrefix: []string{"", "#"}[i%2]})
		if err != nil || !sameRows(got, want) {
			t.Fatalf("file %d: %d of %d rows were read, or some wrongly: %v\n%.500q", i, len(got), len(want), err, data)
		}
	}
}

// A cut can be told unless it falls at a row's end, or in its last field outside quotes.
func TestCutAtEveryOffset(t *testing.T) {
	const header = "id,a,b\n"
	rows := []string{`1,"x,""y""",ab` + "\n", "2,é,\"line\nend\"\n", "3,,z\n"}
	env, data := tuned(t, 2, 2), header
	for whole, row := range rows {
		for size := 1; size <= len(row); size++ {
			cut := row[:size]
			_, got, err := readAll(t.Context(), env, data+cut, options{})
			readable := size > strings.LastIndexByte(row, ',') && strings.Count(cut, `"`)%2 == 0
			if (err == nil) != readable || readable && len(got) != whole+1 {
				t.Errorf("%q gives %v, %v", data+cut, got, err)
			}
		}
		data += row
	}
}

// checkTuningIsIdle makes sure that some bytes read as one table, or fail, whatever the tuning.
func checkTuningIsIdle(t *testing.T, data string, o options) {
	t.Helper()
	got, want := outcome(t, tuned(t, 1, 2), data, o), outcome(t, tuned(t, 0, 1), data, o)
	if got != want {
		t.Fatalf("%q row by row gives\n%s\nand at once\n%s", data, got, want)
	}
}

func TestChangedByteAtEveryOffset(t *testing.T) {
	const data = "id,a,b\r\n1,\"x,\"\"y\",2.5\r\n2,é,\r\n"
	for at := range len(data) {
		for _, c := range []byte("\",\n\r\x00\xFF") {
			checkTuningIsIdle(t, data[:at]+string([]byte{c})+data[at+1:], options{})
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, cases := range []map[string]readCase{syntaxCases(), detectionCases(), titleCases(), clientCases(), dialectCases(), strayCases(), numberCases()} {
		for _, c := range cases {
			f.Add(c.data, uint8(len(c.data)))
		}
	}
	f.Fuzz(func(t *testing.T, data string, choice uint8) {
		all := []options{
			{}, {HasHeader: new(false)}, {CommentPrefix: "#"}, {QuoteChar: new("")}, {TruncateRaggedLines: true}, {NRows: new(2)},
			{SkipRows: new(1), SkipRowsAfterHeader: 1, HasHeader: new(false)}, {DecimalComma: new(true), NullValues: []string{"1"}},
			{Escape: `\`}, {Escape: `\`, QuoteChar: new("")}, {Separator: "::"}, {Thousands: "."},
		}
		checkTuningIsIdle(t, data, all[int(choice)%len(all)])
	})
}

func open(t *testing.T, env *connectors.Env, data string) connectors.Table {
	t.Helper()
	table, err := Open(t.Context(), connectortest.Bytes(data), &options{}, env)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestStrayQuoteInAColumnThatIsNotRead(t *testing.T) {
	for data, want := range map[string]string{
		"id,note\r\n0,word\r\n1,\"two\r\nlines\"\r\n2,5\" disk\r\n": "[[0] [1] [2]] <nil>",
		"id,note\n0,word\n1,\"open\n5\" disk\n3,word\n":             "[] input:3: a quote opens",
	} {
		table := open(t, tuned(t, 0, 1), data)
		req := connectortest.Request(table)
		req.Columns = req.Columns[:1]
		if got := fmt.Sprintln(connectortest.Rows(t.Context(), table, req)); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s", data, got)
		}
	}
}

func TestLateWordRetypesItsColumn(t *testing.T) {
	const rows = 15_000
	table := open(t, tuned(t, 0, 2), "n,pad\n"+strings.Repeat("1,"+strings.Repeat("x", 100)+"\n", rows)+"word,x\n")
	_, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
	if late := (*connectors.LateValue)(nil); !table.Info().Partial || !errors.As(err, &late) || late.Place != fmt.Sprint("input:", rows+2) {
		t.Fatalf("got %v", err)
	}
	if err := connectors.Survey(t.Context(), table); err != nil {
		t.Fatal(err)
	}
	got, err := connectortest.Rows(t.Context(), table, connectortest.Request(table))
	if err != nil || table.Info().Partial || len(got) != rows+1 || got[0][0] != `"1"` {
		t.Errorf("after a survey: %d rows, %v", len(got), err)
	}
}

func TestRowLimitIsAnEighthOfTheMemoryLimit(t *testing.T) {
	const most = 8 << 20
	env := tuned(t, 0, 2)
	env.Budget.Limit = 8 * most
	row := func(size int) string { return "2," + strings.Repeat("x", size-2) + "\n" }
	for data, want := range map[string]string{
		"a,b\n1,x\n" + row(most) + "3,x\n":          "a b / 1",
		"a,b\n1,x\n" + row(most+1) + "3,x\n":        "error input:3: a row is larger than 8 MiB, an eighth of the memory limit; set",
		"a,b\n1,x\n" + row(2*most):                  "error input:3: a row is larger",
		"a,b\n\"" + strings.Repeat("1,x\n", most/3): "error input:2: a row is larger than 8 MiB, an eighth of the memory limit, most likely because a quote",
		row(2 * most): "error input:1: a row is larger",
	} {
		if got := outcome(t, env, data, options{}); !strings.HasPrefix(got, want) {
			t.Errorf("%d bytes give %.200s, want %s", len(data), got, want)
		}
	}
}

func TestRefusalOfARowAdvisesALimitForAllOfIt(t *testing.T) {
	env := tuned(t, 0, 1)
	env.Budget.Limit = 64 << 20
	const size = 40 << 20
	_, advice, _ := strings.Cut(env.Budget.CheckRow("", size).Error(), ";")
	for _, header := range []string{"", "a,b\n"} {
		if got := outcome(t, env, header+"1,"+strings.Repeat("x", size-3)+"\n", options{}); !strings.HasSuffix(got, advice) {
			t.Errorf("got %.200s, want%s", got, advice)
		}
	}
}

func TestColumnLimit(t *testing.T) {
	env, o := tuned(t, 0, 1), options{HasHeader: new(false), Separator: ",", InferSchema: new(false)}
	row := strings.Repeat("1,", value.MaxColumns-1) + "2\n"
	if got := outcome(t, env, row, o); !strings.HasPrefix(got, "error input: has 100,000 columns, more than the memory limit") {
		t.Errorf("with little memory: %.200s", got)
	}
	env.Budget.Limit = 1 << 30
	if table, err := Open(t.Context(), connectortest.Bytes(row), &o, env); err != nil || len(table.Info().Fields) != value.MaxColumns {
		t.Errorf("at the limit: %v", err)
	}
	if got := outcome(t, env, "0,"+row, o); !strings.HasPrefix(got, "error input: has more than 100000 columns") {
		t.Errorf("above the limit: %.200s", got)
	}
}

func TestManyRowsOfAWideTableInOneChunk(t *testing.T) {
	const width, rows = 50_000, 60
	o := options{HasHeader: new(false), Separator: ","}
	env := tuned(t, 0, 1)
	env.Budget.Limit = 1 << 30
	table, err := Open(t.Context(), connectortest.Bytes(strings.Repeat("1"+strings.Repeat(",", width-1)+"\n", rows)), &o, env)
	if err != nil {
		t.Fatal(err)
	}
	req := connectortest.Request(table)
	req.Columns = req.Columns[:1]
	if got, err := connectortest.Rows(t.Context(), table, req); err != nil || len(got) != rows {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

func TestReadStopsWithItsCause(t *testing.T) {
	cause := errors.New("cause")
	table := open(t, tuned(t, 3, 4), "a\n"+strings.Repeat("1\n\n", 100))
	for _, cancelled := range []bool{false, true} {
		ctx, cancel := context.WithCancelCause(t.Context())
		var rows int64
		err := table.Read(ctx, connectortest.Request(table), func(b *stream.Batch) error {
			defer b.Release()
			if b.First != rows {
				t.Errorf("the batch after %d rows starts at %d", rows, b.First)
			}
			if rows += int64(b.Rows); rows > 20 && !cancelled {
				return cause
			} else if rows > 20 {
				cancel(cause)
			}
			return nil
		})
		if cancel(nil); !errors.Is(err, cause) {
			t.Errorf("cancelled %t: got %v after %d rows", cancelled, err, rows)
		}
	}
}
