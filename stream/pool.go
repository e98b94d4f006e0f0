package stream

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// Slack is the spare capacity past the end of every buffer from a Pool. Hot loops
// use it to move a short cell as one wide load and store.
const Slack = 32

// MoveShort copies Slack bytes, whatever the lengths of the two slices are.
func MoveShort(dst, cell []byte) {
	to, from := (*[Slack]byte)(dst[:Slack]), (*[Slack]byte)(cell[:Slack])
	*(*[16]byte)(to[:]), *(*[16]byte)(to[16:]) = [16]byte(from[:]), [16]byte(from[16:])
}

const (
	smallest = 64
	// largestKept is the largest buffer that is reused. Larger ones are rare, and
	// rounding them up to a class would waste too much.
	largestKept = 4 << 20
	classes     = 4 * 17
)

// Pool hands out buffers and counts the memory of one run. It is a
// memory.Allocator, safe for concurrent use, whose buffers are not zeroed.
//
// Allocate never blocks or fails. Those who can hold memory without bound (the
// partitions and the sorter) watch InUse and spill.
type Pool struct {
	limit int64
	inUse atomic.Int64

	free  [classes]freeList
	idle  atomic.Int64 // bytes in free
	slabs slabs
}

// freeList holds the idle buffers of one class.
type freeList struct {
	mu      sync.Mutex
	buffers [][]byte
	_       [32]byte // No two lists share a cache line.
}

// NewPool returns a pool that keeps freed buffers only while they fit under limit.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// class rounds a size up to one of four steps between each two powers of two.
func class(size int) (index, rounded int) {
	size = max(size, smallest)
	shift := bits.Len(uint(size-1)) - 3
	steps := (size-1)>>shift + 1
	return 4*shift + steps - 20, steps << shift
}

// Allocate returns a buffer of the given length, with Slack to spare.
func (p *Pool) Allocate(size int) []byte {
	index, capacity := class(size + Slack)
	if capacity > largestKept {
		capacity = max(size+Slack, largestKept+1)
	}
	inUse := p.inUse.Add(int64(capacity))
	if capacity <= largestKept {
		if b := p.take(index); b != nil {
			return b[:size]
		}
	}
	p.trim(inUse)
	// Huge pages are resident as a whole, so only a run that is already large and has much room uses them.
	if inUse >= 32*MiB && p.limit >= 512*MiB {
		return p.slabs.allocate(capacity, p.limit/4)[:size]
	}
	return make([]byte, size, capacity)
}

// take returns an idle buffer of a class, or nil.
func (p *Pool) take(index int) (b []byte) {
	l := &p.free[index]
	l.mu.Lock()
	if last := len(l.buffers) - 1; last >= 0 {
		b, l.buffers[last] = l.buffers[last], nil
		l.buffers = l.buffers[:last]
	}
	l.mu.Unlock()
	p.idle.Add(-int64(cap(b)))
	return b
}

// trim gives idle buffers to the garbage collector until the total is within the limit.
func (p *Pool) trim(inUse int64) {
	// A little always stays, or a pool at its limit would allocate every batch anew.
	const floor = 8 * BatchBytes
	for index := classes - 1; index >= 0 && p.idle.Load() > max(floor, p.limit-inUse); {
		if b := p.take(index); b == nil {
			index--
		} else if cap(b) > MiB {
			returnPages(b[:cap(b)])
		}
	}
}

// Reallocate returns a buffer of the given length that starts with the bytes of b,
// which may be nil and must not be used again.
func (p *Pool) Reallocate(size int, b []byte) []byte {
	if size+Slack <= cap(b) {
		return b[:size]
	}
	grown := p.Allocate(size)
	copy(grown, b)
	p.Free(b)
	return grown
}

// Free takes back a buffer, which must start where Allocate's did. It ignores nil.
func (p *Pool) Free(b []byte) {
	if cap(b) == 0 {
		return
	}
	poison(b[:cap(b)])
	p.inUse.Add(-int64(cap(b)))
	if cap(b) > largestKept {
		returnPages(b[:cap(b)]) // The collector would leave them resident for some time.
		return
	}
	index, _ := class(cap(b))
	l := &p.free[index]
	l.mu.Lock()
	l.buffers = append(l.buffers, b)
	l.mu.Unlock()
	p.idle.Add(int64(cap(b)))
}

// Charge counts memory that is held outside the pool, such as a library's buffers.
// A negative size gives it back.
func (p *Pool) Charge(size int64) {
	if inUse := p.inUse.Add(size); size > 0 {
		p.trim(inUse)
	}
}

// InUse returns the bytes allocated or charged, and not yet given back.
func (p *Pool) InUse() int64 { return p.inUse.Load() }
