package strptime

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestFixedLayoutAgreesWithTheItems(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for source, layout := range map[string]string{
		"%d/%m/%Y %H:%M:%S": "02/01/2006 15:04:05", "%Y%m%d": "20060102", "%FT%R": "2006-01-02T15:04", "%Y 1%j": "", "%Y %j": "2006 002",
	} {
		f, err := Compile(source)
		if err != nil || (f.padded == nil) != (layout == "") {
			t.Fatalf("%s: fixedLayout %v, error %v", source, f.padded, err)
		}
		for i := 0; i < 5000 && layout != ""; i++ {
			text := time.Unix(rng.Int64N(1<<33), 0).UTC().AppendFormat(nil, layout)
			for range rng.IntN(3) {
				text[rng.IntN(len(text))] = "0123456789 /:-T"[rng.IntN(15)]
			}
			got, gotOK := f.Parse(text)
			if want, wantOK := f.parseItems(text); gotOK != wantOK || gotOK && got != want {
				t.Fatalf("%s on %q: got %d, %v, want %d, %v", source, text, got, gotOK, want, wantOK)
			}
		}
	}
}
