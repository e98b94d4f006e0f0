//go:build full

package snowflake

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func sorted(text string) string {
	b := []byte(text)
	new(objectSorter).sort(b)
	return string(b)
}

func TestObjectsAreSorted(t *testing.T) {
	for text, want := range map[string]string{
		`{"b":{"z":1.50,"y":{}},"a b":"\",}","a":["b","a"]}`: `{"a":["b","a"],"a b":"\",}","b":{"y":{},"z":1.50}}`,
		`[undefined,{"b":NaN,"a":-Infinity}]`:                `[undefined,{"a":-Infinity,"b":NaN}]`,
		"{\n  \"b\": 1,\n  \"a\": 22\n}":                     "{\n  \"a\": 22,\n  \"b\": 1\n}",
		`<a>{"b":1,"a":2}</a>`:                               `<a>{"b":1,"a":2}</a>`,
	} {
		if got := sorted(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzSortingKeepsTheValue(f *testing.F) {
	f.Add(`{"b":[{"d":"\\","c":1}], "a":{}}`)
	f.Fuzz(func(t *testing.T, text string) {
		got := sorted(text)
		var before, after any
		// Escapes can spell one name in two ways, and then the order decides which of them is kept.
		if json.Unmarshal([]byte(text), &before) != nil || strings.ContainsFunc(text, func(r rune) bool { return r == 'u' || r == '/' || r > 127 }) {
			return
		}
		if json.Unmarshal([]byte(got), &after) != nil || !reflect.DeepEqual(before, after) || sorted(got) != got {
			t.Errorf("%s became %s", text, got)
		}
	})
}
