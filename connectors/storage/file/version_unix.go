//go:build unix

package file

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

func versionOf(file *os.File) (version, error) {
	conn, err := file.SyscallConn()
	if err != nil {
		return version{}, err
	}
	var stat unix.Stat_t
	var failure error
	err = conn.Control(func(fd uintptr) {
		for failure = unix.EINTR; failure == unix.EINTR; {
			failure = unix.Fstat(int(fd), &stat)
		}
	})
	return version{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}, cmp.Or(err, failure)
}
