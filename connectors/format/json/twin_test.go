package json

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func decoder(text []byte) *json.Decoder {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	return d
}

// twin reads the records with encoding/json.
func twin(text []byte) (records []map[string]any, err error) {
	d := decoder(text)
	if bytes.HasPrefix(text[skipSpace(text, 0):], []byte("[")) {
		if !json.Valid(text) {
			return nil, errors.New("not one array")
		}
		err = d.Decode(&records)
	}
	for err == nil {
		var record map[string]any
		if err = d.Decode(&record); err == nil {
			records = append(records, record)
		}
	}
	for _, record := range records {
		if record == nil {
			return nil, errors.New("a record is null")
		}
		maps.DeleteFunc(record, func(_ string, v any) bool { return v == nil })
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return records, err
}

// ours reads the records, without their NULLs.
func ours(t *testing.T, text []byte, chunkBytes int) (records []map[string]value.Value, names []string, err error) {
	table, err := open(t.Context(), connectortest.Bytes(text), &connectors.FileOptions{}, connectortest.Env(t), "ndjson", chunkBytes)
	if err != nil {
		return nil, nil, err
	}
	for _, field := range table.Info().Fields {
		names = append(names, field.Name)
	}
	req := connectortest.Request(table)
	err = table.Read(t.Context(), req, func(b *stream.Batch) error {
		defer b.Release()
		for row := range b.Rows {
			record := map[string]value.Value{}
			for i, column := range b.Columns {
				var v value.Value
				vector := stream.View(&req.Columns[i].Type, column)
				if vector.Load(&v, row); v.Kind != value.Null {
					v.Bytes = bytes.Clone(v.Bytes)
					record[names[i]] = v
				}
			}
			records = append(records, record)
		}
		return nil
	})
	return records, names, err
}

func same(v value.Value, want any) bool {
	text := value.AppendJSON(nil, &v)
	if _, isString := want.(string); !isString && v.Kind == value.Text { // from a mixed column
		text = v.Bytes
	}
	var got any
	return decoder(text).Decode(&got) == nil && reflect.DeepEqual(got, want)
}

// agree fails unless the two readers give the same records, or both refuse the text.
func agree(t *testing.T, text []byte, chunkBytes int) {
	t.Helper()
	got, _, err := ours(t, text, chunkBytes)
	var refusal *stream.ConnectorError
	if err != nil && !errors.As(err, &refusal) {
		t.Fatalf("%q: %v is no ConnectorError", text, err)
	}
	// These are where the two differ on purpose.
	if !utf8.Valid(text) || bytes.ContainsAny(text, "\x00\uFEFFNI") || regexp.MustCompile(`[eE][-+]?\d{5}`).Match(text) {
		return
	}
	for _, stricter := range []string{"twice in one object", "surrogate", "nested more", "is empty"} {
		if err != nil && strings.Contains(err.Error(), stricter) {
			return
		}
	}
	want, twinErr := twin(text)
	if (err == nil) != (twinErr == nil) || err == nil && len(got) != len(want) {
		t.Fatalf("%q: got %d records and %v, want %d and %v", text, len(got), err, len(want), twinErr)
	}
	for i := 0; i < len(got) && err == nil; i++ {
		if !maps.EqualFunc(got[i], want[i], same) {
			t.Fatalf("%q: record %d is %v, want %v", text, i, got[i], want[i])
		}
	}
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) space() string { return g.pick("", "", "", "", "", " ", "\n", "\r\n\t") }

func (g generator) value(kind, depth int) string {
	if g.IntN(20) == 0 {
		kind = g.IntN(6)
	}
	var parts []string
	switch {
	case kind == 0:
		return g.pick("0", "-0", "12", "1.50", "-3e-2", "1E+3", "123456789012345678901234567890", "null")
	case kind == 1:
		return g.pick("true", "false", "null")
	case kind == 3 && depth < 3:
		for range g.IntN(4) {
			parts = append(parts, g.space()+g.value(g.IntN(5), depth+1)+g.space())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case kind == 4 && depth < 3:
		for i, key := range []string{"a", `b\"`, "é", "}{", ""} {
			if g.IntN(5) > 0 {
				parts = append(parts, fmt.Sprintf(`%s"%s":%s%s`, g.space(), key, g.space(), g.value(i, depth+1)))
			}
		}
		if g.IntN(4) == 0 {
			g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		}
		return "{" + strings.Join(parts, ",") + g.space() + "}"
	}
	for range g.IntN(5) {
		parts = append(parts, g.pick("plain words", "12", `\\`, `\"`, `\n`, `\/`, `\u0000`, `\ud83d\ude00`, "Łódź", "},{", "]", "2024-01-02"))
	}
	return `"` + strings.Join(parts, "") + `"`
}

func (g generator) document(rows int) []byte {
	var records []string
	for len(records) < rows {
		if record := g.value(4, 0); record[0] == '{' {
			records = append(records, record)
		}
	}
	if g.IntN(2) == 0 {
		return []byte("[" + strings.Join(records, ","+g.space()) + "]")
	}
	return []byte(strings.Join(records, g.pick("\n", "\r\n", "", " ")))
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	for range 60 {
		text := g.document(1 + g.IntN(20))
		agree(t, text, 1+g.IntN(400))
		_, whole, err := ours(t, text, len(text)+1)
		if _, names, _ := ours(t, text, 16); err != nil || !reflect.DeepEqual(names, whole) {
			t.Fatalf("%q: %v; the columns are %q or %q", text, err, names, whole)
		}
	}
}

func TestCutAndChangedAtEveryOffset(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 3 {
		text := g.document(2)
		for at := range text {
			agree(t, text[:at], 50)
			changed := bytes.Clone(text)
			changed[at] = g.pick(`"`, `\`, "{", "}", "[", "]", ",", "\n", "0", "e", "\xFF")[0]
			agree(t, changed, 50)
		}
	}
}

func FuzzRead(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	for range 8 {
		f.Add(g.document(2), uint8(g.IntN(256)))
	}
	f.Fuzz(func(t *testing.T, text []byte, chunkBytes uint8) {
		if len(text) < 1<<16 {
			agree(t, text, int(chunkBytes)+1)
		}
	})
}
