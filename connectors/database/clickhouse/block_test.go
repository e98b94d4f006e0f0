//go:build full

package clickhouse

import (
	"bufio"
	"bytes"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream/value"
)

// sample is a column of a type that Debian's server is too old for, encoded by ClickHouse's own library.
type sample struct {
	declared string
	column   proto.ColInput
	want     string
}

func samples() []sample {
	labels := new(proto.ColStr).LowCardinality().Array()
	labels.Append([]string{"a", "b", "a"})
	labels.Append(nil)
	pairs := proto.NewMap[string, int64](new(proto.ColStr), new(proto.ColInt64))
	pairs.AppendKV([]proto.KV[string, int64]{{Key: "k", Value: 1}, {Key: "k", Value: 2}})
	all := proto.UInt128{Low: math.MaxUint64, High: math.MaxUint64}
	stamps := func(ticks proto.DateTime64) proto.ColInput { return &proto.ColInt64{int64(ticks)} }
	return []sample{
		{"Bool", &proto.ColBool{true, false}, "Boolean: true, false"},
		{"Int128", &proto.ColInt128{proto.Int128FromInt(-5)}, "Decimal(39, 0): -5"},
		{"UInt128", &proto.ColUInt128{all}, "Decimal(39, 0): 340282366920938463463374607431768211455"},
		{"Int256", &proto.ColInt256{proto.Int256FromInt(-5)}, "Decimal(78, 0): -5"},
		{"UInt256", &proto.ColUInt256{{Low: all, High: all}}, "Decimal(78, 0): 115792089237316195423570985008687907853269984665640564039457584007913129639935"},
		{"Decimal(76, 3)", &proto.ColDecimal256{proto.Decimal256(proto.Int256FromInt(-1500))}, "Decimal(76, 3): -1.500"},
		{"BFloat16", &proto.ColUInt16{0x3FC0}, "Float32: 1.5"},
		{"Date32", &proto.ColDate32{-25567}, "Date: 1900-01-01"},
		{"DateTime64(9, 'Asia/Tokyo')", stamps(1), "Datetime(ns, UTC): 1970-01-01 00:00:00.000000001+00:00"},
		{"DateTime64(1)", stamps(-1), "Datetime(ms, UTC): 1969-12-31 23:59:59.900+00:00"},
		{"DateTime64(8)", stamps(1041379199999999999), "Datetime(ns, UTC): 2299-12-31 23:59:59.999999990+00:00"},
		{"IPv4", &proto.ColIPv4{proto.ToIPv4(netip.MustParseAddr("10.1.2.3"))}, `String: "10.1.2.3"`},
		{"IPv6", &proto.ColIPv6{proto.ToIPv6(netip.MustParseAddr("2001:db8::1"))}, `String: "2001:db8::1"`},
		{"SimpleAggregateFunction(sum, Int64)", &proto.ColInt64{7}, "Int64: 7"},
		{"Array(LowCardinality(String))", labels, `List(String): ["a", "b", "a"], []`},
		{"Map(String, Int64)", pairs, `Map(String, Int64): {"k": 1, "k": 2}`},
		{"Tuple(`a, b` Int8, c Bool)", proto.ColTuple{&proto.ColInt8{1}, &proto.ColBool{true}}, `Struct(a, b: Int8, c: Boolean): {"a, b": 1, "c": true}`},
		{"Variant(Int8, String)", variants{}, `Struct(Int8: Int8, String: String): {"String": "1"}, NULL, {"Int8": 1}`},
	}
}

// variants is written by hand, since the library has no such column.
type variants struct{ proto.ColInt8 }

func (variants) Rows() int                    { return 3 }
func (variants) EncodeState(b *proto.Buffer)  { b.PutUInt64(0) }
func (variants) EncodeColumn(b *proto.Buffer) { b.PutRaw([]byte{1, nullMember, 0, 1, 1, '1'}) }

