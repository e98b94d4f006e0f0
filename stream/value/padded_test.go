package value

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestPaddedDatesAgreeWithTheGeneralParser(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 20000 {
		text := time.Unix(rng.Int64N(1<<37)-1<<35, 0).UTC().AppendFormat(nil, time.DateOnly)
		for range rng.IntN(3) {
			text[rng.IntN(len(text))] = "0123456789-/: T"[rng.IntN(15)]
		}
		seconds, _, spelling := ParseISO(text)
		if want, _, wantSpelling := parseISO(text); seconds != want || spelling != wantSpelling {
			t.Fatalf("%q: got %d, %v, want %d, %v", text, seconds, spelling, want, wantSpelling)
		}
	}
}
