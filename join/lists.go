package join

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stream"
)

// storage decides how blocks are sized and when they go to disk.
type storage struct {
	pool  *stream.Pool
	store *spill.Store
	meter *stream.Meter
	// blockBytes is what a block holds, unless one row is larger.
	blockBytes int
	// high is the pool's use above which blocks spill, in runs of runBytes.
	high, runBytes int64
	// leastRun keeps memory that cannot be spilled from causing a table for every block.
	leastRun int64
	// sorting is the memory that the differing and the repeated rows may take while they are sorted.
	sorting int64
}

func newStorage(o *Options) *storage {
	data := o.Budget.Data()
	s := &storage{
		pool: o.Pool, store: o.Store, blockBytes: 64<<10 - stream.Slack,
		high: data - min(data/16, 64*stream.MiB), runBytes: min(data/6, 32*stream.MiB), leastRun: 2 * stream.MiB,
	}
	// Every partition of both sides has a block open, and those may take a quarter of the memory.
	for int64(2*partitions*s.blockBytes) > data/4 && s.blockBytes > 16<<10 {
		s.blockBytes = (s.blockBytes+stream.Slack)/2 - stream.Slack
	}
	if o.Sorted != nil || o.Plan.PairRepeats {
		s.sorting = data / 5
	}
	if o.ForceSpill {
		s.blockBytes, s.high, s.leastRun, s.sorting = 96, 0, 1, 4<<10
	}
	return s
}

// list is some blocks of rows, in no order. A row never spans two blocks.
type list struct {
	mu     sync.Mutex
	tail   []byte // the block being filled
	memory [][]byte
	disk   []spill.ID

	rows, bytes, keyBytes int64
	// end is about where the next row will go, for prefetching.
	end atomic.Uintptr
	_   [16]byte // Workers fill neighbouring lists, which then share no cache line.
}

// listSet is a set of lists that fill together.
type listSet struct {
	*storage
	lists []list
	// full is the bytes of the full blocks in memory.
	full atomic.Int64
	next atomic.Uint32 // counts round the lists, to the one to spill next
}

func (s *storage) newListSet(lists int) *listSet {
	return &listSet{storage: s, lists: make([]list, lists)}
}

// add appends bytes that must stay in one block. The caller holds the list's lock, or the set of lists alone.
func (s *listSet) add(l *list, piece []byte) {
	if len(l.tail)+len(piece) > s.blockBytes || l.tail == nil {
		s.seal(l)
		l.tail = s.pool.Allocate(max(s.blockBytes, len(piece)))[:0]
	}
	// A block of one large row does not stay open, where it could not be spilled.
	if l.tail = append(l.tail, piece...); len(piece) > s.blockBytes {
		s.seal(l)
	}
}

func (s *listSet) addRow(l *list, packed []byte, keySize int) {
	s.add(l, packed)
	l.rows, l.bytes, l.keyBytes = l.rows+1, l.bytes+int64(len(packed)), l.keyBytes+int64(keySize)
}

// addChunk adds rows to one list, as many at once as fit its open block.
func (s *listSet) addChunk(l *list, c *chunk) {
	l.mu.Lock()
	defer l.mu.Unlock()
	from := int32(0)
	for ends := c.ends; len(ends) > 0; {
		fitting, _ := slices.BinarySearch(ends, from+int32(s.blockBytes-len(l.tail))+1)
		rows := max(1, fitting)
		s.add(l, c.data[from:ends[rows-1]])
		from, ends = ends[rows-1], ends[rows:]
	}
	l.rows += int64(len(c.ends))
}

// rows counts those of a set of lists that nothing is being added to.
func (s *listSet) rows() (rows int64) {
	for i := range s.lists {
		rows += s.lists[i].rows
	}
	return rows
}

func (s *listSet) seal(l *list) {
	if l.tail != nil {
		s.full.Add(int64(cap(l.tail)))
		l.memory, l.tail = append(l.memory, l.tail), nil
	}
}

func (s *listSet) sealAll() {
	for i := range s.lists {
		s.seal(&s.lists[i])
	}
}

// relieve spills full blocks from the sets of lists until the pool's use is down to a level.
func (s *storage) relieve(ctx context.Context, level int64, listSets []*listSet) error {
	for s.pool.InUse() > level {
		fullest := slices.MaxFunc(listSets, func(a, b *listSet) int { return int(a.full.Load() - b.full.Load()) })
		if fullest.full.Load() < s.leastRun {
			break
		}
		if err := fullest.spillRun(ctx); err != nil {
			return err
		}
	}
	return nil
}

// spillRun writes a run of full blocks. Others can fill the set of lists meanwhile.
func (s *listSet) spillRun(ctx context.Context) error {
	defer s.meter.Busy.Since(time.Now())
	var blocks [][]byte
	var owners []*list
	for size, seen := int64(0), 0; size < s.runBytes && seen < len(s.lists); seen++ {
		l := &s.lists[s.next.Add(1)%uint32(len(s.lists))]
		l.mu.Lock()
		for size < s.runBytes && len(l.memory) > 0 {
			block := s.pop(l)
			blocks, owners, size = append(blocks, block), append(owners, l), size+int64(cap(block))
		}
		l.mu.Unlock()
	}
	if len(blocks) == 0 {
		return nil
	}

	first, err := s.store.Put(ctx, blocks)
	for i, block := range blocks {
		owners[i].mu.Lock()
		owners[i].disk = append(owners[i].disk, first+spill.ID(i))
		owners[i].mu.Unlock()
		s.meter.Bytes.Add(int64(len(block)))
		s.pool.Free(block)
	}
	if err != nil {
		return err
	}
	return context.Cause(ctx)
}

func (s *listSet) pop(l *list) []byte {
	last := len(l.memory) - 1
	block := l.memory[last]
	l.memory[last], l.memory = nil, l.memory[:last]
	s.full.Add(-int64(cap(block)))
	return block
}

// drain empties a list, handing each block over to use. Several workers may drain a list
// together, but nothing may add to it or spill from it meanwhile.
func (s *listSet) drain(ctx context.Context, l *list, use func(block []byte) error) error {
	for ctx.Err() == nil {
		block, err := s.take(l)
		if err != nil || block == nil {
			return err
		}
		if err := use(block); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// take removes a block from a list. It returns nil once there is none.
func (s *listSet) take(l *list) ([]byte, error) {
	l.mu.Lock()
	if s.seal(l); len(l.memory) == 0 && len(l.disk) > 0 {
		id := l.disk[0]
		l.disk = l.disk[1:]
		l.mu.Unlock()
		return s.store.Get(id)
	}
	defer l.mu.Unlock()
	if len(l.memory) > 0 {
		return s.pop(l), nil
	}
	l.memory, l.disk, l.rows, l.bytes, l.keyBytes = nil, nil, 0, 0, 0
	return nil, nil
}

// free drops every list.
func (s *listSet) free() {
	for i := range s.lists {
		l := &s.lists[i]
		for s.seal(l); len(l.memory) > 0; {
			s.pool.Free(s.pop(l))
		}
		*l = list{}
	}
}

// spillAll writes every block of a set of lists to disk.
func (s *listSet) spillAll(ctx context.Context) error {
	for s.sealAll(); s.full.Load() > 0; {
		if err := s.spillRun(ctx); err != nil {
			return err
		}
	}
	return nil
}
