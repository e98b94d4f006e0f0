package json

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

type pipe struct{ connectortest.Bytes }

func (pipe) Once() bool { return true }

// show reads a table as its names and types, then its rows, with | between lines.
func show(t *testing.T, table connectors.Table, err error) (string, error) {
	t.Helper()
	if err != nil {
		return "", err
	}
	req := connectortest.Request(table)
	var header []string
	for i, field := range table.Info().Fields {
		header = append(header, field.Name+":"+req.Columns[i].Type.String())
	}
	rows, err := connectortest.Rows(t.Context(), table, req)
	lines := []string{strings.Join(header, " ")}
	for _, row := range rows {
		lines = append(lines, strings.Join(row, " "))
	}
	return strings.Join(lines, "|"), err
}

// read returns the table or the error, which must not depend on where chunks end.
func read(t *testing.T, text string, options connectors.FileOptions) (got string, failed bool) {
	t.Helper()
	for i, size := range []int{stream.BatchBytes, 1, 7} {
		env := connectortest.Env(t)
		env.BatchRows, env.Threads = i, i+1
		table, err := open(t.Context(), connectortest.Bytes(text), &options, env, "json", size)
		shown, err := show(t, table, err)
		if err != nil {
			shown = err.Error()
		}
		if i > 0 && shown != got {
			t.Fatalf("%q in chunks of %d:\n got %s\nwant %s", text, size, shown, got)
		}
		got, failed = shown, err != nil
	}
	return got, failed
}

