package stream

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHugePages(b []byte) { advise(b, unix.MADV_HUGEPAGE) }

// returnPages makes a buffer that is no longer used stop counting as resident.
func returnPages(b []byte) { advise(b, unix.MADV_DONTNEED) }

// advise acts on the pages that lie wholly inside b.
func advise(b []byte, advice int) {
	page := os.Getpagesize()
	b = b[-int(uintptr(unsafe.Pointer(unsafe.SliceData(b))))&(page-1):]
	_ = unix.Madvise(b[:len(b)&^(page-1)], advice) // It is only advice.
}
