package stream

import (
	"slices"
	"sync"
	"sync/atomic"
)

const hugePage = 2 * MiB

// slabs makes buffers out of huge pages, which cost far fewer faults and misses of the TLB.
// Small buffers are cut from slabs, and a slab lives as long as any piece of it.
type slabs struct {
	mu sync.Mutex
	// fresh is the pages of the latest slab that have not been touched, and ready what is left of others.
	fresh []byte
	ready [][]byte
	total atomic.Int64 // asked for in huge pages
}

// allocate returns a new buffer. Past a limit on all that has been in huge pages, it is a plain one.
func (s *slabs) allocate(size int, limit int64) []byte {
	if size > largestKept {
		b := make([]byte, size)
		if s.total.Add(int64(size)) <= limit {
			adviseHugePages(b)
		}
		return b
	}
	pages, fresh := s.take(size, limit)
	if pages == nil {
		return make([]byte, size)
	}
	if fresh {
		pages[size-1] = 0 // If two threads fault on one page, each has a page cleared. So it is shared only after this.
	}
	if rest := pages[(size+63)&^63:]; len(rest) >= 64<<10 {
		s.mu.Lock()
		s.ready = append(s.ready, rest)
		s.mu.Unlock()
	}
	return pages[:size:size]
}

// take removes some huge pages, or what is left of one, with room for a size.
func (s *slabs) take(size int, limit int64) (pages []byte, fresh bool) {
	const slabBytes = 32 * MiB
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, rest := range slices.Backward(s.ready) {
		if len(rest) >= size {
			s.ready = slices.Delete(s.ready, i, i+1)
			return rest, false
		}
	}
	size = (size + hugePage - 1) &^ (hugePage - 1)
	if len(s.fresh) < size {
		if s.total.Add(slabBytes) > limit {
			return nil, false
		}
		slab := make([]byte, slabBytes+hugePage)
		s.fresh = slab[-Address(slab)%hugePage:][:slabBytes]
		adviseHugePages(s.fresh)
	}
	pages, s.fresh = s.fresh[:size], s.fresh[size:]
	return pages, true
}
