package untyped

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestUniqueNames(t *testing.T) {
	names := []string{"a", "b", "a", "a"}
	if stream.UniqueNames(names); !slices.Equal(names, []string{"a", "b", "a_duplicated_0", "a_duplicated_1"}) {
		t.Errorf("got %q", names)
	}
}

func TestConvert(t *testing.T) {
	const late, refused = "late", "refused"
	for _, c := range []struct {
		override string
		column   connectors.Column
		cells    map[string]string
	}{
		{"", connectors.Column{Type: value.Type{Kind: value.Text}}, map[string]string{"007": `"007"`}},
		{"", connectors.Column{Type: value.Type{Kind: value.Number}, Allowed: value.SawInteger}, map[string]string{"7": "7", "7.5": late, "007": late}},
		{"", connectors.Column{Type: value.Type{Kind: value.Bool}, Allowed: value.SawBool}, map[string]string{"TRUE": "true", "false": "false", "1": late}},
		{"", connectors.Column{Type: value.Type{Kind: value.Date}, Allowed: value.SawDate}, map[string]string{"1969-12-31": "1969-12-31", "1970-01-01 00:00": late}},
		{
			"", connectors.Column{Type: value.Type{Kind: value.Timestamp, Unit: value.Nano, Wide: true}, Allowed: value.SawInstant},
			map[string]string{"9999-12-31T23:00:00.000000001+01": "9999-12-31 22:00:00.000000001", "soon": late},
		},
		{"", connectors.Column{}, map[string]string{"1": late}},
		{"Int64", connectors.Column{Type: value.Type{Kind: value.Int, Bits: 64}}, map[string]string{"007": "7", "7.0": refused}},
		{"Boolean", connectors.Column{Type: value.Type{Kind: value.Bool}}, map[string]string{"True": "true", "1": refused}},
	} {
		field := Field("a", &connectors.FileOptions{SchemaOverrides: map[string]string{"a": c.override}})
		converter := Converter{Field: &field, Column: &c.column}
		for text, want := range c.cells {
			got := refused
			if cell, ok := converter.Convert([]byte(text), value.Classify([]byte(text))); ok {
				var v value.Value
				v.Load(&c.column.Type, cell)
				got = value.Brief(&v)
			} else if err := converter.Refusal("input:2", []byte(text)); errors.As(err, new(*connectors.LateValue)) {
				got = late
			} else if !strings.Contains(err.Error(), c.override+" that schema_overrides asks for") {
				got = err.Error()
			}
			if got != want {
				t.Errorf("%q as %s gives %s, want %s", text, &c.column.Type, got, want)
			}
		}
	}
}
