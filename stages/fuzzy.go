package stages

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/rowdiff/rowdiff/stream/value"
)

// fuzzy matches text under one of the two similarity limits.
type fuzzy struct {
	maxEdits      int
	minSimilarity float64

	a, b  []rune
	edits value.Edits
	taken []bool
	found []rune
}

func (f *fuzzy) matches(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	f.a, f.b = appendRunes(f.a[:0], a), appendRunes(f.b[:0], b)
	if f.minSimilarity > 0 {
		return f.jaroWinkler(f.a, f.b) >= f.minSimilarity
	}
	return f.edits.Distance(f.a, f.b, f.maxEdits) <= f.maxEdits
}

// appendRunes decodes text. A byte that is not UTF-8 stays different from every other.
func appendRunes(dst []rune, text []byte) []rune {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = -rune(text[0])
		}
		dst, text = append(dst, r), text[size:]
	}
	return dst
}

func (f *fuzzy) jaroWinkler(a, b []rune) float64 {
	jaro := f.jaro(a, b)
	if jaro <= 0.7 {
		return jaro
	}
	prefix := 0
	for prefix < min(4, len(a), len(b)) && a[prefix] == b[prefix] {
		prefix++
	}
	return jaro + float64(float64(prefix)*0.1*(1-jaro))
}

func (f *fuzzy) jaro(a, b []rune) float64 {
	f.taken = slices.Grow(f.taken[:0], len(b))[:len(b)]
	clear(f.taken)
	f.found = f.found[:0]
	window := max(0, max(len(a), len(b))/2-1)
	free := 0 // every place before it is taken or has left the window
	for i, r := range a {
		for free < len(b) && (f.taken[free] || free < i-window) {
			free++
		}
		for j := free; j < min(len(b), i+window+1); j++ {
			if b[j] == r && !f.taken[j] {
				f.taken[j], f.found = true, append(f.found, r)
				break
			}
		}
	}
	if len(f.found) == 0 {
		return 0
	}
	swapped, next := 0, 0
	for j, taken := range f.taken {
		if taken {
			if b[j] != f.found[next] {
				swapped++
			}
			next++
		}
	}
	common := float64(len(f.found))
	return (common/float64(len(a)) + common/float64(len(b)) + (common-float64(swapped/2))/common) / 3
}
