package parquet

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rowdiff/rowdiff/stream"
)

// largestBuffer leaves room in 32-bit offsets for one cell of that size on top of a full batch.
const largestBuffer = math.MaxInt32 - 64*stream.MiB

var errTooLarge = errors.New("a page or a value takes 2 GiB or more, which is the limit")

// account counts the memory that a read holds between batches.
type account struct {
	pool  *stream.Pool
	limit int64
	held  atomic.Int64
}

// overdraft is an account's refusal. The scan words it for the user.
type overdraft struct{ held, wanted int64 }

func (*overdraft) Error() string { return "its pages do not fit in memory" }

func (a *account) add(size int64) error {
	if total := a.held.Add(size); total > a.limit {
		a.held.Add(-size)
		return &overdraft{held: total - size, wanted: size}
	}
	return nil
}

// lease is the buffers of one page or dictionary, to be given back together.
type lease struct {
	account *account
	buffers [][]byte
	size    int64
}

// allocate returns a buffer from the pool, if the account allows it.
func (l *lease) allocate(size int64) ([]byte, error) {
	if size > largestBuffer {
		return nil, errTooLarge
	}
	if err := l.account.add(size); err != nil {
		return nil, err
	}
	b := l.account.pool.Allocate(int(size))
	l.buffers, l.size = append(l.buffers, b), l.size+size
	return b, nil
}

// keep frees every buffer that none of the given slices lies in. Two slices are known
// to share a buffer by the last byte of their capacity.
func (l *lease) keep(parts ...[]byte) {
	l.buffers = slices.DeleteFunc(l.buffers, func(b []byte) bool {
		for _, part := range parts {
			if cap(part) > 0 && &part[:cap(part)][cap(part)-1] == &b[:cap(b)][cap(b)-1] {
				return false
			}
		}
		l.size -= int64(len(b))
		l.account.held.Add(-int64(len(b)))
		l.account.pool.Free(b)
		return true
	})
}

// disown leaves the buffers for another to free. They still count until release.
func (l *lease) disown() { l.buffers = nil }

// moveTo counts the lease in another account.
func (l *lease) moveTo(other *account) error {
	if err := other.add(l.size); err != nil {
		return err
	}
	l.account.held.Add(-l.size)
	l.account = other
	return nil
}

func (l *lease) release() {
	if l.account != nil {
		l.keep()
		l.account.held.Add(-l.size)
	}
	*l = lease{}
}
