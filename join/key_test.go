package join

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// spelled returns the value of a type that some text stands for, if the type holds it.
func spelled(t *value.Type, s string) (v value.Value, held bool) {
	exact, finite := new(big.Rat).SetString(s)
	switch t.Kind {
	case value.Text, value.Number:
		return value.Value{Kind: t.Kind, Bytes: []byte(s)}, true
	case value.Float:
		f, err := strconv.ParseFloat(s, t.Bits)
		narrowed := err == nil && t.Bits < 64 && finite && exact.Cmp(new(big.Rat).SetFloat64(f)) != 0
		return value.OfFloat(f), err == nil && !narrowed
	}
	if !finite {
		return v, false
	}
	scale := cmp.Or(t.Scale, 3*int(t.Unit))
	exact.Mul(exact, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)))
	n := exact.Num()
	switch t.Kind {
	case value.Decimal:
		return value.OfUnscaled(n, scale), exact.IsInt() && len(new(big.Int).Abs(n).String()) <= t.Precision
	case value.Uint:
		return value.Value{Kind: value.Uint, Int: int64(n.Uint64())}, exact.IsInt() && n.IsUint64()
	case value.Timestamp:
		return value.OfTicks(t.Kind, t.Unit, n.Int64()), exact.IsInt() && n.IsInt64()
	}
	return integer(n.Int64()), exact.IsInt() && n.IsInt64() && (t.Bits == 64 || n.Int64() == int64(int32(n.Int64())))
}

// The ladders list values in rising order. Spellings of one value are joined by =.
var (
	exactLadder = strings.Fields(`-inf -1e30 -99999999999999999999.5 -9223372036854775809 -9223372036854775808.5 -9223372036854775808
		-9223372036854775807.5 -256 -1.5 -1=-1.000 -0.5 -0.05 -0.001 0=-0=0.00=0e5 0.000000001 0.05 0.1 0.10001 0.5=.5=5e-1 1=1.0 1.5 10=1e1 255 256
		9007199254740992 9007199254740993 9223372036854775807 9223372036854775807.5 9223372036854775808 18446744073709551615
		20000000000000000000=2e19 20000000000000000000.1 1e30 1e400 inf NaN`)
	floatLadder = strings.Fields(`-inf -1e300 -1.5 -5e-324 0=-0=0.0 5e-324 0.1 0.5 1=1.0 9007199254740992 9007199254740994 1e300 inf NaN`)
	textLadder  = []string{"", "\x00", "\x00\x00", "\x00\x01", "\x00\x01\x00", "\x01", "a", "a\x00", "a\x00\x00b", "a\x00b", "a\x01", "ab", "\xff"}
)

type rung struct {
	rank int
	side stream.Side
	v    value.Value
}

// rungs returns NULL and every value of a ladder that each side's type holds.
func rungs(types [2]value.Type, ladder []string) (all []rung) {
	for _, side := range stream.Sides() {
		all = append(all, rung{-1, side, value.Value{}})
		for rank, spellings := range ladder {
			for s := range strings.SplitSeq(spellings, "=") {
				if v, held := spelled(&types[side], s); held {
					all = append(all, rung{rank, side, v})
				}
			}
		}
	}
	return all
}

func encode(codec *keyCodec, side stream.Side, values ...value.Value) (key []byte) {
	encoder := keyEncoder{side: side}
	for i, v := range values {
		var cell []byte
		if v.Kind != value.Null {
			cell = value.AppendCell([]byte{}, &codec.parts[i].column.Sides[side].Type, &v)
		}
		key = encoder.append(key, &codec.parts[i], cell)
	}
	return key
}

func TestKeysSortAndDecodeAsTheirValues(t *testing.T) {
	unsigned, narrow := value.Type{Kind: value.Uint, Bits: 64}, value.Type{Kind: value.Float, Bits: 32}
	cents, wide := value.Type{Kind: value.Decimal, Precision: 18, Scale: 2}, value.Type{Kind: value.Decimal, Precision: 50, Scale: 9}
	seconds, nanos := value.Type{Kind: value.Timestamp}, value.Type{Kind: value.Timestamp, Unit: value.Nano}
	for _, c := range []struct {
		types  [2]value.Type
		ladder []string
	}{
		{[2]value.Type{int32Type, int64Type}, exactLadder}, {[2]value.Type{int64Type, unsigned}, exactLadder},
		{[2]value.Type{cents, wide}, exactLadder}, {[2]value.Type{wide, numberType}, exactLadder},
		{[2]value.Type{numberType, int64Type}, exactLadder}, {[2]value.Type{seconds, nanos}, exactLadder},
		{[2]value.Type{narrow, floatType}, floatLadder}, {[2]value.Type{floatType, numberType}, floatLadder},
		{both(textType), textLadder}, {[2]value.Type{value.StoredNumber(0, 0), cents}, exactLadder},
	} {
		t.Run(c.types[0].String()+" and "+c.types[1].String(), func(t *testing.T) {
			// As the first of two columns and as the last, a value has two encodings.
			codec, all := newKeyCodec(planOf(2, c.types, c.types)), rungs(c.types, c.ladder)
			type entry struct {
				ranks, key []byte
				shown      string
			}
			var entries []entry
			for _, a := range all {
				for _, b := range all {
					if a.side != b.side {
						continue
					}
					key := encode(codec, a.side, a.v, b.v)
					entries = append(entries, entry{[]byte{byte(a.rank + 1), byte(b.rank + 1)}, key, value.Brief(&a.v) + ", " + value.Brief(&b.v)})
					decoded := codec.decode(nil, key, a.side)
					if !bytes.Equal(encode(codec, a.side, decoded...), key) {
						t.Fatalf("%s decodes as %s, %s", entries[len(entries)-1].shown, value.Brief(&decoded[0]), value.Brief(&decoded[1]))
					}
				}
			}
			slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.ranks, b.ranks) })
			for i, b := range entries[1:] {
				if a := entries[i]; bytes.Compare(a.key, b.key) != bytes.Compare(a.ranks, b.ranks) {
					t.Fatalf("(%s) and (%s) have the keys %x and %x", a.shown, b.shown, a.key, b.key)
				}
			}
		})
	}
}

