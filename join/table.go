package join

import (
	"bytes"
	"math/bits"
	"sync/atomic"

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
	repeatFlags = (inSource | inTarget) << repeatShift
	tagMask     = (1<<24 - 1) << 40
	addressMask = inSource - 1
	offsetBits  = 16
	mostBlocks  = inSource >> offsetBits
)

// table finds packed rows by key. Its slots change atomically, so that workers can share
// one if nothing adds to its blocks.
type table struct {
	pool   *stream.Pool
	slots  []uint64
	blocks [][]byte
	// spare holds, when pairing by content, how many copies of each slot's row are still unpaired.
	spare []int64
	// added is the block that takes the keys found only in the target, or -1.
	added int
	// memory is the buffers of slots and spare.
	memory [][]byte
}

// newTable returns a table whose slots are yet to be cleared. It must have more of them than it will have keys.
func (j *join) newTable(slots int64) *table {
	t := &table{pool: j.Pool, added: -1, memory: [][]byte{j.Pool.Allocate(int(8 * slots))}}
	if t.slots = stream.As[uint64](t.memory[0]); j.Plan.PairBy == plan.ByContent {
		t.memory = append(t.memory, j.Pool.Allocate(int(8*slots)))
		t.spare = stream.As[int64](t.memory[1])
		clear(t.spare)
	}
	return t
}

// free does nothing to nil.
func (t *table) free() {
	if t != nil {
		for _, b := range append(t.blocks, t.memory...) {
			t.pool.Free(b)
		}
		*t = table{}
	}
}

// home is the first slot to try. The hash's top byte chooses the partition, and is left out.
func (t *table) home(hash uint64) int {
	slot, _ := bits.Mul64(hash<<32, uint64(len(t.slots)))
	return int(slot)
}

func tag(hash uint64) uint64 { return hash << 8 & tagMask }

func (t *table) at(slot uint64) []byte {
	return t.blocks[slot&addressMask>>offsetBits][slot&(1<<offsetBits-1):]
}

// candidate returns the first slot from i on that is free or has the hash's tag, and what it holds.
func (t *table) candidate(i int, hash uint64) (int, uint64) {
	for slots := t.slots; ; i++ {
		if i == len(slots) {
			i = 0
		}
		if slot := atomic.LoadUint64(&slots[i]); slot == 0 || slot&tagMask == tag(hash) {
			return i, slot
		}
	}
}

// find returns the slot that has the key, with its row in found, or else the free slot for it.
func (t *table) find(key []byte, hash uint64, found *row) (i int, slot uint64) {
	for i, slot = t.candidate(t.home(hash), hash); slot != 0; i, slot = t.candidate(i+1, hash) {
		if found.parse(t.at(slot)); bytes.Equal(found.key, key) {
			break
		}
	}
	return i, slot
}

// mark notes that the sides in flags have the key of a slot, in a row with so many copies.
// It reports whether that is news for them all.
func (t *table) mark(i int, copies int64, flags uint64) (first bool) {
	repeated := atomic.OrUint64(&t.slots[i], flags) & flags
	if first = repeated == 0; copies > 1 {
		repeated = flags
	}
	if repeated != 0 {
		atomic.OrUint64(&t.slots[i], repeated<<repeatShift)
	}
	return first
}

// keepKey stores a key whose row is about to be freed, and returns its address.
func (t *table) keepKey(key []byte, blockBytes int) uint64 {
	size := len(key) + longHeader
	if t.added < 0 || len(t.blocks[t.added])+size > blockBytes {
		t.added = len(t.blocks)
		t.blocks = append(t.blocks, t.pool.Allocate(max(size, blockBytes))[:0])
	}
	block := &t.blocks[t.added]
	address := uint64(t.added)<<offsetBits | uint64(len(*block))
	*block = appendKeyRow(*block, key)
	return address
}
