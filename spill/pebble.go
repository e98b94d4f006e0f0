package spill

import (
	"cmp"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rowdiff/rowdiff/stream"
)

// options turns off all of Pebble's background work and keeps its memory small.
func options(fs vfs.FS) *pebble.Options {
	const never = 1 << 30
	o := &pebble.Options{
		FS: fs, Logger: logger{}, DisableWAL: true, NoSyncOnClose: true,
		DisableAutomaticCompactions: true, DisableTableStats: true,
		L0StopWritesThreshold: never, L0CompactionThreshold: never, L0CompactionFileThreshold: never,
		MemTableSize: 256 << 10, MemTableStopWritesThreshold: 2, CacheSize: 1 << 20,
		EventListener: &pebble.EventListener{
			DataCorruption: func(pebble.DataCorruptionInfo) {}, // The read returns the error too.
		},
	}
	o.Experimental.CompactionScheduler = idleScheduler{}
	return o
}

// idleScheduler grants no compaction. Pebble's own has a goroutine, which a failed Open leaves running.
type idleScheduler struct{}

func (idleScheduler) Register(int, pebble.DBForCompaction)              {}
func (idleScheduler) Unregister()                                       {}
func (idleScheduler) TrySchedule() (bool, pebble.CompactionGrantHandle) { return false, nil }
func (idleScheduler) UpdateGetAllowedWithoutPermission()                {}

// fatal carries Pebble's message out of a call in which it would have ended the process.
type fatal struct{ error }

type logger struct{}

func (logger) Infof(string, ...any)  {}
func (logger) Errorf(string, ...any) {}

// Fatalf must not return. With no background work it runs on the caller's goroutine.
func (logger) Fatalf(format string, args ...any) { panic(fatal{fmt.Errorf(format, args...)}) }

// catchFatal returns as an error what Pebble reports by Fatalf or, for some failed
// file operations, by a panic with the error.
func catchFatal(call func() error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case error:
			err = r
		default:
			panic(r)
		}
	}()
	return call()
}

// unsynced is a file system that never waits for the disk.
type unsynced struct{ vfs.FS }

func (u unsynced) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return unsync(u.FS.Create(name, category))
}

func (u unsynced) OpenDir(name string) (vfs.File, error) { return unsync(u.FS.OpenDir(name)) }

func (u unsynced) Unwrap() vfs.FS { return u.FS }

func unsync(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{file}, nil
}

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error                    { return nil }
func (unsyncedFile) SyncData() error                { return nil }
func (unsyncedFile) SyncTo(int64) (bool, error)     { return false, nil }
func (unsyncedFile) Preallocate(int64, int64) error { return nil }

// writeSize is the size of each write to a table. The kernel takes large, aligned
// writes much more cheaply than the two for each block that Pebble's own file makes.
const writeSize = 512 << 10

// tableFile is where a table is written. It implements objstorage.Writable.
type tableFile struct {
	file    vfs.File
	pool    *stream.Pool
	pending []byte
}

func (f *tableFile) Write(p []byte) error {
	for len(f.pending)+len(p) >= writeSize {
		p = p[copy(f.pending[len(f.pending):writeSize], p):]
		if _, err := f.file.Write(f.pending[:writeSize]); err != nil {
			return err
		}
		f.pending = f.pending[:0]
	}
	f.pending = append(f.pending, p...)
	return nil
}

func (f *tableFile) Finish() error {
	_, err := f.file.Write(f.pending)
	return cmp.Or(err, f.close())
}

func (f *tableFile) Abort() { _ = f.close() } // The error that led here is the one to report.

func (f *tableFile) close() error {
	f.pool.Free(f.pending)
	f.pending = nil
	return f.file.Close()
}
