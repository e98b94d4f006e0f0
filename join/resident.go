package join

import (
	"context"

	"github.com/rowdiff/rowdiff/stream"
)

// While memory is ample, unpaired rows are kept loose: each worker adds them to a list of its
// own, as they come. Once the source has ended, one resident table is built over its rows and the
// logged keys. The rest of the target is then compared as it comes, and is never stored.
//
// A row that finds no key there is left to the partitions, where it meets only others of its kind
// and is checked for repeats. If memory runs low first, all the loose rows move to the partitions.

// roomy reports whether memory would be far from running low with some more in use.
func (j *join) roomy(more int64) bool {
	crowded := j.LooseRows > 0 && j.looseRows.Load() > j.LooseRows
	return j.Pool.InUse()+more < j.storage.high/2 && j.Store.Bytes() == 0 && !crowded
}

func (w *worker) keepLoose(which int, c *chunk) {
	w.looseRows.Add(int64(len(c.ends)))
	w.loose[which].addChunk(&w.loose[which].lists[w.number], c)
}

// settle ends the keeping of loose rows: by building the resident table, if the source has ended and
// the table fits, and else by moving them to the partitions. No job may be under way.
func (j *join) settle(ctx context.Context, sourceEnded bool) error {
	j.settled = true
	log := &j.log.lists[0]
	slots := 2*(j.loose[stream.Source].rows()+log.rows) + 1
	more := 8*slots + log.keyBytes + longHeader*log.rows
	blocks := (j.Pool.InUse()+2*more)/int64(j.storage.blockBytes) + int64(j.Threads) // at most
	if sourceEnded && j.roomy(more) && blocks < mostBlocks {
		return j.buildResident(ctx, slots)
	}
	for _, side := range stream.Sides() {
		err := j.eachBlock(ctx, j.loose[side], func(w *worker, block []byte) {
			j.Taken.note(LooseScattered, true)
			w.scatter(j.partitioned[side], block)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *join) buildResident(ctx context.Context, slots int64) error {
	if err := j.replayLog(ctx, func(w *worker, c *chunk) { w.keepLoose(paired, c) }); err != nil {
		return err
	}
	t := j.newTable(slots)
	j.resident = t
	var flags []uint64 // by block
	for _, which := range [...]int{int(stream.Source), paired} {
		for i := range j.loose[which].lists {
			err := j.loose[which].drain(ctx, &j.loose[which].lists[i], func(block []byte) error {
				t.blocks, flags = append(t.blocks, block), append(flags, flagsOf(which))
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	if err := j.eachRange(ctx, len(t.slots), 1<<18, func(_ *worker, from, to int) { clear(t.slots[from:to]) }); err != nil {
		return err
	}
	if err := j.eachRange(ctx, len(t.blocks), 1, func(w *worker, number, _ int) { w.build(t, number, flags[number]) }); err != nil {
		return err
	}
	j.offerLoans()
	return j.eachBlock(ctx, j.loose[stream.Target], (*worker).probeResident)
}

func (w *worker) probeResident(rows []byte) {
	before := w.tally.Changed
	w.probe(w.resident, rows)
	w.Taken.note(ChangedAgainstResident, w.tally.Changed > before)
}

// leaveAdded adds a row whose key is not in the resident table to its partition.
func (w *worker) leaveAdded(r *row, hash uint64) {
	w.Taken.note(AddedAgainstResident, true)
	s := w.partitioned[stream.Target]
	l := &s.lists[partitionOf(hash)]
	l.mu.Lock()
	s.addRow(l, r.whole, len(r.key))
	l.mu.Unlock()
}

// sweepResident tallies what is left in the resident table, and retires it.
func (j *join) sweepResident(ctx context.Context) error {
	defer j.retireResident()
	return j.eachRange(ctx, len(j.resident.slots), 1<<15, func(w *worker, from, to int) { w.sweep(j.resident, from, to) })
}
