//go:build full

package duckdb_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream/value"
)

// each shows use the rows of a query, and returns its columns.
func each(t *testing.T, conn *database.Conn, query string, use func(row []value.Value)) []database.Column {
	t.Helper()
	cursor, err := conn.Query(t.Context(), "read", query)
	if err == nil {
		err = cursor.Each(t.Context(), func(row []value.Value) error {
			use(row)
			return nil
		})
	}
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return cursor.Columns
}

func connect(t *testing.T, batchRows int) *database.Conn {
	t.Helper()
	env := connectortest.Env(t)
	env.BatchRows = batchRows
	conn := database.NewConn(server(t, ":memory:"), env)
	t.Cleanup(conn.Close)
	return conn
}

func TestTypes(t *testing.T) {
	conn := connect(t, 0)
	for _, c := range [][2]string{
		{"true", "BOOLEAN Boolean true"},
		{"(-128)::TINYINT", "TINYINT Int8 -128"},
		{"4294967295::UINTEGER", "UINTEGER UInt32 4294967295"},
		{"'-170141183460469231731687303715884105728'::HUGEINT", "HUGEINT Decimal(39, 0) -170141183460469231731687303715884105728"},
		{"'-1000000000000000000000000000000000000000001'::BIGNUM", "BIGNUM Decimal -1000000000000000000000000000000000000000001"},
		{"'-1.50'::DECIMAL(4, 2)", "DECIMAL Decimal(4, 2) -1.50"},
		{"'nan'::FLOAT", "FLOAT Float32 NaN"},
		{"'-inf'::DOUBLE", "DOUBLE Float64 -inf"},
		{"DATE '0001-01-01'", "DATE Date 0001-01-01"},
		{"TIME '01:02:03.000004'", "TIME Time 01:02:03.000004"},
		{"'01:02:03.000000004'::TIME_NS", "TIME_NS Time 01:02:03.000000004"},
		{"TIMETZ '12:00:00.5+05:30'", `TIMETZ String "12:00:00.5+05:30"`},
		{"TIMETZ '12:00:00+00'", `TIMETZ String "12:00:00+00"`},
		{"'1969-12-31 23:59:59'::TIMESTAMP_S", "TIMESTAMP_S Datetime(s) 1969-12-31 23:59:59.000"},
		{"'1969-12-31 23:59:59.999'::TIMESTAMP_MS", "TIMESTAMP_MS Datetime(ms) 1969-12-31 23:59:59.999"},
		{"TIMESTAMP '9999-12-31 23:59:59.999999'", "TIMESTAMP Datetime(us) 9999-12-31 23:59:59.999999"},
		{"'2024-01-02 03:04:05.123456789'::TIMESTAMP_NS", "TIMESTAMP_NS Datetime(ns) 2024-01-02 03:04:05.123456789"},
		{"TIMESTAMPTZ '2024-01-02 12:00:00+02'", "TIMESTAMPTZ Datetime(us, UTC) 2024-01-02 10:00:00.000000+00:00"},
		{"INTERVAL '14 months -3 days 4.5 seconds'", `INTERVAL String "P14M-3DT4.5S"`},
		{"INTERVAL 0 SECOND", `INTERVAL String "P0M0DT0S"`},
		{"UUID 'F0E1D2C3-B4A5-4697-8879-6A5B4C3D2E1F'", `UUID String "f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f"`},
		{"'longer than twelve'", `VARCHAR String "longer than twelve"`},
		{`'[1,  2]'::JSON`, `JSON String "[1,  2]"`},
		{"'b'::ENUM('a', 'b')", `ENUM String "b"`},
		{`'\x00\xFF'::BLOB`, "BLOB Binary 0x00ff"},
		{"'0010110011'::BIT", `BIT String "0010110011"`},
		{"[[1, NULL], NULL, []]", "INTEGER[][] List(List(Int32)) [[1, NULL], NULL, []]"},
		{"[1.5, 2]::FLOAT[2]", "FLOAT[] List(Float32) [1.5, 2.0]"},
		{"{'a': INTERVAL 1 DAY, 'b': NULL}", `nested INTERVAL Struct(a: String, b: Int32) {"a": "P0M1DT0S", "b": NULL}`},
		{"(1, 'x')", `STRUCT("1" INTEGER, "2" VARCHAR) Struct(1: Int32, 2: String) {"1": 1, "2": "x"}`},
		{"MAP {'k': [1], 'l': NULL}", `MAP(VARCHAR, INTEGER[]) Map(String, List(Int32)) {"k": [1], "l": NULL}`},
		{"union_value(s := '1')::UNION(n INT, s VARCHAR)", `nested UNION Struct(n: Int32, s: String) {"s": "1"}`},
		{"union_value(s := NULL::VARCHAR)", "nested UNION Struct(s: String) NULL"},
		{"{'a': 1}::VARIANT", `VARIANT String "{\"a\":1}"`},
		{"{'a': '1'}::VARIANT", `VARIANT String "{\"a\":\"1\"}"`},
		{"MAP {'k': '1'::VARIANT}", `VARIANT String "[{\"key\":\"k\",\"value\":\"1\"}]"`},
		{"[1::VARIANT]", `VARIANT String "[1]"`},
		{"'POINT (1 2)'::GEOMETRY", `GEOMETRY String "POINT (1 2)"`},
	} {
		var shown []string
		query := fmt.Sprintf("SELECT CASE WHEN i = 0 THEN [%s] END[1] AS \"it's\" FROM range(2) r(i); -- done", c[0])
		column := each(t, conn, query, func(row []value.Value) { shown = append(shown, string(value.AppendShown(nil, &row[0]))) })[0]
		if got := fmt.Sprintf("%s %s %s", column.Native, &column.Type, strings.Join(shown, " then ")); got != c[1]+" then NULL" || column.Name != "it's" {
			t.Errorf("%s:\n got %s, named %s\nwant %s", c[0], got, column.Name, c[1])
		}
	}
}

