// Package spill keeps opaque blocks on disk until they are wanted back, in a folder
// that lasts for one run. It is internal to rowdiff, and the only importer of Pebble.
//
// Blocks are numbered in the order they are put. Each Put writes one sorted table and
// ingests it. Its keys lie above all earlier ones, so Pebble never merges anything,
// and a full disk is an error of that call, where the memtable would retry for ever.
// Nothing is synced.
package spill

import (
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

// Store holds blocks. It is safe for concurrent use, and touches no disk before the first Put.
type Store struct {
	folder *Folder
	pool   *stream.Pool
	fs     vfs.FS
	next   atomic.Uint32
	bytes  *atomic.Int64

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

// Bytes returns the size of all the blocks put so far.
func (s *Store) Bytes() int64 { return s.bytes.Load() }

// Put copies blocks to disk. They are numbered from first upward.
func (s *Store) Put(ctx context.Context, blocks [][]byte) (first ID, err error) {
	if err := s.exclusively(s.open); err != nil {
		return 0, err
	}
	first = ID(s.next.Add(uint32(len(blocks))) - uint32(len(blocks)))
	path := filepath.Join(s.path, fmt.Sprintf("run-%d", first))
	if err := s.writeTable(path, first, blocks); err != nil {
		return 0, s.folder.Failure(err)
	}
	return first, s.exclusively(func() error {
		return s.db.Ingest(context.WithoutCancel(ctx), []string{path})
	})
}

// pieceSize bounds a value, of which Pebble makes several copies. A block is some full
// pieces and then a shorter one.
const pieceSize = 256 << 10

func key(id ID, piece int) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(id)<<32|uint64(piece))
}

func (s *Store) writeTable(path string, id ID, blocks [][]byte) error {
	file, err := s.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	w := sstable.NewWriter(&tableFile{file: file, pool: s.pool, pending: s.pool.Allocate(writeSize)[:0]}, sstable.WriterOptions{
		TableFormat: s.db.TableFormat(), Compression: sstable.NoCompression, IndexBlockSize: 1 << 20,
	})
	for i, block := range blocks {
		for piece := 0; err == nil && piece <= len(block)/pieceSize; piece++ {
			err = w.Set(key(id+ID(i), piece), block[piece*pieceSize:min(len(block), (piece+1)*pieceSize)])
		}
		s.bytes.Add(int64(len(block)))
	}
	if closing := w.Close(); err == nil {
		err = closing
	}
	return err
}

// Get returns a block in a buffer from the pool.
func (s *Store) Get(id ID) (block []byte, err error) {
	err = catchFatal(func() error {
		for piece := 0; len(block) == piece*pieceSize; piece++ {
			stored, closer, err := s.db.Get(key(id, piece))
			if err != nil {
				return err
			}
			if size := len(block) + len(stored); piece == 0 || size+stream.Slack > cap(block) {
				block = s.pool.Reallocate(size+len(block)/2, block)[:len(block)]
			}
			block = append(block, stored...)
			if err := closer.Close(); err != nil {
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
