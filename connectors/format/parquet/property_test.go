package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
)

// withSlack copies data to a buffer like the pool's, whose slack is not zeros.
func withSlack(data []byte) []byte {
	return slices.Clip(append(slices.Clone(data), bytes.Repeat([]byte{0xA5}, stream.Slack)...))[:len(data)]
}

// randomRuns returns numbers of a given width that sometimes repeat.
func randomRuns(rng *rand.Rand, width int) []int32 {
	var values []int32
	for range 1 + rng.IntN(200) {
		count := 1
		if rng.IntN(20) == 0 {
			count = 1 + rng.IntN(100)
		}
		values = append(values, slices.Repeat([]int32{int32(rng.Uint64() & (1<<width - 1))}, count)...)
	}
	return values
}

func TestRunsAgreeWithParquetGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 1000 {
		width := trial % 33
		twin, values := rle.Encoding{BitWidth: width}, randomRuns(rng, width)
		data := withSlack(must(twin.EncodeInt32(nil, values)))
		want := must(twin.DecodeInt32(nil, data))[:len(values)]

		r, got := runs{data: data, width: width}, make([]int32, len(want))
		for done := 0; done < len(got); {
			n := min(1+rng.IntN(70), len(got)-done)
			if err := r.read(got[done : done+n]); err != nil {
				t.Fatalf("trial %d: %v", trial, err)
			}
			done += n
		}
		if !slices.Equal(got, want) {
			t.Fatalf("trial %d, width %d:\n got %v\nwant %v", trial, width, got, want)
		}
	}
}

func TestBitmapsAgreeWithParquetGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	twin := rle.Encoding{BitWidth: 1}
	for trial := range 300 {
		values := randomRuns(rng, 1)
		data := withSlack(must(twin.EncodeInt32(nil, values)))
		want := must(twin.DecodeLevels(nil, data))[:len(values)]

		bitmap, got := withSlack(make([]byte, (len(want)+7)/8)), withSlack(make([]byte, len(want)))
		zeros, err := (&runs{data: data, width: 1}).readBitmap(bitmap, len(want))
		expandBits(got, bitmap)
		if err != nil || !bytes.Equal(got, want) || zeros != bytes.Count(want, []byte{0}) {
			t.Fatalf("trial %d: %d zeros, %v\n got %v\nwant %v", trial, zeros, err, got, want)
		}
	}
}

func TestDeltasAgreeWithParquetGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	var twin delta.BinaryPackedEncoding
	for trial := range 650 {
		long, short := make([]int64, 1+rng.IntN(400)), []int32(nil)
		for i := range long {
			long[i] = int64(rng.Uint64() >> (trial % 65))
			short = append(short, int32(long[i]))
		}
		data := withSlack(must(twin.EncodeInt64(nil, long)))
		if rest, err := decodeDeltas(long, data); err != nil || len(rest) > 0 || !slices.Equal(long, must(twin.DecodeInt64(nil, data))) {
			t.Fatalf("trial %d, 64 bits: %d bytes left, %v", trial, len(rest), err)
		}
		data = withSlack(must(twin.EncodeInt32(nil, short)))
		if rest, err := decodeDeltas(short, data); err != nil || len(rest) > 0 || !slices.Equal(short, must(twin.DecodeInt32(nil, data))) {
			t.Fatalf("trial %d, 32 bits: %d bytes left, %v", trial, len(rest), err)
		}
	}
}

// randomColumn writes the chunks of an optional INT64 or text leaf, and remembers its rows.
type randomColumn struct {
	rng      *rand.Rand
	physical format.Type
	shown    []string
}

// value returns a value as PLAIN has it and as it is shown. Text is now and then long
// enough to end a batch early.
func (c *randomColumn) value() (plain []byte, shown string) {
	n := c.rng.Int64() >> c.rng.IntN(63)
	if shown = strconv.FormatInt(n, 10); c.physical == format.Int64 {
		return binary.LittleEndian.AppendUint64(nil, uint64(n)), shown
	}
	count := c.rng.IntN(4)
	if c.rng.IntN(700) == 0 {
		count = 8000
	}
	shown = strings.Repeat(shown, count)
	return prefixed([]byte(shown)), `"` + shown + `"`
}

func (c *randomColumn) pages(rows int) []craftedPage {
	var entries []byte
	known := make([]string, 1+c.rng.IntN(300))
	for i := range known {
		var plain []byte
		plain, known[i] = c.value()
		entries = append(entries, plain...)
	}
	pages := []craftedPage{dictionaryPage(len(known), entries)}
	for rows > 0 {
		n, indexed, nulls := min(rows, 1+c.rng.IntN(900)), c.rng.IntN(3) == 0, []float64{0, 0, 0.05, 0.7, 1}[c.rng.IntN(5)]
		levels, encoding := make([]byte, n), format.Plain
		var values []byte
		var indexes []int32
		for i := range levels {
			shown := "NULL"
			if c.rng.Float64() >= nulls {
				var plain []byte
				levels[i] = 1
				if plain, shown = c.value(); indexed {
					indexes = append(indexes, c.rng.Int32N(int32(len(known))))
					shown = known[indexes[len(indexes)-1]]
				}
				values = append(values, plain...)
			}
			c.shown = append(c.shown, shown)
		}
		if indexed {
			encoding, values = format.RLEDictionary, indexesOf(indexes...)
		}
		pages, rows = append(pages, dataPage(n, encoding, levelsOf(1, levels...), values)), rows-n
	}
	return pages
}

// randomFile has columns whose pages end at different rows and switch between encodings.
func randomFile(seed uint64, rows int) (data []byte, want []string) {
	rng := rand.New(rand.NewPCG(seed, 4))
	var columns []*randomColumn
	var schema []format.SchemaElement
	for i, physical := range []format.Type{format.ByteArray, format.Int64, format.ByteArray, format.ByteArray} {
		columns = append(columns, &randomColumn{rng: rng, physical: physical})
		if schema = append(schema, leafOf(fmt.Sprint("c", i), format.Optional, physical)); physical == format.ByteArray {
			schema[i] = annotated(schema[i], &format.StringType{})
		}
	}
	file := craft(len(schema), schema...)
	for left := rows; left > 0; {
		n := min(left, 1+rng.IntN(rows))
		file.group(n)
		for _, c := range columns {
			file.chunk(c.physical, []format.CompressionCodec{format.Uncompressed, format.Snappy}[rng.IntN(2)], c.pages(n)...)
		}
		left -= n
	}
	for row := range rows {
		var cells []string
		for _, c := range columns {
			cells = append(cells, c.shown[row])
		}
		want = append(want, strings.Join(cells, "\t"))
	}
	return file.bytes(), want
}

func TestRandomFiles(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			data, want := randomFile(seed, 3000)
			env := connectortest.Env(t)
			env.BatchRows, env.Threads = []int{0, 0, 61}[seed%3], 1+int(seed%4)
			wantRows(t, env, data, want)
		})
	}
}
