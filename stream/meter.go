package stream

import (
	"sync"
	"sync/atomic"
	"time"
)

// Meter gathers the statistics of one stage. It is safe for concurrent use, and
// its times are summed over the stage's workers.
type Meter struct {
	Name        string
	Rows, Bytes atomic.Int64
	Busy        Clock
	Starved     Clock // waiting for the stage before
	Blocked     Clock // waiting for the stage after
}

// Count adds a batch to the rows and bytes.
func (m *Meter) Count(b *Batch) {
	m.Rows.Add(int64(b.Rows))
	m.Bytes.Add(b.Bytes())
}

// Clock adds up spans of time.
type Clock struct{ total atomic.Int64 }

// Since adds the time from start until now, as in defer c.Since(time.Now()).
func (c *Clock) Since(start time.Time) { c.Add(time.Since(start)) }

// Lap adds the time since the mark, and moves the mark to now.
func (c *Clock) Lap(mark *time.Time) {
	now := time.Now()
	c.Add(now.Sub(*mark))
	*mark = now
}

// Add adds a span, which is negative to take back time that another clock has counted.
func (c *Clock) Add(span time.Duration) { c.total.Add(int64(span)) }

// Total returns the sum so far.
func (c *Clock) Total() time.Duration { return time.Duration(c.total.Load()) }

// Meters is the meters of a run, in the order that they were added.
type Meters struct {
	mu   sync.Mutex
	list []*Meter
}

// Add returns a new meter.
func (s *Meters) Add(name string) *Meter {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, &Meter{Name: name})
	return s.list[len(s.list)-1]
}

// All returns the meters added so far.
func (s *Meters) All() []*Meter {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.list
}
