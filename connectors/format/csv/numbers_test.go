package csv

import (
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream/value"
)

func numberCases() map[string]readCase {
	const semicolons, commas = " + separated by ';'", " + separated by ';' + decimal commas"
	doubt := func(column string) string {
		return ` + has numbers in column "` + column + `" whose separator could mark either decimals or thousands, so they were read as text; set the option decimal_comma or thousands`
	}
	return map[string]readCase{
		"one reading":      {data: "a;b\n1,234;x,1\n-2,5;1,5\n7;\n", want: `a b / 1.234 "x,1" / -2.5 "1,5" / 7 NULL` + commas},
		"two readings":     {data: "a;b\n1;1,234\n2;999\n", want: `a b / 1 "1,234" / 2 "999"` + semicolons + doubt("b")},
		"shown by another": {data: "a;b\n0,500;1,234\n", want: `a b / 0.500 1.234` + commas},
		"both are shown":   {data: "a;b;c\n1,5;1,234;2.5\n", want: `a b c / 1.5 "1,234" 2.5` + commas + doubt("b")},
		"point by commas":  {data: "a;b\n1,5;1.234\n", want: `a b / 1.5 "1.234"` + commas},
		"point by groups":  {data: "a;b\n1.234,5;1.234\n", want: `a b / "1.234,5" "1.234"` + semicolons},
		"only points":      {data: "a;b\n1;1.234\n", want: `a b / 1 1.234` + semicolons},
		"mixed marks":      {data: "a;b\n1;1,5\n2;1.5\n", want: `a b / 1 "1,5" / 2 "1.5"` + semicolons},
		"between commas":   {data: "a,b\n\"1,5\",2\n", want: `a b / "1,5" 2`},
		"thousands": {
			"a,b,c\n\"-1,234.50\",\"1,5\",\"1,234\"\n\"12,34,567\",\"1,234\",x\n", options{Thousands: ","}, `a b c / -1234.50 "1,5" "1,234" / 1234567 "1,234" "x"`,
		},
		"points group":    {"a;b\n1.234;1.5\n1.234,5;1\n", options{Thousands: "."}, `a b / 1234 "1.5" / 1234.5 "1"` + semicolons},
		"spaces group":    {"a;b\n1\u00a0234,5;1\u00a0234.5\n", options{Thousands: "\u00a0"}, `a b / 1234.5 1234.5` + semicolons},
		"with a type":     {"a\n1'234\n", options{Thousands: "'", SchemaOverrides: map[string]string{"a": "Int64"}}, `a / 1234`},
		"type and commas": {"a;b\n1,5;x\n", options{SchemaOverrides: map[string]string{"a": "Float64"}}, `a b / 1.5 "x"` + commas},
	}
}

func TestNumbers(t *testing.T) { checkCases(t, numberCases()) }

func TestDecimalMarkIsChosenAsIfFromEveryRow(t *testing.T) {
	rows := func(row string) string {
		return "a;b;pad\n" + strings.Repeat(row+";"+strings.Repeat("x", 100)+"\n", 15_000)
	}
	for _, c := range []struct{ data, want string }{
		{rows("1,234;1") + "1,5;1;x\n", "1.234"},
		{rows("1,234;1,5") + "1,234;1.5;x\n", `"1,234"`},
		{rows("1.234;") + "1.234;1,5;x\n", `"1.234"`},
		{rows("7;1") + "1,5;1;x\n", "7"},
	} {
		if _, got, err := readAll(t.Context(), tuned(t, 0, 2), c.data, options{}); err != nil || got[0][0] != c.want {
			t.Errorf("%.20q: got %v, %v, want %s", c.data, got[:min(1, len(got))], err, c.want)
		}
	}
	// A column that is read as text raises no late value, so the choice must be made on opening.
	table := open(t, tuned(t, 0, 2), rows("1,234;1")+"1,5;1;x\n")
	if seen := table.Info().Fields[0].Seen; seen != value.SawFraction {
		t.Errorf("the column is spelled %b", seen)
	}
}

func TestTextKeepsItsMarks(t *testing.T) {
	table := open(t, tuned(t, 0, 1), "a;b\n1,50;2\n")
	req := connectortest.Request(table)
	req.Columns[0].Type, req.Columns[0].Allowed = value.Type{Kind: value.Text}, value.SawAnything
	if got, err := connectortest.Rows(t.Context(), table, req); err != nil || got[0][0] != `"1,50"` {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestColumnsLeftAsTextCarryWhatIsKnownOfTheirMarks(t *testing.T) {
	for _, c := range []struct {
		data string
		options
		want value.Marks
	}{
		{"a;b\n1.200;1.234,5\n", options{}, value.Marks{Point: ',', Local: true}},
		{"a;b\n1,200;x\n", options{}, value.Marks{}},
		{"a;b\nx;1\n", options{Thousands: ","}, value.Marks{Point: '.', Groups: ","}},
		{"a;b\nx;1\n", options{DecimalComma: new(true)}, value.Marks{Point: ','}},
	} {
		if info, _, err := readAll(t.Context(), tuned(t, 0, 1), c.data, c.options); err != nil || info.Fields[0].Marks != c.want {
			t.Errorf("%q: got %v, %v", c.data, info.Fields, err)
		}
	}
}
