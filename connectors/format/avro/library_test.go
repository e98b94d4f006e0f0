package avro

import (
	"bytes"
	"compress/flate"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/linkedin/goavro/v2"

	"github.com/rowdiff/rowdiff/stream"
)

// These tests show why each part of reading is not left to goavro. If one fails
// because the library has changed, that part can go.

func readByLibrary(data []byte) (rows []any, err error) {
	r, err := goavro.NewOCFReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for r.Scan() {
		if row, err := r.Read(); err == nil {
			rows = append(rows, row)
		}
	}
	return rows, r.Err()
}

func oneValue(schema, stored string) []byte { return craft(schema, "null", 1, sizedText(stored)) }

func TestWhatTheLibraryReadsWrongly(t *testing.T) {
	const (
		chain  = `{"type":"record","name":"r","fields":[{"name":"r","type":["null","r"]}]}`
		counts = `{"type":"map","values":"int"}`
	)
	field := func(name string) string {
		return `{"type":"record","name":"r","fields":[{"name":"` + name + `","type":"int"}]}`
	}
	files, tooLong := fixtures(t, "codec-*"), strings.Repeat("\x80", 9)+"\x02"
	for name, c := range map[string]struct {
		data          []byte
		library, here string
	}{
		"a file cut in a block's count": {append(oneValue(`"int"`, long(1)), 0x80), "[1] <nil>", "cut short"},
		"an empty block":                {craft(`"int"`, "null", 0, sizedText("")), "not greater than 0", "[] <nil>"},
		"zstandard":                     {files["codec-zstandard.avro"], "unrecognized compression", "]] <nil>"},
		"bzip2":                         {files["codec-bzip2.avro"], "unrecognized compression", "]] <nil>"},
		"xz":                            {files["codec-xz.avro"], "unrecognized compression", "]] <nil>"},
		"a name with a space":           {oneValue(field("a b"), long(1)), "valid name", "[[1]] <nil>"},
		"a name with a dot":             {oneValue(field("a.b"), long(1)), "[map[b:1]]", "[[1]] <nil>"},
		"a symbol with a space":         {oneValue(`{"type":"enum","name":"e","symbols":["a b"]}`, long(0)), "symbol 1 ought", `[["a b"]]`},
		"a fixed of no bytes":           {oneValue(`{"type":"array","items":{"type":"fixed","name":"f","size":0}}`, long(1)+long(0)), "greater than zero", "]] <nil>"},
		"a local timestamp":             {oneValue(`{"type":"long","logicalType":"local-timestamp-millis"}`, long(1)), "[1] <nil>", "00:00:00.001"},
		"a time of 2^61 microseconds":   {oneValue(`{"type":"long","logicalType":"time-micros"}`, long(1<<61)), "[0s] <nil>", "does not allow"},
		"an int of 33 bits":             {oneValue(`"int"`, long(1<<32+5)), "[5] <nil>", "does not allow"},
		"a long of 65 bits":             {oneValue(`"long"`, tooLong), "[0] <nil>", "does not allow"},
		"a length of 65 bits":           {oneValue(`"string"`, tooLong), "[] <nil>", "does not allow"},
		"text that is not UTF-8":        {oneValue(`"string"`, sizedText("\xFF")), "[\xFF] <nil>", "not UTF-8"},
		"a map that repeats a key":      {oneValue(counts, long(2)+sizedText("a")+long(1)+sizedText("a")+long(2)+long(0)), "duplicate key", `{"a": 1, "a": 2}`},
		"records 5000 deep":             {oneValue(chain, strings.Repeat(long(1), 5000)+long(0)), "]] <nil>", "nested more than"},
	} {
		if got := fmt.Sprintln(readByLibrary(c.data)); !strings.Contains(got, c.library) {
			t.Errorf("%s: the library gives %.200s, want %s", name, got, c.library)
		}
		if _, rows, err := read(t, c.data); !strings.Contains(fmt.Sprintln(rows, err), c.here) {
			t.Errorf("%s: got %v and %v, want %s", name, rows, err, c.here)
		}
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestWhatTheLibraryAllocatesWithoutLimit(t *testing.T) {
	const size, items = 64 * stream.MiB, 200_000
	var zeros bytes.Buffer
	deflate, _ := flate.NewWriter(&zeros, flate.BestSpeed)
	if _, err := deflate.Write(make([]byte, size)); err != nil || deflate.Close() != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"a header's claimed size":   []byte(Magic + long(1) + long(size)),
		"a block's claimed size":    craft(`"int"`, "null", 1, long(size)),
		"a block's inflated size":   craft(`"int"`, "deflate", 1, sizedText(zeros.String())),
		"a snappy block's size":     craft(`"int"`, "snappy", 1, sizedText("\x80\x80\x80\x20sum.")),
		"an array's claimed length": oneValue(`{"type":"array","items":"int"}`, long(size/16)),
		"a map's claimed length":    oneValue(`{"type":"map","values":"int"}`, long(size/32)),
		"a valid array of unions":   oneValue(`{"type":"array","items":["null","int"]}`, long(items)+strings.Repeat(long(1), 2*items)+long(0)),
	} {
		library, here := allocatedBy(func() { _, _ = readByLibrary(data) }), allocatedBy(func() { _, _, _ = read(t, data) })
		if library < size || here > size/2 {
			t.Errorf("%s: the library allocates %d bytes, and the reader %d", name, library, here)
		}
	}
}
