package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

func ways() map[string]func(*Reader) {
	return map[string]func(*Reader){"plain": func(*Reader) {}, "portable": quickPortable, "quickest": quickest()}
}

// content mixes the rows of a table, noise with rare bytes, and repeats from every distance.
func content(random *rand.Rand, size int) []byte {
	data := []byte("id,name\n")
	for len(data) < size {
		switch random.IntN(4) {
		case 0:
			for range random.IntN(200) {
				data = fmt.Appendf(data, "%d,user%x@example.com,%.2f\n", len(data), random.Uint32(), random.Float64())
			}
		case 1:
			for range random.IntN(2000) {
				data = append(data, byte(random.ExpFloat64()*12))
			}
		default:
			for range random.IntN(40) {
				distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
				for range random.IntN(1 << random.IntN(10)) {
					data = append(data, data[len(data)-distance])
				}
				data = append(data, byte(random.Uint32()))
			}
		}
	}
	return data[:size]
}

// gzipped ends a block after every few bytes if pieces is small.
func gzipped(tb testing.TB, data []byte, level, pieces int, header gzip.Header) []byte {
	tb.Helper()
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, level)
	if err != nil {
		tb.Fatal(err)
	}
	w.Header = header
	for piece := range slices.Chunk(data, pieces) {
		_, failed := w.Write(piece)
		err = errors.Join(err, failed, w.Flush())
	}
	if err := errors.Join(err, w.Close()); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

// uneven cuts each read short at random.
type uneven struct {
	io.Reader
	random *rand.Rand
}

func (u uneven) Read(b []byte) (int, error) {
	return u.Reader.Read(b[:min(len(b), 1+u.random.IntN(1<<u.random.IntN(20)))])
}

func TestEveryWayGivesTheContent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, 1, 6, 9} {
		var want, packed []byte
		for _, member := range [][2]int{{3 * windowSize, 1 << 30}, {0, 1}, {3000, 40}, {2 * history, 5000}} {
			data := content(random, member[0])
			want, packed = append(want, data...), append(packed, gzipped(t, data, level, member[1], gzip.Header{})...)
		}
		for name, quick := range ways() {
			for _, source := range []io.Reader{bytes.NewReader(packed), iotest.DataErrReader(uneven{bytes.NewReader(packed), random})} {
				r := NewGzipReader(source)
				r.quick = quick
				var got bytes.Buffer
				if _, err := io.CopyBuffer(struct{ io.Writer }{&got}, uneven{r, random}, make([]byte, 2*windowSize)); err != nil || !bytes.Equal(got.Bytes(), want) {
					t.Fatalf("level %d, %s: got %d of %d bytes, %v", level, name, got.Len(), len(want), err)
				}
				if reached := r.quickBytes > int64(len(want)/2); reached != (name != "plain" && level != gzip.NoCompression) {
					t.Errorf("level %d, %s: %d of %d bytes came the quick way", level, name, r.quickBytes, len(want))
				}
			}
		}
	}
}

// agree checks that every way accepts Deflate data just if the standard library does, with the same output.
func agree(t *testing.T, packed []byte) {
	t.Helper()
	want, refusal := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	var first string
	for name, quick := range ways() {
		r := NewReader(bytes.NewReader(packed))
		r.quick = quick
		got, err := io.ReadAll(r)
		// Of damaged data, one may decode a few symbols more than the other.
		common := min(len(got), len(want))
		if (err == nil) != (refusal == nil) || err == nil && len(got) != len(want) || !bytes.Equal(got[:common], want[:common]) {
			t.Fatalf("%s gives %d bytes and %v for %x, want %d and %v", name, len(got), err, packed, len(want), refusal)
		}
		if outcome := fmt.Sprint(len(got), err); first == "" {
			first = outcome
		} else if outcome != first {
			t.Fatalf("%s gives %s for %x, and another way %s", name, outcome, packed, first)
		}
	}
}

// samples has Deflate data with each kind of block.
func samples(tb testing.TB) (all [][]byte) {
	const header, trailer = 10, 8
	random := rand.New(rand.NewPCG(2, 2))
	for _, c := range [][3]int{{6, 1500, 1500}, {9, 4000, 4000}, {6, 300, 60}, {gzip.NoCompression, 50, 30}, {gzip.HuffmanOnly, 300, 300}} {
		packed := gzipped(tb, content(random, c[1]), c[0], c[2], gzip.Header{})
		all = append(all, packed[header:len(packed)-trailer])
	}
	return all
}

func TestDamagedDeflateAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, whole := range samples(t) {
		for range 200 {
			damaged := slices.Clone(whole)
			damaged[random.IntN(1+random.IntN(len(whole)))] ^= 1 << random.IntN(8)
			agree(t, damaged)
			agree(t, whole[:random.IntN(len(whole))])
		}
	}
}

func FuzzDeflate(f *testing.F) {
	for _, packed := range samples(f) {
		f.Add(packed)
	}
	f.Fuzz(agree)
}

// A match may not reach into the member before its own, although the window still holds that.
func TestMembersShareNoHistory(t *testing.T) {
	data := content(rand.New(rand.NewPCG(4, 4)), 5000)
	first := gzipped(t, data, 6, len(data), gzip.Header{})
	packed := bytes.NewBuffer(slices.Concat(first, first[:10]))
	w, err := flate.NewWriterDict(packed, 6, data)
	if err != nil {
		t.Fatal(err)
	}
	again := slices.Concat(data[1000:1020], data[2000:2020], content(rand.New(rand.NewPCG(5, 5)), 5000))
	_, err = w.Write(again)
	if err := errors.Join(err, w.Close(), binary.Write(packed, binary.LittleEndian, []uint32{crc32.ChecksumIEEE(again), uint32(len(again))})); err != nil {
		t.Fatal(err)
	}
	for name, quick := range ways() {
		r := NewGzipReader(bytes.NewReader(packed.Bytes()))
		r.quick = quick
		if _, err := io.ReadAll(r); !errors.As(err, new(flate.CorruptInputError)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhatSurroundsTheData(t *testing.T) {
	const text, headerSize = "a,b\n1,2\n", 10 + 2 + 3 + 6 + 2
	whole := gzipped(t, []byte(text), 6, 100, gzip.Header{Extra: []byte("x\x00y"), Name: "t.csv", Comment: "c"})
	whole[3] |= 2 // The standard library writes no checksum of the header.
	whole = slices.Insert(whole, headerSize, binary.LittleEndian.AppendUint16(nil, uint16(crc32.ChecksumIEEE(whole[:headerSize])))...)
	try := func(what string, source io.Reader, want error) {
		t.Helper()
		if got, err := io.ReadAll(NewGzipReader(source)); !errors.Is(err, want) || err == nil && string(got) != text {
			t.Errorf("%s: got %q and %v, want %v", what, got, err, want)
		}
	}
	try("whole", bytes.NewReader(whole), nil)
	broken := fmt.Errorf("broken: %w", io.EOF)
	for at := range whole {
		try(fmt.Sprint("cut at ", at), bytes.NewReader(whole[:at]), io.ErrUnexpectedEOF)
		try(fmt.Sprint("second member cut after ", at), bytes.NewReader(slices.Concat(whole, whole[:max(1, at)])), io.ErrUnexpectedEOF)
		try(fmt.Sprint("broken after ", at), io.MultiReader(bytes.NewReader(whole[:at+1]), iotest.ErrReader(broken)), broken)
	}
	for at, want := range map[int]error{
		0: gzip.ErrHeader, 2: gzip.ErrHeader, 3: gzip.ErrHeader, 16: gzip.ErrHeader, len(whole) - 5: gzip.ErrChecksum, len(whole) - 1: gzip.ErrChecksum,
	} {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x80
		try(fmt.Sprint("flipped at ", at), bytes.NewReader(flipped), want)
	}
	try("followed by zeros", bytes.NewReader(append(whole, make([]byte, 20)...)), gzip.ErrHeader)
}

func BenchmarkGzip(b *testing.B) {
	data := content(rand.New(rand.NewPCG(6, 6)), 4<<20)
	packed := gzipped(b, data, 6, len(data), gzip.Header{})
	for name, quick := range ways() {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				r := NewGzipReader(bytes.NewReader(packed))
				r.quick = quick
				if _, err := io.Copy(io.Discard, r); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
