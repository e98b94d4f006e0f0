package stream

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Draft is a file that is written under another name and then renamed, so that its
// path only ever holds an earlier file or the whole new one.
type Draft struct {
	*bufio.Writer
	file *os.File
	// path is the name as it was given, and final where that leads, or empty for a device or a pipe.
	path, final string
	finished    bool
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
		name := filepath.Join(filepath.Dir(d.final), ".rowdiff-draft-"+rand.Text())
		d.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	}
	if err != nil {
		return nil, WriteFailure(path, err)
	}
	d.Writer = bufio.NewWriterSize(d.file, BatchBytes)
	return d, nil
}

// CheckWritable reports the error that starting a draft would give, and changes nothing.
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
	return WriteFailure(d.path, cmp.Or(d.Flush(), d.file.Close()))
}

// Publish finishes the file and gives it its name.
func (d *Draft) Publish() error {
	if err := d.Finish(); err != nil || d.final == "" {
		return err
	}
	return WriteFailure(d.path, os.Rename(d.file.Name(), d.final))
}

// Discard removes the file, unless it has been published.
func (d *Draft) Discard() {
	_ = d.file.Close() // It may be closed already, and its content is not wanted.
	if d.final != "" {
		_ = os.Remove(d.file.Name()) // After Publish there is nothing by this name.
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
