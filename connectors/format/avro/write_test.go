package avro

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream/value"
)

var (
	longType = value.Type{Kind: value.Int, Bits: 64}
	textType = value.Type{Kind: value.Text}
)

func ofInt(n int64) value.Value { return value.Value{Kind: value.Int, Int: n} }

func ofText(s string) value.Value { return value.Value{Kind: value.Text, Bytes: []byte(s)} }

func ofMembers(kind value.Kind, members ...value.Value) value.Value {
	v := value.Value{Kind: kind}
	for i := range members {
		v.Bytes = value.AppendNested(v.Bytes, &members[i])
	}
	return v
}

func holding(kind value.Kind, types ...value.Type) value.Type {
	t := value.Type{Kind: kind}
	for i := range types {
		t.Fields = append(t.Fields, value.Field{Name: fmt.Sprint("part ", i), Type: types[i]})
	}
	return t
}

func write(fields []value.Field, rows ...[]value.Value) ([]byte, error) {
	var file bytes.Buffer
	w, err := NewWriter(&file, fields)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = w.Write(rows[i])
	}
	if err == nil {
		err = w.Close()
	}
	return file.Bytes(), err
}

// sample is a value, with how this package and fastavro read it back.
type sample struct {
	typ          value.Type
	v            value.Value
	want, python string
}

