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

	rows   [lookAhead]row
	hashes [lookAhead]uint64
	found  row
	warmth uint64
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

// group parses and hashes the next rows of a block, and starts loading their slots.
// Loads that do not depend on each other overlap, where one miss after another would not.
func (t *table) group(block []byte) (rows []row, rest []byte) {
	n := 0
	for ; n < lookAhead && len(block) > 0; n++ {
		r := &t.rows[n]
		r.parse(block)
		t.hashes[n], block = xxhash.Sum64(r.key), block[len(r.whole):]
	}
	for _, hash := range t.hashes[:n] {
		t.warmth += t.slots[t.home(hash)]
	}
	return t.rows[:n], block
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

// find returns the index of the slot that has the key, with its row in found, or else of the free slot for it.
func (t *table) find(key []byte, hash uint64) int {
	for i := t.home(hash); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		slot := t.slots[i]
		if slot == 0 {
			return i
		}
		if slot&tagMask == tag(hash) {
			if t.found.parse(t.at(slot)); bytes.Equal(t.found.key, key) {
				return i
			}
		}
	}
}

// mark notes that the sides in flags have the key of a slot, as often as r stands for.
func (t *table) mark(i int, r *row, flags uint64) {
	repeated := t.slots[i] & flags
	if r.copies > 1 {
		repeated = flags
	}
	t.slots[i] |= flags | repeated<<repeatShift
}

func (t *table) build(block []byte, flags uint64) {
	address := uint64(len(t.blocks)) << offsetBits
	t.blocks = append(t.blocks, block)
	for len(block) > 0 {
		var rows []row
		rows, block = t.group(block)
		for n := range rows {
			r := &rows[n]
			i := t.find(r.key, t.hashes[n])
			if t.slots[i] == 0 {
				if t.slots[i] = tag(t.hashes[n]) | address; t.spare != nil {
					t.spare[i] = 0
				}
			}
			if t.mark(i, r, flags); t.spare != nil {
				t.spare[i] += r.copies
			}
			address += uint64(len(r.whole))
		}
	}
}

func (t *table) probe(block []byte) {
	for len(block) > 0 {
		var rows []row
		rows, block = t.group(block)
		for _, hash := range t.hashes[:len(rows)] {
			if slot := t.slots[t.home(hash)]; slot&tagMask == tag(hash) && slot != 0 {
				start := t.at(slot)
				t.warmth += uint64(start[0] + start[min(64, len(start)-1)])
			}
		}
		for n := range rows {
			r := &rows[n]
			i := t.find(r.key, t.hashes[n])
			switch {
			case t.spare != nil:
				t.pairCopies(i, r)
				continue
			case t.slots[i] == 0:
				t.slots[i] = tag(t.hashes[n]) | t.keepKey(r.key)
				t.tally.lone(Added, r, 1)
			case t.slots[i]&inTarget == 0:
				t.tally.pair(&t.found, r)
			}
			t.mark(i, r, inTarget)
		}
	}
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
	size := len(key) + 8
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
