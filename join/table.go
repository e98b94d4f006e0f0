package join

import (
	"bytes"
	"context"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// A slot of the table is 0 if it is free, and else
//
//	24 bits of the key's hash | 4 flags | 20 bits of block number | 16 bits of offset in the block
const (
	inSource    = 1 << 36
	inTarget    = inSource << 1
	repeatShift = 2 // from a side's flag to the one that says it has the key twice
	tagMask     = (1<<24 - 1) << 40
	addressMask = inSource - 1
	offsetBits  = 16
	lookAhead   = 32
)

// table finds the rows of one partition by key.
type table struct {
	*worker
	slots  []uint64
	blocks [][]byte
	// spare holds, when pairing by content, how many copies of each slot's row are still unpaired.
	spare []int64
	// added is the block that takes the keys found only in the target, or -1.
	added int

	// ahead holds the next few rows of a block.
	ahead      [lookAhead]sighted
	found, own row
	// warmth takes the loads that are made only to fill the cache.
	warmth uint64
}

// sighted is where a row and its key lie in a block, with the key's hash.
type sighted struct {
	hash                   uint64
	at, keyAt, keyEnd, end int32
}

// joinPartition builds a table over the source's rows and the logged keys, and probes it with the target's.
func (w *worker) joinPartition(ctx context.Context, part partition) error {
	count := part.rows() + part.rows()/4 + 1
	memory := w.Pool.Allocate(int(8 * count))
	clear(memory)
	t := &table{worker: w, slots: stream.As[uint64](memory), added: -1}
	defer func() {
		for _, block := range append(t.blocks, memory) {
			w.Pool.Free(block)
		}
	}()
	if w.Plan.PairBy == plan.ByContent {
		counts := w.Pool.Allocate(len(memory))
		defer w.Pool.Free(counts)
		clear(counts)
		t.spare = stream.As[int64](counts)
	}

	for _, build := range []struct {
		list  int
		flags uint64
	}{{int(stream.Source), inSource}, {paired, inSource | inTarget}} {
		err := part.shelves[build.list].drain(ctx, part.list(build.list), func(block []byte) error {
			t.build(block, build.flags)
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := part.shelves[stream.Target].drain(ctx, part.list(int(stream.Target)), func(block []byte) error {
		t.probe(block)
		w.Pool.Free(block)
		return nil
	})
	if err == nil {
		t.sweep()
	}
	return err
}

// group hashes the rows of a block from an offset on, and starts loading their slots.
// Loads that do not depend on each other overlap, where one miss after another would not.
func (t *table) group(block []byte, at int) (rows []sighted, next int) {
	n := 0
	for ; n < lookAhead && at < len(block); n++ {
		keyAt, keyEnd, end := bounds(block[at:])
		t.ahead[n] = sighted{xxhash.Sum64(block[at+keyAt : at+keyEnd]), int32(at), int32(at + keyAt), int32(at + keyEnd), int32(at + end)}
		at += end
	}
	var warmth uint64
	for i := range t.ahead[:n] {
		warmth += t.slots[t.home(t.ahead[i].hash)]
	}
	t.warmth += warmth
	return t.ahead[:n], at
}

// home is the first slot to try. The hash's top byte chose the partition, and is left out.
func (t *table) home(hash uint64) int {
	slot, _ := bits.Mul64(hash<<32, uint64(len(t.slots)))
	return int(slot)
}

func tag(hash uint64) uint64 { return hash << 8 & tagMask }

func (t *table) at(slot uint64) []byte {
	return t.blocks[slot&addressMask>>offsetBits][slot&(1<<offsetBits-1):]
}

// candidate returns the first slot from i on that is free or has the hash's tag.
func (t *table) candidate(i int, hash uint64) int {
	for ; ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		if slot := t.slots[i]; slot == 0 || slot&tagMask == tag(hash) {
			return i
		}
	}
}

// find returns the slot that has the key, with its row in found, or else the free slot for it.
func (t *table) find(key []byte, hash uint64) int {
	i := t.candidate(t.home(hash), hash)
	for ; t.slots[i] != 0; i = t.candidate(i+1, hash) {
		if t.found.parse(t.at(t.slots[i])); bytes.Equal(t.found.key, key) {
			break
		}
	}
	return i
}

// mark notes that the sides in flags have the key of a slot, in a row with so many copies.
func (t *table) mark(i int, copies int64, flags uint64) {
	repeated := t.slots[i] & flags
	if copies > 1 {
		repeated = flags
	}
	t.slots[i] |= flags | repeated<<repeatShift
}

func (t *table) build(block []byte, flags uint64) {
	address := uint64(len(t.blocks)) << offsetBits
	t.blocks = append(t.blocks, block)
	var rows []sighted
	for at := 0; at < len(block); {
		rows, at = t.group(block, at)
		for _, r := range rows {
			i, copies := t.find(block[r.keyAt:r.keyEnd], r.hash), int64(1)
			if r.keyAt-r.at == longHeader {
				t.own.parse(block[r.at:])
				copies = t.own.copies
			}
			if t.slots[i] == 0 {
				t.slots[i] = tag(r.hash) | address | uint64(r.at)
			}
			if t.mark(i, copies, flags); t.spare != nil {
				t.spare[i] += copies
			}
		}
	}
}

func (t *table) probe(block []byte) {
	// With no cell to compare apart, two rows that are the same bytes match.
	bytesDecide := len(t.layout.sides[stream.Source][apart].slots) == 0 && t.spare == nil
	var rows []sighted
	var candidates [lookAhead]int
	for at := 0; at < len(block); {
		rows, at = t.group(block, at)
		for n := range rows {
			candidates[n] = t.candidate(t.home(rows[n].hash), rows[n].hash)
		}
		var warmth byte
		for n := range rows {
			if slot := t.slots[candidates[n]]; slot != 0 {
				stored := t.at(slot)
				last := min(int(rows[n].end-rows[n].at), len(stored)) - 1
				warmth += stored[0] + stored[last/2] + stored[last]
			}
		}
		t.warmth += uint64(warmth)
		for n, r := range rows {
			packed, slot := block[r.at:r.end], &t.slots[candidates[n]]
			if bytesDecide && *slot&(inSource|inTarget) == inSource && r.keyAt-r.at == shortHeader && bytes.HasPrefix(t.at(*slot), packed) {
				*slot |= inTarget
			} else {
				t.probeRow(packed, r.hash)
			}
		}
	}
}

func (t *table) probeRow(packed []byte, hash uint64) {
	r := &t.own
	r.parse(packed)
	i := t.find(r.key, hash)
	switch {
	case t.spare != nil:
		t.pairCopies(i, r)
		return
	case t.slots[i] == 0:
		t.slots[i] = tag(hash) | t.keepKey(r.key)
		t.tally.lone(Added, r, 1)
	case t.slots[i]&inTarget == 0:
		t.tally.pair(&t.found, r)
	}
	t.mark(i, r.copies, inTarget)
}

func (t *table) pairCopies(i int, r *row) {
	pairs := int64(0)
	if t.slots[i] != 0 {
		pairs = min(t.spare[i], r.copies)
		t.spare[i] -= pairs
	}
	t.tally.lone(Added, r, r.copies-pairs)
}

// keepKey stores a key whose row is about to be freed, and returns its address.
func (t *table) keepKey(key []byte) uint64 {
	size := len(key) + longHeader
	if t.added < 0 || len(t.blocks[t.added])+size > t.storage.blockBytes {
		t.added = len(t.blocks)
		t.blocks = append(t.blocks, t.Pool.Allocate(max(size, t.storage.blockBytes))[:0])
	}
	block := &t.blocks[t.added]
	address := uint64(t.added)<<offsetBits | uint64(len(*block))
	*block = appendKeyRow(*block, key)
	return address
}

// sweep tallies the rows that no target row claimed, and the keys that repeat.
func (t *table) sweep() {
	const repeats = (inSource | inTarget) << repeatShift
	for i, slot := range t.slots {
		// Free slots, paired keys and added ones all pass this one test, which is well predicted.
		if (slot&^(slot>>1))&inSource|slot&repeats == 0 {
			continue
		}
		t.found.parse(t.at(slot))
		switch {
		case t.spare != nil:
			t.tally.lone(Removed, &t.found, t.spare[i])
		case slot&repeats == 0:
			t.tally.lone(Removed, &t.found, 1)
		default:
			for _, side := range stream.Sides() {
				if slot&(inSource<<repeatShift<<side) != 0 {
					t.tally.repeated[side].add(1, t.found.key)
				}
			}
		}
	}
}
