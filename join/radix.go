package join

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// sortEntry is a record's address, with enough of its key to settle most comparisons.
type sortEntry struct {
	prefix keyPrefix
	block  int32
	// weight is that of the record, or heavyRecord if it has to be read from there.
	at, weight uint16
}

const heavyRecord = math.MaxUint16

// recordBlocks are the blocks that some entries point into.
type recordBlocks [][]byte

// record returns a record and the rest of its block, without a look at them.
func (b recordBlocks) record(e *sortEntry) []byte { return b[e.block][e.at:] }

func (b recordBlocks) weight(e *sortEntry) int {
	if e.weight == heavyRecord {
		return weigh(b.record(e))
	}
	return int(e.weight)
}

func (b recordBlocks) compare(x, y sortEntry) int {
	if x.prefix != y.prefix {
		return x.prefix.compare(y.prefix)
	}
	return compareRecords(b.record(&x), b.record(&y))
}

func compareRecords(a, b []byte) int {
	var x, y row
	x.parse(a)
	y.parse(b)
	return cmp.Or(bytes.Compare(x.key, y.key), cmp.Compare(x.copies, y.copies))
}

const (
	// Up to fewEntries are sorted by insertion, and up to cachedEntries fit the cache with a copy.
	fewEntries, cachedEntries = 16, 8 << 10
	// With more buckets than these bits give, their counts or their ends would not stay in the cache.
	cachedBits, uncachedBits = 12, 9
)

// radixSorter sorts entries by dealing them into buckets, by the highest bits in which they differ.
// Its twin is slices.SortFunc.
type radixSorter struct {
	blocks recordBlocks
	spare  []sortEntry
	// ends is a stack of the buckets' ends, with those of each level above those of the last.
	ends []int
}

// digit picks a bucket from some neighbouring bits of a prefix.
type digit struct{ skipped, size uint }

func (d digit) of(e *sortEntry) int {
	if d.skipped >= 64 {
		return int(e.prefix[1] << (d.skipped & 63) >> ((64 - d.size) & 63))
	}
	return int((e.prefix[0]<<d.skipped | e.prefix[1]>>1>>((63-d.skipped)&63)) >> ((64 - d.size) & 63))
}

// sort orders entries whose prefixes are their keys from an offset on, and whose keys are equal before it.
func (s *radixSorter) sort(entries []sortEntry, offset int) {
	if len(entries) <= fewEntries {
		s.insert(entries)
		return
	}
	var high, low uint64
	for i, first := 1, entries[0].prefix; i < len(entries); i++ {
		high, low = high|(entries[i].prefix[0]^first[0]), low|(entries[i].prefix[1]^first[1])
	}
	d := digit{uint(bits.LeadingZeros64(high)), uncachedBits}
	if high == 0 {
		d.skipped += uint(bits.LeadingZeros64(low))
	}
	if d.skipped == 128 {
		s.sortFurther(entries, offset+prefixBytes)
		return
	}
	if len(entries) <= cachedEntries {
		d.size = uint(min(bits.Len(uint(len(entries))), cachedBits))
	}
	level := len(s.ends)
	s.ends = append(s.ends, make([]int, 1<<d.size)...)
	ends := s.ends[level:]
	for i := range entries {
		ends[d.of(&entries[i])]++
	}
	total := 0
	for b, count := range ends { // They are the starts until the entries are dealt.
		ends[b], total = total, total+count
	}
	if len(entries) <= cachedEntries {
		s.deal(entries, d, ends)
	} else {
		dealInPlace(entries, d, ends)
	}
	// Small buckets that lie together are finished in one go.
	unsorted, start := 0, 0
	for _, end := range ends {
		if end-start > fewEntries {
			s.insert(entries[unsorted:start])
			s.sort(entries[start:end], offset)
			unsorted = end
		}
		start = end
	}
	s.insert(entries[unsorted:])
	s.ends = s.ends[:level]
}

// deal moves each entry to the next place in its bucket.
func (s *radixSorter) deal(entries []sortEntry, d digit, next []int) {
	s.spare = append(s.spare[:0], entries...)
	for i := range s.spare {
		place := &next[d.of(&s.spare[i])]
		entries[*place] = s.spare[i]
		*place++
	}
}

// dealInPlace is deal without a copy. Each swap places one entry. The one that it displaces waits
// for a later sweep, so that no swap depends on the last.
func dealInPlace(entries []sortEntry, d digit, next []int) {
	var ends [1 << uncachedBits]int
	ends[copy(ends[:], next[1:])] = len(entries)
	for left := len(entries); left > 0; {
		for b, end := range ends {
			left -= end - next[b]
			for i := next[b]; i < end; i++ {
				place := &next[d.of(&entries[i])]
				entries[i], entries[*place] = entries[*place], entries[i]
				*place++
			}
		}
	}
}

// sortFurther sorts entries with one prefix by their keys from an offset on.
func (s *radixSorter) sortFurther(entries []sortEntry, offset int) {
	const deepest = 16 * prefixBytes // Each level is another look at every record.
	shared, longest := entries[0].prefix, 0
	for i := range entries {
		record := s.blocks.record(&entries[i])
		from, to, _ := bounds(record)
		entries[i].prefix[0], entries[i].prefix[1] = prefixWords(record[min(from+offset, to):to])
		longest = max(longest, to-from)
	}
	if longest > offset && offset < deepest {
		s.sort(entries, offset)
	} else {
		slices.SortFunc(entries, s.blocks.compare)
	}
	for i := range entries {
		entries[i].prefix = shared
	}
}

// insert sorts entries that are each near their place.
func (s *radixSorter) insert(entries []sortEntry) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0; at-- {
			before := &entries[at-1]
			if before.prefix.less(e.prefix) || before.prefix == e.prefix && s.blocks.compare(*before, e) <= 0 {
				break
			}
			entries[at] = *before
		}
		entries[at] = e
	}
}
