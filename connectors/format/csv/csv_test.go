package csv

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

type options = connectors.FileOptions

// tuned returns an environment with a batch size, or 0 for the default, and a thread count.
func tuned(t *testing.T, batchRows, threads int) *connectors.Env {
	t.Helper()
	env := connectortest.Env(t)
	env.BatchRows, env.Threads = batchRows, threads
	return env
}

// readAll surveys a table and reads it.
func readAll(ctx context.Context, env *connectors.Env, data string, o options) (connectors.Info, [][]string, error) {
	table, err := Open(ctx, connectortest.Bytes(data), &o, env)
	if err == nil {
		err = connectors.Survey(ctx, table)
	}
	if err != nil {
		return connectors.Info{}, nil, err
	}
	rows, err := connectortest.Rows(ctx, table, connectortest.Request(table))
	return table.Info(), rows, err
}

// outcome writes a table as its names and rows, then its notes and warnings, or else its error.
func outcome(t *testing.T, env *connectors.Env, data string, o options) string {
	t.Helper()
	info, rows, err := readAll(t.Context(), env, data, o)
	if err != nil {
		if !errors.As(err, new(*stream.ConnectorError)) && !errors.As(err, new(*stream.ConfigError)) {
			t.Errorf("the error %v is a %T", err, err)
		}
		return "error " + err.Error()
	}
	var names []string
	for i := range info.Fields {
		names = append(names, info.Fields[i].Name)
	}
	lines := []string{strings.Join(names, " ")}
	for _, row := range rows {
		lines = append(lines, strings.Join(row, " "))
	}
	return strings.Join(slices.Concat([]string{strings.Join(lines, " / ")}, info.Notes, info.Warnings), " + ")
}

// readCase is a file and its outcome, or the start of it if that is an error.
type readCase struct {
	data    string
	options options
	want    string
}

func checkCases(t *testing.T, cases map[string]readCase) {
	t.Helper()
	checkCasesKeeping(t, false, cases)
}

func checkCasesKeeping(t *testing.T, emptyRows bool, cases map[string]readCase) {
	t.Helper()
	for name, c := range cases {
		for _, env := range []*connectors.Env{tuned(t, 0, 1), tuned(t, 1, 3), tuned(t, 2, 2)} {
			env.KeepEmptyRows = emptyRows
			got := outcome(t, env, c.data, c.options)
			if got != c.want && (!strings.HasPrefix(c.want, "error ") || !strings.HasPrefix(got, c.want)) {
				t.Errorf("%s in batches of %d:\n got %.300s\nwant %.300s", name, env.BatchRows, got, c.want)
				break
			}
		}
	}
}

