package value

import (
	"math"
	"math/rand/v2"
	"testing"
)

func fullMatrixDistance(a, b []rune) int {
	cells := make([][]int, len(a)+1)
	for i := range cells {
		cells[i] = make([]int, len(b)+1)
		for j := range cells[i] {
			switch {
			case i == 0 || j == 0:
				cells[i][j] = i + j
			case a[i-1] == b[j-1]:
				cells[i][j] = cells[i-1][j-1]
			default:
				cells[i][j] = 1 + min(cells[i-1][j-1], cells[i-1][j], cells[i][j-1])
			}
		}
	}
	return cells[len(a)][len(b)]
}

func TestEditsAgreeWithFullMatrix(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	word := func() []rune {
		letters := make([]rune, random.IntN(12))
		for i := range letters {
			letters[i] = []rune("abé")[random.IntN(3)]
		}
		return letters
	}
	var edits Edits
	for range 5000 {
		a, b := word(), word()
		want := fullMatrixDistance(a, b)
		for _, limit := range []int{0, 1, 2, 3, 5, 8, math.MaxInt - 1} {
			if got := edits.Distance(a, b, limit); got != min(want, limit+1) {
				t.Fatalf("%q to %q within %d takes %d, want %d", string(a), string(b), limit, got, want)
			}
		}
	}
}