func TestInfinities(t *testing.T) {
	each(t, connect(t, 0), "SELECT v::DATE, v::TIMESTAMP_S, v::TIMESTAMP_MS, v::TIMESTAMP, v::TIMESTAMP_NS, v::TIMESTAMPTZ FROM (VALUES ('infinity'), ('-infinity')) t(v)", func(row []value.Value) {
		sign := row[0].Int / math.MaxInt32
		for _, v := range row[1:] {
			if ticks, _ := v.Ticks(v.Unit); sign == 0 || ticks != sign*math.MaxInt64 {
				t.Errorf("got %d days and %d %s", row[0].Int, ticks, v.Unit)
			}
		}
	})
}

// DuckDB's own cast to text is the plain twin of reading vectors in place.
func TestVectorsAgreeWithDuckDBsText(t *testing.T) {
	const some = "CASE WHEN hash(i, %d) %% 5 > 0 THEN %s END"
	var list []string
	for i, expression := range []string{
		"(h % 256 - 128)::TINYINT", "(h % 65536 - 32768)::SMALLINT", "(h % 256)::UTINYINT", "(h % 65536)::USMALLINT", "(h >> 32)::UINTEGER", "h::UBIGINT",
		"(h - (1::HUGEINT << 63))::BIGINT", "(h - (1::HUGEINT << 63)) * (h >> 1)", "h::UHUGEINT * h::UHUGEINT", "((h - (1::HUGEINT << 63))::VARCHAR || repeat('7', i % 40))::BIGNUM",
		"((h % 1999 - 999) / 10)::DECIMAL(4, 1)", "((h % 1999 - 999) / 10)::DECIMAL(9, 3)", "((h % 1999 - 999) / 10)::DECIMAL(18, 9)", "(-h)::DECIMAL(38, 10)",
		"left(md5(h::VARCHAR), i % 30)", "md5(h::VARCHAR)::UUID", "bin(h >> (i % 64))::BIT", "h % 2 = 0", "DATE '1900-01-01' + (h % 99999)::INT",
		"(make_time(i % 24, i % 60, h % 60000 / 1000)::VARCHAR || ['+00', '-15:59:59', '+05:30', '-08', '+01:02:03'][i % 5 + 1])::TIMETZ",
		"range(i, i + i % 4)", "[[i, NULL], range(i % 3)]", "[i, -i]::INT[2]",
	} {
		item := fmt.Sprintf(some, i, expression)
		if strings.HasSuffix(expression, "[2]") { // CASE takes no array.
			item = expression
		}
		list = append(list, item, "("+item+")::VARCHAR")
	}
	for _, batchRows := range []int{0, 13} {
		rows := 0
		each(t, connect(t, batchRows), "SELECT "+strings.Join(list, ", ")+" FROM (SELECT i, hash(i)::HUGEINT AS h FROM range(6000) r(i)) WHERE i % 7 > 0", func(row []value.Value) {
			for c := 0; c < len(row); c += 2 {
				if got, want := value.AppendText(nil, &row[c]), value.AppendText(nil, &row[c+1]); string(got) != string(want) {
					t.Fatalf("%s, row %d: got %s, want %s", list[c], rows, got, want)
				}
			}
			rows++
		})
		if rows != 5142 {
			t.Errorf("got %d rows", rows)
		}
	}
}

func TestEveryTypeOfDuckDBIsRead(t *testing.T) {
	rows := 0
	each(t, connect(t, 0), "FROM test_all_types(use_large_enum := true)", func(row []value.Value) {
		for c := range row {
			if shown := value.AppendShown(nil, &row[c]); (string(shown) == "NULL") != (rows == 2) {
				t.Errorf("row %d, column %d is %s", rows, c, shown)
			}
		}
		rows++
	})
	if rows != 3 {
		t.Errorf("got %d rows", rows)
	}
}