func TestNumberPairsOnlyWithAFloatThatHoldsIt(t *testing.T) {
	codec := newKeyCodec(planOf(1, [2]value.Type{floatType, numberType}))
	for number, nearest := range map[string]float64{"9007199254740993": 1 << 53, "1e400": math.Inf(1), "1e-400": 0} {
		v, _ := spelled(&numberType, number)
		key := encode(codec, stream.Target, v)
		if bytes.Equal(key, encode(codec, stream.Source, value.OfFloat(nearest))) {
			t.Errorf("%s pairs with the float %v", number, nearest)
		}
		if decoded := codec.decode(nil, key, stream.Target); !bytes.Equal(encode(codec, stream.Target, decoded...), key) {
			t.Errorf("%s decodes as %s", number, value.Brief(&decoded[0]))
		}
	}
}

func TestStoredNumberPairsOnlyWithAFloatThatSpellsIt(t *testing.T) {
	stored := value.StoredNumber(0, 0)
	for _, types := range [][2]value.Type{{floatType, stored}, {stored, floatType}} {
		codec, side := newKeyCodec(planOf(1, types)), stream.Target
		if types[stream.Source].Stored {
			side = stream.Source
		}
		for number, want := range map[string]bool{"0.10": true, "0.10000000000000000001": false, "100000000000000000000000": true, "NaN": true} {
			v, _ := spelled(&stored, number)
			if bytes.Equal(encode(codec, side, v), encode(codec, side.Other(), value.OfFloat(v.Float64()))) != want {
				t.Errorf("%s in the %s: want %t", number, side, want)
			}
		}
	}
}

func TestTextKeysAgreeWithTheEncoder(t *testing.T) {
	r, quick := rand.New(rand.NewPCG(4, 0)), 0
	for range 100 {
		rows := make([][]value.Value, 1+r.IntN(20))
		for i := range rows {
			rows[i] = []value.Value{randomValue(r, &textType, 0.02)}
		}
		stage, k := keyedOf(t, planOf(1, both(textType)), rows)
		if stage.plainText(k) {
			quick++
		}
		for i, row := range rows {
			if want := encode(stage.keys, stream.Source, row...); !bytes.Equal(k.key(i), want) {
				t.Fatalf("%s has the key %.40x, want %.40x", value.Brief(&row[0]), k.key(i), want)
			}
		}
	}
	if quick < 50 || quick == 100 {
		t.Errorf("%d of 100 batches took the quick way", quick)
	}
}

// Each stretch of the ladder is one batch, so that some take the quick way for integers and some cannot.
func TestKeyStageAgreesWithTheEncoder(t *testing.T) {
	for _, types := range [][2]value.Type{{int32Type, int64Type}, both(int64Type), {int64Type, numberType}, both(numberType), {numberType, floatType}} {
		p := planOf(1, types)
		all := slices.DeleteFunc(rungs(types, exactLadder), func(r rung) bool { return r.side != stream.Source })
		for from := range all {
			for _, size := range []int{1, 2, 4} {
				var rows [][]value.Value
				for _, r := range all[from:min(from+size, len(all))] {
					rows = append(rows, []value.Value{r.v})
				}
				stage, k := keyedOf(t, p, rows)
				rose := true
				for i, row := range rows {
					if want := encode(stage.keys, stream.Source, row...); !bytes.Equal(k.key(i), want) {
						t.Errorf("%s as %s has the key %x, want %x", value.Brief(&row[0]), &types[0], k.key(i), want)
					}
					rose = rose && (i == 0 || bytes.Compare(k.key(i-1), k.key(i)) < 0)
				}
				if k.rising != rose {
					t.Errorf("rising is %v for %d rows from %s", k.rising, len(rows), value.Brief(&rows[0][0]))
				}
			}
		}
	}
}
