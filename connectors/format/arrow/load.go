package arrow

import (
	"math"

	"github.com/rowdiff/rowdiff/connectors/format/records"
)

// loader gives the arrays of a layout their bytes.
type loader struct {
	*memory
	expander expander
}

// holding is the memory behind some arrays.
type holding struct {
	buffers [][]byte
	pagers  []pager
}

func (l *loader) release(h *holding) {
	for _, b := range h.buffers {
		l.free(b)
	}
	l.dropWindows(h)
	*h = holding{}
}

func (l *loader) dropWindows(h *holding) {
	for i := range h.pagers {
		h.pagers[i].drop()
	}
}

// record loads arrays that are needed only while their message is current.
func (l *loader) record(lay *layout, b *body, h *holding) error {
	switch {
	case lay.codec != uncompressed:
		return l.whole("a compressed record batch", lay, b, h)
	case b.file != nil:
		if err := l.page(lay, b, h); err != nil {
			return err
		}
	default:
		for _, s := range lay.spans {
			*s.buffer = records.Whole(b.memory[s.offset:][:s.size])
		}
	}
	return lay.checkNulls()
}

// page leaves buffers in their file. Those that rows jump about in are read whole while there is room.
func (l *loader) page(lay *layout, b *body, h *holding) error {
	room := l.spare() / 2
	ahead := min(mostWindow, room/2/max(1, len(lay.spans)))
	h.pagers = make([]pager, 0, len(lay.spans)) // Buffers point into it, so it must not move.
	for _, s := range lay.spans {
		if s.scattered && s.size <= room {
			room -= s.size
			if err := b.read(l.hold(h, s.buffer, s.size), s.offset); err != nil {
				return err
			}
			continue
		}
		h.pagers = append(h.pagers, pager{l.memory, b, s, ahead})
		*s.buffer = records.Buffer{Size: s.size, Pager: &h.pagers[len(h.pagers)-1]}
	}
	return nil
}

func (l *loader) hold(h *holding, buffer *records.Buffer, size int) []byte {
	*buffer = records.Whole(l.allocate(size))
	h.buffers = append(h.buffers, buffer.Window)
	return buffer.Window
}

// whole copies or expands every buffer into memory of its own, having checked their total.
func (l *loader) whole(what string, lay *layout, b *body, h *holding) error {
	sizes := make([]int, len(lay.spans))
	total, largest := 0, 0
	for i := range lay.spans {
		s := &lay.spans[i]
		var err error
		if sizes[i], err = expandedSize(lay.codec, b, s); err != nil {
			return err
		}
		size := sizes[i]
		if size == stored {
			size = s.size
		} else if b.file != nil {
			largest = max(largest, s.size)
		}
		total += min(size, math.MaxInt/2-total)
	}
	if err := l.check(what, total+largest); err != nil {
		return err
	}
	scratch := l.allocate(largest)
	defer l.free(scratch)
	for i, s := range lay.spans {
		var err error
		switch {
		case sizes[i] == 0:
		case sizes[i] == stored:
			err = b.read(l.hold(h, s.buffer, s.size), s.offset)
		case b.file == nil:
			err = l.expander.expand(lay.codec, l.hold(h, s.buffer, sizes[i]), b.memory[s.offset:][:s.size])
		default:
			if err = b.read(scratch[:s.size], s.offset); err == nil {
				err = l.expander.expand(lay.codec, l.hold(h, s.buffer, sizes[i]), scratch[:s.size])
			}
		}
		if err != nil {
			return err
		}
	}
	return lay.checkNulls()
}

// expandedSize returns the length of a buffer, or stored, and moves its span past any prefix.
func expandedSize(codec int, b *body, s *span) (int, error) {
	if codec == uncompressed {
		return stored, nil
	}
	if s.size < prefixSize {
		return 0, errLayout
	}
	var prefix [prefixSize]byte
	if err := b.read(prefix[:], s.offset); err != nil {
		return 0, err
	}
	s.offset, s.size = s.offset+prefixSize, s.size-prefixSize
	size := word(prefix[:], 0)
	if size < stored || size/mostRatio(codec) > s.size {
		return 0, errLayout
	}
	return size, nil
}
