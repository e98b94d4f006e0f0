package file

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/format/csv"
	"github.com/rowdiff/rowdiff/connectors/format/json"
)

// oneCell returns a Parquet file with a value in column v.
func oneCell(t *testing.T, node parquetgo.Node, v any) string {
	t.Helper()
	var out bytes.Buffer
	check(t, parquetgo.Write(&out, []any{map[string]any{"v": v}}, parquetgo.NewSchema("t", parquetgo.Group{"v": node})))
	return out.String()
}

// showFolder returns the columns and rows of some files, or the error.
func showFolder(t *testing.T, options connectors.FileOptions, files ...string) string {
	t.Helper()
	folder := tree{}
	for i, content := range files {
		folder[fmt.Sprint(i+1)] = content
	}
	plant(t, folder)
	takes := []string{"schema_overrides"}
	spec := withParquet(&Spec{Path: "*", Options: &options, Formats: []connectors.Format{
		{Name: "csv", Open: csv.Open, Options: takes}, {Name: "json", Sniff: json.Sniff, Open: json.OpenLines, Options: takes},
	}})
	table, err := Open(t.Context(), spec, connectortest.Env(t))
	if err != nil {
		return err.Error()
	}
	defer table.Close()
	check(t, connectors.Survey(t.Context(), table))
	req, shown := connectortest.Request(table), ""
	for i, field := range table.Info().Fields {
		shown += fmt.Sprintf("%s:%s ", field.Name, &req.Columns[i].Type)
	}
	rows, err := connectortest.Rows(t.Context(), table, req)
	if err != nil {
		return err.Error()
	}
	return shown + fmt.Sprint(rows)
}

func TestUnionByName(t *testing.T) {
	small, large := oneCell(t, parquetgo.Int(32), int32(-7)), oneCell(t, parquetgo.Int(64), int64(1<<53+1))
	double, text := oneCell(t, parquetgo.Leaf(parquetgo.DoubleType), 0.5), oneCell(t, parquetgo.String(), "x")
	decimal := func(scale int, unscaled int64) string {
		return oneCell(t, parquetgo.Decimal(scale, 18, parquetgo.Int64Type), unscaled)
	}
	stamp := func(unit parquetgo.TimeUnit, ticks int64) string {
		return oneCell(t, parquetgo.TimestampAdjusted(unit, false), ticks)
	}
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{"a,b\n1,x\n", "c,A\ny,2\n"}, `a:Int64 b:String c:String [[1 "x" NULL] [2 NULL "y"]]`},
		{[]string{small, large}, "v:Int64 [[-7] [9007199254740993]]"},
		{[]string{small, oneCell(t, parquetgo.Uint(64), uint64(math.MaxUint64))}, "v:Decimal(20, 0) [[-7] [18446744073709551615]]"},
		{[]string{decimal(2, 150), large, decimal(17, 1)}, "v:Decimal(36, 17) [[1.50000000000000000] [9007199254740993.00000000000000000] [0.00000000000000001]]"},
		{[]string{small, double, decimal(2, 1999)}, "v:Float64 [[-7.0] [0.5] [19.99]]"},
		{[]string{large, double}, `1: column "v" has a value in row 1 that Float64, the type that union_by_name gives it, cannot hold exactly`},
		{[]string{decimal(17, 1e17+1), double}, "cannot hold exactly"},
		{[]string{small, text}, `v:String [["-7"] ["x"]]`},
		{
			[]string{oneCell(t, parquetgo.Date(), int32(1)), stamp(parquetgo.Millisecond, 253402214400001), stamp(parquetgo.Nanosecond, 1)},
			"v:Datetime(ns) [[1970-01-02 00:00:00.000000000] [9999-12-31 00:00:00.001000000] [1970-01-01 00:00:00.000000001]]",
		},
		{
			[]string{
				oneCell(t, parquetgo.Group{"a": parquetgo.List(parquetgo.Int(32))}, map[string]any{"a": []int32{1}}),
				oneCell(t, parquetgo.Group{"a": parquetgo.List(parquetgo.Leaf(parquetgo.DoubleType)), "b": parquetgo.String()}, map[string]any{"a": []float64{0.5}, "b": "x"}),
			},
			`v:Struct(a: List(Float64), b: String) [[{"a": [1.0], "b": NULL}] [{"a": [0.5], "b": "x"}]]`,
		},
	} {
		if got := showFolder(t, connectors.FileOptions{UnionByName: true}, c.files...); !strings.Contains(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
		if got := showFolder(t, connectors.FileOptions{}, c.files...); !strings.Contains(got, "set the option union_by_name: true") {
			t.Errorf("without the option, in place of %s: got %s", c.want, got)
		}
	}
	got := showFolder(t, connectors.FileOptions{UnionByName: true}, small, oneCell(t, parquetgo.Date(), int32(1)))
	if !strings.Contains(got, `column "v" is Date, but in 1 it is Int32; export every file with the same`) {
		t.Errorf("got %s", got)
	}
}

func TestUnionByNameWithOtherOptions(t *testing.T) {
	late := strings.Repeat(`{"a":"`+strings.Repeat("x", 600_000)+"\"}\n", 2) + `{"late":1}`
	for _, c := range []struct {
		options connectors.FileOptions
		files   []string
		want    string
	}{
		{connectors.FileOptions{SchemaOverrides: map[string]string{"b": "String"}}, []string{"a\n1\n", "a,b\n2,3\n"}, `a:Int64 b:String [[1 NULL] [2 "3"]]`},
		{connectors.FileOptions{SchemaOverrides: map[string]string{"c": "String"}}, []string{"a\n1\n", "a,b\n2,3\n"}, `schema_overrides names "c"`},
		{connectors.FileOptions{Columns: []string{"late", "b"}}, []string{late, `{"b":2}`}, "late:Int64 b:Int64 [[NULL NULL] [NULL NULL] [1 NULL] [NULL 2]]"},
		{connectors.FileOptions{}, []string{late, `{"b":2}`}, `x" NULL NULL] [NULL 1 NULL] [NULL NULL 2]]`},
	} {
		c.options.UnionByName = true
		if got := showFolder(t, c.options, c.files...); !strings.Contains(got, c.want) {
			t.Errorf("got  %.200s\nwant %s", got, c.want)
		}
	}
}
