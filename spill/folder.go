package spill

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/rowdiff/rowdiff/stream"
)

const (
	folderPrefix = "rowdiff-spill-"
	lockName     = "run.lock"
)

// Folder is one run's own folder, made when it is first needed. It is safe for concurrent use.
//
// A run holds a lock on a file in its folder. The system drops the lock when the
// process dies, which is how a later run tells a killed run's folder from a live one's.
type Folder struct {
	parent string

	mu     sync.Mutex
	path   string
	lock   *flock.Flock
	closed bool
}

// NewFolder prepares a folder inside parent, or inside the system's temporary
// folder if parent is empty, and removes those that killed runs left there.
func NewFolder(parent string) (*Folder, error) {
	f := &Folder{parent: parent}
	if parent == "" {
		f.parent = os.TempDir()
	} else if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, f.Failure(err)
	}
	entries, _ := os.ReadDir(f.parent) // A folder that cannot be listed may still take a spill.
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), folderPrefix) {
			path := filepath.Join(f.parent, entry.Name())
			// One with no lock file is a user's own, with a name like ours.
			if lock, err := claim(path, os.O_RDWR); err == nil {
				_ = remove(path, lock) // It is another run's leftover, and no reason to fail this one.
			}
		}
	}
	return f, nil
}

var errClaimed = errors.New("another run holds the folder")

// claim takes a folder's lock, whose file it opens with the flags of os.OpenFile.
func claim(path string, flags int) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(path, lockName), flock.SetFlag(flags))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	// The lock is also free just after another run has removed the folder.
	if _, err := os.Stat(lock.Path()); !locked || err != nil {
		return nil, errors.Join(errClaimed, lock.Close())
	}
	return lock, nil
}

// remove deletes the lock file last, so that a removal that is cut short is finished by a later run.
func remove(path string, lock *flock.Flock) error {
	entries, _ := os.ReadDir(path) // Whatever fails here fails again below, and is reported there.
	for _, entry := range entries {
		if entry.Name() != lockName {
			_ = os.RemoveAll(filepath.Join(path, entry.Name()))
		}
	}
	_ = os.RemoveAll(path) // Windows keeps the lock file until it is closed, hence the second try.
	return errors.Join(lock.Close(), os.RemoveAll(path))
}

// Path returns the folder, and creates it with mode 0700 on the first call.
func (f *Folder) Path() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return "", f.Failure(fs.ErrClosed)
	}
	for tries := 0; f.lock == nil; tries++ {
		path, err := os.MkdirTemp(f.parent, folderPrefix)
		if err != nil {
			return "", f.Failure(err)
		}
		// A run that starts just now may take the new folder for a leftover.
		if f.lock, err = claim(path, os.O_RDWR|os.O_CREATE); err != nil {
			_ = os.RemoveAll(path)
			if tries == 5 {
				return "", f.Failure(err)
			}
		}
		f.path = path
	}
	return f.path, nil
}

// TempFile creates a file that is removed with the folder.
func (f *Folder) TempFile() (*os.File, error) {
	path, err := f.Path()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(path, "spool-")
	if err != nil {
		return nil, f.Failure(err)
	}
	return file, nil
}

// Failure describes an error in using the folder.
func (f *Folder) Failure(err error) error {
	return stream.SpillFailure(f.parent, err)
}

// Close removes the folder and all that is in it.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	lock := f.lock
	f.lock, f.closed = nil, true
	if lock == nil {
		return nil
	}
	if err := remove(f.path, lock); err != nil {
		return f.Failure(err)
	}
	return nil
}
