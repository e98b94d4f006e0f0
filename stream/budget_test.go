package stream

import (
	"errors"
	"fmt"
	"testing"
)

func TestRefusalsAdviseALimitThatWorks(t *testing.T) {
	budget := Budget{Limit: MinLimit}
	for name, c := range map[string]struct {
		most  int64
		check func(Budget, int64) error
	}{
		"row":    {MinLimit / 8, func(b Budget, size int64) error { return b.CheckRow("input", size) }},
		"reader": {budget.Reader(), func(b Budget, size int64) error { return b.CheckReader("input", "a page", size) }},
	} {
		if err := c.check(budget, c.most); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		for _, size := range []int64{c.most + 1, 1000 * MiB, 1 << 40} {
			var refusal *ConnectorError
			if err := c.check(budget, size); !errors.As(err, &refusal) {
				t.Fatalf("%s of %d bytes: got %v", name, size, err)
			}
			var advised int64
			if _, err := fmt.Sscanf(refusal.Fix, "set --memory-limit to at least %dMiB", &advised); err != nil {
				t.Fatalf("%v: %v", refusal, err)
			}
			if err := c.check(Budget{Limit: advised * MiB}, size); err != nil {
				t.Errorf("%s of %d bytes at the advised %d MiB: %v", name, size, advised, err)
			}
		}
	}
}
