package postgres

import (
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// typeCase is a type in SQL, the catalog's name and rowdiff's for it, and some literals
// and the way they are shown, each with a bar between.
type typeCase struct{ sql, native, typ, literals, shown string }

func (db live) check(t *testing.T, c typeCase) {
	t.Helper()
	sql := "SELECT v::" + c.sql + " FROM (VALUES ($$" + strings.ReplaceAll(c.literals, "|", "$$), ($$") + "$$), (NULL)) AS given (v)"
	db.want(t, sql, strings.ReplaceAll(c.shown, "|", "; ")+"; NULL")
	conn := database.NewConn(db.server(t), connectortest.Env(t))
	defer conn.Close()
	cursor := must(conn.Query(t.Context(), "read", sql))(t)
	defer cursor.Close()
	if got := cursor.Columns[0]; got.Native != c.native || got.Type.String() != c.typ {
		t.Errorf("%s: got %s as %s", c.sql, got.Native, &got.Type)
	}
}

func (db live) types(t *testing.T) {
	long := strings.Repeat("1234567890", 20) + ".000000000000000000000000000000000000000010"
	for _, c := range []typeCase{
		{"boolean", "bool", "Boolean", "t|f", "true|false"},
		{"smallint", "int2", "Int16", "-32768|32767", "-32768|32767"},
		{"integer", "int4", "Int32", "-2147483648|7", "-2147483648|7"},
		{"bigint", "int8", "Int64", "-9223372036854775808|9223372036854775807", "-9223372036854775808|9223372036854775807"},
		{"oid", "oid", "UInt32", "4294967295", "4294967295"},
		{"real", "float4", "Float32", "0.1|NaN|-Infinity|1e-45", "0.1|NaN|-inf|1e-45"},
		{"double precision", "float8", "Float64", "0.30000000000000004|NaN|Infinity|-0|5e-324", "0.30000000000000004|NaN|inf|-0.0|5e-324"},
		{"numeric(10, 2)", "numeric", "Decimal(10, 2)", "1.5|-0.01|NaN", "1.50|-0.01|NaN"},
		{"numeric(3, -2)", "numeric", "Decimal(3, -2)", "12345", "12300"},
		{"numeric", "numeric", "Decimal", long + "|-Infinity|0", long + "|-Infinity|0"},
		{"text", "text", "String", "|Zoë ", `""|"Zoë "`},
		{"varchar(5)", "varchar", "String", "a ", `"a "`},
		{"char(3)", "bpchar", "String", "a", `"a  "`},
		{"uuid", "uuid", "String", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`},
		{"json", "json", "String", "[1,  2]", `"[1,  2]"`},
		{"jsonb", "jsonb", "String", "[1,  2]", `"[1, 2]"`},
		{"bytea", "bytea", "Binary", `\x00ff|`, "0x00ff|0x"},
		{"date", "date", "Date", "2024-02-29|0044-03-15 BC|5874897-12-31|infinity|-infinity", "2024-02-29|-0043-03-15|5874897-12-31|infinity|-infinity"},
		{"time", "time", "Time", "00:00|23:59:59.999999|24:00", "00:00:00|23:59:59.999999|24:00:00"},
		{"timetz", "timetz", "String", "01:02:03+05:30", `"01:02:03+05:30"`},
		{
			"timestamp", "timestamp", "Datetime(us)", "1969-12-31 23:59:59.999999|4713-01-01 BC|294246-12-31 23:59:59.999999|infinity",
			"1969-12-31 23:59:59.999999|-4712-01-01 00:00:00.000000|294246-12-31 23:59:59.999999|infinity",
		},
		{
			"timestamptz", "timestamptz", "Datetime(us, UTC)", "2024-01-02 03:04:05.6+02|0001-01-01 00:00+00 BC|-infinity",
			"2024-01-02 01:04:05.600000+00:00|0000-01-01 00:00:00.000000+00:00|-infinity",
		},
		{"interval", "interval", "String", "14 months 3 days 0.5 seconds", `"P14M3DT0.5S"`},
	} {
		db.check(t, c)
		db.asRedshift().check(t, c)
	}
}

func (db live) ownTypes(t *testing.T) {
	db.exec(t, `CREATE SCHEMA own; CREATE TYPE own.mood AS ENUM ('so so', 'NULL'); CREATE DOMAIN own.price AS numeric(5, 1);
		CREATE DOMAIN own.prices AS own.price[]; CREATE TYPE own.pair AS (a int, b text)`)
	defer db.exec(t, "DROP SCHEMA own CASCADE")
	for _, c := range []typeCase{
		{"money", "money", "Decimal(19, 2)", "1234.5|-92233720368547758.08", "1234.50|-92233720368547758.08"},
		{"own.mood", "mood", "String", "so so", `"so so"`},
		{"own.price", "numeric", "Decimal(5, 1)", "2", "2.0"},
		{"own.pair", "pair", "String", "(1,)", `"(1,)"`},
		{"inet", "inet", "String", "10.0.0.0/8", `"10.0.0.0/8"`},
		{"int4range", "int4range", "String", "[1,3]", `"[1,4)"`},
		{"bit(1)", "bit", "Boolean", "1", "true"},
		{"bit(2)", "bit", "String", "01", `"01"`},
		{"varbit", "varbit", "String", "0101", `"0101"`},
		{"point", "point", "String", "(1,2)", `"(1,2)"`},
		{"integer[]", "_int4", "List(Int32)", "{}|{1,NULL}|{{1,2},{3,NULL}}|[0:1]={5,6}", "[]|[1, NULL]|[[1, 2], [3, NULL]]|[{\"[0:1]\": [5, 6]}]"},
		{"text[]", "_text", "List(String)", `{"",NULL,"NULL","a,\"{b}\\ ",é}`, `["", NULL, "NULL", "a,\"{b}\\ ", "é"]`},
		{"numeric(4, 2)[]", "_numeric", "List(Decimal(4, 2))", "{1,NaN}", "[1.00, NaN]"},
		{"date[]", "_date", "List(Date)", `{infinity,"0001-01-01 BC"}`, "[infinity, 0000-01-01]"},
		{"money[]", "_money", "List(Decimal(19, 2))", "{-1000}", "[-1000.00]"},
		{"box[]", "_box", "List(String)", "{(1,1),(0,0);(2,2),(0,0)}", `["(1,1),(0,0)", "(2,2),(0,0)"]`},
		{"own.mood[]", "_mood", "List(String)", `{"NULL",NULL}`, `["NULL", NULL]`},
		{"own.prices[]", "__numeric", "List(List(Decimal(5, 1)))", `{"{1,2}","{}"}`, "[[1.0, 2.0], []]"},
	} {
		db.check(t, c)
	}
	db.want(t, "SELECT '1 2'::int2vector, 'a', ROW(1, 2)", `"1 2", "a", "(1,2)"`)
}

func (db live) lateTimestamp(t *testing.T) {
	for _, db := range []live{db, db.asRedshift()} {
		db.refuses(t, "SELECT '294247-01-01'::timestamp AS late", `row 1, column "late": a timestamp is after the year 294246`)
	}
}

// twins reads the same random values in the binary format and as text.
func (db live) twins(t *testing.T) {
	db.exec(t, `SELECT setseed(0.25); DROP TABLE IF EXISTS twins; CREATE TABLE twins AS
		SELECT (r * 32767)::int2 AS a, (r * 2e9)::int4 AS b, (r * 9e18)::int8 AS c, (r * 10 ^ (s * 30))::float4 AS d, r * 10 ^ (s * 300) AS e,
			date '2000-01-01' + (r * 2e6)::int AS f, time '00:00' + r * interval '1 day' AS g, timestamp '2000-01-01' + r * interval '2000000 days' AS h,
			timestamptz '2000-01-01' + r * s * interval '2000000 days' AS i, sha256(r::text::bytea) AS j
		FROM (SELECT random() * 2 - 1 AS r, random() * 2 - 1 AS s FROM generate_series(1, 5000)) AS dice`)
	fast, plain := strings.Split(must(db.query(t, "TABLE twins"))(t), ";"), strings.Split(must(db.asRedshift().query(t, "TABLE twins"))(t), ";")
	if len(fast) != 5000 || len(plain) != 5000 {
		t.Fatalf("got %d and %d rows", len(fast), len(plain))
	}
	for i := range fast {
		if fast[i] != plain[i] {
			t.Fatalf("binary gives %s, and text %s", fast[i], plain[i])
		}
	}
}

func TestFormsThatTheTestServerDoesNotSend(t *testing.T) {
	money := codec{typ: value.Type{Kind: value.Decimal, Precision: 19, Scale: 2}, text: textMoney}
	for wire, c := range map[string]struct {
		codec
		want string
	}{"6162": {redshiftOwn(6551), "0x6162"}, "($1,234.50)": {money, "-1234.50"}, "1.234,50- €": {money, "-1234.50"}} {
		var v value.Value
		if v.Load(&c.typ, must(c.text(nil, []byte(wire)))(t)); value.Brief(&v) != c.want {
			t.Errorf("%s: got %s", wire, value.Brief(&v))
		}
	}
}

// FuzzDecoders checks that whatever a decoder accepts is a cell of its type.
func FuzzDecoders(f *testing.F) {
	for _, seed := range []string{`{{1,NULL},{"2",3}}`, `[0:0]={"a\"`, "0044-03-15 01:02:03.4+00 BC", `\x00`, "24:00:00", "12345678", `{"2024-01-02"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		for _, oid := range []uint32{16, 17, 20, 21, 23, 25, 26, 700, 701, 1082, 1083, 1184, 1700} {
			c, _ := builtIn(oid, -1)
			a := &array{element: c, delimiter: ',', budget: stream.Budget{Limit: stream.MinLimit}}
			for _, c := range []codec{c, {typ: c.typ, text: c.binary}, {typ: value.Type{Kind: value.List}, text: a.decode}} {
				if c.text == nil {
					continue
				}
				cell, err := c.text(nil, wire)
				if err != nil {
					continue
				}
				var v value.Value
				if v.Load(&c.typ, cell); value.Brief(&v) == "" || c.typ.Width() != 0 && len(cell) != c.typ.Width() {
					t.Errorf("type %d: %q gives the cell %x", oid, wire, cell)
				}
			}
		}
	})
}
