package parquet

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

// helpers load the next page of each leaf while the scan copies from the present ones.
// Loading is most of the work, so this decodes columns in parallel without a meeting
// of goroutines for every batch. A nil *helpers loads nothing ahead.
type helpers struct {
	// memory is apart from the scan's, so that a page loaded ahead never crowds out one
	// that is needed now.
	memory   account
	main     *account
	busy     *stream.Clock
	queue    chan *pageRequest
	stopping atomic.Bool
	running  sync.WaitGroup
}

// pageRequest is a page that a helper will load.
type pageRequest struct {
	leaf   *leaf
	at     position
	done   chan struct{}
	page   page
	loaded bool
}

// startHelpers starts goroutines for a scan of the given number of leaves, each of
// which has one request at most.
func startHelpers(t *table, count, leaves int, main *account, busy *stream.Clock) *helpers {
	h := &helpers{
		memory: account{pool: main.pool, limit: main.limit / 2},
		main:   main, busy: busy, queue: make(chan *pageRequest, leaves),
	}
	for range min(count, leaves) {
		h.running.Go(func() { h.serve(newLoader(t)) })
	}
	return h
}

func (h *helpers) serve(r *loader) {
	defer r.decompressor.close()
	for p := range h.queue {
		if !h.stopping.Load() {
			start := time.Now()
			page, err := r.load(p.leaf, p.at, &h.memory)
			p.page, p.loaded = page, err == nil
			h.busy.Since(start)
		}
		close(p.done)
	}
}

// request asks for a page, unless there is none or memory is short.
func (h *helpers) request(l *leaf, at position) *pageRequest {
	// Handing over less than this takes longer than loading it.
	const leastBytes = 4 << 10
	if h == nil || at.entries == 0 || at.end-at.offset < leastBytes || h.main.held.Load() > h.main.limit/2 {
		return nil
	}
	p := &pageRequest{leaf: l, at: at, done: make(chan struct{})}
	h.queue <- p
	return p
}

// collect waits for a request, which may be nil, and clears it.
func (h *helpers) collect(slot **pageRequest) (_ page, loaded bool) {
	p := *slot
	if p == nil {
		return page{}, false
	}
	*slot = nil
	start := time.Now()
	<-p.done
	h.busy.Add(-time.Since(start))
	return p.page, p.loaded
}

// stop ends the goroutines. The pages that they loaded are still to be collected.
func (h *helpers) stop() {
	if h != nil {
		h.stopping.Store(true)
		close(h.queue)
		h.running.Wait()
	}
}
