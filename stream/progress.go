package stream

import (
	"sync"
	"sync/atomic"
	"time"
)

// Progress gathers how far a run is, and passes that on at a steady pace.
type Progress struct {
	rows atomic.Int64

	mu        sync.Mutex
	phase     string
	fractions [2]float64 // negative until a side has told

	quit, done chan struct{}
}

// StartProgress calls tell about ten times a second, until Stop. The fraction is negative while it is unknown.
func StartProgress(tell func(phase string, rows int64, fraction float64)) *Progress {
	p := &Progress{quit: make(chan struct{}), done: make(chan struct{})}
	p.Begin("opening")
	go func() {
		defer close(p.done)
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				tell(p.now())
			case <-p.quit:
				return
			}
		}
	}()
	return p
}

// Stop returns once the last call has.
func (p *Progress) Stop() {
	close(p.quit)
	<-p.done
}

func (p *Progress) now() (phase string, rows int64, fraction float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if min(p.fractions[0], p.fractions[1]) < 0 {
		return p.phase, p.rows.Load(), -1
	}
	return p.phase, p.rows.Load(), (p.fractions[0] + p.fractions[1]) / 2
}

// Begin starts a phase, with no rows read.
func (p *Progress) Begin(phase string) {
	p.Advance(phase, -1)
	p.rows.Store(0)
}

// AddRows counts some that have been read.
func (p *Progress) AddRows(rows int64) { p.rows.Add(rows) }

// Read notes the share of one side that has been read.
func (p *Progress) Read(side Side, fraction float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fractions[side] = max(p.fractions[side], min(fraction, 1))
}

// Advance notes the share of a phase that is done.
func (p *Progress) Advance(phase string, fraction float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.phase, p.fractions = phase, [2]float64{fraction, fraction}
}
