package delta

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// heldBytes is how much of a list stays in memory.
const heldBytes = 512 << 10

// fileList is the live files of a table, as JSON. A long one is kept in the spill folder.
type fileList struct {
	env          *connectors.Env
	count, bytes int64
	// starts holds the offset of the files of each commit, the newest first.
	starts []int64

	spool   *os.File
	spooled int64
	// held follows what is spooled.
	held []byte
}

// beginOlder starts a run of files that is read before those added so far. Tables mostly
// grow in the order of their keys, and that order is the fastest to compare.
func (l *fileList) beginOlder() { l.starts = append(l.starts, l.spooled+int64(len(l.held))) }

func (l *fileList) add(a *fileAction) error {
	line, err := json.Marshal(a)
	if err != nil {
		return err
	}
	l.count, l.bytes = l.count+1, l.bytes+*a.Size
	if l.held = append(l.held, line...); len(l.held) > heldBytes {
		return l.spill()
	}
	return nil
}

func (l *fileList) spill() (err error) {
	if l.spool == nil {
		if l.spool, err = l.env.TempFile(); err != nil {
			return err
		}
	}
	if _, err := l.spool.Write(l.held); err != nil {
		return l.failure(err)
	}
	l.spooled, l.held = l.spooled+int64(len(l.held)), l.held[:0]
	return nil
}

func (l *fileList) failure(err error) error {
	if l.spool == nil {
		return err
	}
	return stream.SpillFailure(filepath.Dir(filepath.Dir(l.spool.Name())), err)
}

// each visits the files, the oldest first.
func (l *fileList) each(visit func(*fileAction) error) error {
	var content io.ReaderAt = bytes.NewReader(l.held)
	if l.spool != nil {
		if err := l.spill(); err != nil {
			return err
		}
		content = l.spool
	}
	end, left := l.spooled+int64(len(l.held)), l.count
	for _, start := range slices.Backward(l.starts) {
		for decoder := json.NewDecoder(io.NewSectionReader(content, start, end-start)); decoder.More(); left-- {
			var a fileAction
			if err := decoder.Decode(&a); err != nil {
				return l.failure(err)
			}
			if err := visit(&a); err != nil {
				return err
			}
		}
		end = start
	}
	if left != 0 { // More takes a failure to read for the end.
		return l.failure(io.ErrUnexpectedEOF)
	}
	return nil
}

func (l *fileList) release() {
	if l.spool != nil {
		_ = l.spool.Close()           // It is scratch,
		_ = os.Remove(l.spool.Name()) // and the spill folder's removal is the second try.
	}
}