func syntaxCases() map[string]readCase {
	return map[string]readCase{
		"NULL and empty":      {data: "a,b\n,\"\"\n\"\",x", want: `a b / NULL "" / "" "x"`},
		"quoted bytes":        {data: "a,b\r\n\"x\r\ny\",\"1,\"\"2\"\"\r\"\r\n", want: `a b / "x\r\ny" "1,\"2\"\r"`},
		"quoted numbers":      {data: "a,b\n\"1\",\"TRUE\"\n.5,false\n", want: `a b / 1 true / .5 false`},
		"codes":               {data: "a,b,c\n1,1,1\n007,+5, 5\n", want: `a b c / "1" "1" "1" / "007" "+5" " 5"`},
		"quotes as data":      {data: "a,b\n5\" disk,\"Best\" seller\nx,y\n", want: `a b / "5\" disk" "\"Best\" seller" / "x" "y"`},
		"header only":         {data: "a,b", want: "a b"},
		"repeated names":      {data: "a,a\n1,2\n", want: "a a_duplicated_0 / 1 2"},
		"blank rows":          {data: "a,b\n\n1,2\n,\r\n  \n3,4\n\n", want: "a b / 1 2 / 3 4 + 4 rows with no value skipped"},
		"one column":          {data: "a\n\n1\r\n\r\n\n2\n\n", want: "a / NULL / 1 / NULL / NULL / 2 + 1 row with no value skipped"},
		"short rows":          {data: "a,b,c\n\"\n\",2,3\nx,5\r\ny\n", want: `a b c / "\n" 2 3 / "x" 5 NULL / "y" NULL NULL + has 2 short rows, the first on line 4, filled with NULLs`},
		"long row":            {data: "a,b\n\"\n\",2\n3,4,5\n", want: "error input:4: the row has 3 fields"},
		"long and short rows": {data: "a,b\n1\n3,4,5\n", want: "error input:3: the row has 3 fields"},
		"cut last row":        {data: "a,b\n1,2\n3", want: "error input:3: the last row has 1 of 2 fields"},
		"unclosed quote":      {data: "a,b\n1,2\n3,\"x\n4,y\n", want: "error input:3: a quote opens in this row and is never closed"},
		"unclosed header":     {data: "a,\"b\n1,2\n", want: "error input:1: a quote opens"},
		"stray quote":         {data: "a,b\n0,w\n1,\"x\n2,5\" disk\n", want: "error input:3: a quote opens in this row and closes on a later line"},
		"mixed encodings":     {data: "a,b\né,1\n\xE9,2\n", want: "error input:3: the file is read as UTF-8"},
		"binary":              {data: "PK\x03\x04\x14\x00\x00\x00\n", want: "error input: was read as csv, but holds binary data"},
		"nothing":             {data: "\n \n", want: "error input: is empty"},
	}
}

func detectionCases() map[string]readCase {
	return map[string]readCase{
		"tabs":              {data: "a\tb\nx,y,z\t1\n", want: `a b / "x,y,z" 1 + separated by '\t'`},
		"bars":              {data: "a,b|c\n1|2\n3|4\n", want: `a,b c / 1 2 / 3 4 + separated by '|'`},
		"sep line":          {data: "sep=:\r\na:b\r\n1:2\r\n", want: `a b / 1 2 + a sep= line + separated by ':'`},
		"returns":           {data: "a,b\r1,\"x\ny\"\r", want: `a b / 1 "x\ny"`},
		"inches in a name":  {data: "a,size\"\r1,2\r", want: `a size" / 1 2`},
		"return in a cell":  {data: "a,size\"\n1,\"x\ry\"\n", want: `a size" / 1 "x\ry"`},
		"titles":            {data: "Sales,,\nfrom,May,,,\n\na,b,c,d\n1,2,3,4\n5,6,7,8\n", want: "a b c d / 1 2 3 4 / 5 6 7 8 + 3 rows above the header skipped"},
		"unnamed index":     {data: ",a\nx,y\nz,w\n", want: ` a / "x" "y" / "z" "w"`},
		"empty last column": {data: "a,b,\n1,2,\n3,4\n", want: "a b / 1 2 / 3 4"},
		"byte order mark":   {data: "\xEF\xBB\xBF\"a\",b\n1,2\n", want: "a b / 1 2"},
		"Windows-1252":      {data: "a,b\n1,\x80\n", want: "error input:2: the file is read as UTF-8, but this line is not; set the option encoding"},
		"UTF-16":            {data: "\xFF\xFEa\x00\n\x00\xE9\x00", want: `a / "é" + UTF-16`},
		"cut UTF-16":        {data: "\xFF\xFEa\x00\n\x00\xE9", want: "error input:2: the file is read as utf-16le"},
	}
}

func TestSyntax(t *testing.T)    { checkCases(t, syntaxCases()) }
func TestDetection(t *testing.T) { checkCases(t, detectionCases()) }

