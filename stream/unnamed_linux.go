package stream

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed opens a file in a folder that vanishes with the process unless giveName
// is called. It returns nil where the file system cannot do that.
func createUnnamed(folder string, mode os.FileMode) *os.File {
	file, err := os.OpenFile(folder, os.O_RDWR|unix.O_TMPFILE, mode)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(descriptorPath(file)); err != nil {
		_ = file.Close() // It is empty.
		return nil
	}
	return file
}

func giveName(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func descriptorPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }
