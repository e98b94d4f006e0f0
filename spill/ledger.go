package spill

import (
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

const (
	// dearCache is a cost of writing, in nanoseconds of CPU for a byte, that copying does not
	// explain. A write takes 0.2 to 1 where pages are at hand, and 2 to 4 where each must
	// first be had from a hypervisor.
	dearCache = 1.5
	// firstSample is how many bytes are timed to learn that cost. A smaller store never passes a table on.
	firstSample = 128 * stream.MiB
	// firstCredit pays for the tables that are written before any pages come free.
	// mostCredit is what a disk that slows down can lose.
	firstCredit, mostCredit = 500 * time.Millisecond, 2 * time.Second
)

// ledger decides whether tables stay in the page cache or pass through it to the disk.
// They pass only where growing the cache is dear, and only while the disk is cheaper.
type ledger struct {
	// bytes and cpu are the sample so far of tables that stayed.
	bytes int64
	cpu   time.Duration
	// losses counts the times that passing did not pay. Each makes the next sample four times as long.
	losses int

	// rate is the cost of a byte that stays, and credit the time that passing has saved.
	rate   float64
	credit time.Duration
}

func (l *ledger) passing() bool { return l.credit > 0 }

// stayed notes the CPU time of writing a table that was left in the cache.
func (l *ledger) stayed(size int64, cpu time.Duration) {
	if l.passing() {
		return
	}
	if l.bytes, l.cpu = l.bytes+size, l.cpu+cpu; l.bytes < firstSample<<(2*l.losses) {
		return
	}
	if l.rate = float64(l.cpu) / float64(l.bytes); l.rate >= dearCache {
		l.credit = firstCredit
	}
	l.bytes, l.cpu = 0, 0
}

// passed notes the time of writing a table and of waiting for the disk. Reading it back will take about as long again.
func (l *ledger) passed(size int64, took time.Duration) {
	if !l.passing() {
		return
	}
	if l.credit = min(l.credit+time.Duration(l.rate*float64(size))-2*took, mostCredit); !l.passing() {
		l.losses++
	}
}
