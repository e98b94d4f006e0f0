package csv

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func randomBytes(random *rand.Rand, from string, size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = from[random.IntN(len(from))]
	}
	return b
}

// checkScan compares scan, called on a few blocks at a time, with scanPlain.
func checkScan(t *testing.T, text []byte, quoted bool, step int) {
	t.Helper()
	d := &dialect{separator: ',', lineEnd: '\n', quote: '"', quoted: quoted}
	blocks := (len(text) + blockSize - 1) / blockSize
	// What lies past the end must not be marked.
	data := slices.Concat(text, bytes.Repeat([]byte("\",\n\xFF"), blockSize))[:len(text)]
	fast, plain := scanner{dialect: d}, scanner{dialect: d}
	got, want := make([]marks, blocks), make([]marks, blocks)
	plain.scanPlain(data, 0, want)
	for first := 0; first < blocks; first += step {
		fast.scan(data, first, got[first:min(blocks, first+step)])
	}
	same := func(a, b marks) bool { return a.ends == b.ends && a.lineEnds == b.lineEnds && a.high == b.high }
	if !slices.EqualFunc(got, want, same) || fast.inside != plain.inside {
		t.Fatalf("%q is marked %x, want %x", text, got, want)
	}
}

func TestScanAgreesWithScanPlain(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 1))
	for i := range 6000 {
		from := "\",\n\r\xC3" + strings.Repeat(`"`, random.IntN(4)) + strings.Repeat("a", random.IntN(1<<(i%8)))
		checkScan(t, randomBytes(random, from, random.IntN(5*blockSize)), i%7 > 0, 1+random.IntN(4))
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{`a,"b""c",5" disk`, `"a"b"c,"` + "\n", `,"""",`} {
		f.Add([]byte(strings.Repeat("a", blockSize-3)+","+seed), true)
	}
	f.Fuzz(func(t *testing.T, text []byte, quoted bool) { checkScan(t, text, quoted, 1) })
}

func TestClassifyAgreesWithItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 2))
	for range 1000 {
		special := randomBytes(random, ",;\t\n\r\"'\x00\x01\x7F\x80\xAC\xFF", 3)
		blocks := random.IntN(5)
		data := randomBytes(random, string(special)+"\x00\x01-\x7F\x80\xAC\xFF", blocks*blockSize)
		got, portable, want := make([]marks, blocks), make([]marks, blocks), make([]marks, blocks)
		classify(data, special[0], special[1], special[2], got)
		classifyPortable(data, special[0], special[1], special[2], portable)
		for at, c := range data {
			m := &want[at/blockSize]
			for mask, set := range map[*uint64]bool{&m.ends: c == special[0], &m.lineEnds: c == special[1], &m.quotes: c == special[2], &m.high: c >= 0x80} {
				if set {
					*mask |= 1 << (at % blockSize)
				}
			}
		}
		if !slices.Equal(got, want) || !slices.Equal(portable, want) {
			t.Fatalf("%q with %q is marked %x and portably %x, want %x", data, special, got, portable, want)
		}
	}
}

func TestListEndsAgreesWithItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 3))
	for range 2000 {
		marked, want := make([]marks, random.IntN(6)), []int32{-1}
		for i := range marked {
			marked[i].ends = ^uint64(0)
			for range random.IntN(8) {
				marked[i].ends &= random.Uint64()
			}
			for ends := marked[i].ends; ends != 0; ends &= ends - 1 {
				want = append(want, int32(i*blockSize+bits.TrailingZeros64(ends)))
			}
		}
		for _, list := range []func([]marks, []int32){listEnds, listEndsPortable} {
			room := len(want) + spareEnds
			out := slices.Repeat([]int32{-7}, room+blockSize)
			if list(marked, out[:room]); !slices.Equal(out[:len(want)], want) || slices.Max(out[room:]) != -7 {
				t.Fatalf("got %v, want %v and at most %d more", out, want, spareEnds)
			}
		}
	}
}

func TestPlainIntegersAgreesWithClassifyNumber(t *testing.T) {
	random, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 20_000 {
		parts, offsets, want := stream.Parts{Rows: random.IntN(5)}, []int32{0}, true
		for range parts.Rows {
			cell := randomBytes(random, strings.Repeat("0123456789", 9)+"-./:\xB5", 16)[:random.IntN(13)]
			if len(cell) == 0 && random.IntN(4) > 0 {
				parts.Nulls++
			} else {
				want = want && value.ClassifyNumber(cell) == value.SawInteger && cell[0] != '-'
			}
			parts.Values = append(parts.Values, cell...)
			offsets = append(offsets, int32(len(parts.Values)))
		}
		parts.Values = append(parts.Values, randomBytes(random, "0x", stream.Slack)...)[:len(parts.Values)]
		if want = want && parts.Nulls < parts.Rows; want {
			found++
		}
		if plainIntegers(&parts, offsets) != want {
			t.Fatalf("%q cut at %v, with %d NULLs: want %t", parts.Values, offsets, parts.Nulls, want)
		}
	}
	if found < 1000 {
		t.Errorf("only %d columns took the short way", found)
	}
}

func TestShortNumberAgreesWithClassifyNumber(t *testing.T) {
	random, found := rand.New(rand.NewPCG(9, 4)), 0
	for range 100_000 {
		cell := randomBytes(random, "000111599999...-e/: \x00\xB0\xB9", 16)[:random.IntN(11)]
		if got := shortNumber(cell); got != 0 {
			if found++; got != value.ClassifyNumber(cell) {
				t.Fatalf("%q is spelled %b, want %b", cell, got, value.ClassifyNumber(cell))
			}
		}
	}
	if found < 1000 {
		t.Errorf("only %d numbers took the short way", found)
	}
}
