// Package spill keeps opaque blocks on disk until they are wanted back, in a folder
// that lasts for one run. It is internal to rowdiff, and the only importer of Pebble.
//
// Blocks are numbered in the order they are put. Each Put writes one sorted table and
// ingests it. Its keys lie above all earlier ones, so Pebble never merges anything,
// and a full disk is an error of that call, where the memtable would retry for ever.
// Nothing is synced.
//
// Tables are compressed once the store is large.
package spill

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rowdiff/rowdiff/stream"
)

// ID names a block.
type ID uint32

// compressed is set in the ID of a block that is stored so. It is no part of the block's key.
const compressed ID = 1 << 31

// Store holds blocks. It is safe for concurrent use, and touches no disk before the first Put.
type Store struct {
	folder *Folder
	pool   *stream.Pool
	fs     vfs.FS
	next   atomic.Uint32
	// held is the bytes stored here, and bytes counts those of the siblings too.
	held  atomic.Int64
	bytes *atomic.Int64

	mu     sync.Mutex // held to open and to ingest
	db     *pebble.DB
	path   string
	failed error // Pebble is not called again after it has failed
}

// NewStore returns an empty store in the folder, which reads blocks into the pool.
func NewStore(folder *Folder, pool *stream.Pool) *Store {
	return &Store{folder: folder, pool: pool, fs: unsynced{vfs.Default}, bytes: new(atomic.Int64)}
}

// Sibling returns another empty store, whose blocks count among this one's Bytes. A store
// gives its disk space back only when it is closed, so short-lived blocks belong in their own.
func (s *Store) Sibling() *Store {
	return &Store{folder: s.folder, pool: s.pool, fs: s.fs, bytes: s.bytes}
}

// Bytes returns the size, as stored, of all the blocks put so far.
func (s *Store) Bytes() int64 { return s.bytes.Load() }

// Put copies blocks to disk. They are numbered from first upward.
func (s *Store) Put(ctx context.Context, blocks [][]byte) (first ID, err error) {
	if err := s.exclusively(s.open); err != nil {
		return 0, err
	}
	first = ID(s.next.Add(uint32(len(blocks))) - uint32(len(blocks)))
	path := filepath.Join(s.path, fmt.Sprintf("run-%d", first))
	c := compressorFor(blocks, worthwhile(s.held.Load()), s.pool)
	if c != nil {
		defer c.free()
		first |= compressed
	}
	if err := s.writeTable(path, first, blocks, c); err != nil {
		return 0, s.folder.Failure(err)
	}
	return first, s.exclusively(func() error {
		return s.db.Ingest(context.WithoutCancel(ctx), []string{path})
	})
}

// pieceSize bounds a value, of which Pebble makes several copies. A block is some full
// pieces and then a shorter one.
const pieceSize = 256 << 10

func pieceOf(block []byte, piece int) []byte {
	return block[piece*pieceSize : min(len(block), (piece+1)*pieceSize)]
}

func key(id ID, piece int) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(id&^compressed)<<32|uint64(piece))
}

// writeTable compresses the blocks unless c is nil.
func (s *Store) writeTable(path string, id ID, blocks [][]byte, c *compressor) error {
	file, err := s.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	table := &tableFile{file: file, pool: s.pool, pending: s.pool.Allocate(writeSize)[:0]}
	w := sstable.NewWriter(table, sstable.WriterOptions{
		TableFormat: s.db.TableFormat(), Compression: sstable.NoCompression, IndexBlockSize: 1 << 20,
	})
	var size int64
	for i, block := range blocks {
		for piece := 0; err == nil && piece <= len(block)/pieceSize; piece++ {
			stored := pieceOf(block, piece)
			if c != nil {
				stored, err = c.compress(stored)
			}
			if size += int64(len(stored)); err == nil {
				err = w.Set(key(id+ID(i), piece), stored)
			}
		}
	}
	s.held.Add(size)
	s.bytes.Add(size)
	return cmp.Or(err, w.Close())
}

// Get returns a block in a buffer from the pool.
func (s *Store) Get(id ID) (block []byte, err error) {
	err = catchFatal(func() error {
		for piece := 0; len(block) == piece*pieceSize; piece++ {
			stored, closer, err := s.db.Get(key(id, piece))
			if err != nil {
				return err
			}
			block, err = s.appendPiece(block, stored, id&compressed != 0)
			if err := cmp.Or(err, closer.Close()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		s.pool.Free(block)
		return nil, s.folder.Failure(err)
	}
	return block, nil
}

// appendPiece returns the block's buffer even if it fails.
func (s *Store) appendPiece(block, stored []byte, isCompressed bool) (_ []byte, err error) {
	at, size := len(block), len(stored)
	if isCompressed {
		if size, stored, err = cutSize(stored); err != nil {
			return block, err
		}
	}
	if at+size+stream.Slack > cap(block) {
		block = s.pool.Reallocate(at+size+at/2, block)
	}
	if block = block[:at+size]; isCompressed {
		return block, expand(block[at:], stored)
	}
	copy(block[at:], stored)
	return block, nil
}

func (s *Store) exclusively(call func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed == nil {
		if err := catchFatal(call); err != nil {
			s.failed = s.folder.Failure(err)
		}
	}
	return s.failed
}

func (s *Store) open() error {
	if s.db != nil {
		return nil
	}
	folder, err := s.folder.Path()
	if err != nil {
		return err
	}
	s.path = filepath.Join(folder, "blocks-"+rand.Text())
	s.db, err = pebble.Open(s.path, options(s.fs))
	return err
}

// Close deletes the blocks. No other call may be under way.
func (s *Store) Close() error {
	if s.db == nil {
		return nil
	}
	// A failure to close loses nothing: the files are deleted next.
	_ = catchFatal(s.db.Close)
	s.db, s.failed = nil, errors.New("the spill store is closed")
	if err := vfs.Default.RemoveAll(s.path); err != nil {
		return s.folder.Failure(err)
	}
	return nil
}
