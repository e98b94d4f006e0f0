package value

import "slices"

// Edits measures Levenshtein distances, reusing its memory.
type Edits struct{ row []int }

// Distance returns the insertions, deletions and substitutions that turn a into
// b, or limit+1 if it takes more than limit. Only cells within limit of the
// diagonal are computed, so long texts take time in proportion to their length.
func (e *Edits) Distance(a, b []rune, limit int) int {
	limit = min(limit, max(len(a), len(b)))
	over := limit + 1
	if len(a)-len(b) > limit || len(b)-len(a) > limit {
		return over
	}
	e.row = slices.Grow(e.row[:0], len(b)+1)[:len(b)+1]
	row := e.row
	for j := range row {
		row[j] = min(j, over)
	}
	for i := 1; i <= len(a); i++ {
		first := max(1, i-limit)
		diagonal := row[first-1]
		row[first-1] = min(i, over)
		least := row[first-1]
		for j := first; j <= min(len(b), i+limit); j++ {
			cost := diagonal
			if a[i-1] != b[j-1] {
				cost++
			}
			diagonal = row[j]
			row[j] = min(cost, row[j]+1, row[j-1]+1, over)
			least = min(least, row[j])
		}
		if least == over {
			return over
		}
	}
	return row[len(b)]
}
