package join

import (
	"bytes"
	"cmp"
	"context"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/semaphore"

	"github.com/rowdiff/rowdiff/stream"
)

// paired follows the two sides as the third list of a partition: the keys that paired early.
const paired = 2

// flagsOf returns the flags of a slot for the rows in one of the three lists.
func flagsOf(which int) uint64 { return [...]uint64{inSource, inTarget, inSource | inTarget}[which] }

// partition is the lists at one index of three sets of lists.
type partition struct {
	listSets [3]*listSet
	index    int
}

func (p partition) list(which int) *list { return &p.listSets[which].lists[p.index] }

func (p partition) rows() int64 { return p.list(0).rows + p.list(1).rows + p.list(paired).rows }

// need is the memory that joining the partition may take. The target's rows stream
// past, but the keys of those that are added stay, to be checked for repeats.
// If keys may repeat, they stay whole.
func (p partition) need(repeats bool) int64 {
	source, target := p.list(0), p.list(1)
	held := source.bytes + p.list(paired).bytes + target.keyBytes + 4*target.rows
	if repeats {
		held = source.bytes + target.bytes
	}
	return held + held/8 + 24*p.rows() + 2*target.bytes/max(1, target.rows)
}

// partitionJoin is the second phase.
type partitionJoin struct {
	*join
	// room, of a size, is shared by the partitions being joined. One that needs more than
	// all of it is split into pieces that need about most, so that two can be joined at once.
	room       *semaphore.Weighted
	size, most int64
}

func (j *join) joinPartitions(ctx context.Context) error {
	listSets := j.partitioned
	p := &partitionJoin{join: j, size: (j.storage.high - j.storage.sorting) / 4 * 3}
	if err := j.replayLog(ctx, func(w *worker, c *chunk) { w.scatter(listSets[paired], c.bytes()) }); err != nil {
		return err
	}

	// Memory is taken from the blocks still held only as far as the largest partitions need it.
	const splitting = 8 * stream.MiB
	p.most = min(p.size/int64(min(2, j.Threads)), 1<<30)
	largest := int64(0)
	for i := range partitions {
		largest = max(largest, partition{listSets, i}.need(j.Plan.PairRepeats))
	}
	p.size = max(1, min(p.size, max(largest, splitting)*int64(j.Threads)))
	p.room = semaphore.NewWeighted(p.size)
	for _, s := range listSets {
		s.sealAll()
	}
	if err := j.storage.relieve(ctx, j.storage.high-j.storage.sorting-p.size, listSets[:]); err != nil {
		return err
	}

	var done atomic.Int64
	return j.each(ctx, partitions, func(ctx context.Context, w *worker, i int) error {
		err := p.process(ctx, w, partition{listSets, i}, 0)
		j.report("joining", done.Add(1), partitions)
		return err
	})
}

// process joins a partition, in pieces if it is too large.
func (p *partitionJoin) process(ctx context.Context, w *worker, part partition, depth int) error {
	if part.rows() == 0 {
		return nil
	}
	// Splitting cannot shrink a few huge rows, and past some depth only a flaw in the hash is left.
	const fewRows, deepest = 6, 8
	need := part.need(p.Plan.PairRepeats)
	split := need > min(p.size, 1<<30) && part.rows() > fewRows && depth < deepest
	if p.ForceSpill {
		split = split && depth < 2 && (part.index%16 == 0 || depth == 1 && p.Plan.PairRepeats)
	}
	ways, join := 2, w.joinPartition
	if p.Plan.PairRepeats {
		// What two splits have not made small is a few keys with many rows.
		if join = w.joinRepeating; depth == 2 && (split || p.ForceSpill) {
			p.Taken.note(PartitionSetAside, true)
			join, split, need = w.setAllAside, false, int64(p.storage.blockBytes)
		}
	}
	if split {
		ways = 1 << min(6, bits.Len64(uint64(need*5/4/max(1, p.most))))
		need = p.storage.runBytes + int64(ways*p.storage.blockBytes)
	}

	clock := time.Now()
	weight := min(need, p.size)
	if err := p.room.Acquire(ctx, weight); err != nil {
		return context.Cause(ctx)
	}
	p.meters.join.Blocked.Lap(&clock)
	if !split {
		defer p.room.Release(weight)
		defer p.meters.join.Busy.Since(clock)
		p.meters.join.Rows.Add(part.rows())
		p.meters.join.Bytes.Add(part.list(0).bytes + part.list(1).bytes + part.list(paired).bytes)
		defer func(before int64) { p.Taken.note(ChangedInPartition, w.tally.Changed > before) }(w.tally.Changed)
		return join(ctx, part)
	}

	p.Taken.note(Split, true)
	var pieces [3]*listSet
	var err error
	own := *p.storage
	own.store = own.store.Sibling()
	// If closing fails, so does the removal of the whole folder, which is reported.
	defer own.store.Close()
	for which := range pieces {
		pieces[which] = own.newListSet(ways)
		defer pieces[which].free()
		if err == nil {
			err = p.split(ctx, part, which, pieces[which], depth)
		}
	}
	p.room.Release(weight)
	p.meters.join.Busy.Since(clock)
	for i := 0; i < ways && err == nil; i++ {
		err = p.process(ctx, w, partition{pieces, i}, depth+1)
	}
	return err
}

