package stream

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// Lock is a file that one holder has at a time, and that exists only while it is held.
// The system frees it when its process dies. A nil Lock is one that is not held.
type Lock struct{ file *flock.Flock }

// tryLock returns nil, and no error, if another holder has the lock.
func tryLock(path string) (*Lock, error) {
	file := flock.New(path, flock.SetPermissions(0o666))
	if locked, err := file.TryLock(); !locked {
		return nil, err
	}
	// The last holder may have removed the file after it was opened here.
	held, err := file.Stat()
	if named, gone := os.Stat(path); err != nil || gone != nil || !os.SameFile(held, named) {
		return nil, file.Close()
	}
	return &Lock{file}, nil
}

// AwaitLock takes a lock as soon as it is free, and fails only if the context ends. On a
// file system that has no locks it returns at once, since writing may still work there.
func AwaitLock(ctx context.Context, path string) (*Lock, error) {
	for {
		lock, err := tryLock(path)
		if err != nil {
			lock = &Lock{flock.New(path)}
		}
		if lock != nil {
			return lock, nil
		}
		if err := Sleep(ctx, 10*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// Release frees the lock. It may be called again.
func (l *Lock) Release() {
	if l == nil || l.file == nil {
		return
	}
	// A file that is left behind does no harm. Windows removes only one that is closed.
	err := os.Remove(l.file.Path())
	if _ = l.file.Close(); err != nil && !os.IsNotExist(err) {
		_ = os.Remove(l.file.Path())
	}
	l.file = nil
}
