package json

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

func TestRecordPath(t *testing.T) {
	const two = "a:Int64|1|2"
	for _, c := range []struct{ path, text, want string }{
		{"data", `{"n": 2, "s": "}\"]\\", "other": [{"data": 1}], "d\u0061ta": [{"a":1}, {"a":2}], "next": null}`, two},
		{"r data", `{"r": {"data": [{"a":1},{"a":2}]}}`, two},
		{"r data", `[{"r": [{"data": [{"a":1}]}, {"data": null}]}, {"r": {"data": [{"a":2}]}}]`, two},
		{"data", "{\"data\": [{\"a\":1}]}\n{\"data\": []}\n{\"data\": [{\"a\":2}]}\n", two},
		{"data", `{"` + strings.Repeat("k", 3*walkBytes) + `": 1, "data": [{"a":1},{"a":2}]}`, two},
		{"data", `{"data": []}`, ""},
		{"data", `{"rows": [], "n": 1}`, `input:1: has an object without the key "data" of record_path: it has "rows", "n"`},
		{"data", `{"data": [], "data": [{"a":1}]}`, `has a key twice in one object: "data"`},
		{"data", `{"data": {"a":1}}`, `has no array under the key "data"`},
		{"r data", `{"r": 1}`, `has no object where record_path looks for the key "data"`},
		{"data", "{\"x\": [\n\n],\n\"data\": [{\"a\":1},\n2]}", `input:5: cannot be read as json: found '2' in place of an object`},
		{"data", `{"data": [{"a":1},]}`, `found ']' in place of a value`},
		{"data", `{"data": [{"a":1}]} x`, "has no object where"},
	} {
		got, failed := read(t, c.text, connectors.FileOptions{RecordPath: strings.Fields(c.path)})
		if got != c.want && (!failed || c.want == "" || !strings.Contains(got, c.want)) {
			t.Errorf("%.80s:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
	const whole = `{"n": 12, "data": [{"a":"x"}, {"a":[2]}], "next": {"b": null}}`
	for at := range len(whole) {
		if got, _ := read(t, whole[:at], connectors.FileOptions{RecordPath: []string{"data"}}); !strings.Contains(got, "cut short") {
			t.Errorf("%s gives %s", whole[:at], got)
		}
	}
}

func TestWrapperLargerThanARow(t *testing.T) {
	record := `{"a":"` + strings.Repeat("x", 10_000) + `"}`
	text := connectortest.Bytes(`{"n": [1], "result": {"items": [` + strings.Repeat(record+",", 2000) + record + "]}}")
	env := connectortest.Env(t)
	env.Budget.Limit = stream.MinLimit
	_, err := OpenArray(t.Context(), text, &connectors.FileOptions{}, env)
	if want := `set the option record_path: ["result", "items"]`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
	table, err := OpenArray(t.Context(), text, &connectors.FileOptions{RecordPath: []string{"result", "items"}}, env)
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := connectortest.Rows(t.Context(), table, connectortest.Request(table)); err != nil || len(rows) != 2001 {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestRecordsWithFieldsOfTheirOwn(t *testing.T) {
	var text connectortest.Bytes
	for i := range 20_000 {
		text = fmt.Appendf(text, "{\"id\":%d,\"f%d\":1}\n", i, i)
	}
	_, err := OpenLines(t.Context(), text, &connectors.FileOptions{}, connectortest.Env(t))
	if !strings.Contains(fmt.Sprint(err), "has 20,001 fields among 20,000 records") {
		t.Errorf("got %v", err)
	}
	table, err := OpenLines(t.Context(), text, &connectors.FileOptions{Columns: []string{"id", "f0"}}, connectortest.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	req := connectortest.Request(table)
	req.Columns = req.Columns[:2]
	if rows, err := connectortest.Rows(t.Context(), table, req); err != nil || len(rows) != 20_000 {
		t.Errorf("two columns give %d rows, %v", len(rows), err)
	}
}

// Records that can be read alone read the same from a wrapper, whatever else is in it.
func FuzzRecordPath(f *testing.F) {
	f.Add(`{"x":["]\\",1e3]}`, `{"a":"\"}"},{"b":[{}]}`)
	f.Fuzz(func(t *testing.T, other, records string) {
		want, failed := read(t, "["+records+"]", connectors.FileOptions{})
		got, _ := read(t, `{"x":`+other+`,"data":[`+records+`],"y":`+other+"}", connectors.FileOptions{RecordPath: []string{"data"}})
		if !failed && json.Valid([]byte(other)) && strings.ToValidUTF8(other, "") == other && got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
