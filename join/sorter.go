package join

import (
	"bytes"
	"cmp"
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rowdiff/rowdiff/spill"
)

// sorter puts one worker's differing or repeated rows in order, in memory and then on disk. A record
// is a packed row whose key is the change and the key, and whose tuples are the two sides' rows,
// a changed row's second as the columns that do not match and its edit of the first.
// Its count is a rank, which orders the records of one key.
type sorter struct {
	*storage
	// limit is the memory at which the records held are written out as a sorted run.
	limit   int64
	held    int64
	blocks  [][]byte
	entries []sortEntry
	runs    []*sortedRun
	largest int
	scratch []byte
}

func (j *join) newSorter() *sorter {
	limit := j.storage.sorting / int64(j.Threads)
	if j.Sorted != nil && j.Plan.PairRepeats { // Each worker has two.
		limit /= 2
	}
	return &sorter{storage: j.storage, limit: limit}
}

// sortEntry is a record's address, with enough of its key to settle most comparisons.
type sortEntry struct {
	prefix          keyPrefix
	block, at, size int32
}

func compareRecords(a, b []byte) int {
	var x, y row
	x.parse(a)
	y.parse(b)
	return cmp.Or(bytes.Compare(x.key, y.key), cmp.Compare(x.copies, y.copies))
}

func (s *sorter) add(ctx context.Context, change Change, key []byte, rows [2][]byte, rank int64) error {
	record := appendHeader(s.scratch[:0], 1+len(key), len(rows[0]), len(rows[1]), rank)
	record = append(append(record, byte(change)), key...)
	s.scratch = record

	size := len(record) + len(rows[0]) + len(rows[1])
	if len(s.blocks) == 0 || len(s.blocks[len(s.blocks)-1])+size > s.blockBytes {
		s.blocks = append(s.blocks, s.pool.Allocate(max(size, s.blockBytes))[:0])
		s.held += int64(max(size, s.blockBytes))
	}
	last := len(s.blocks) - 1
	s.entries = append(s.entries, sortEntry{prefixOf(record[len(record)-len(key)-1:]), int32(last), int32(len(s.blocks[last])), int32(size)})
	s.blocks[last] = append(append(append(s.blocks[last], record...), rows[0]...), rows[1]...)
	s.largest = max(s.largest, size)
	if s.held += 2 * int64(unsafe.Sizeof(sortEntry{})); s.held < s.limit {
		return nil
	}
	inMemory := s.sorted()
	defer inMemory.free()
	run, err := s.writeRun(ctx, []*sortedRun{inMemory})
	s.runs, s.entries = append(s.runs, run), inMemory.all[:0]
	return err
}

func (s *sorter) free() {
	if s != nil {
		(&sortedRun{storage: s.storage, blocks: s.blocks}).free()
	}
}

// sorted hands the records in memory over to a run.
func (s *sorter) sorted() *sortedRun {
	sortEntries(s.entries, func(a, b sortEntry) int {
		if a.prefix != b.prefix {
			return a.prefix.compare(b.prefix)
		}
		return compareRecords(s.blocks[a.block][a.at:], s.blocks[b.block][b.at:])
	})
	run := &sortedRun{storage: s.storage, blocks: s.blocks, all: s.entries, entries: s.entries}
	s.blocks, s.entries, s.held = nil, nil, 0
	return run
}

// writeRun merges runs into one on disk.
func (s *storage) writeRun(ctx context.Context, runs []*sortedRun) (*sortedRun, error) {
	merged, out := &sortedRun{storage: s}, s.newShelf(1)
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

// sortEntries is slices.SortFunc for an order that follows the prefixes. It first deals the
// entries into buckets by the highest bits in which they differ, which leaves few to compare.
func sortEntries(entries []sortEntry, compare func(a, b sortEntry) int) {
	const fewest = 64
	if len(entries) < fewest {
		slices.SortFunc(entries, compare)
		return
	}
	var varying keyPrefix
	for i := range entries {
		varying[0], varying[1] = varying[0]|(entries[i].prefix[0]^entries[0].prefix[0]), varying[1]|(entries[i].prefix[1]^entries[0].prefix[1])
	}
	// A stretch is some neighbouring bits of one word that vary.
	type stretch struct{ word, shift, size int }
	const mostBits = 8 // With more buckets, their ends would not stay in the cache.
	stretches := make([]stretch, 0, mostBits)
	taken := 0
	for word, rest := range varying {
		for rest != 0 && taken < mostBits {
			top := bits.Len64(rest)
			size := min(bits.LeadingZeros64(^(rest << (64 - top))), mostBits-taken)
			stretches, taken = append(stretches, stretch{word, top - size, size}), taken+size
			rest &= 1<<(top-size) - 1
		}
	}
	if taken == 0 {
		slices.SortFunc(entries, compare)
		return
	}
	bucket := func(e *sortEntry) (n uint64) {
		for _, s := range stretches {
			n = n<<s.size | e.prefix[s.word]>>s.shift&(1<<s.size-1)
		}
		return n
	}
	var next, ends [1 << mostBits]int
	for i := range entries {
		ends[bucket(&entries[i])]++
	}
	for b, total := 0, 0; b < 1<<taken; b++ {
		next[b], total = total, total+ends[b]
		ends[b] = total
	}
	for b, start := 0, 0; b < 1<<taken; b++ {
		for next[b] < ends[b] {
			own := bucket(&entries[next[b]])
			entries[next[b]], entries[next[own]] = entries[next[own]], entries[next[b]]
			next[own]++
		}
		sortEntries(entries[start:ends[b]], compare)
		start = ends[b]
	}
}
