package join

import "slices"

// cutter cuts sorted runs that are all in memory into pieces, by ranges of keys. A piece is a span
// of each run, so its records can be put in order alongside those of the others. Its twin is the merger.
type cutter struct {
	blocks recordBlocks
	// runs holds what is left of each, and counts is how much of that the range being tried takes.
	runs   [][]sortEntry
	counts []int
	// rowBytes is added to each record's weight, and usual is about the mean of the sums.
	rowBytes, usual int
}

// newCutter takes the records of one change from some runs, whose entries point into the same blocks.
func newCutter(runs []*sortedRun, change Change, rowBytes int) *cutter {
	c := &cutter{blocks: runs[0].index, counts: make([]int, len(runs)), rowBytes: rowBytes}
	byChange := func(e sortEntry, change Change) int { return int(e.prefix.change()) - int(change) }
	rows, size := 1, 0
	for _, run := range runs {
		from, _ := slices.BinarySearchFunc(run.all, change, byChange)
		to, _ := slices.BinarySearchFunc(run.all, change+1, byChange)
		c.runs = append(c.runs, run.all[from:to])
		for i := from; i < to; i += 1 + (to-from)/64 {
			rows, size = rows+1, size+c.blocks.weight(&run.all[i])
		}
	}
	c.usual = 1 + size/rows + rowBytes
	return c
}

func (c *cutter) ended() bool {
	return !slices.ContainsFunc(c.runs, func(run []sortEntry) bool { return len(run) > 0 })
}

// cut sets spans to the lowest records that are left, up to the one that brings them to a size.
func (c *cutter) cut(spans [][]sortEntry, size int) [][]sortEntry {
	spans = append(spans[:0], c.runs...)
	for caution := 1; size > 0 && !c.ended(); {
		step := max(1, size/c.usual/len(c.runs)*3/4/caution)
		taken := c.try(step)
		if taken > size && step > 1 {
			caution *= 2
			continue
		}
		for i, count := range c.counts {
			c.runs[i] = c.runs[i][count:]
		}
		size, caution = size-taken, max(1, caution/2)
	}
	for i := range spans {
		spans[i] = spans[i][:len(spans[i])-len(c.runs[i])]
	}
	return spans
}

// try finds the widest range that takes at most step records of any run, and returns their size.
// A step of one takes only the lowest record.
func (c *cutter) try(step int) (size int) {
	lowest, bound := -1, sortEntry{}
	for i, run := range c.runs {
		if c.counts[i] = min(step, len(run)); len(run) > 0 && (lowest < 0 || c.blocks.compare(run[c.counts[i]-1], bound) < 0) {
			lowest, bound = i, run[c.counts[i]-1]
		}
	}
	for i, run := range c.runs {
		if i != lowest {
			c.counts[i], _ = slices.BinarySearchFunc(run[:c.counts[i]], bound, c.blocks.compare)
		}
		size += c.counts[i] * c.rowBytes
		for n := range run[:c.counts[i]] {
			size += c.blocks.weight(&run[n])
		}
	}
	return size
}
