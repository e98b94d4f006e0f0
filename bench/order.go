package bench

import (
	"fmt"
	"math/bits"

	"github.com/rowdiff/rowdiff/stream"
)

// Order is the order in which one side's rows are written.
type Order string

const (
	// Sorted is the order of order_id.
	Sorted Order = "sorted"
	// Unsorted is a random order that is the same for both sides.
	Unsorted Order = "unsorted"
	// Shuffled is a random order that is different for each side.
	Shuffled Order = "shuffled"
)

// sequence returns the function from a place in the file to the number of the row there.
func (o Order) sequence(d *Dataset, side stream.Side) (func(int64) int64, error) {
	switch o {
	case Sorted:
		return func(place int64) int64 { return place }, nil
	case Unsorted:
		return newPermutation(d.Rows, mix(d.Seed)+1).at, nil
	case Shuffled:
		return newPermutation(d.Rows, mix(d.Seed)+2+uint64(side)).at, nil
	}
	return nil, fmt.Errorf("there is no order %q; choose %s, %s or %s", o, Sorted, Unsorted, Shuffled)
}

// permutation rearranges the numbers below size without listing them.
type permutation struct {
	size, mask uint64
	shift      int
	keys       [4]uint64
}

func newPermutation(size int64, seed uint64) *permutation {
	width := bits.Len64(uint64(size))
	p := &permutation{size: uint64(size), mask: 1<<width - 1, shift: width/2 + 1}
	for i := range p.keys {
		seed = mix(seed)
		p.keys[i] = seed
	}
	return p
}

// at scrambles by steps that can each be undone within the mask, so no two places
// collide. A result past the end is scrambled again, which must lead back into range,
// since the cycle began there.
func (p *permutation) at(place int64) int64 {
	for x := uint64(place); ; {
		for _, key := range p.keys {
			x = (x*(key|1) + key>>32) & p.mask
			x ^= x >> p.shift
		}
		if x < p.size {
			return int64(x)
		}
	}
}
