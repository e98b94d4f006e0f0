package join

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stream"
)

// sortedRun is records in order: entries into blocks in memory, or whole blocks on disk.
type sortedRun struct {
	*storage
	// blocks are the buffers that the run owns, and index those that its entries point into.
	blocks       [][]byte
	index        recordBlocks
	all, entries []sortEntry
	disk         []spill.ID
	rest         []byte // of the block read from disk
	// record is the current one, which in memory the rest of its block follows, and prefix the start of its key.
	record []byte
	weight int
	prefix keyPrefix
}

// keyPrefix is the first bytes of a key, which settle most comparisons without a look at the record.
type keyPrefix [2]uint64

const prefixBytes = 16

// prefixWords pads a short key with zeros. It reads into the slack after the key's block.
// It returns no array, which would pass through memory and stall whoever copied it.
func prefixWords(key []byte) (high, low uint64) {
	const all = 1<<64 - 1
	size, first := uint(8*len(key)), key[:prefixBytes]
	return binary.BigEndian.Uint64(first) &^ (all >> size), binary.BigEndian.Uint64(first[8:]) &^ (all >> (max(size, 64) - 64))
}

func (a keyPrefix) change() Change { return Change(a[0] >> 56) }

func (a keyPrefix) less(b keyPrefix) bool {
	_, borrow := bits.Sub64(a[1], b[1], 0)
	_, borrow = bits.Sub64(a[0], b[0], borrow)
	return borrow != 0
}

func (a keyPrefix) compare(b keyPrefix) int {
	if a[0] != b[0] {
		return cmp.Compare(a[0], b[0])
	}
	return cmp.Compare(a[1], b[1])
}

// next moves to the next record, and reports whether there is one.
func (r *sortedRun) next() (bool, error) {
	switch {
	case len(r.entries) > 0:
		e := &r.entries[0]
		r.record, r.weight, r.prefix, r.entries = r.index.record(e), r.index.weight(e), e.prefix, r.entries[1:]
		return true, nil
	case len(r.rest) > 0:
	case len(r.disk) > 0:
		r.free()
		block, err := r.store.Get(r.disk[0])
		if err != nil {
			return false, err
		}
		r.blocks, r.rest, r.disk = append(r.blocks, block), block, r.disk[1:]
	default:
		return false, nil
	}
	var next row
	next.parse(r.rest)
	r.record, r.weight, r.rest = next.whole, next.weight(), r.rest[len(next.whole):]
	r.prefix[0], r.prefix[1] = prefixWords(next.key)
	return true, nil
}

func (r *sortedRun) before(other *sortedRun) bool {
	order := r.prefix.compare(other.prefix)
	return order < 0 || order == 0 && compareRecords(r.record, other.record) < 0
}

func (r *sortedRun) free() {
	for _, block := range r.blocks {
		r.pool.Free(block)
	}
	r.blocks = nil
}

// merger goes through the records of some runs in order. It must be freed, after an error too.
type merger struct {
	runs []*sortedRun
	// heap holds those that have not ended, with the lowest first.
	heap []*sortedRun
}

func startMerger(runs []*sortedRun) (*merger, error) {
	m := &merger{runs: runs}
	for _, run := range runs {
		if more, err := run.next(); err != nil {
			return m, err
		} else if more {
			m.heap = append(m.heap, run)
		}
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.sink(i)
	}
	return m, nil
}

// newMerger sorts what some sorters still hold, and merges it with their runs on disk. Each of
// those holds a block, so if there are too many for the memory, some are merged first.
func (s *storage) newMerger(ctx context.Context, sorters []*sorter) (*merger, error) {
	var runs []*sortedRun
	var sorting sync.WaitGroup
	inMemory, largest := make([]*sortedRun, len(sorters)), s.blockBytes
	var index recordBlocks
	firsts := make([]int, len(sorters))
	for i, one := range sorters {
		firsts[i], index = len(index), append(index, one.blocks...)
	}
	for i, one := range sorters {
		runs, largest = append(runs, one.runs...), max(largest, one.largest)
		sorting.Go(func() { inMemory[i] = one.sorted(index, firsts[i]) })
	}
	sorting.Wait()
	ways := max(2, int(s.high/2)/(largest+stream.Slack))
	for len(runs) > ways {
		merged, err := s.writeRun(ctx, runs[:ways])
		if err != nil {
			return &merger{runs: inMemory}, err
		}
		runs = append(runs[ways:], merged)
	}
	return startMerger(append(runs, inMemory...))
}

func (m *merger) ended() bool { return len(m.heap) == 0 }

// current returns the run that has the current record.
func (m *merger) current() *sortedRun { return m.heap[0] }

func (m *merger) change() Change { return m.heap[0].prefix.change() }

func (m *merger) advance() error {
	more, err := m.heap[0].next()
	if last := len(m.heap) - 1; !more {
		m.heap[0], m.heap = m.heap[last], m.heap[:last]
	}
	m.sink(0)
	return err
}

// sink moves a run down the heap to its place.
func (m *merger) sink(i int) {
	for h := m.heap; 2*i+1 < len(h); {
		child := 2*i + 1
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(h[i]) {
			return
		}
		h[i], h[child], i = h[child], h[i], child
	}
}

// each passes the rest of the records to use.
func (m *merger) each(ctx context.Context, use func(record []byte) error) error {
	for count := 0; !m.ended(); count++ {
		if count%256 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		_, _, end := bounds(m.heap[0].record)
		if err := use(m.heap[0].record[:end]); err != nil {
			return err
		}
		if err := m.advance(); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) free() {
	for _, run := range m.runs {
		run.free()
	}
}

// mergeSorters passes the sorters' records to use, in order.
func (s *storage) mergeSorters(ctx context.Context, sorters []*sorter, use func(record []byte) error) error {
	m, err := s.newMerger(ctx, sorters)
	defer m.free()
	if err != nil {
		return err
	}
	return m.each(ctx, use)
}
