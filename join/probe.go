package join

import (
	"bytes"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/stream"
)

// Nearly every slot and stored row that is looked at misses the cache. So rows are taken
// in groups, and each step asks for the memory of the whole group before it uses any.
const lookAhead = 192

// prober is a worker's room for filling tables and looking rows up.
type prober struct {
	ahead      [lookAhead]hashedRow
	addresses  [3 * lookAhead]uintptr
	found, own row
}

// hashedRow is where a row lies in a block, with its key's hash and the slot to try.
type hashedRow struct {
	hash    uint64
	slot    int
	at, end int32
}

// hashGroup hashes the next group of rows in a block, from an offset on, and asks for their slots.
func (p *prober) hashGroup(t *table, block []byte, at int) (rows []hashedRow, next int) {
	n, slots := 0, stream.Address(t.slots)
	for ; n < lookAhead && at < len(block); n++ {
		keyAt, keyEnd, end := bounds(block[at:])
		hash := xxhash.Sum64(block[at+keyAt : at+keyEnd])
		home := t.home(hash)
		p.ahead[n], p.addresses[n] = hashedRow{hash, home, int32(at), int32(at + end)}, slots+8*uintptr(home)
		at += end
	}
	stream.PrefetchToWrite(p.addresses[:n])
	return p.ahead[:n], at
}

// build enters the rows of one of the table's blocks, which the sides in flags have.
func (p *prober) build(t *table, number int, flags uint64) {
	var rows []hashedRow
	for block, at := t.blocks[number], 0; at < len(block); {
		rows, at = p.hashGroup(t, block, at)
		for n := range rows {
			r := &rows[n]
			entry := tag(r.hash) | uint64(number)<<offsetBits | uint64(r.at)
			i, slot := t.candidate(r.slot, r.hash)
			if slot != 0 || !isShort(block[r.at:]) || t.spare != nil || !atomic.CompareAndSwapUint64(&t.slots[i], 0, entry|flags) {
				p.own.parse(block[r.at:])
				p.buildRow(t, r.hash, entry, flags)
			}
		}
	}
}

// buildRow enters p.own, whatever the table holds.
func (p *prober) buildRow(t *table, hash, entry, flags uint64) {
	for {
		// The flags go in with the entry, since a slot that is 0 is free.
		i, slot := t.find(p.own.key, hash, &p.found)
		switch {
		case slot != 0:
			t.mark(i, p.own.copies, flags)
		case !atomic.CompareAndSwapUint64(&t.slots[i], 0, entry|flags):
			continue
		case p.own.copies > 1:
			t.mark(i, p.own.copies, flags)
		}
		if t.spare != nil {
			t.spare[i] += p.own.copies
		}
		return
	}
}

// probe compares some packed target rows with those in a table.
func (w *worker) probe(t *table, block []byte) {
	// Nothing more is to be done with two rows that are the same bytes, unless some column is compared apart.
	bytesDecide := len(w.layout.sides[stream.Source][apart].slots) == 0 && w.tally.reader == nil && t.spare == nil
	var rows []hashedRow
	for at := 0; at < len(block); {
		rows, at = w.hashGroup(t, block, at)
		addresses := w.addresses[:0]
		for n := range rows {
			r, slot := &rows[n], uint64(0)
			if r.slot, slot = t.candidate(r.slot, r.hash); slot != 0 {
				// The stored row is taken to be as long. The processor fetches the rest of a long one by itself.
				start, last := stream.Address(t.at(slot)), uintptr(min(r.end-r.at-1, 128))
				addresses = append(addresses, start, start+last/2, start+last)
			}
		}
		stream.Prefetch(addresses)
		for n := range rows {
			r := &rows[n]
			packed, slot := block[r.at:r.end], atomic.LoadUint64(&t.slots[r.slot])
			same := bytesDecide && slot&(inSource|inTarget) == inSource && isShort(packed) && bytes.HasPrefix(t.at(slot), packed)
			if !same || !atomic.CompareAndSwapUint64(&t.slots[r.slot], slot, slot|inTarget) {
				w.probeRow(t, packed, r.hash)
			}
		}
	}
}

func (w *worker) probeRow(t *table, packed []byte, hash uint64) {
	r := &w.own
	r.parse(packed)
	switch i, slot := t.find(r.key, hash, &w.found); {
	case t.spare != nil:
		pairs := min(t.spare[i], r.copies)
		t.spare[i] -= pairs
		w.tally.lone(Added, r, r.copies-pairs)
	case slot != 0:
		if t.mark(i, r.copies, inTarget) {
			w.tally.pairFound(t, slot, &w.found, r)
		}
	case t == w.resident:
		w.leaveAdded(r, hash)
	default:
		t.slots[i] = tag(hash) | t.keepKey(r.key, w.storage.blockBytes)
		t.mark(i, r.copies, inTarget)
		w.tally.lone(Added, r, 1)
	}
}

// sweep tallies, for some of a table's slots, the rows that no target row claimed and the keys that repeat.
func (w *worker) sweep(t *table, from, to int) {
	for from < to {
		n := 0
		for ; from < to && n < lookAhead; from++ {
			// Free slots, paired keys and added ones all pass this one test, which is well predicted.
			if slot := t.slots[from]; (slot&^(slot>>1))&inSource|slot&repeatFlags != 0 {
				w.ahead[n].slot, w.addresses[n] = from, stream.Address(t.at(slot))
				n++
			}
		}
		stream.Prefetch(w.addresses[:n])
		for _, r := range w.ahead[:n] {
			w.sweepSlot(t, r.slot)
		}
	}
}

func (w *worker) sweepSlot(t *table, i int) {
	slot := t.slots[i]
	w.found.parse(t.at(slot))
	switch {
	case t.spare != nil:
		w.tally.lone(Removed, &w.found, t.spare[i])
	case slot&repeatFlags == 0:
		w.tally.lone(Removed, &w.found, 1)
	default:
		for _, side := range stream.Sides() {
			if slot&(inSource<<repeatShift<<side) != 0 {
				w.tally.repeated[side].add(1, w.found.key)
			}
		}
	}
}
