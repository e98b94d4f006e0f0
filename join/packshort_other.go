//go:build !amd64 || purego

package join

func (s *shortRows) write() int { return s.writePortable() }
