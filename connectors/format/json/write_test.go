package json

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream/value"
)

func TestARepeatedValueIsWrittenAsItIsAlone(t *testing.T) {
	values := []value.Value{{}, {Kind: value.Int, Int: 1}, {Kind: value.Int, Int: 2}, {Kind: value.Text, Bytes: []byte(`"`)}, {Kind: value.Text}}
	r, row := rand.New(rand.NewPCG(1, 1)), make([]value.Value, 500)
	var want []string
	for i := range row {
		row[i] = values[r.IntN(len(values))]
		want = append(want, `"":`+string(value.AppendJSON(nil, &row[i])))
	}
	if got := string(newWriter(nil, make([]value.Field, len(row)), false).appendRecord(nil, row, false)); got != "{"+strings.Join(want, ",")+"}\n" {
		t.Errorf("got %.200q", got)
	}
}
