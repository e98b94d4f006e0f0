//go:build full

package duckdb

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockForReading reports false if a writer has the file. DuckDB's own lock belongs to the
// process, and is lost as soon as the other side closes the same file. This one is not.
func lockForReading(file *os.File) bool {
	err := unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK})
	return !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES)
}
