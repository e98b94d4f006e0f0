package spill

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/rowdiff/rowdiff/stream"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T, parent string) *Folder {
	t.Helper()
	folder, err := NewFolder(parent)
	check(t, err)
	t.Cleanup(func() { check(t, folder.Close()) })
	return folder
}

func wantEntries(t *testing.T, path string, want int) {
	t.Helper()
	entries, err := os.ReadDir(path)
	if check(t, err); len(entries) != want {
		t.Errorf("%s holds %v, want %d entries", path, entries, want)
	}
}

func wantFailure(t *testing.T, err error, parent string) {
	t.Helper()
	if _, ok := errors.AsType[*stream.ConnectorError](err); !ok || !strings.HasPrefix(err.Error(), parent+": ") {
		t.Errorf("got %v, want a ConnectorError that names %s", err, parent)
	}
}

// withStore lends a store on a file system, and checks that closing it leaves nothing.
func withStore(t *testing.T, parent string, fs vfs.FS, use func(*Store)) {
	t.Helper()
	folder, pool := newFolder(t, parent), stream.NewPool(stream.MiB)
	store := NewStore(folder, pool)
	store.fs = unsynced{fs}
	use(store)
	check(t, errors.Join(store.Close(), folder.Close()))
	wantEntries(t, parent, 0)
	if pool.InUse() != 0 {
		t.Errorf("%d bytes were not returned to the pool", pool.InUse())
	}
}

// roundTrip puts two runs of blocks, reading each back. Wrong bytes fail the test, and errors are returned.
func roundTrip(t *testing.T, store *Store, mark byte) error {
	t.Helper()
	for run := range byte(2) {
		var blocks [][]byte
		for i, size := range []int{5000, 1, 0, 100_000} {
			blocks = append(blocks, bytes.Repeat([]byte{mark, run, byte(i)}, size))
		}
		first, err := store.Put(t.Context(), blocks)
		if err != nil {
			return err
		}
		for i, want := range blocks {
			got, err := store.Get(first + ID(i))
			if err != nil {
				return err
			}
			if !bytes.Equal(got, want) {
				t.Errorf("block %d of run %d came back changed", i, run)
			}
			store.pool.Free(got)
		}
	}
	return nil
}

func TestConcurrentRunsComeBack(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	parent := t.TempDir()
	withStore(t, parent, vfs.Default, func(store *Store) {
		wantEntries(t, parent, 0)
		var group errgroup.Group
		for mark := range byte(4) {
			group.Go(func() error { return roundTrip(t, store, mark) })
		}
		check(t, group.Wait())
		if want := int64(4 * 2 * 3 * 105_001); store.Bytes() != want {
			t.Errorf("%d bytes were counted, want %d", store.Bytes(), want)
		}
		_, err := store.Get(1000)
		wantFailure(t, err, parent)
	})
}

// someBlocks returns blocks, of sizes on and around the edges of pieces, in which a share of the words are noise.
func someBlocks(random *rand.Rand, noise float64) (blocks [][]byte, size int64) {
	for _, n := range []int{60_000, 0, 1, pieceSize - 1, pieceSize, pieceSize + 1, 2 * pieceSize, random.IntN(8 * pieceSize), 5 * pieceSize} {
		var block []byte
		for len(block) < n {
			word := make([]byte, 64)
			for i := range int(noise * float64(len(word))) {
				word[i] = byte(random.Uint32())
			}
			block = append(block, word...)
		}
		blocks, size = append(blocks, block[:n]), size+int64(n)
	}
	return blocks, size
}

func wantBlocks(t *testing.T, store *Store, first ID, blocks [][]byte) {
	t.Helper()
	for i, want := range blocks {
		got, err := store.Get(first + ID(i))
		if check(t, err); !bytes.Equal(got, want) || cap(got)-len(got) < stream.Slack {
			t.Errorf("block %d, of %d bytes, came back changed or with no slack", i, len(want))
		}
		store.pool.Free(got)
	}
}

func TestALargerStoreCompressesMoreReadily(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	withStore(t, t.TempDir(), vfs.Default, func(store *Store) {
		for held, mostNoise := range map[int64]float64{0: -1, largeStore: 0.3, hugeStore: 0.7} {
			for _, noise := range []float64{0, 0.3, 0.7, 1} {
				blocks, size := someBlocks(random, noise)
				for i := range blocks[3] { // A block that grows may follow those that shrink.
					blocks[3][i] = byte(random.Uint32())
				}
				store.held.Store(held)
				before := store.Bytes()
				first, err := store.Put(t.Context(), blocks)
				check(t, err)
				stored, want := store.Bytes()-before, noise <= mostNoise
				if first&compressed != 0 != want || stored < size != want || stored > size {
					t.Errorf("after %d bytes, %d with %v of noise were stored in %d, from ID %#x", held, size, noise, stored, first)
				}
				wantBlocks(t, store, first, blocks)
			}
		}
	})
}

func TestADamagedPieceIsAnError(t *testing.T) {
	store := &Store{pool: stream.NewPool(stream.MiB)}
	whole, err := (&compressor{pool: store.pool}).compress(bytes.Repeat([]byte("row "), 100))
	check(t, err)
	for cut := range whole {
		if _, err := store.appendPiece(nil, whole[:cut], true); err == nil {
			t.Errorf("%d of %d bytes were accepted", cut, len(whole))
		}
	}
}

// Pebble does without a few operations, such as asking for the disk's free space. Then every block must be intact.
func TestEveryFileOperationMayFail(t *testing.T) {
	for _, lasting := range []bool{false, true} {
		failures := 0
		for n, reached := int64(1), true; reached; n++ {
			var operations atomic.Int64
			faulty := errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(errorfs.Op) error {
				if at := operations.Add(1); at == n || lasting && at > n {
					return syscall.ENOSPC
				}
				return nil
			}))
			t.Run(fmt.Sprintf("lasting=%v/n=%d", lasting, n), func(t *testing.T) {
				defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
				parent := t.TempDir()
				withStore(t, parent, faulty, func(store *Store) {
					if lasting {
						store.held.Store(hugeStore)
					}
					// The second try is another worker, which has not heard of the failure yet.
					for mark := range byte(2) {
						if err := roundTrip(t, store, mark); err != nil {
							failures++
							wantFailure(t, err, parent)
						}
					}
				})
			})
			reached = operations.Load() >= n
		}
		if failures == 0 {
			t.Error("no fault reached the store")
		}
	}
}
