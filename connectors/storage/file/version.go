package file

import (
	"io"
	"os"

	"github.com/rowdiff/rowdiff/stream"
)

const runWhenQuiet = "run again once nothing is writing to it"

// version is what the file system shows of a file's content. The times are in nanoseconds.
type version struct {
	size, modified int64
	// touched is the time of any change, which a writer cannot set back. Windows has none.
	touched int64
}

// watchedFile is an open regular file, with the version that it had at first. A write changes the
// version before it changes the bytes, so a check that follows a read vouches for what was read.
type watchedFile struct {
	file *os.File
	name string
	version
}

func watch(file *os.File, name string) (*watchedFile, error) {
	v, err := versionOf(file)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	return &watchedFile{file, name, v}, nil
}

// watchRedirected returns nil unless standard input is a regular file.
func watchRedirected(stdin io.Reader, name string) (*watchedFile, error) {
	if file, ok := stdin.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return watch(file, name)
		}
	}
	return nil, nil
}

func (w *watchedFile) check() error {
	switch now, err := versionOf(w.file); {
	case err != nil:
		return cannotRead(w.name, err)
	case now.size < w.size:
		return whileRead(w.name, "shrank")
	case now.size > w.size:
		return whileRead(w.name, "grew")
	case now != w.version:
		return changed(w.name)
	}
	return nil
}

func (w *watchedFile) Read(b []byte) (int, error) {
	n, err := w.file.Read(b)
	if err := w.check(); err != nil {
		return 0, err
	}
	return n, err
}

func changed(name string) error { return whileRead(name, "changed") }

func whileRead(name, happened string) error {
	return &stream.ConnectorError{Place: name, Cause: happened + " while it was being read", Fix: runWhenQuiet}
}
