package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// The partitions are the twin of the resident table.
func TestResidentTableAgreesWithThePartitions(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 2))
		// Both sides start alike, so that some keys are in the log.
		const rows, alike = 3000, 200
		source := shuffled(rows, seed)
		target := slices.Clone(source)
		rng.Shuffle(rows-alike, func(i, j int) { target[alike+i], target[alike+j] = target[alike+j], target[alike+i] })
		ids := [2][]int64{source[:rows-rng.IntN(50)], target[:rows-rng.IntN(50)]}
		for range rng.IntN(3) {
			side := rng.IntN(2)
			ids[side] = slices.Insert(ids[side], alike+rng.IntN(rows-2*alike), source[rng.IntN(rows)], rows+rng.Int64N(2))
		}

		var outcomes [2]string
		var stored [2]int64
		for i := range outcomes {
			tr := &trial{ids: ids, batchRows: 10, inTurn: i == 1, looseRows: []int64{1 + rng.Int64N(rows/2), 0}[i]}
			tally, err := tr.run(t)
			if outcomes[i], stored[i] = fmt.Sprint(err), tr.meter("partition").Rows.Load(); err == nil {
				outcomes[i] = fmt.Sprint(tally.Rows, tally.Added, tally.Removed, tally.Changed)
			}
		}
		if outcomes[0] != outcomes[1] {
			t.Errorf("seed %d: the partitions give %s, and the resident table %s", seed, outcomes[0], outcomes[1])
		}
		if stored[1] > stored[0]*3/4 {
			t.Errorf("seed %d: %d rows were stored in turn, and %d otherwise", seed, stored[1], stored[0])
		}
	}
}
