package arrow

import (
	"github.com/rowdiff/rowdiff/connectors"
)

// memory counts what one reader holds, and refuses what would take it over its share.
type memory struct {
	name string
	env  *connectors.Env
	held int64
}

// spare returns the bytes of the share that are not held.
func (m *memory) spare() int { return int(m.env.Budget.Reader() - m.held) }

// check refuses to hold size bytes more. what names them.
func (m *memory) check(what string, size int) error {
	const absurd = 1 << 50 // keeps the sum from overflowing
	return m.env.Budget.CheckReader(m.name, what, m.held+min(int64(size), absurd))
}

// allocate returns a buffer whose size has been checked. Its length must not be changed.
func (m *memory) allocate(size int) []byte {
	m.held += int64(size)
	return m.env.Pool.Allocate(size)
}

func (m *memory) free(b []byte) {
	m.held -= int64(len(b))
	m.env.Pool.Free(b)
}

// replace swaps a buffer, which may be nil, for one of another size if there is room for it.
func (m *memory) replace(b *[]byte, what string, size int) error {
	m.held -= int64(len(*b))
	err := m.check(what, size)
	// The pool does not reuse large buffers, so one that is about right is kept.
	if err == nil && size <= cap(*b) && size >= cap(*b)/4*3 {
		*b = (*b)[:size]
		m.held += int64(size)
		return nil
	}
	m.env.Pool.Free(*b)
	if *b = nil; err == nil {
		*b = m.allocate(size)
	}
	return err
}
