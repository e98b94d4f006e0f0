package spill

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTimeOf leaves out the time in which the call waits for a core or for a slow disk.
func cpuTimeOf(call func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Timespec
	// If the clock cannot be read, the call seems to cost nothing.
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &before)
	call()
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &after)
	return time.Duration(after.Nano() - before.Nano())
}

func startWriting(fd uintptr) { _ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }

// dropWhenWritten keeps the pages if the disk failed to take them, since they are then the only copy.
func dropWhenWritten(fd uintptr) {
	if unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT) == nil {
		drop(fd, 0, 0)
	}
}

// drop frees the clean pages of a range. A size of 0 reaches to the end of the file.
func drop(fd uintptr, at, size int64) { _ = unix.Fadvise(int(fd), at, size, unix.FADV_DONTNEED) }
