package join

import (
	"context"
	"unsafe"

	"github.com/rowdiff/rowdiff/spill"
)

// cacheLine is the room to leave after what a worker writes for every row, or the next worker's would share a line with it.
const cacheLine = 64

// sorter puts one worker's differing or repeated rows in order, in memory and then on disk. A record
// is a packed row whose key is the change and the key, and whose tuples are the two sides' rows,
// a changed row's second as the columns that do not match and its edit of the first.
// Its count is a rank, which orders the records of one key.
type sorter struct {
	*storage
	// limit is the memory at which the records held are written out as a sorted run.
	limit  int64
	held   int64
	blocks [][]byte
	// counts holds how many records of each change are in the blocks.
	counts  [Changed + 1]int
	runs    []*sortedRun
	largest int
	_       [cacheLine]byte
}

func (j *join) newSorter() *sorter {
	limit := j.storage.sorting / int64(j.Threads)
	if j.Sorted != nil && j.Plan.PairRepeats { // Each worker has two.
		limit /= 2
	}
	return &sorter{storage: j.storage, limit: limit}
}

func (s *sorter) add(ctx context.Context, change Change, key []byte, rows [2][]byte, rank int64) error {
	var room [longHeader]byte
	header := appendHeader(room[:0], 1+len(key), len(rows[0]), len(rows[1]), rank)
	size := len(header) + 1 + len(key) + len(rows[0]) + len(rows[1])
	if len(s.blocks) == 0 || len(s.blocks[len(s.blocks)-1])+size > s.blockBytes {
		s.blocks = append(s.blocks, s.pool.Allocate(max(size, s.blockBytes))[:0])
		s.held += int64(max(size, s.blockBytes))
	}
	block := &s.blocks[len(s.blocks)-1]
	*block = append(append(append(append(append(*block, header...), byte(change)), key...), rows[0]...), rows[1]...)
	_, lent := readLoan(rows[0])
	s.largest, s.counts[change] = max(s.largest, size+lent), s.counts[change]+1
	if s.held += int64(unsafe.Sizeof(sortEntry{})); s.held < s.limit {
		return nil
	}
	inMemory := s.sorted(s.blocks, 0)
	defer inMemory.free()
	run, err := s.writeRun(ctx, []*sortedRun{inMemory})
	s.runs = append(s.runs, run)
	return err
}

func (s *sorter) free() {
	if s != nil {
		(&sortedRun{storage: s.storage, blocks: s.blocks}).free()
	}
}

// sorted hands the records in memory over to a run. Its entries point into an index of blocks, in which the sorter's own start at first.
func (s *sorter) sorted(index recordBlocks, first int) *sortedRun {
	next := [...]int{0, s.counts[Added], s.counts[Added] + s.counts[Removed]}
	count := next[Changed] + s.counts[Changed]
	memory := s.pool.Allocate(count * int(unsafe.Sizeof(sortEntry{})))
	entries := unsafe.Slice((*sortEntry)(base(memory)), count)
	var record row
	for i, block := range s.blocks {
		for at := 0; at < len(block); {
			record.parse(block[at:])
			change := record.key[0]
			e := &entries[next[change]]
			e.prefix[0], e.prefix[1] = prefixWords(record.key)
			e.block, e.at, e.weight = int32(first+i), uint16(at), uint16(min(record.weight(), heavyRecord))
			next[change]++
			at += len(record.whole)
		}
	}
	radix := radixSorter{blocks: index}
	for change, end := range next {
		radix.sort(entries[end-s.counts[change]:end], 0)
	}
	run := &sortedRun{storage: s.storage, blocks: append(s.blocks, memory), index: index, all: entries, entries: entries}
	s.blocks, s.counts, s.held = nil, [Changed + 1]int{}, 0
	return run
}

// writeRun merges runs into one on disk.
func (s *storage) writeRun(ctx context.Context, runs []*sortedRun) (*sortedRun, error) {
	merged, out := &sortedRun{storage: s}, s.newListSet(1)
	defer out.free()
	l := &out.lists[0]
	flush := func() error {
		if len(l.memory) == 0 {
			return nil
		}
		first, err := s.store.Put(ctx, l.memory)
		for i := range l.memory {
			merged.disk = append(merged.disk, first+spill.ID(i))
		}
		for len(l.memory) > 0 {
			s.pool.Free(out.pop(l))
		}
		return err
	}
	records, err := startMerger(runs)
	defer records.free()
	if err != nil {
		return merged, err
	}
	err = records.each(ctx, func(record []byte) error {
		if out.add(l, record); out.full.Load() < s.runBytes/8 {
			return nil
		}
		return flush()
	})
	if out.seal(l); err == nil {
		err = flush()
	}
	return merged, err
}