func (s sample) block(tb testing.TB) []byte {
	tb.Helper()
	var out proto.Buffer
	out.PutInt(1)
	out.PutInt(s.column.Rows())
	out.PutString("c")
	out.PutString(s.declared)
	if column, ok := s.column.(proto.Preparable); ok {
		if err := column.Prepare(); err != nil {
			tb.Fatal(err)
		}
	}
	if column, ok := s.column.(proto.StateEncoder); ok {
		column.EncodeState(&out)
	}
	s.column.EncodeColumn(&out)
	return out.Buf
}

func decoded(t *testing.T, data []byte) (string, error) {
	b := &block{decoder: decoder{env: connectortest.Env(t)}}
	defer b.release()
	if err := b.decode(bufio.NewReader(bytes.NewReader(data))); err != nil || len(b.parts) == 0 {
		return "", err
	}
	var shown []string
	for row := range b.rows {
		v, _ := value.NextNested(b.parts[0].appendNested(nil, row))
		shown = append(shown, string(value.AppendShown(nil, &v)))
	}
	return b.parts[0].Type.String() + ": " + strings.Join(shown, ", "), nil
}

func TestNewerTypes(t *testing.T) {
	for _, s := range samples() {
		data := s.block(t)
		if got, err := decoded(t, data); err != nil || got != s.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", s.declared, got, err, s.want)
		}
		for length := range data {
			if got, err := decoded(t, data[:length]); err == nil {
				t.Errorf("%s, cut to %d bytes: got %s", s.declared, length, got)
			}
		}
	}
	for _, declared := range []string{"JSON(max_dynamic_paths=8)", "Dynamic", "Map(String, Array(Dynamic))", "Point", "Tuple()", "Nullable(IntervalDay)"} {
		if p := parseType(declared); p.layout != unknown || p.Type.Kind != value.Text {
			t.Errorf("%s is not left to the server to write as text", declared)
		}
	}
}

func FuzzBlock(f *testing.F) {
	for _, s := range samples() {
		f.Add(s.block(f))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if shown, err := decoded(t, data); err == nil && shown == "" && data[0]&0x7F != 0 {
			t.Error("a block with columns was read as having none")
		}
	})
}

// The stub stands for a proxy and for a newer server, which end a body in ways that Debian's does not.
func TestBodyThatEndsBadly(t *testing.T) {
	rows := sample{declared: "Int64", column: &proto.ColInt64{1, 2}}.block(t)
	settings := new(proto.ColStr)
	settings.Append("readonly=1")
	const message = "Code: 241. DB::Exception: Memory limit exceeded\n"
	for name, c := range map[string]struct {
		body   []byte
		broken bool
		want   string
	}{
		"whole":                {rows, false, ""},
		"cut between blocks":   {rows, true, "connection was lost"},
		"cut in a block":       {slices.Concat(rows, rows[:len(rows)-8]), false, "connection was lost"},
		"exception":            {slices.Concat(rows, []byte(message)), false, "Memory limit"},
		"tagged exception":     {slices.Concat(rows, []byte("\r\n__exception__\r\ntag\r\n"+message+"49 tag\r\n__exception__\r\n")), true, "Memory limit"},
		"exception and no row": {[]byte(message), false, "Memory limit"},
	} {
		t.Run(name, func(t *testing.T) {
			stub := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if statement, _ := io.ReadAll(r.Body); string(statement) != "SELECT c" {
					if strings.Contains(string(statement), "system.settings") {
						_, _ = w.Write(sample{declared: "String", column: settings}.block(t))
					}
					return
				}
				_, _ = w.Write(c.body)
				if _ = http.NewResponseController(w).Flush(); c.broken {
					panic(http.ErrAbortHandler)
				}
			}))
			stub.Config.ErrorLog = log.New(io.Discard, "", 0)
			stub.StartTLS()
			defer stub.Close()
			uri := "clickhouse://" + stub.Listener.Addr().String() + "?protocol=https&row_security=on"
			if c.want != "" {
				fails(t, uri+"&skip_verify=true", "SELECT c", c.want)
				return
			}
			shows(t, uri+"&skip_verify=true", "SELECT c", "Int64: 1, 2")
			fails(t, uri, "SELECT c", "skip_verify=true")
		})
	}
}
