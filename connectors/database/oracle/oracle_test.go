//go:build full

package oracle

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	goora "github.com/sijms/go-ora/v2"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/connectors/database/databasetest"
	"github.com/rowdiff/rowdiff/connectors/database/sqldriver"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func uriOf(t *testing.T, text string) *database.URI {
	t.Helper()
	uri, err := database.ParseURI(text, "")
	if err != nil {
		t.Fatal(err)
	}
	return uri
}

func resolved(t *testing.T, text string) (string, error) {
	t.Helper()
	a, err := parse(uriOf(t, text))
	if err != nil {
		return "", err
	}
	return a.resolve()
}

func TestSuite(t *testing.T) {
	text := os.Getenv("ROWDIFF_TEST_ORACLE")
	if text == "" {
		t.Log("set ROWDIFF_TEST_ORACLE to the URI of a schema that may be written to, to run the suite")
		return
	}
	server, err := Server(uriOf(t, text))
	if err != nil {
		t.Fatal(err)
	}
	text, _ = resolved(t, text)
	db := sql.OpenDB(goora.NewConnector(text))
	defer db.Close()
	// The suite's statements need version 23.
	databasetest.Suite(t, &databasetest.Database{Server: server, Integer: "NUMBER(19)", Text: "VARCHAR2(100 CHAR)", Float: "BINARY_DOUBLE", Exec: func(statement string) {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}})
}

const names = `# Sales
IFILE = /elsewhere.ora
other = (DESCRIPTION = (ADDRESS = (PROTOCOL = TCP)(HOST = no)(PORT = 1)))
sales.world, SALES =
  (DESCRIPTION =  # the main one
    (ADDRESS = (PROTOCOL = TCP)(HOST = db)(PORT = 1600))
    (CONNECT_DATA = (SERVICE_NAME = pdb)))
`

