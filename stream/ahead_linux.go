package stream

import (
	"os"

	"golang.org/x/sys/unix"
)

// cachesHoles reports whether a file can be lengthened and read for nothing but pages of the cache.
// Elsewhere that may write zeros, use the network or be refused.
func cachesHoles(file *os.File) bool {
	var info unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &info) == nil && (info.Type == unix.EXT4_SUPER_MAGIC || info.Type == unix.XFS_SUPER_MAGIC)
}

// cachePages brings a part of a file into the cache, in huge pages if it can. A failure only costs time.
func cachePages(file *os.File, at int64, size int) {
	if pages, err := unix.Mmap(int(file.Fd()), at, size, unix.PROT_READ, unix.MAP_SHARED); err == nil {
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE)
		_ = unix.Madvise(pages, unix.MADV_RANDOM) // Or it would read on into the next helper's part.
		_ = unix.Madvise(pages, unix.MADV_POPULATE_READ)
		_ = unix.Munmap(pages)
	}
}
