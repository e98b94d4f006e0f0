package csv

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestFilesHoldNoFormula(t *testing.T) {
	write := func(start stream.NewWriter) string {
		var out strings.Builder
		w, err := start(&out, []value.Field{{Name: "=n"}})
		for _, text := range []string{"=1+1", "+A1", "-1+2", "@x", "\t=1", `=f("a",1)`, "-5", "-1e3", "+5", "-", "a=b"} {
			err = errors.Join(err, w.Write([]value.Value{{Kind: value.Text, Bytes: []byte(text)}}))
		}
		err = errors.Join(err, w.Write([]value.Value{{Kind: value.Number, Bytes: []byte("-1.5")}}), w.Write([]value.Value{value.OfFloat(-2)}), w.Close())
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(out.String(), "\n", " ")
	}
	const want = "'=n '=1+1 '+A1 '-1+2 '@x '\t=1 \"'=f(\"\"a\"\",1)\" -5 -1e3 +5 - a=b -1.5 -2.0 "
	if got := write(NewFileWriter); got != want {
		t.Errorf("a file has %q, want %q", got, want)
	}
	if got := write(NewWriter); got != strings.ReplaceAll(want, "'", "") {
		t.Errorf("a stream has %q", got)
	}
}

func TestARepeatedValueIsWrittenAsItIsAlone(t *testing.T) {
	values := []value.Value{
		{}, {Kind: value.Int, Int: 1}, {Kind: value.Bool, Int: 1}, {Kind: value.Decimal, Int: 1, Aux: 1}, {Kind: value.Decimal, Int: 1, Aux: 2},
		{Kind: value.Text}, {Kind: value.Text, Bytes: []byte(`="a"`)}, {Kind: value.Binary, Bytes: []byte(`="a"`)},
		{Kind: value.Timestamp}, {Kind: value.Timestamp, Unit: value.Nano}, {Kind: value.Timestamp, Flags: value.Zoned},
	}
	r, w := rand.New(rand.NewPCG(1, 1)), &writer{guarded: true}
	var row []value.Value
	var want []string
	for range 2000 {
		row = append(row, values[r.IntN(len(values))])
		want = append(want, strings.TrimSuffix(string(w.appendLine(nil, row[len(row)-1:])), "\n"))
	}
	if got := string(w.appendLine([]byte("earlier\n"), row)); got != "earlier\n"+strings.Join(want, ",")+"\n" {
		t.Errorf("got %.200q", got)
	}
}