func TestURI(t *testing.T) {
	t.Setenv("TNS_ADMIN", t.TempDir())
	if err := os.WriteFile(filepath.Join(os.Getenv("TNS_ADMIN"), "tnsnames.ora"), []byte(names), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"oracle://me:p%40%2F@db/pdb":                    "me p@/ db:1521 pdb 200 false",
		"oracle://me@db:2484/pdb?ssl=true&schema=hr":    "me  db:2484 pdb 200 true",
		"oracle://me@/pdb?prefetch_rows=1&alias=false":  "me  localhost:1521 pdb 1 false",
		"oracle://me:x@sales?alias=true":                "me x db:1600 pdb 200 false",
		"oracle://me:x@absent?alias=true":               "the alias is not in",
		"oracle://db/pdb":                               "no user name",
		"oracle://me@db/pdb?prefetch_rows=0":            "from 1 to",
		"oracle://me@db/pdb?sslmode=require":            "SSLMODE",
		"oracle://me@db:1521/pdb?connect%20timeout=%zz": "not valid",
	} {
		got, err := resolved(t, text)
		if err == nil {
			c, refusal := goora.ParseConfig(got)
			if err = refusal; err == nil {
				first := c.Servers[0]
				got = fmt.Sprintf("%s %s %s:%d %s %d %v", c.UserID, c.Password, first.Addr, first.Port, c.ServiceName, c.PrefetchRows, c.SSL)
			}
		}
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzFindAlias(f *testing.F) {
	f.Add(names, "sales")
	f.Fuzz(func(t *testing.T, text, alias string) {
		if got := findAlias(text, alias); strings.Count(got, "(") != strings.Count(got, ")") {
			t.Errorf("got %q", got)
		}
	})
}

func TestConverters(t *testing.T) {
	number := func(text string) driver.Value { // By way of Oracle's own encoding.
		n, err := goora.NewNumberFromString(text)
		if err == nil {
			text, err = n.String()
		}
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	const digits = "-1234567890123456789012345678.9012345678"
	last := time.Date(9999, 12, 31, 23, 59, 59, 999999999, time.UTC)
	for _, c := range []struct {
		wire             goora.TNSType
		precision, scale int
		cell             driver.Value
		want             string
	}{
		{goora.NUMBER, 18, 0, number("-999999999999999999"), "Int64 -999999999999999999"},
		{goora.NUMBER, 38, 10, number(digits), "Decimal(38, 10) " + digits},
		{goora.NUMBER, 5, 2, number("0.5"), "Decimal(5, 2) 0.50"},
		{goora.NUMBER, 38, 255, number(digits), "Decimal " + digits},
		{goora.NUMBER, 38, 255, number("0.0000001"), "Decimal 0.0000001"},
		{goora.NUMBER, 3, 254, number("12300"), "Decimal 12300"},
		{goora.NUMBER, 5, 2, "0.125", "refused"},
		{goora.IBFloat, 0, 0, float32(0.1), "Float32 0.1"},
		{goora.IBDouble, 0, 0, 0.1, "Float64 0.1"},
		{goora.DATE, 0, 0, last.Truncate(time.Second), "Datetime(us) 9999-12-31 23:59:59.000000"},
		{goora.TimeStampDTY, 0, 0, last, "Datetime(ns) 9999-12-31 23:59:59.999999999"},
		{goora.TimeStampLTZ_DTY, 0, 0, last, "Datetime(ns, UTC) 9999-12-31 23:59:59.999999999+00:00"},
		{goora.IntervalYM_DTY, 0, 0, "-01-02", `String "P-14M0DT0S"`},
		{goora.IntervalDS_DTY, 0, 0, "+000000003 04:05:06.000000007", `String "P0M3DT14706.000000007S"`},
		{goora.IntervalDS_DTY, 0, 0, "-00 00:00:01", `String "P0M0DT-1S"`},
		{goora.IntervalDS_DTY, 0, 0, "+1", "refused"},
		{goora.CHAR, 0, 0, "a ", `String "a "`},
		{goora.LongVarChar, 0, 0, "clob", `String "clob"`},
		{goora.LongRaw, 0, 0, []byte{255}, "Binary 0xff"},
		{goora.RAW, 0, 0, []byte{255}, "Binary 0xff"},
		{goora.Boolean, 0, 0, true, "Boolean true"},
		{goora.OCIFileLocator, 0, 0, goora.BFile{}, "refused"},
	} {
		column, got := columnOf(sqldriver.Meta{Native: c.wire.String(), Precision: c.precision, Scale: c.scale}), "refused"
		if cell, ok := column.Convert(nil, &column.Type, c.cell); ok {
			var v value.Value
			v.Load(&column.Type, cell)
			got = column.Type.String() + " " + string(value.AppendShown(nil, &v))
		}
		if got != c.want {
			t.Errorf("%s %v: got %s, want %s", c.wire, c.cell, got, c.want)
		}
	}
}

// recorder is a connection that notes its statements, and has no rows.
type recorder struct {
	driver.Conn
	sent  []string
	types []goora.TNSType
}

func (r *recorder) QueryContext(_ context.Context, text string, _ []driver.NamedValue) (driver.Rows, error) {
	if r.sent = append(r.sent, text); len(r.sent) == 2 {
		r.types[1] = goora.TimeStampDTY
	}
	return r, nil
}

func (r *recorder) Columns() []string                       { return []string{"id", "At"} }
func (r *recorder) ColumnTypeDatabaseTypeName(i int) string { return r.types[i].String() }
func (r *recorder) Next([]driver.Value) error               { return io.EOF }
func (r *recorder) Close() error                            { return nil }

func TestServerConvertsZonedTimestamps(t *testing.T) {
	for wire, want := range map[goora.TNSType][2]string{
		goora.TimeStampDTY:     {"SELECT * FROM t -- all", "Datetime(ns)"},
		goora.TimeStampLTZ_DTY: {`SELECT "id", SYS_EXTRACT_UTC("At") AS "At" FROM (SELECT * FROM t -- all` + "\n)", "Datetime(ns, UTC)"},
	} {
		conn := &recorder{types: []goora.TNSType{goora.NUMBER, wire}}
		result, err := newSession(conn, connectortest.Env(t), &dialer{}).Query(t.Context(), "SELECT * FROM t -- all\n;")
		if err != nil {
			t.Fatal(err)
		}
		got := result.Columns()[1].Type.String()
		if _ = result.Close(); got != want[1] || !slices.Equal(conn.sent, []string{"SELECT * FROM (SELECT * FROM t -- all\n) WHERE 1 = 0", want[0]}) {
			t.Errorf("%s: sent %q, and got %s", wire, conn.sent, got)
		}
	}
}

func TestDriverStillKnowsWhetherRowsAreLeft(t *testing.T) {
	if field, found := reflect.TypeFor[goora.Stmt]().FieldByName("_hasMoreRows"); !found || field.Type.Kind() != reflect.Bool || !complete(new(goora.Stmt)) {
		t.Error("the driver has changed, and no result would be complete")
	}
}

// serve answers one connection on loopback.
func serve(t *testing.T, answer func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			answer(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestServerThatIsNotOracle(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, answer := range []func(net.Conn){
		func(net.Conn) {},
		func(conn net.Conn) { _, _ = conn.Write([]byte{0, 9, 0, 0, 2, 0, 0, 0, 0}) },
		func(conn net.Conn) {
			cancel()
			_, _ = io.Copy(io.Discard, conn)
		},
	} {
		server, err := Server(uriOf(t, "oracle://me:s3cret@"+serve(t, answer)+"/pdb"))
		if err != nil {
			t.Fatal(err)
		}
		if _, err = database.Open(ctx, server, database.Relation{Table: "t"}, connectortest.Env(t)); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnswerIsBounded(t *testing.T) {
	l := &dialer{budget: stream.Budget{Limit: stream.MinLimit}}
	conn, err := l.DialContext(t.Context(), "tcp", serve(t, func(conn net.Conn) { _, _ = conn.Write(make([]byte, l.budget.Reader())) }))
	if err != nil {
		t.Fatal(err)
	}
	if n, err := io.Copy(io.Discard, io.LimitReader(conn, stream.MinLimit)); err == nil || !strings.Contains(l.explain(driver.ErrBadConn).Error(), "prefetch_rows") {
		t.Errorf("read %d bytes, %v", n, err)
	}
}
