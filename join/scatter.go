package join

import (
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/stream"
)

const partitions = 256

func partitionOf(hash uint64) int { return int(hash >> 56) }

// scatterer is a worker's room for spreading rows over the partitions.
type scatterer struct {
	rowPlace, sorted []rowPlace
	wanted           [2 * partitions]uintptr
}

// rowPlace is where a packed row lies, and where it is to go.
type rowPlace struct{ at, end, keySize, partition int32 }

// scatter adds each of some packed rows to its partition. It sorts them first, so that it takes each lock once.
func (s *scatterer) scatter(to *listSet, rows []byte) {
	// Other workers have had the lists last, and the ends of their blocks have left the cache.
	for i := range s.wanted {
		s.wanted[i] = uintptr(unsafe.Pointer(&to.lists[0])) + 64*uintptr(i)
	}
	stream.PrefetchToWrite(s.wanted[:])
	var next [partitions + 1]int32
	all := s.rowPlace[:0]
	for at := 0; at < len(rows); {
		keyAt, keyEnd, end := bounds(rows[at:])
		partition := partitionOf(xxhash.Sum64(rows[at+keyAt : at+keyEnd]))
		all = append(all, rowPlace{int32(at), int32(at + end), int32(keyEnd - keyAt), int32(partition)})
		next[partition+1]++
		at += end
	}
	for partition := range partitions {
		next[partition+1] += next[partition]
	}
	sorted := slices.Grow(s.sorted[:0], len(all))[:len(all)]
	for _, r := range all {
		sorted[next[r.partition]] = r
		next[r.partition]++
	}
	s.rowPlace, s.sorted = all, sorted

	for from := int32(0); int(from) < len(sorted); {
		partition := sorted[from].partition
		end, lines := to.lists[(partition+4)%partitions].end.Load(), s.wanted[:min(64, len(rows)/partitions/48+1)]
		for i := range lines {
			lines[i] = end + 64*uintptr(i)
		}
		stream.PrefetchToWrite(lines)

		l := &to.lists[partition]
		l.mu.Lock()
		for _, r := range sorted[from:next[partition]] {
			to.addRow(l, rows[r.at:r.end], int(r.keySize))
		}
		l.end.Store(stream.Address(l.tail) + uintptr(len(l.tail)))
		l.mu.Unlock()
		from = next[partition]
	}
}
