package join

import (
	"context"
	"slices"
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

// RowWriter is one goroutine's share of writing out the differing rows. It is given them a
// piece at a time: Write for each row of the piece, then Encode, and then Append.
type RowWriter interface {
	// PieceBytes is the size of the packed rows that it would like in a piece, if memory allows.
	PieceBytes() int
	// Write and Encode run alongside those of the other writers.
	Write(*Row) error
	Encode() error
	// Append adds the piece to the output. The writers take turns at it, in the order of their rows.
	Append() error
}

// BatchWriter is a RowWriter that can also be given several of a piece's rows at once.
type BatchWriter interface {
	WriteBatch(*Batch) error
}

// replay passes every differing row to the writers of Options.Sorted, one change after the other.
func (j *join) replay(ctx context.Context, total *Tally, meter *stream.Meter) error {
	var sorters []*sorter
	largest, onDisk := 0, false
	for _, w := range j.workers {
		sorters, largest = append(sorters, w.tally.sorter), max(largest, w.tally.sorter.largest)
		onDisk = onDisk || len(w.tally.sorter.runs) > 0
	}
	j.Taken.note(SortedOnDisk, onDisk)
	clock := time.Now()
	records, err := j.storage.newMerger(ctx, sorters)
	defer records.free()
	if meter.Busy.Lap(&clock); err != nil {
		return err
	}
	// A piece is held about eight times over while it is encoded, and each writer has state for every column.
	const least, copies, perColumn = stream.MiB / 2, 8, 8 << 10
	room := j.Budget.Data() / 4
	writers := min(int64(j.Threads), room/(copies*max(least, 2*int64(largest))+perColumn*int64(len(j.Plan.Columns))))
	r := &replay{join: j, records: records, meter: meter, rows: total.Added + total.Removed + total.Changed + total.Accepted}
	for i := range j.Plan.Columns {
		r.rowBytes += 3 * (len(j.Plan.Columns[i].Name) + 20) / copies
	}
	for r.change = Added; r.change <= Changed; r.change++ {
		if !onDisk {
			r.cutter = newCutter(records.runs, r.change, r.rowBytes)
		}
		if !r.more() {
			continue
		}
		own, started := j.Sorted(int(max(1, writers))), 0
		if r.pieceBytes = min(own[0].PieceBytes(), int(max(least, room/copies/max(1, writers)))); j.ForceSpill {
			r.pieceBytes = 1 << 10
		}
		j.Taken.note(WrittenInPieces, len(own) > 1)
		err := stream.InOrder(ctx, len(own), func() stream.Worker {
			started++
			return &pieceWorker{replay: r, tally: j.workers[started-1].tally, out: own[started-1], batcher: batcher{join: j}}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// replay is what the workers that write share.
type replay struct {
	*join
	records *merger
	// cutter takes the place of the merger if all records are in memory.
	cutter     *cutter
	meter      *stream.Meter
	change     Change
	pieceBytes int
	// rowBytes counts towards a piece for each row, since text formats name even a NULL, three times over.
	rowBytes int
	rows     int64
}

// more reports whether the next record is of the change being written.
func (r *replay) more() bool {
	if r.cutter != nil {
		return !r.cutter.ended()
	}
	return !r.records.ended() && r.records.change() == r.change
}

// pieceWorker takes some records in order, and gives their rows to its writer. It is a stream.Worker.
type pieceWorker struct {
	*replay
	tally *Tally
	out   RowWriter
	// piece holds records, some with the rest of their blocks, and group the next few of them parsed.
	piece [][]byte
	group []row
	// copies holds the records that came from disk, whose blocks do not last.
	copies []byte
	// spans is the piece as a cutter gives it, which radix puts in order as entries.
	spans   [][]sortEntry
	entries []sortEntry
	radix   radixSorter
	// lines lists the memory to fetch, by the guess that each record has lastSize.
	lines    []uintptr
	lastSize int
	batcher  batcher
}

func (w *pieceWorker) Take(context.Context) (bool, error) {
	defer w.meter.Busy.Since(time.Now())
	if w.piece, w.copies = w.piece[:0], w.copies[:0]; w.cutter != nil {
		more := w.more()
		w.spans = w.cutter.cut(w.spans, w.pieceBytes)
		return more, nil
	}
	for size := 0; size < w.pieceBytes && w.more(); {
		run := w.records.current()
		record := run.record
		if len(run.all) == 0 {
			if len(w.copies)+len(record) > cap(w.copies)-stream.Slack {
				if len(w.copies) > 0 {
					break
				}
				w.Pool.Free(w.copies)
				w.copies = w.Pool.Allocate(max(w.pieceBytes, len(record)))[:0]
			}
			w.copies = append(w.copies, record...)
			record = w.copies[len(w.copies)-len(record):]
		}
		w.piece, size = append(w.piece, record), size+run.weight+w.rowBytes
		if err := w.records.advance(); err != nil {
			return false, err
		}
	}
	return len(w.piece) > 0, nil
}

func (w *pieceWorker) Work() error {
	defer w.meter.Busy.Since(time.Now())
	const fewest = 4 // Fewer rows would gain nothing by going column by column.
	if w.cutter != nil {
		w.gather()
	}
	batches, _ := w.out.(BatchWriter)
	for rest := w.piece; len(rest) > 0; {
		size := w.nextGroup(rest)
		var err error
		if batches != nil && len(w.group) >= fewest {
			w.Taken.note(WrittenByColumn, true)
			err = batches.WriteBatch(w.batcher.unpack(w.change, w.group, size))
		} else {
			err = w.writeRows(w.group)
		}
		if err != nil {
			return err
		}
		w.meter.Bytes.Add(int64(size))
		rest = rest[len(w.group):]
	}
	return w.out.Encode()
}

// gather lists the records of the spans in order.
func (w *pieceWorker) gather() {
	rows := 0
	for _, span := range w.spans {
		rows += len(span)
	}
	w.entries, w.piece, w.radix.blocks = slices.Grow(w.entries[:0], rows), slices.Grow(w.piece, rows), w.cutter.blocks
	for _, span := range w.spans {
		w.entries = append(w.entries, span...)
	}
	w.radix.sort(w.entries, 0)
	for i := range w.entries {
		w.piece = append(w.piece, w.radix.blocks.record(&w.entries[i]))
	}
}

// nextGroup parses as many records as stay in the cache while they are taken apart, puts the rows in
// place of their loans, and returns their weight. They lie all over memory, so each step fetches all that it needs at once.
func (w *pieceWorker) nextGroup(records [][]byte) (size int) {
	const groupBytes = 64 << 10
	w.lines = w.lines[:0]
	for _, record := range records[:min(len(records), len(w.group)+16)] { // A group is about as long as the last.
		w.addLines(record, w.lastSize)
	}
	stream.Prefetch(w.lines)
	w.group, w.lines = w.group[:0], w.lines[:0]
	for n, record := range records {
		w.group = slices.Grow(w.group, 1)[:n+1]
		r := &w.group[n]
		r.parse(record)
		weight := r.weight()
		if n > 0 && size+n*w.rowBytes+weight > groupBytes {
			w.group = w.group[:n]
			break
		}
		if address, lent := readLoan(r.tuples[stream.Source]); lent > 0 {
			r.tuples[stream.Source] = w.lender.at(address)[:lent]
			w.addLines(r.tuples[stream.Source], lent)
		}
		size, w.lastSize = size+weight, len(r.whole)
	}
	w.Taken.note(WrittenFromResident, len(w.lines) > 0)
	stream.Prefetch(w.lines)
	return size
}

// addLines lists the cache lines at the start of some bytes. The processor fetches the rest of a long row by itself.
func (w *pieceWorker) addLines(b []byte, size int) {
	start, last := uintptr(base(b)), uintptr(min(max(size, 1), 129)-1)
	w.lines = append(w.lines, start, start+last/2, start+last)
}

// writeRows gives the writer one row at a time. It is the twin of the batcher.
func (w *pieceWorker) writeRows(records []row) error {
	var packed [2]row
	t := w.tally
	for _, record := range records {
		if t.failed = t.failed[:0]; w.change == Changed {
			var edit []byte
			t.failed, edit = cutColumns(t.failed, record.tuples[stream.Target])
			t.edit = appendEdited(stream.Keep(t.edit), record.tuples[stream.Source], edit)
			t.edit = slices.Grow(t.edit, stream.Slack) // A cell may be read past its end.
			record.tuples[stream.Target] = t.edit
		}
		var rows [2]*row
		for side, whole := range record.tuples {
			if len(whole) > 0 {
				rows[side] = &packed[side]
				rows[side].parse(whole)
			}
		}
		if err := w.out.Write(t.open(w.change, rows)); err != nil {
			return err
		}
	}
	return nil
}

func (w *pieceWorker) Give(context.Context) error {
	defer w.meter.Busy.Since(time.Now())
	w.report("writing", w.meter.Rows.Add(int64(len(w.piece))), w.rows)
	return w.out.Append()
}

func (w *pieceWorker) Close() {
	w.Pool.Free(w.copies)
	w.Pool.Free(w.batcher.memory)
}
