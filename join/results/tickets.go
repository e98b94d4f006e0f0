package results

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"os"
	"sort"
	"sync"

	"github.com/rowdiff/rowdiff/join"
)

// ticket accepts one added or removed row, or one cell of a changed row, once. It is 128 bits of a SHA-256.
type ticket [16]byte

// A record is a ticket, the number of its first copy among all tickets, and its count of copies.
const (
	recordBytes = len(ticket{}) + 8 + 8
	pageRecords = 128
	pageBytes   = pageRecords * recordBytes
)

// tickets holds a baseline as sorted records, which are in the spill folder unless they
// are few. Memory then holds two bits for each ticket. It is safe for concurrent use.
type tickets struct {
	env     Env
	records io.ReaderAt
	file    *os.File
	size    int64
	charged int64
	// firsts holds the first ticket of each page.
	firsts []ticket

	mu sync.Mutex
	// taken has a bit for each copy. Those of one ticket are taken in order.
	taken []byte
}

// indexBytes is the memory that some tickets take even when their records are on disk.
func indexBytes(count int64) int64 { return count/8 + count/pageRecords*int64(len(ticket{})) }

// fill stores the count tickets that a sorter has been given.
func (t *tickets) fill(ctx context.Context, sorter *join.KeySorter, count int64) (err error) {
	t.firsts, t.taken, t.charged = make([]ticket, 0, count/pageRecords+1), make([]byte, count/8+1), indexBytes(count)
	var inMemory bytes.Buffer
	out := bufio.NewWriterSize(&inMemory, 16*pageBytes)
	if most := count * int64(recordBytes); most <= t.env.Budget.Data()/16 {
		inMemory.Grow(int(most))
		t.charged += most
	} else if t.file, err = t.env.Folder.TempFile(); err == nil {
		out.Reset(t.file)
	}
	if t.env.Pool.Charge(t.charged); err != nil {
		return err
	}

	var last ticket
	var first, copies uint64
	flush := func() error {
		if copies == 0 {
			return nil
		}
		if t.size%int64(pageBytes) == 0 {
			t.firsts = append(t.firsts, last)
		}
		_, err := out.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(append(out.AvailableBuffer(), last[:]...), first), copies))
		t.size, first, copies = t.size+int64(recordBytes), first+copies, 0
		return err
	}
	err = sorter.Each(ctx, func(key []byte) (err error) {
		if ticket(key) != last {
			err = flush()
		}
		last, copies = ticket(key), copies+1
		return err
	})
	if err == nil {
		err = flush()
	}
	if err == nil {
		err = out.Flush()
	}
	if t.records = bytes.NewReader(inMemory.Bytes()); t.file != nil {
		t.records = t.file
	}
	return err
}

// take uses up a copy of a ticket, and reports whether one was left. It reads into the caller's buffer.
func (t *tickets) take(wanted ticket, buffer *[pageBytes]byte) (bool, error) {
	after := sort.Search(len(t.firsts), func(i int) bool { return bytes.Compare(t.firsts[i][:], wanted[:]) > 0 })
	if after == 0 {
		return false, nil
	}
	start := int64(after-1) * int64(pageBytes)
	page := buffer[:min(int64(pageBytes), t.size-start)]
	if _, err := t.records.ReadAt(page, start); err != nil {
		return false, err
	}
	at, found := sort.Find(len(page)/recordBytes, func(i int) int { return bytes.Compare(wanted[:], page[i*recordBytes:][:len(wanted)]) })
	if !found {
		return false, nil
	}
	numbers := page[at*recordBytes+len(wanted):]
	first, copies := int(binary.LittleEndian.Uint64(numbers)), int(binary.LittleEndian.Uint64(numbers[8:]))

	t.mu.Lock()
	defer t.mu.Unlock()
	next := first + sort.Search(copies, func(i int) bool { return t.taken[(first+i)/8]>>((first+i)%8)&1 == 0 })
	if next == first+copies {
		return false, nil
	}
	t.taken[next/8] |= 1 << (next % 8)
	return true, nil
}

func (t *tickets) close() {
	if t.file != nil {
		_ = t.file.Close() // It is only read by now, and goes with the spill folder.
	}
	t.env.Pool.Charge(-t.charged)
	t.charged = 0
}