func samples() []sample {
	wide, _ := new(big.Int).SetString("-"+strings.Repeat("9", 76), 10)
	decimal := func(precision, scale int) value.Type {
		return value.Type{Kind: value.Decimal, Precision: precision, Scale: scale}
	}
	ticks := func(kind value.Kind, unit value.Unit, zone string, n int64, want, python string) sample {
		return sample{value.Type{Kind: kind, Unit: unit, Zone: zone}, value.OfTicks(kind, unit, n), want, python}
	}
	nines, null := "-"+strings.Repeat("9", 74)+".99", value.Value{}
	return []sample{
		{value.Type{}, null, "Null NULL", "None"},
		{value.Type{Kind: value.Bool}, value.OfBool(true), "Boolean true", "True"},
		{value.Type{Kind: value.Int, Bits: 8}, ofInt(-128), "Int32 -128", "-128"},
		{longType, ofInt(math.MinInt64), "Int64 -9223372036854775808", "-9223372036854775808"},
		{value.Type{Kind: value.Uint, Bits: 32}, value.Value{Kind: value.Uint, Int: math.MaxUint32}, "Int64 4294967295", "4294967295"},
		{value.Type{Kind: value.Uint, Bits: 64}, value.Value{Kind: value.Uint, Int: -1}, "Decimal(20, 0) 18446744073709551615", "18446744073709551615"},
		{value.Type{Kind: value.Float, Bits: 32}, value.OfFloat(math.NaN()), "Float32 NaN", "nan"},
		{value.Type{Kind: value.Float, Bits: 64}, value.OfFloat(0.1), "Float64 0.1", "0.1"},
		{decimal(9, 2), value.OfUnscaled(big.NewInt(-128), 2), "Decimal(9, 2) -1.28", "-1.28"},
		{decimal(9, 3), value.OfUnscaled(big.NewInt(128), 3), "Decimal(9, 3) 0.128", "0.128"},
		{decimal(76, 2), value.OfUnscaled(wide, 2), "Decimal(76, 2) " + nines, nines},
		{decimal(3, -2), value.OfUnscaled(big.NewInt(999), -2), "Decimal(5, 0) 99900", "99900"},
		{decimal(2, 4), value.OfUnscaled(big.NewInt(12), 4), "Decimal(4, 4) 0.0012", "0.0012"},
		{textType, ofText("é"), `String "é"`, "é"},
		{textType, ofText(""), `String ""`, ""},
		{value.Type{Kind: value.Binary}, value.Value{Kind: value.Binary, Bytes: []byte{0xFF}}, "Binary 0xff", `b'\xff'`},
		{value.Type{Kind: value.Date}, value.Value{Kind: value.Date, Int: -1}, "Date 1969-12-31", "1969-12-31"},
		ticks(value.Time, value.Second, "", 61, "Time 00:01:01", "00:01:01"),
		ticks(value.Time, value.Micro, "", 1, "Time 00:00:00.000001", "00:00:00.000001"),
		ticks(value.Time, value.Nano, "", 1, `String "00:00:00.000000001"`, "00:00:00.000000001"),
		ticks(value.Timestamp, value.Second, "", -1, "Datetime(ms) 1969-12-31 23:59:59.000", "1969-12-31 23:59:59"),
		ticks(value.Timestamp, value.Micro, "Europe/Paris", 253402300799999999, "Datetime(us, UTC) 9999-12-31 23:59:59.999999+00:00", "9999-12-31 23:59:59.999999+00:00"),
		ticks(value.Timestamp, value.Nano, "", -1, "Datetime(ns) 1969-12-31 23:59:59.999999999", "-1"),
		ticks(value.Duration, value.Nano, "", -1, `String "-0.000000001s"`, "-0.000000001s"),
		{holding(value.List, longType), ofMembers(value.List, ofInt(1), null), "List(Int64) [1, NULL]", "[1, None]"},
		{holding(value.List, longType), ofMembers(value.List), "List(Int64) []", "[]"},
		{
			holding(value.Struct, longType, holding(value.Struct, textType)),
			ofMembers(value.Struct, ofText("part 1"), ofMembers(value.Struct, ofText("part 0"), ofText("a")), ofText("part 0"), ofInt(1)),
			`Struct(part 0: Int64, part 1: Struct(part 0: String)) {"part 0": 1, "part 1": {"part 0": "a"}}`, "{'part_x200': 1, 'part_x201': {'part_x200': 'a'}}",
		},
		{
			holding(value.Map, textType, longType), ofMembers(value.Map, ofText("b"), ofInt(1), ofText("a"), null, ofText("b"), ofInt(2)),
			`Map(String, Int64) {"b": 1, "a": NULL, "b": 2}`, "{'b': 2, 'a': None}",
		},
		{
			holding(value.Map, longType, textType), ofMembers(value.Map, ofInt(1), ofText("a")),
			`List(Struct(key: Int64, value: String)) [{"key": 1, "value": "a"}]`, "[{'key': 1, 'value': 'a'}]",
		},
		{value.Type{Kind: value.List}, ofMembers(value.List, ofInt(1), ofText("a")), `String "[1,\"a\"]"`, `[1,"a"]`},
	}
}

