package spill

import (
	"bytes"
	"errors"
	"fmt"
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
		for i, size := range []int{1, 0, 5000, 100_000} {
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
