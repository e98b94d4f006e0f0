package stages

import (
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/stages/plan"
)

// İ grows when it is lowercased, so some of these outgrow a buffer just at the sigma.
func TestFinalSigmaAtEveryOffset(t *testing.T) {
	for n := range 40 {
		got, _ := textKernel(&plan.Rule{Lowercase: true})([]byte(strings.Repeat("İ", n) + "AΣ"))
		if !strings.HasSuffix(string(got), "aς") {
			t.Errorf("after %d letters: got %q", n, got)
		}
	}
}
