package parquet

import (
	"errors"
	"fmt"
)

// cursor walks the entries of one leaf, a row group at a time.
type cursor struct {
	scan       *scan
	leaf       *leaf
	page       page
	entry      int // the next in page
	dictionary *dictionary
	ahead      *pageRequest // the next page, if it was asked for early
}

// more reports whether the row group has entries left.
func (c *cursor) more() bool { return c.entry < c.page.entries || c.page.next.entries > 0 }

// ready makes sure that the page has an entry left.
func (c *cursor) ready() error {
	if c.entry < c.page.entries {
		return nil
	}
	return c.turnPage()
}

func (c *cursor) turnPage() error {
	if !c.more() {
		return c.fault(errors.New("it has fewer rows than the footer claims"))
	}
	if err := c.leavePage(); err != nil {
		return err
	}
	var err error
	if c.page, err = c.nextPage(); err != nil {
		return c.fault(err)
	}
	if c.page.dictionary != nil {
		c.dictionary, c.page.dictionary = c.page.dictionary, nil
	}
	if c.page.indexed && c.dictionary == nil {
		if c.page.indexes.data != nil {
			return c.fault(errIndex)
		}
		c.page.indexed = false // It has only NULLs.
	}
	next := c.page.next
	if next.entries == 0 {
		next = c.scan.table.chunkStart(c.leaf, next.group+1)
	}
	c.ahead = c.scan.helpers.request(c.leaf, next)
	return nil
}

// nextPage loads a page again if that failed ahead of time, so that errors do not
// depend on the number of threads.
func (c *cursor) nextPage() (page, error) {
	if p, ok := c.scan.helpers.collect(&c.ahead); ok {
		if p.moveTo(&c.scan.memory) == nil {
			return p, nil
		}
		p.release()
	}
	return c.scan.loader.load(c.leaf, c.page.next, &c.scan.memory)
}

func (c *cursor) leavePage() error {
	if err := checkPadding(c.page.values); err != nil {
		return c.fault(err)
	}
	c.page.release()
	c.entry = 0
	return nil
}

// leaveGroup moves to the next row group, once all the rows of this one have been read.
func (c *cursor) leaveGroup() error {
	if c.more() {
		return c.fault(errors.New("it has more rows than the footer claims"))
	}
	if err := c.leavePage(); err != nil {
		return err
	}
	c.dictionary.release()
	c.dictionary = nil
	c.page.next = c.scan.table.chunkStart(c.leaf, c.page.next.group+1)
	return nil
}

func (c *cursor) close() {
	if p, ok := c.scan.helpers.collect(&c.ahead); ok {
		p.release()
	}
	c.page.release()
	c.dictionary.release()
}

// fault adds the place to an error.
func (c *cursor) fault(err error) error {
	return fmt.Errorf("column %q in row group %d: %w", c.leaf.column, c.page.next.group+1, err)
}

// readIndexes reads the next dictionary indexes of the page, and checks them.
func (c *cursor) readIndexes(dst []int32) error {
	if err := c.page.indexes.read(dst); err != nil {
		return c.fault(err)
	}
	size := uint32(c.dictionary.cells.Rows)
	for _, index := range dst {
		if uint32(index) >= size {
			return c.fault(errIndex)
		}
	}
	return nil
}

// readCell returns the next value of the page, which is valid until the page is turned.
func (c *cursor) readCell() (cell []byte, err error) {
	p := &c.page
	if p.indexed {
		index := c.scan.indexes[:1]
		if err := c.readIndexes(index); err != nil {
			return nil, err
		}
		return c.dictionary.cells.Cell(int(index[0])), nil
	}
	if width := c.leaf.typ.Width(); width > 0 {
		cell, p.values = p.values[:width], p.values[width:]
		return cell, nil
	}
	cell, rest, ok := cutPrefixed(p.values)
	if !ok {
		return nil, c.fault(errFewValues)
	}
	p.values = rest
	return cell, nil
}
