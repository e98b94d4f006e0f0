package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/linkedin/goavro/v2"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

const marker = "0123456789abcdef"

func read(t *testing.T, data []byte) (connectors.Info, [][]string, error) {
	t.Helper()
	env := connectortest.Env(t)
	env.BatchRows, env.Budget.Limit = 4, 64*stream.MiB
	var info connectors.Info
	var rows [][]string
	table, err := Open(t.Context(), connectortest.Bytes(data), &connectors.FileOptions{}, env)
	if err == nil {
		info = table.Info()
		rows, err = connectortest.Rows(t.Context(), table, connectortest.Request(table))
	}
	if refusal := (*stream.ConnectorError)(nil); err != nil && !errors.As(err, &refusal) {
		t.Fatalf("%v is no ConnectorError", err)
	}
	return info, rows, err
}

func fixtures(tb testing.TB, pattern string) map[string][]byte {
	files := map[string][]byte{}
	paths, _ := filepath.Glob("testdata/" + pattern + ".avro")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		files[filepath.Base(path)] = data
	}
	if len(files) == 0 {
		tb.Fatalf("no fixture is named %s", pattern)
	}
	return files
}

func TestCodecsWholeCutAndFlipped(t *testing.T) {
	var want [][]string
	for i := range 6 {
		want = append(want, []string{strconv.Itoa(i), [...]string{"NULL", strconv.Quote(strings.Repeat("row ", 6))}[i%2]})
	}
	for name, data := range fixtures(t, "codec-*") {
		if _, rows, err := read(t, data); err != nil || !reflect.DeepEqual(rows, want) {
			t.Fatalf("%s: got %v and %v", name, rows, err)
		}
		sync := data[len(data)-len(marker):]
		body := bytes.Index(data, sync)
		checked := strings.Contains("codec-snappy.avro codec-bzip2.avro codec-xz.avro", name)
		for at := range data {
			if _, _, err := read(t, data[:at]); (err == nil) != bytes.HasSuffix(data[:at], sync) {
				t.Errorf("%s cut at %d: %v", name, at, err)
			}
			flipped := bytes.Clone(data)
			flipped[at] ^= 1 << (at % 8)
			if _, rows, err := read(t, flipped); checked && at >= body && err == nil && !reflect.DeepEqual(rows, want) {
				t.Errorf("%s flipped at %d: got %v", name, at, rows)
			}
		}
	}
}

func TestTypes(t *testing.T) {
	info, rows, err := read(t, fixtures(t, "types")["types.avro"])
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for i, field := range info.Fields {
		fmt.Fprintf(&got, "%s %s %s\n", field.Name, &field.Type, rows[0][i])
	}
	if want, err := os.ReadFile("testdata/types.txt"); err != nil || got.String() != string(want) {
		t.Errorf("%v; got\n%s", err, &got)
	}
}

func long(n int64) string { return string(binary.AppendVarint(nil, n)) }

func sizedText(s string) string { return long(int64(len(s))) + s }

func craft(schema, codec string, rows int64, block string) []byte {
	return []byte(Magic + long(2) + sizedText("avro.schema") + sizedText(schema) + sizedText("avro.codec") + sizedText(codec) +
		long(0) + marker + long(rows) + block + marker)
}

func TestRefusals(t *testing.T) {
	const chain = `{"type":"record","name":"r","fields":[{"name":"r","type":"r"}]}`
	for want, data := range map[string][]byte{
		"does not start as":         []byte("id,name\n"),
		"not an Avro codec":         craft(`"int"`, "lzo", 1, sizedText("\x02")),
		"is not defined":            craft(`"integer"`, "null", 1, sizedText("\x02")),
		"--memory-limit":            craft(`"int"`, "null", 1, long(1<<35)),
		"more than the rows":        craft(`"int"`, "null", 1, sizedText("\x02\x02")),
		"in row 2":                  craft(`"int"`, "null", 2, sizedText("\x02")),
		"impossible number of rows": craft(`"null"`, "null", 1<<50, sizedText("")),
		"does not allow":            craft(`"int"`, "null", 1, sizedText(long(1<<31))),
		"not UTF-8":                 craft(`"string"`, "null", 1, sizedText(sizedText("\xFF"))),
		"decimal that does not fit": craft(`{"type":"bytes","logicalType":"decimal","precision":4}`, "null", 1, sizedText(sizedText("\x00\x80\x00\x00\x00\x00\x00\x00\x00"))),
		"nested more than":          craft(chain, "null", 1, sizedText("")),
		"a row is larger":           craft(`{"type":"array","items":{"type":"fixed","name":"f","size":0}}`, "null", 1, sizedText(long(1<<50))),
	} {
		if _, _, err := read(t, data); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRunsThatStateTheirSize(t *testing.T) {
	items := long(-2) + sizedText(long(1)+long(2)) + long(1) + long(3) + long(0)
	if _, rows, err := read(t, craft(`{"type":"array","items":"int"}`, "null", 1, sizedText(items))); err != nil || fmt.Sprint(rows) != "[[[1, 2, 3]]]" {
		t.Errorf("got %v and %v", rows, err)
	}
}

func TestAgreesWithGoavro(t *testing.T) {
	const schema = `{"type":"record","name":"r","fields":[{"name":"i","type":"int"},{"name":"l","type":["long","null"]},
		{"name":"s","type":"string"},{"name":"b","type":"boolean"},{"name":"a","type":{"type":"array","items":"long"}}]}`
	random := rand.New(rand.NewPCG(1, 2))
	for _, codec := range []string{"null", "deflate", "snappy"} {
		var file bytes.Buffer
		w, err := goavro.NewOCFWriter(goavro.OCFConfig{W: &file, Schema: schema, CompressionName: codec})
		if err != nil {
			t.Fatal(err)
		}
		var want [][]string
		for range 10 {
			var block []map[string]any
			for range 1 + random.IntN(200) {
				i, l, s := int32(random.Uint32()), int64(random.Uint64())>>random.IntN(64), strings.Repeat("é", random.IntN(900))
				row := map[string]any{"i": i, "l": goavro.Union("long", l), "s": s, "b": i > 0, "a": []int64{l, -l}}
				shown := []string{fmt.Sprint(i), fmt.Sprint(l), strconv.Quote(s), fmt.Sprint(i > 0), fmt.Sprintf("[%d, %d]", l, -l)}
				if random.IntN(3) == 0 {
					row["l"], shown[1] = nil, "NULL"
				}
				block, want = append(block, row), append(want, shown)
			}
			if err := w.Append(block); err != nil {
				t.Fatal(err)
			}
		}
		if _, rows, err := read(t, file.Bytes()); err != nil || !reflect.DeepEqual(rows, want) {
			t.Errorf("%s: %v, or other rows than were written", codec, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range fixtures(f, "*") {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { _, _, _ = read(t, data) })
}
