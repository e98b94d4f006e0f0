//go:build race

package stream

// poison overwrites a freed buffer, so that a late reader gets wrong bytes and a race report.
func poison(b []byte) {
	b[0] = 0xDB
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
