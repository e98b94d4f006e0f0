package join

import (
	"bytes"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rowdiff/rowdiff/stream"
)

// job is what the pairer has found in one source batch and one target batch.
type job struct {
	batches  [2]*keyed // nil for a side that has no part in it
	runs     []run
	unpaired [2][]span
	underway *semaphore.Weighted // held until the job is released, if set
}

// run is rows that pair one for one, from a row of each batch on.
type run struct {
	from [2]int
	rows int
}

type span struct{ from, to int }

func (j *job) Release() {
	for _, b := range j.batches {
		if b != nil {
			b.Release()
		}
	}
	if j.underway != nil {
		j.underway.Release(1)
	}
}

// cursor is the pairer's place in one side.
type cursor struct {
	in            <-chan *keyed
	batch         *keyed
	at            int
	passed        int64 // rows before the batch
	ended, rising bool
}

func (c *cursor) position() int64 { return c.passed + int64(c.at) }
func (c *cursor) left() int       { return c.batch.Rows - c.at }
func (c *cursor) key() []byte     { return c.batch.key(c.at) }

// pairer finds runs of equal keys in the batch at hand from each side. Whatever it
// decides is safe, since a row that it passes over is paired later, in its partition.
type pairer struct {
	*join
	cursors [2]cursor
	jobs    chan<- *job
	job     *job
	meter   *stream.Meter
	aligner aligner
	// underway counts the jobs not yet done, out of allJobs.
	underway *semaphore.Weighted
	// fruitless counts the jobs since rows last paired in a run.
	fruitless int
}

const (
	allJobs = 1 << 30
	// hopeless is the number of fruitless jobs after which the two orders are taken to be unrelated.
	hopeless = 64
)

// merging reports whether both sides' keys have risen strictly so far.
func (p *pairer) merging() bool {
	return p.cursors[stream.Source].rising && p.cursors[stream.Target].rising
}

// sourceFirst reports whether to read the source to its end before any more of the target.
func (p *pairer) sourceFirst() bool {
	return p.InTurn && p.fruitless >= hopeless && !p.merging() && !p.settled
}

// settleIfDue settles the loose rows once memory runs low or the source has ended. While the sides
// are merging it lets the source's end pass, since the log may yet be dropped.
func (p *pairer) settleIfDue(ctx context.Context) error {
	ended := p.cursors[stream.Source].ended && !p.merging()
	if p.settled || !ended && p.roomy(0) {
		return nil
	}
	if p.underway.Acquire(ctx, allJobs) != nil {
		return context.Cause(ctx)
	}
	defer p.underway.Release(allJobs)
	p.setAlone(ended)
	return p.settle(ctx, ended)
}

func (p *pairer) setAlone(alone bool) {
	if p.Alone != nil {
		p.Alone.Store(alone)
	}
}

func (p *pairer) run(ctx context.Context) error {
	source, target := &p.cursors[stream.Source], &p.cursors[stream.Target]
	defer func() { (&job{batches: [2]*keyed{source.batch, target.batch}}).Release() }()
	stalled := false
	for clock := time.Now(); ; {
		if err := p.fill(ctx, stalled); err != nil {
			return err
		}
		p.meter.Starved.Lap(&clock)
		if err := p.settleIfDue(ctx); err != nil {
			return err
		}
		p.meter.Blocked.Lap(&clock)
		p.job = &job{}
		stalled = source.batch == nil || target.batch == nil
		switch {
		case !stalled && p.Plan.PairRepeats:
			p.skip(stream.Source, source.left())
			p.skip(stream.Target, target.left())
		case !stalled && !p.sourceFirst():
			p.pairBatches()
		case source.batch != nil:
			p.setAlone(p.sourceFirst())
			p.skip(stream.Source, source.left())
		case target.batch != nil:
			p.skip(stream.Target, target.left())
		default:
			close(p.jobs)
			return nil
		}
		p.attachBatches()
		if p.fruitless++; slices.ContainsFunc(p.job.runs, func(r run) bool { return r.rows > 1 }) {
			p.fruitless = 0
		}
		if p.underway.TryAcquire(1) {
			p.job.underway = p.underway
		}
		p.meter.Busy.Lap(&clock)
		if err := stream.Send(ctx, p.jobs, p.job); err != nil {
			return err
		}
		p.meter.Blocked.Lap(&clock)
	}
}

// fill waits until each side has a batch or has ended. A writer of both cannot feed one
// while the other is full, so if there may be one, it waits only briefly for the second side.
func (p *pairer) fill(ctx context.Context, stalled bool) error {
	var timeout <-chan time.Time
	for {
		var in [2]<-chan *keyed
		ready := false
		for side := range p.cursors {
			if c := &p.cursors[side]; c.batch == nil && !c.ended {
				in[side] = c.in
			} else {
				ready = c.batch != nil && p.OneWriter
			}
		}
		if in[0] == nil && in[1] == nil {
			return nil
		}
		if ready && timeout == nil {
			wait := 50 * time.Millisecond
			if stalled {
				wait = 0
			}
			timeout = time.After(wait)
		}
		select {
		case b := <-in[stream.Source]:
			p.take(stream.Source, b)
		case b := <-in[stream.Target]:
			p.take(stream.Target, b)
		case <-timeout:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *pairer) take(side stream.Side, b *keyed) {
	c := &p.cursors[side]
	if c.batch, c.ended = b, b == nil; b != nil {
		c.rising = b.rising
		p.meter.Count(b.Batch)
	}
}

// attachBatches gives the job a hold on the batches it uses, and lets go of those that are used up.
func (p *pairer) attachBatches() {
	for side := range p.cursors {
		c := &p.cursors[side]
		if c.batch == nil {
			continue
		}
		if len(p.job.runs) > 0 || len(p.job.unpaired[side]) > 0 {
			c.batch.Retain()
			p.job.batches[side] = c.batch
		}
		if c.left() == 0 {
			c.batch.Release()
			c.batch, c.passed, c.at = nil, c.position(), 0
		}
	}
}

// pairBatches goes on until one of the two batches is used up.
func (p *pairer) pairBatches() {
	source, target := &p.cursors[stream.Source], &p.cursors[stream.Target]
	for source.left() > 0 && target.left() > 0 {
		rows := equalCells(&source.batch.keys, source.at, &target.batch.keys, target.at, min(source.left(), target.left()))
		switch {
		case rows > 0:
			p.job.runs = append(p.job.runs, run{[2]int{source.at, target.at}, rows})
			source.at, target.at = source.at+rows, target.at+rows
			p.aligner.paired(&p.cursors, rows)
		case p.merging():
			p.Taken.note(SkippedByMerge, true)
			p.skipBelow(stream.Source, target.key())
			if source.left() > 0 {
				p.skipBelow(stream.Target, source.key())
			}
		default:
			for side, rows := range p.aligner.realign(&p.cursors) {
				p.skip(stream.Side(side), rows)
			}
			p.Taken.note(Realigned, source.left() > 0 && target.left() > 0)
		}
	}
}

func (p *pairer) skipBelow(side stream.Side, key []byte) {
	c := &p.cursors[side]
	end := c.at
	for end < c.batch.Rows && bytes.Compare(c.batch.key(end), key) < 0 {
		end++
	}
	p.skip(side, end-c.at)
}

// skip leaves the next rows of a side to the partitions.
func (p *pairer) skip(side stream.Side, rows int) {
	if c := &p.cursors[side]; rows > 0 {
		p.job.unpaired[side] = append(p.job.unpaired[side], span{c.at, c.at + rows})
		c.at += rows
	}
}
