package spill

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rowdiff/rowdiff/stream"
)

const (
	// leastPassing is the smallest table that is worth the calls and the open file.
	leastPassing = stream.MiB / 2
	// inFlight is how much the disk may have left to write before a Put waits for it.
	inFlight = 32 * stream.MiB
	// dropStep is how much of a table leaves the cache at once, when all of that has been read.
	dropStep = stream.MiB
)

// pageCache steers a store's use of the system's page cache. A table that passes through
// it is sent to the disk at once and its pages are dropped, so that the next table can
// have them. All that it does is advice: no block is lost if a call fails.
type pageCache struct {
	mu     sync.Mutex
	ledger ledger
	// writing is the tables on their way to the disk, oldest first, and unwritten their size.
	writing   []openTable
	unwritten int64
	// passed has the sizes of the tables that were sent, by their paths.
	passed map[string]int64
}

type openTable struct {
	file *os.File
	size int64
}

// written takes note of a new table, whose writes took some CPU time. It may wait for the disk.
func (c *pageCache) written(path string, size int64, cpu time.Duration) {
	if size < leastPassing {
		return
	}
	c.mu.Lock()
	passing := c.ledger.passing()
	c.ledger.stayed(size, cpu)
	c.mu.Unlock()
	if !passing {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	start := time.Now()
	startWriting(file.Fd())
	for _, due := range c.enqueue(path, openTable{file, size}) {
		dropWhenWritten(due.file.Fd())
		due.file.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ledger.passed(size, cpu+time.Since(start))
}

// enqueue adds a table to those being written, and takes out the ones that the disk has had time for.
func (c *pageCache) enqueue(path string, table openTable) (due []openTable) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.passed == nil {
		c.passed = map[string]int64{}
	}
	c.passed[path] = table.size
	c.writing, c.unwritten = append(c.writing, table), c.unwritten+table.size
	for len(c.writing) > 1 && c.unwritten > inFlight {
		due, c.unwritten, c.writing = append(due, c.writing[0]), c.unwritten-c.writing[0].size, c.writing[1:]
	}
	return due
}

func (c *pageCache) close() {
	for _, table := range c.writing {
		table.file.Close()
	}
	c.writing = nil
}

// cachedFS is the file system through which Pebble finds the tables.
type cachedFS struct {
	vfs.FS
	cache *pageCache
}

// Link is how Pebble gives an ingested table a name of its own.
func (fs cachedFS) Link(from, to string) error {
	fs.cache.mu.Lock()
	if size, passed := fs.cache.passed[from]; passed {
		delete(fs.cache.passed, from)
		fs.cache.passed[to] = size
	}
	fs.cache.mu.Unlock()
	return fs.FS.Link(from, to)
}

// Open withholds Pebble's advice against reading ahead from a table that is on the disk,
// since blocks are wanted back in about the order in which they were put.
func (fs cachedFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	fs.cache.mu.Lock()
	size, passed := fs.cache.passed[name]
	fs.cache.mu.Unlock()
	if !passed {
		return fs.FS.Open(name, options...)
	}
	file, err := fs.FS.Open(name)
	if err != nil {
		return nil, err
	}
	return passingFile{file, make([]atomic.Int64, size/dropStep)}, nil
}

func (fs cachedFS) Unwrap() vfs.FS { return fs.FS }

// passingFile drops from the cache what has been read. Workers read it in no fixed order, but each block once.
type passingFile struct {
	vfs.File
	// read counts the bytes that have been read of each step.
	read []atomic.Int64
}

func (f passingFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := f.File.ReadAt(p, at)
	end := at + int64(n)
	for step := at / dropStep; step < int64(len(f.read)) && step*dropStep < end; step++ {
		from := step * dropStep
		if f.read[step].Add(min(end, from+dropStep)-max(at, from)) == dropStep {
			drop(f.Fd(), from, dropStep)
		}
	}
	return n, err
}