func TestOptions(t *testing.T) {
	no, yes := new(false), new(true)
	typed := func(name string) map[string]string { return map[string]string{"a": name} }
	checkCases(t, map[string]readCase{
		"separator":            {"a;b\n1,2\n", options{Separator: ","}, "error input:2: the row has 2 fields"},
		"quote_char":           {"a,b\n'x,''y',\"\n", options{QuoteChar: new("'")}, `a b / "x,'y" "\""`},
		"no quote_char":        {"\"a,b\r\"x,\"\"\r", options{QuoteChar: new("")}, `"a b / "\"x" "\"\""`},
		"no header":            {"\n1,2\n3,4\n", options{HasHeader: no, NewColumns: []string{"a"}}, "a column_2 / 1 2 / 3 4 + 1 row above the header skipped"},
		"no header, NULL":      {"\n\"\"\nx\n", options{HasHeader: no}, `column_1 / NULL / "" / "x"`},
		"no header, skipping":  {"x\ny\n1,2\n", options{HasHeader: no, SkipRows: new(2)}, "column_1 column_2 / 1 2"},
		"too many new_columns": {"a\n1\n", options{NewColumns: []string{"x", "y"}}, "error input: new_columns has 2 names"},
		"skip_rows":            {"\"x\ny\",z\na,b\nu,v\n1,2\n3,4,5\n", options{SkipRows: new(1), SkipRowsAfterHeader: 1}, "error input:6:"},
		"skip_rows of 0":       {"Sales,\na,b\n", options{SkipRows: new(0)}, `Sales  / "a" "b"`},
		"skipping everything":  {"a,b\n1,2\n", options{SkipRows: new(2)}, "error input: is empty"},
		"skipping many":        {"a,b,c\n" + strings.Repeat("x,y,z\n", 70_000) + "1,2,3\n", options{SkipRowsAfterHeader: 70_000}, "a b c / 1 2 3"},
		"comments":             {"//,\"\na,b\n//\"\n1,//\n/,\"\n//\"\n//", options{CommentPrefix: "//"}, `a b / "1" "//" / "/" "\n//"`},
		"comments, skipping":   {"#\ntitle\na,b\n#\nu,v\n1,2\n", options{CommentPrefix: "#", SkipRows: new(1), SkipRowsAfterHeader: 1}, "a b / 1 2"},
		"null_values": {
			"a,b\nNA,-\n\"NA\",1\n-,NA\n", options{NullValues: []string{"NA"}, ColumnNullValues: map[string]string{"b": "-"}},
			`a b / NULL NULL / NULL 1 / "-" NULL`,
		},
		"encoding":              {"a\n\xE9\n", options{Encoding: "utf8"}, "error input:2: the file is read as UTF-8"},
		"decimal_comma":         {"a,b\n\"1,5\",1.5\n", options{DecimalComma: yes}, `a b / 1.5 "1.5"`},
		"no decimal_comma":      {"a;b\n1,5;2\n", options{Separator: ";", DecimalComma: no}, `a b / "1,5" 2`},
		"truncate_ragged_lines": {"a,b\n1,2,x,y\n3,4\n", options{TruncateRaggedLines: true}, "a b / 1 2 / 3 4 + 1 long row truncated"},
		"infer_schema":          {"a,b\n1,true\n", options{InferSchema: no}, `a b / "1" "true"`},
		"infer_schema_length":   {"a\n1\n", options{InferSchemaLength: new(0)}, `a / "1"`},
		"schema_overrides":      {"a,b\n007,x\n,y\n", options{SchemaOverrides: typed("Int64")}, `a b / 7 "x" / NULL "y"`},
		"value out of its type": {"a\n1\nx\n", options{SchemaOverrides: typed("Int64")}, `error input:3: column "a" holds "x"`},
		"thousands point":       {"a\n1.234\n", options{SchemaOverrides: typed("Float64"), DecimalComma: yes}, `error input:2: column "a" holds "1.234"`},
		"override of no column": {"b\n1\n", options{SchemaOverrides: typed("Int64")}, `error input: schema_overrides names "a"`},
		"n_rows":                {"a,b\n1,2\n\n3,4\nx,y,z\n\"", options{NRows: new(2)}, "a b / 1 2 / 3 4 + 1 row with no value skipped"},
	})
}

func TestLineEndSplitByTheFirstRead(t *testing.T) {
	name := strings.Repeat("b", readSize-len("a,\r"))
	checkCases(t, map[string]readCase{"CRLF": {data: "a," + name + "\r\n1,2\r\n", want: "a " + name + " / 1 2"}})
}