func TestReads(t *testing.T) {
	const two = `a:Int64|1|2`
	for _, c := range []struct{ text, want string }{
		{`[{"a":1},{"a":2}]`, two},
		{"\xEF\xBB\xBF\r\n{\"a\":1}\r\n\r\n{\"a\" :  2 }\r\n\r\n", two},
		{`{"a":1}{"\u0061":2}`, two},
		{"{\n \"a\": 1\n}\n{\n \"a\": 2\n}", two},
		{"{\"a\":1}\r{\"a\":2}\r", two},
		{" [ ] ", ""},
		{`{"a":1}`, `a:Int64|1`},
		{`{"a":"12"}{"a":""}{"a":null}{}`, `a:String|"12"|""|NULL|NULL`},
		{`{"b":1}{"a":true,"b":2}`, `b:Int64 a:Boolean|1 NULL|2 true`},
		{`{"a":NaN}{"a":-Infinity}{"a":Infinity}`, `a:Float64|NaN|-Infinity|Infinity`},
		{`{"a":123456789012345678901234567890}`, `a:Int64|123456789012345678901234567890`},
		{`{"a":1.50}{"a":[1, {"b": "\u0041"}]}{"a":false}`, `a:String|"1.50"|"[1,{\"b\":\"A\"}]"|"false"`},
		{`{"a":1e99999}`, `a:String|"1e99999"`},
	} {
		if got, _ := read(t, c.text, connectors.FileOptions{}); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestEncodingIsNamedAndNeverGuessed(t *testing.T) {
	const text = "{\"a\":\"caf\xE9\"}"
	if got, failed := read(t, text, connectors.FileOptions{}); !failed || !strings.Contains(got, "encoding: windows-1252") {
		t.Errorf("got %s", got)
	}
	if got, _ := read(t, text, connectors.FileOptions{Encoding: "windows-1252"}); got != `a:String|"café"` {
		t.Errorf("got %s", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{" \n", "input: is empty"},
		{"{\"a\":1}\n{\"a\":1,\"a\":2}", `input:2: has a key twice in one object: "a"`},
		{"{\"a\":1,\"b\":{\"c\":1,\"d\":{\"c\":1},\n\"\\u0063\":2}}", `input:2: has a key twice in one object: "c"`},
		{`{"a":"\ud83d"}`, "input:1: has a \\u escape that is half"},
		{`{"a":"\ude00\ud83d"}`, "half of a surrogate pair"},
		{"{\"a\":\"é\"}\n{\"a\":\"\xE9\"}", "input:2: has bytes that are not UTF-8"},
		{"{\"a\":1}\n{\"a\":2\n", "input:2: the json data is cut short"},
		{"{\"a\":{\"b\":1}\n{\"a\":2}\n", "input:2: cannot be read as json: found '{'"},
		{"[{\"a\":1}]\n[{\"a\":2}]", "input:2: cannot be read as json: found '[' in place of the end"},
		{"[{\"a\":1}\n{\"a\":2}]", "in place of a comma or ]"},
		{"{\"a\":1}\nDone.", "input:2: cannot be read as json: found 'D'"},
		{`[{"a":1},]`, "found ']'"},
		{`[[1,2]]`, "each record must be"},
		{`{"a":007}`, "found '0'"},
		{`{"count":1,"data":[{"a":1}]}`, `an array of records under "data"`},
		{`{"a":{"0":1},"b":{"0":2}}`, `orient="records"`},
		{`{"a":` + strings.Repeat("[", 101), "nested more than 100 deep"},
	} {
		if got, failed := read(t, c.text, connectors.FileOptions{}); !failed || !strings.Contains(got, c.want) {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestOptions(t *testing.T) {
	no, one := false, 1
	for want, options := range map[string]connectors.FileOptions{
		`a:String|"1"|"2"`: {InferSchema: &no},
		`a:Int64|1|2`:      {SchemaOverrides: map[string]string{"a": "Int64"}},
		`a:Int64|1`:        {NRows: &one},
		`is not the Date`:  {SchemaOverrides: map[string]string{"a": "Date"}},
		`names "b"`:        {SchemaOverrides: map[string]string{"b": "Date"}},
	} {
		if got, _ := read(t, `[{"a":1},{"a":"2"}]`, options); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFilesFromOtherPrograms(t *testing.T) {
	want, _ := read(t, `{"id":1,"city":"Łódź \"😀\"","price":1.5,"paid":true,"tags":["a","b"],"at":{"x":1}}
		{"id":9007199254740993,"city":"12","paid":false,"tags":[]}`, connectors.FileOptions{})
	paths, _ := filepath.Glob("testdata/*json")
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if got, failed := read(t, string(data), connectors.FileOptions{}); err != nil || failed || got != want || !Sniff(data[:64]) {
			t.Errorf("%s: %v\n got %s\nwant %s", path, err, got, want)
		}
	}
}

func TestSniffLeavesCSV(t *testing.T) {
	for _, head := range []string{"[id],name\n", "{id},name\n", "[],a\n", "{},a\n", `["a"],b`, "id\n"} {
		if Sniff([]byte(head)) {
			t.Errorf("%q is taken for JSON", head)
		}
	}
}

func TestLateFields(t *testing.T) {
	line := `{"id":1,"pad":"` + strings.Repeat("x", 4000) + "\"}\n"
	for _, c := range []struct {
		in    func([]byte) connectors.Input
		lines int
	}{
		{func(b []byte) connectors.Input { return connectortest.Bytes(b) }, 300},
		{func(b []byte) connectors.Input { return pipe{b} }, 2100},
	} {
		in := c.in([]byte(strings.Repeat(line, c.lines) + `{"late":null}`))
		table, err := OpenLines(t.Context(), in, &connectors.FileOptions{}, connectortest.Env(t))
		if err != nil {
			t.Fatal(err)
		}
		count := func() error {
			return table.Read(t.Context(), &connectors.Request{Meter: new(stream.Meter)}, func(b *stream.Batch) error { b.Release(); return nil })
		}
		var late *connectors.LateValue
		if err := count(); !errors.As(err, &late) || late.Place != fmt.Sprintf("input:%d", c.lines+1) || !table.Info().Partial {
			t.Fatalf("got %v, want a late value on the last line", err)
		}
		if in.Once() { // The message's own advice.
			table, err = OpenLines(t.Context(), in, &connectors.FileOptions{SchemaOverrides: map[string]string{"late": "String"}}, connectortest.Env(t))
		} else {
			err = connectors.Survey(t.Context(), table)
		}
		if err != nil || len(table.Info().Fields) != 3 || count() != nil {
			t.Errorf("got %v and the fields %v", err, table.Info().Fields)
		}
	}
}

func TestHugeRecords(t *testing.T) {
	for size, want := range map[int]string{1200 << 10: "", 9 << 20: "a row is larger"} {
		env := connectortest.Env(t)
		env.Budget.Limit = 64 * stream.MiB
		text := strings.Repeat(`{"a":"`+strings.Repeat("x", size)+`"}`, 3)
		table, err := OpenLines(t.Context(), connectortest.Bytes(text), &connectors.FileOptions{}, env)
		if got, err := show(t, table, err); want == "" && strings.Count(got, "|") != 3 || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("records of %d bytes: %v", size, err)
		}
	}
}

func TestWritersAreReadBack(t *testing.T) {
	fields := []value.Field{{Name: `a"`}, {Name: "b"}}
	for _, newWriter := range []stream.NewWriter{NewArrayWriter, NewLinesWriter} {
		var out bytes.Buffer
		w, err := newWriter(&out, fields)
		err = errors.Join(err,
			w.Write([]value.Value{{Kind: value.Int, Int: -1}, {Kind: value.Text, Bytes: []byte("x\ny")}}), w.Flush(),
			w.Write([]value.Value{{}, {Kind: value.Binary, Bytes: []byte{0xFF}}}), w.Close())
		if got, _ := read(t, out.String(), connectors.FileOptions{}); err != nil || got != `a":Int64 b:String|-1 "x\ny"|NULL "ff"` {
			t.Errorf("%v: %s from %s", err, got, &out)
		}
	}
}
