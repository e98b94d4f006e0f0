package join

import (
	"bytes"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/stream"
)

const (
	// reach is the most rows of a side that one search looks at.
	reach = 8192
	// mostCredit is the most rows that may be searched in vain before searches are rationed.
	mostCredit = 8 * reach
	// rationing is how many rows must be given up to earn one row of searching.
	rationing   = 32
	mostAnchors = 4096
)

// aligner finds where two sides that are in the same order, but not sorted, meet
// again after rows that only one of them has.
//
// A short gap is found by hashing keys outward from both cursors until one turns up
// on both sides. For a gap longer than a batch, it remembers where each batch that
// it gave up began. When the other side later shows such an anchor, the lead of one
// side over the other is known, and the one that lags is read on alone.
type aligner struct {
	// lead is the source's position less the target's where the two line up.
	lead int64
	// credit keeps the cost of searching low when the sides are in unrelated orders.
	credit int
	// anchors map the hash of two keys in a row to the position of the second.
	anchors [2]map[uint64]int64
	seen    []seenKey
	search  uint32
}

// seenKey is a slot of the table of keys met in one search.
type seenKey struct {
	search uint32
	side   uint16
	row    uint16 // counted from the cursor
}

func newAligner() aligner {
	return aligner{credit: mostCredit, anchors: [2]map[uint64]int64{{}, {}}}
}

func (a *aligner) paired(cursors *[2]cursor, rows int) {
	a.credit = min(a.credit+4*rows, mostCredit)
	if rows > 1 { // One row can pair by chance.
		a.lead = cursors[stream.Source].position() - cursors[stream.Target].position()
	}
}

// realign returns how many rows of each side to give up, when the keys at the cursors differ.
func (a *aligner) realign(cursors *[2]cursor) (skip [2]int) {
	source, target := &cursors[stream.Source], &cursors[stream.Target]
	ahead := func() int64 { return source.position() - a.lead - target.position() }
	if a.credit > 0 && ahead() < int64(target.left())+reach && -ahead() < int64(source.left())+reach {
		if skip, found := a.findNear(cursors); found {
			return skip
		}
	}
	side := stream.Source
	if ahead()+int64(source.left()) > int64(target.left()) {
		side = stream.Target
	}
	c := &cursors[side]
	if c.left() > 1 {
		if len(a.anchors[side]) == mostAnchors {
			clear(a.anchors[side])
		}
		a.anchors[side][anchor(xxhash.Sum64(c.key()), xxhash.Sum64(c.batch.key(c.at+1)))] = c.position() + 1
	}
	a.credit += 1 + c.left()/rationing
	skip[side] = c.left()
	return skip
}

func anchor(first, second uint64) uint64 { return bits.RotateLeft64(first, 1) ^ second }

// findNear looks for the nearest key that both batches hold, and for anchors on the way.
func (a *aligner) findNear(cursors *[2]cursor) (skip [2]int, found bool) {
	const slots = 4 * reach
	if a.search++; a.search == 1 {
		a.seen = make([]seenKey, slots)
	}
	var previous [2]uint64
	for row := range min(reach, max(cursors[0].left(), cursors[1].left())) {
		for side := range cursors {
			c := &cursors[side]
			if row >= c.left() {
				continue
			}
			key := c.batch.key(c.at + row)
			hash := xxhash.Sum64(key)
			a.credit--
			if there, ok := a.anchors[1-side][anchor(previous[side], hash)]; ok {
				delete(a.anchors[1-side], anchor(previous[side], hash))
				a.lead = int64(1-2*side) * (c.position() + int64(row) - there)
				a.credit = max(a.credit, 4*reach)
			}
			previous[side] = hash
			for slot := hash % slots; ; slot = (slot + 1) % slots {
				s := &a.seen[slot]
				if s.search != a.search {
					*s = seenKey{a.search, uint16(side), uint16(row)}
					break
				}
				if holder := &cursors[s.side]; bytes.Equal(key, holder.batch.key(holder.at+int(s.row))) {
					if int(s.side) == side {
						break
					}
					skip[side], skip[s.side] = row, int(s.row)
					return skip, true
				}
			}
		}
	}
	return skip, false
}
