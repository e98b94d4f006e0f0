package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// randomSnappy returns a block with every kind of element, which no one encoder writes.
func randomSnappy(rng *rand.Rand) []byte {
	var body []byte
	size := 0
	for range 1 + rng.IntN(300) {
		length := 1 + rng.IntN(64>>rng.IntN(4))
		back := 1 + rng.IntN(max(1, min(size, 2047>>rng.IntN(11))))
		switch kind := rng.IntN(10); {
		case size == 0 || kind < 4:
			if length > 60 {
				length += rng.IntN(500)
				body = binary.LittleEndian.AppendUint16(append(body, 61<<2), uint16(length-1))
			} else {
				body = append(body, byte(length-1)<<2)
			}
			for range length {
				body = append(body, byte(rng.Uint32()))
			}
		case kind < 7:
			length = 4 + length%8
			body = append(body, byte(back>>8<<5|(length-4)<<2|1), byte(back))
		case kind < 9:
			body = binary.LittleEndian.AppendUint16(append(body, byte(length-1)<<2|2), uint16(back))
		default:
			body = binary.LittleEndian.AppendUint32(append(body, byte(length-1)<<2|3), uint32(back))
		}
		size += length
	}
	return append(binary.AppendUvarint(nil, uint64(size)), body...)
}

// checkSnappy compares with the library, and reports whether the block is valid.
func checkSnappy(t *testing.T, block []byte) bool {
	t.Helper()
	size, err := snappy.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return false
	}
	const guard = 128
	fence := bytes.Repeat([]byte{0xA5}, guard)
	buffer := bytes.Repeat([]byte{0xA5}, size+2*guard)
	got := buffer[guard : guard+size : guard+size]
	err = expandSnappy(got, block)
	if !bytes.HasPrefix(buffer, fence) || !bytes.HasSuffix(buffer, fence) {
		t.Fatal("wrote outside the output")
	}
	// The lenient decoder also takes the extensions of S2, and is the one used without assembly.
	_, strict := snappy.DecodeStrict(nil, block)
	want, lenient := snappy.Decode(nil, block)
	if err != nil && strict == nil || err == nil && (lenient != nil || !bytes.Equal(got, want)) {
		t.Fatalf("got %v, and the library %v, for %x", err, strict, block)
	}
	return err == nil
}

func TestSnappyAgreesWithTheLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for trial := range 500 {
		block := randomSnappy(rng)
		if !checkSnappy(t, block) {
			t.Fatalf("trial %d: a valid block was refused", trial)
		}
		checkSnappy(t, block[:rng.IntN(len(block))])
		for range 4 {
			block[rng.IntN(len(block))] = byte(rng.Uint32() >> rng.IntN(40))
			checkSnappy(t, block)
		}
	}
	if !checkSnappy(t, snappy.Encode(nil, prices())) {
		t.Fatal("a long block was refused")
	}
}

func FuzzSnappy(f *testing.F) {
	rng := rand.New(rand.NewPCG(6, 6))
	for range 8 {
		f.Add(randomSnappy(rng))
	}
	f.Fuzz(func(t *testing.T, block []byte) { checkSnappy(t, block) })
}

// prices is a page of numbers whose high bytes are zero.
func prices() (page []byte) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 100_000 {
		page = binary.LittleEndian.AppendUint64(page, rng.Uint64N(500_000))
	}
	return page
}

func BenchmarkSnappy(b *testing.B) {
	page := prices()
	block := snappy.Encode(nil, page)
	for name, decode := range map[string]func(dst, src []byte) error{
		"own":     expandSnappy,
		"library": func(dst, src []byte) error { _, err := snappy.Decode(dst, src); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				if err := decode(page, block); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
