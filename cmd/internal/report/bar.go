package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/stream"
)

// Bar shows progress on one line of a terminal.
type Bar struct {
	out   io.Writer
	width int
	phase string
	since time.Time
	drawn bool
}

// NewBar returns a bar that has not been drawn yet.
func NewBar(out io.Writer, t Terminal) *Bar { return &Bar{out: out, width: t.Width, since: time.Now()} }

const eraseLine = "\r\x1b[K"

// Draw shows the phase, the share that is done if that is known, the rows and their rate.
func (b *Bar) Draw(p rowdiff.Progress) {
	if p.Phase != b.phase && b.drawn {
		b.since = time.Now().Add(-100 * time.Millisecond) // It began since the last call.
	}
	b.phase, b.drawn = p.Phase, true
	line := p.Phase
	if p.Fraction >= 0 {
		const cells = 24
		full := int(p.Fraction * cells)
		line += fmt.Sprintf(" %s%s %3.0f%%", strings.Repeat("█", full), strings.Repeat("░", cells-full), 100*p.Fraction)
	}
	if p.Rows > 0 {
		line += "  " + stream.Count(p.Rows, "row")
	}
	if p.Phase == "reading" {
		line += fmt.Sprintf("  %s rows/s", stream.Grouped(int64(float64(p.Rows)/time.Since(b.since).Seconds())))
	}
	runes := []rune(line)
	b.write(eraseLine + string(runes[:min(len(runes), b.width-1)]))
}

// Erase leaves the line empty.
func (b *Bar) Erase() {
	if b.drawn {
		b.write(eraseLine)
	}
}

func (b *Bar) write(text string) { _, _ = io.WriteString(b.out, text) } // Progress is no part of the result.
