package join

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rowdiff/rowdiff/stream"
)

// Under duplicate_keys: pair, no row can be paired until all with its key are known, so every
// row goes to its partition. There the keys that occur once on each side are joined by a table
// as usual. The rows of the others are sorted by key and then by content, since one key may have
// more of them than fit in memory, and a single pass over them pairs them up.

// joinRepeating joins a partition in which keys may repeat, and sets the rows of those aside.
func (w *worker) joinRepeating(ctx context.Context, part partition) error {
	t, err := w.tableOf(ctx, part, int(stream.Source))
	defer t.free()
	firstTarget := len(t.blocks)
	if err = cmp.Or(err, w.enter(ctx, t, part, int(stream.Target))); err != nil {
		return err
	}
	for n, block := range t.blocks {
		side := stream.Source
		if n >= firstTarget {
			side = stream.Target
		}
		for r := &w.own; len(block) > 0; block = block[len(r.whole):] {
			r.parse(block)
			switch _, slot := t.find(r.key, xxhash.Sum64(r.key), &w.found); {
			case slot&repeatFlags != 0:
				if err := w.setAside(ctx, side, r); err != nil {
					return err
				}
			case slot&inTarget == 0:
				w.tally.lone(Removed, r, 1)
			case slot&inSource == 0:
				w.tally.lone(Added, r, 1)
			case side == stream.Target:
				w.tally.pair(&w.found, r)
			}
		}
	}
	return nil
}

// setAllAside takes the place of joinRepeating for a partition that splitting has not made small enough.
func (w *worker) setAllAside(ctx context.Context, part partition) error {
	for _, side := range stream.Sides() {
		err := part.listSets[side].drain(ctx, part.list(int(side)), func(block []byte) (err error) {
			defer w.Pool.Free(block)
			for r, rest := &w.own, block; len(rest) > 0 && err == nil; rest = rest[len(r.whole):] {
				r.parse(rest)
				err = w.setAside(ctx, side, r)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// setAside gives a row to the worker's sorter. Of equal rows the source's come first, and
// those that are spelled differently in an order that does not depend on the input's.
func (w *worker) setAside(ctx context.Context, side stream.Side, r *row) error {
	cells := w.tally.cells[side]
	w.layout.unpack(side, r, cells)
	order := binary.BigEndian.AppendUint64(w.scratch[:0], xxhash.Sum64(r.key)) // It settles most comparisons at once.
	order = append(binary.AppendUvarint(order, uint64(len(r.key))), r.key...)
	w.encoder.side = side
	for i := range w.content {
		order = w.encoder.append(order, &w.content[i], cells[w.Plan.Keys+i])
	}
	w.scratch = stream.Keep(order)
	if err := w.Budget.CheckSorted("the rows of a repeated key", int64(len(order)+len(r.whole)), int64(len(r.whole))); err != nil {
		return err
	}
	var rows [2][]byte
	rows[side] = r.whole
	return w.repeats.add(ctx, 0, order, rows, int64(side)<<62|int64(xxhash.Sum64(r.whole)>>2))
}

// repeatPairer is shown the rows that were set aside, in order.
type repeatPairer struct {
	tally        *Tally
	key, content []byte
	rows         [2]int64 // with the key
	// equal holds the source's rows with the content that still lack a partner, and others each side's that found none.
	equal  queue
	others [2]queue
	parsed [2]row
}

// pairRepeats pairs up the rows that the workers have set aside. All the rows of a key were
// in one partition, and so are in one worker's sorter.
func (j *join) pairRepeats(ctx context.Context) error {
	share := *j.storage
	share.high /= int64(j.Threads)
	var huge sync.Mutex // Pairing holds a row several times, so only one worker at a time may have huge ones.
	return j.each(ctx, len(j.workers), func(ctx context.Context, w *worker, i int) error {
		rows := j.workers[i].repeats
		if rows.largest > stream.BatchBytes {
			huge.Lock()
			defer huge.Unlock()
		}
		defer j.meters.join.Busy.Since(time.Now())
		return (&repeatPairer{tally: w.tally}).pair(ctx, &share, rows)
	})
}

func (p *repeatPairer) pair(ctx context.Context, s *storage, rows *sorter) error {
	for _, q := range []*queue{&p.equal, &p.others[stream.Source], &p.others[stream.Target]} {
		q.storage = s
		defer q.free()
	}
	var record, r row
	err := s.mergeSorters(ctx, []*sorter{rows}, func(packed []byte) error {
		record.parse(packed)
		side := stream.Side(record.copies >> 62)
		r.parse(record.tuples[side])
		return p.take(ctx, side, &r, record.key)
	})
	if err != nil {
		return err
	}
	if err := p.endContent(ctx); err != nil {
		return err
	}
	return p.endKey(ctx)
}

func (p *repeatPairer) take(ctx context.Context, side stream.Side, r *row, content []byte) error {
	if !bytes.Equal(content, p.content) {
		p.content = append(stream.Keep(p.content), content...)
		if err := p.endContent(ctx); err != nil {
			return err
		}
		if !bytes.Equal(r.key, p.key) {
			if err := p.endKey(ctx); err != nil {
				return err
			}
			p.key = append(stream.Keep(p.key), r.key...)
		}
	}
	if p.rows[side]++; side == stream.Source {
		return p.equal.push(ctx, r.whole)
	}
	if p.equal.rows == 0 {
		return p.others[stream.Target].push(ctx, r.whole)
	}
	partner := &p.parsed[stream.Source]
	if err := p.equal.pop(ctx, partner); err != nil {
		return err
	}
	p.tally.rank++
	p.tally.pair(partner, r)
	return p.tally.failure
}

func (p *repeatPairer) endContent(ctx context.Context) (err error) {
	for r := &p.parsed[stream.Source]; p.equal.rows > 0 && err == nil; {
		if err = p.equal.pop(ctx, r); err == nil {
			err = p.others[stream.Source].push(ctx, r.whole)
		}
	}
	return err
}

func (p *repeatPairer) endKey(ctx context.Context) error {
	for side, rows := range p.rows {
		if rows > 1 {
			p.tally.RepeatedKeys[side]++
		}
	}
	source, target := &p.parsed[stream.Source], &p.parsed[stream.Target]
	for p.others[stream.Source].rows+p.others[stream.Target].rows > 0 && p.tally.failure == nil {
		var has [2]bool
		for side := range p.others {
			if has[side] = p.others[side].rows > 0; has[side] {
				if err := p.others[side].pop(ctx, &p.parsed[side]); err != nil {
					return err
				}
			}
		}
		switch p.tally.rank++; {
		case !has[stream.Target]:
			p.tally.lone(Removed, source, 1)
		case !has[stream.Source]:
			p.tally.lone(Added, target, 1)
		case p.tally.reader == nil || p.rows == [2]int64{1, 1}: // Under another rule these might pair otherwise, so they are no evidence for one.
			p.tally.pair(source, target)
		}
	}
	p.rows, p.tally.rank = [2]int64{}, 0
	return p.tally.failure
}
