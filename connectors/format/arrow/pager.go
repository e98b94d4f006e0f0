package arrow

import (
	"github.com/rowdiff/rowdiff/connectors/format/records"
)

// The bounds on how far a window reads ahead.
const (
	leastWindow = 4 << 10
	mostWindow  = 1 << 20
)

// pager reads one uncompressed buffer from a file a window at a time, so that a
// record batch may be of any size.
type pager struct {
	memory *memory
	body   *body
	span   span
	ahead  int // the most to read when less is asked for
}

// Page implements records.Pager. The window doubles while reads go forward, and
// starts small again after a jump, since the next read may jump too.
func (p *pager) Page(b *records.Buffer, offset, size int) error {
	ahead := 0
	if offset >= b.Start && offset <= b.Start+2*len(b.Window) {
		ahead = max(leastWindow, 2*len(b.Window))
	}
	ahead = min(ahead, p.ahead, b.Size-offset, p.memory.spare()/2)
	if err := p.memory.replace(&b.Window, "some rows of a record batch", max(size, ahead)); err != nil {
		return err
	}
	b.Start = offset
	err := p.body.read(b.Window, p.span.offset+offset)
	if err != nil {
		p.drop()
	}
	return err
}

// drop frees the window.
func (p *pager) drop() {
	p.memory.free(p.span.buffer.Window)
	p.span.buffer.Window = nil
}