// sampleFile has a row of the samples and then a row of NULLs.
func sampleFile(t *testing.T) []byte {
	var fields []value.Field
	var row []value.Value
	for i, s := range samples() {
		fields, row = append(fields, value.Field{Name: fmt.Sprint("c", i), Type: s.typ}), append(row, s.v)
	}
	data, err := write(fields, row, make([]value.Value, len(row)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWrittenValuesReadBack(t *testing.T) {
	info, rows, err := read(t, sampleFile(t))
	if err != nil || len(rows) != 2 {
		t.Fatalf("got %v and %v", rows, err)
	}
	for i, s := range samples() {
		if got := fmt.Sprint(&info.Fields[i].Type, " ", rows[0][i]); got != s.want || rows[1][i] != "NULL" {
			t.Errorf("got %s and %s, want %s and NULL", got, rows[1][i], s.want)
		}
	}
}

func TestFastavroReadsWrittenValues(t *testing.T) {
	python := connectortest.Python(t)
	if exec.CommandContext(t.Context(), python, "-c", "import fastavro").Run() != nil {
		t.Skip("install fastavro to run this test")
	}
	const script = "import sys, fastavro\nrow, nulls = fastavro.reader(sys.stdin.buffer)\nfor v in row.values(): print(v)"
	command := exec.CommandContext(t.Context(), python, "-X", "utf8", "-c", script)
	command.Stdin = bytes.NewReader(sampleFile(t))
	var want strings.Builder
	for _, s := range samples() {
		want.WriteString(s.python + "\n")
	}
	if out, err := command.CombinedOutput(); err != nil || string(out) != want.String() {
		t.Errorf("%v; got\n%s", err, out)
	}
}

func TestNamesThatAvroDoesNotAllowStayApart(t *testing.T) {
	names := []string{"a b", "a_x20b", "a_x20b_", "a.b", "b", "", "_", "1", "é", `"`, "\xFE", "\xFF"}
	var fields []value.Field
	var row []value.Value
	for i, name := range names {
		fields, row = append(fields, value.Field{Name: name, Type: longType}), append(row, ofInt(int64(i)))
	}
	data, err := write(fields, row)
	if err != nil {
		t.Fatal(err)
	}
	info, rows, err := read(t, data)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range slices.Replace(names, 10, 12, "_xFE", "_xFF") {
		if got := info.Fields[i].Name; got != want || rows[0][i] != strconv.Itoa(i) {
			t.Errorf("column %d is %q and holds %s, want %q", i, got, rows[0][i], want)
		}
	}
	if rows, err := readByLibrary(data); err != nil || len(rows[0].(map[string]any)) != len(names) {
		t.Errorf("the library gives %v and %v", rows, err)
	}
}

func TestPartsKeepTheirOrderAndCopyTheirRows(t *testing.T) {
	const each = 6000 // several blocks
	var file bytes.Buffer
	w, err := NewWriter(&file, []value.Field{{Name: "n", Type: textType}})
	if err != nil {
		t.Fatal(err)
	}
	first, second, row := w.NewPart(), w.NewPart(), []value.Value{ofText("")}
	fill := func(write func([]value.Value) error, from int64) (err error) {
		for n := from * each; n < (from+1)*each && err == nil; n++ {
			row[0].Bytes = strconv.AppendInt(row[0].Bytes[:0], n, 10)
			err = write(row)
		}
		return err
	}
	if err := errors.Join(fill(second.Write, 1), fill(first.Write, 0), first.Encode(), first.Append(), second.Append(),
		fill(first.Write, 2), first.Append(), first.Append(), fill(w.Write, 3), w.Close()); err != nil {
		t.Fatal(err)
	}
	_, rows, err := read(t, file.Bytes())
	if err != nil || len(rows) != 4*each {
		t.Fatalf("got %d rows and %v", len(rows), err)
	}
	for n, row := range rows {
		if row[0] != strconv.Quote(strconv.Itoa(n)) {
			t.Fatalf("row %d holds %s", n, row[0])
		}
	}
}

func TestValuesThatAreNotWritten(t *testing.T) {
	for want, s := range map[string]sample{
		"NULL key":          {typ: holding(value.Map, textType, longType), v: ofMembers(value.Map, value.Value{}, ofInt(1))},
		"outside the range": {typ: value.Type{Kind: value.Timestamp}, v: value.OfTicks(value.Timestamp, value.Second, 1<<62)},
		"nested values":     {typ: holding(value.List, longType), v: ofMembers(value.List, make([]value.Value, mostMembers+1)...)},
	} {
		_, err := write([]value.Field{{Name: "c", Type: s.typ}}, []value.Value{s.v})
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.Contains(got, `column "c"`) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFailedWriteIsReturnedAsItIs(t *testing.T) {
	r, pipe := io.Pipe()
	go func() {
		_, _ = r.Read(make([]byte, 1024)) // the header
		_ = r.Close()
	}()
	w, err := NewWriter(pipe, []value.Field{{Name: "n", Type: longType}})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write([]value.Value{ofInt(1)}), w.Close()); fmt.Sprint(err) != io.ErrClosedPipe.Error() {
		t.Errorf("got %v", err)
	}
}
