package rowdiff

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowdiff/rowdiff/stream"
)

// progress gathers how far a run is, and passes that on at a steady pace.
type progress struct {
	rows atomic.Int64

	mu        sync.Mutex
	phase     string
	fractions [2]float64 // negative until a side has told

	quit, done chan struct{}
}

func startProgress(tell func(Progress)) *progress {
	p := &progress{quit: make(chan struct{}), done: make(chan struct{})}
	p.begin("opening")
	go func() {
		defer close(p.done)
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for tell != nil {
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

func (p *progress) stop() {
	close(p.quit)
	<-p.done
}

func (p *progress) now() Progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := Progress{Phase: p.phase, Rows: p.rows.Load(), Fraction: (p.fractions[0] + p.fractions[1]) / 2}
	if min(p.fractions[0], p.fractions[1]) < 0 {
		now.Fraction = -1
	}
	return now
}

func (p *progress) begin(phase string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.phase, p.fractions = phase, [2]float64{-1, -1}
	p.rows.Store(0)
}

func (p *progress) read(side stream.Side, fraction float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fractions[side] = max(p.fractions[side], min(fraction, 1))
}

func (p *progress) advance(phase string, fraction float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.phase, p.fractions = phase, [2]float64{fraction, fraction}
}
