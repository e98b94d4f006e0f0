package stream

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix, lockSuffix = ".rowdiff-draft-", ".lock"

// Draft is a file that is written under another name and then renamed, so that its
// path only ever holds an earlier file or the whole new one.
//
// Where the system allows, it has no name until it is finished, so a killed process leaves
// nothing. While it has one it holds a lock, and the next draft in the folder removes any that does not.
type Draft struct {
	*bufio.Writer
	file  *os.File
	ahead aheadWriter
	// path is the name as it was given, and final where that leads, or empty for a device or a pipe.
	path, final string
	// name is the one that it has until Publish, once lock is set.
	name     string
	lock     *Lock
	finished bool
}

// NewDraft starts a file. A path such as /dev/stdout cannot be replaced, and is written directly.
func NewDraft(path string) (*Draft, error) {
	d := &Draft{path: path, final: path}
	info, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && info.IsDir():
		err = errors.New("it is a folder")
	case exists && !info.Mode().IsRegular():
		d.final = ""
		d.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	default:
		mode := os.FileMode(0o666)
		if linked, err := filepath.EvalSymlinks(path); err == nil && exists {
			d.final, mode = linked, info.Mode().Perm()
		}
		err = d.create(mode)
	}
	if err != nil {
		d.lock.Release()
		return nil, WriteFailure(path, err)
	}
	d.ahead.file = d.file
	d.Writer = bufio.NewWriterSize(&d.ahead, BatchBytes)
	return d, nil
}

func (d *Draft) create(mode os.FileMode) (err error) {
	folder := filepath.Dir(d.final)
	removeDeadDrafts(folder)
	d.name = filepath.Join(folder, draftPrefix+rand.Text())
	if d.file = createUnnamed(folder, mode); d.file == nil {
		d.claimName()
		d.file, err = os.OpenFile(d.name, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	}
	return err
}

func (d *Draft) claimName() {
	// The name is new, so only a run that is removing dead drafts can hold its lock, and not for long.
	d.lock, _ = AwaitLock(context.Background(), d.name+lockSuffix)
}

// removeDeadDrafts removes what killed runs left in a folder. A failure is no reason to stop this run.
func removeDeadDrafts(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		name := filepath.Join(folder, strings.TrimSuffix(entry.Name(), lockSuffix))
		if lock, _ := tryLock(name + lockSuffix); lock != nil {
			_ = os.Remove(name)
			lock.Release()
		}
	}
}

// Hasten lets some goroutines take a share of the cost of writing a large file. Each adds 2 MiB to the resident memory.
func (d *Draft) Hasten(helpers int) {
	if helpers > 0 && d.final != "" && cachesHoles(d.file) {
		d.ahead.helpers = make(chan struct{}, helpers)
	}
}

// Path returns the path that the draft was started with.
func (d *Draft) Path() string { return d.path }

// CheckWritable reports the error that starting a draft would give, and leaves the path as it is.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // Opening a pipe would wait for its reader, and closing it would end it.
	}
	d, err := NewDraft(path)
	if err == nil {
		d.Discard()
	}
	return err
}

// Finish writes out and closes the file, so that only the renaming is left to fail.
func (d *Draft) Finish() error {
	if d.finished {
		return nil
	}
	d.finished = true
	err := cmp.Or(d.Flush(), d.ahead.end())
	if err == nil && d.final != "" && d.lock == nil {
		d.claimName()
		err = giveName(d.file, d.name)
	}
	return WriteFailure(d.path, cmp.Or(err, d.file.Close()))
}

// Publish finishes the file and gives it its name.
func (d *Draft) Publish() error {
	if err := d.Finish(); err != nil || d.final == "" {
		return err
	}
	if err := os.Rename(d.name, d.final); err != nil {
		return WriteFailure(d.path, err)
	}
	d.lock.Release()
	return nil
}

// Discard removes the file, unless it has been published.
func (d *Draft) Discard() {
	d.ahead.working.Wait()
	_ = d.file.Close() // It may be closed already, and its content is not wanted.
	if d.lock != nil {
		_ = os.Remove(d.name) // After Publish there is nothing by this name.
		d.lock.Release()
	}
}

// WriteFailure describes an error in writing something, and returns nil for none.
func WriteFailure(place string, err error) error {
	if own := (*ConnectorError)(nil); err == nil || errors.As(err, &own) {
		return err
	}
	return &ConnectorError{
		Place: place, Err: err, Cause: fmt.Sprintf("cannot be written: %v", Bare(err)),
		Fix: "check that its folder exists, may be written to and has room",
	}
}