// tableOf returns a table with room for a partition's keys, and with some of its lists in it.
func (w *worker) tableOf(ctx context.Context, part partition, lists ...int) (t *table, err error) {
	t = w.newTable(part.rows() + part.rows()/4 + 1)
	clear(t.slots)
	for _, which := range lists {
		err = cmp.Or(err, w.enter(ctx, t, part, which))
	}
	return t, err
}

// enter moves one list of a partition into a table.
func (w *worker) enter(ctx context.Context, t *table, part partition, which int) error {
	return part.listSets[which].drain(ctx, part.list(which), func(block []byte) error {
		t.blocks = append(t.blocks, block)
		w.build(t, len(t.blocks)-1, flagsOf(which))
		return nil
	})
}

// joinPartition builds a table over the source's rows and the logged keys, and probes it with the target's.
func (w *worker) joinPartition(ctx context.Context, part partition) error {
	t, err := w.tableOf(ctx, part, int(stream.Source), paired)
	defer t.free()
	if err != nil {
		return err
	}
	err = part.listSets[stream.Target].drain(ctx, part.list(int(stream.Target)), func(block []byte) error {
		w.probe(t, block)
		w.Pool.Free(block)
		return nil
	})
	if err == nil {
		w.sweep(t, 0, len(t.slots))
	}
	return err
}

// split spreads one list of a partition over a set of lists, on fresh bits of the hash, and
// leaves it on disk. Copies of a key that keeps coming become one row with a count,
// so a key that fills a whole table takes one split and no more, unless its rows are to be paired.
func (p *partitionJoin) split(ctx context.Context, part partition, which int, to *listSet, depth int) error {
	// A row that has just been repeated waits here, as a copy, to be counted.
	var waiting struct {
		hash   uint64
		packed []byte
		row    row
	}
	var r row
	flush := func() {
		if held := &waiting.row; held.copies > 0 {
			packed := held.appendCounted(nil)
			to.addRow(&to.lists[remix(waiting.hash, depth)%uint64(len(to.lists))], packed, len(held.key))
		}
	}
	lasts := make([]uint64, len(to.lists))
	err := part.listSets[which].drain(ctx, part.list(which), func(block []byte) error {
		for rest := block; len(rest) > 0; rest = rest[len(r.whole):] {
			r.parse(rest)
			hash := xxhash.Sum64(r.key)
			way := remix(hash, depth) % uint64(len(lasts))
			switch {
			case hash == waiting.hash && bytes.Equal(r.key, waiting.row.key):
				waiting.row.copies += r.copies
			case hash == lasts[way] && !p.Plan.PairRepeats:
				flush()
				waiting.hash, waiting.packed = hash, append(waiting.packed[:0], r.whole...)
				waiting.row.parse(waiting.packed)
			default:
				to.addRow(&to.lists[way], r.whole, len(r.key))
			}
			lasts[way] = hash
		}
		p.Pool.Free(block)
		if to.full.Load() < p.storage.runBytes {
			return nil
		}
		return to.spillRun(ctx)
	})
	if err != nil {
		return err
	}
	flush()
	return to.spillAll(ctx)
}

// remix gives each depth of splitting bits that are unrelated to those of the others.
func remix(hash uint64, depth int) uint64 {
	const golden = 0x9E3779B97F4A7C15
	high, low := bits.Mul64(hash+golden*uint64(depth+1), golden)
	return high ^ low>>32
}
