package join

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestEqualBytesFindsEveryDifference(t *testing.T) {
	a := bytes.Repeat([]byte("rowdiff"), 200)
	for _, size := range []int{0, 1, 7, 8, 9, 31, 32, 33, 255, 256, 257, 511, 512, 519, 520, len(a)} {
		b := slices.Clone(a[:size])
		if got := [2]int{equalBytes(a, b), equalBytes(b, a)}; got != [2]int{size, size} {
			t.Errorf("a prefix of %d bytes gave %v", size, got)
		}
		for at := range b {
			b[at] ^= 1 << (at % 8)
			if got := equalBytes(a, b); got != at {
				t.Fatalf("a difference at byte %d of %d was found at %d", at, size, got)
			}
			b[at] = a[at]
		}
	}
}

func vectorOf(cells []string) *stream.Vector {
	v := &stream.Vector{Offsets: []int32{0}}
	for _, cell := range cells {
		v.Values = append(v.Values, cell...)
		v.Offsets = append(v.Offsets, int32(len(v.Values)))
	}
	v.Values = slices.Grow(v.Values, stream.Slack)
	return v
}

// The cells are nearly all one letter, so that columns often have the same bytes, cut differently.
func TestEqualCellsAgreesWithALoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	cell := func() string { return []string{"", "a", "aa", "ab", strings.Repeat("a", 40)}[r.IntN(5)] }
	for range 3000 {
		a := make([]string, 1+r.IntN(100))
		for i := range a {
			a[i] = cell()
		}
		shift := r.IntN(3)
		b := append(slices.Repeat([]string{cell()}, shift), a...)
		if at := r.IntN(len(b)); r.IntN(2) == 0 {
			b[at] = cell()
		} else if at > 0 {
			b[at], b[at-1] = b[at-1], b[at]
		}
		from := r.IntN(len(a))
		rows, want := r.IntN(len(a)-from+1), 0
		for want < rows && a[from+want] == b[from+shift+want] {
			want++
		}
		if got := equalCells(vectorOf(a), from, vectorOf(b), from+shift, rows); got != want {
			t.Fatalf("got %d, want %d, for %q and %q", got, want, a[from:from+rows], b[from+shift:])
		}
	}
}

func randomValue(r *rand.Rand, t *value.Type, nulls float64) value.Value {
	switch {
	case r.Float64() < nulls:
		return value.Value{}
	case t.Kind != value.Text:
		return value.Value{Kind: t.Kind, Int: r.Int64() >> (64 - 8*min(8, t.Width()))}
	}
	// The sizes are those at which a wide move, a size or a header changes its form.
	size := []int{0, 1, 5, 31, 32, 33, 127, 128, 4000, 4096, 40_000}[r.IntN(1+r.IntN(1+r.IntN(11)))]
	return text(strings.Repeat(string(rune('a'+r.IntN(26))), size))
}

func TestPackedRowsUnpackToTheirCells(t *testing.T) {
	types := []value.Type{textType, textType, textType, int32Type, int64Type, {Kind: value.Bool}, {Kind: value.Decimal, Precision: 38}}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		columns := make([][2]value.Type, 1+r.IntN([]int{4, 20, 80}[seed%3]))
		for i := range columns {
			columns[i] = both(types[r.IntN(len(types))])
		}
		p := planOf(1, columns...)
		rows, picked := make([][]value.Value, 1+r.IntN(200)), []int32(nil)
		for i := range p.Columns {
			p.Columns[i].NullsMatch = r.IntN(3) > 0 // This chooses the column's tuple.
			nulls := []float64{0, 0.3}[r.IntN(2)]
			for row := range rows {
				rows[row] = append(rows[row], randomValue(r, &columns[i][0], nulls))
			}
		}
		stage, k := keyedOf(t, p, rows)
		var want []string
		cells := make([][]byte, len(columns))
		for i := range rows {
			if r.IntN(4) > 0 {
				for column := p.Keys; column < len(cells); column++ {
					cells[column] = k.views[column].CellOrNil(i)
				}
				picked, want = append(picked, int32(i)), append(want, describe(k.key(i), cells))
			}
		}

		var got []string
		l := newLayout(p)
		(&packer{tuples: &l.sides[stream.Source], pool: stage.Pool}).pack(k, picked, []int{stretchBytes, stream.BatchBytes}[seed%2], func(c *chunk) {
			var packed row
			for rest, i := c.data, 0; i < len(c.ends); rest, i = rest[len(packed.whole):], i+1 {
				packed.parse(rest)
				l.unpack(stream.Source, &packed, cells)
				got = append(got, describe(packed.key, cells))
			}
		})
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: %d rows were packed, and %d came back, not all the same", seed, len(want), len(got))
		}
	}
}

// describe writes a row so that a NULL and an empty cell differ.
func describe(key []byte, cells [][]byte) string {
	out := slices.Clone(key)
	for _, cell := range cells {
		if out = append(append(out, '|'), cell...); cell == nil {
			out = append(out, "NULL"...)
		}
	}
	return string(out)
}
