package value

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestTimestampsAreWrittenAsTheLibraryDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		v := Value{Kind: Timestamp, Unit: Unit(r.IntN(4)), Int: int64(r.Uint64()) >> (10 + r.IntN(40)), Aux: r.Int32N(1e9)}
		layout := "2006-01-02 15:04:05.000000000"[:len(time.DateTime)+1+3*max(1, int(v.Unit))]
		if got, want := string(AppendText(nil, &v)), time.Unix(v.Int, int64(v.Aux)).UTC().Format(layout); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestFloatsAreWrittenAsTheirShortestDigitsAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		f := float64(r.Int64()>>r.IntN(63)|1) * math.Pow10(r.IntN(40)-22) * float64(1-2*r.IntN(2))
		f = math.Nextafter(f, f*float64(r.IntN(3)))
		if got, want := string(appendFloat(nil, f, 0)), string(appendFloatStyle(nil, Shortest(f))); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
