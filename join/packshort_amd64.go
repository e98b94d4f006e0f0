//go:build !purego

package join

// write is writePortable in half the instructions.
func (s *shortRows) write() int { return writeShortRows(s) }

//go:noescape
func writeShortRows(s *shortRows) int
