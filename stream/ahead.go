package stream

import (
	"os"
	"sync"
)

// aheadBytes is the size of a huge page, and so what one helper has mapped at a time.
const aheadBytes = 2 * MiB

// aheadWriter appends to a file, while helpers have the system find the cache pages for what comes
// next. Writes to one file take turns, and on a virtual machine finding the pages is up to nine tenths of their time.
type aheadWriter struct {
	file *os.File
	// helpers has an element for each that is at work. It is nil while there are to be none.
	helpers chan struct{}
	working sync.WaitGroup
	// size is what the file has been lengthened to, and prepared how much of that has gone to helpers.
	written, prepared, size int64
}

func (a *aheadWriter) Write(b []byte) (int, error) {
	a.prepare(a.written + int64(len(b)))
	n, err := a.file.Write(b)
	a.written += int64(n)
	return n, err
}

// prepare starts helpers on what follows an offset. Pages past the file's last are wasted, so they go ahead by at most an eighth.
func (a *aheadWriter) prepare(from int64) {
	to := (from + min(from/8, 4*int64(cap(a.helpers))*aheadBytes)) / aheadBytes * aheadBytes
	if a.prepared = max(a.prepared, (from+aheadBytes-1)/aheadBytes*aheadBytes); a.prepared >= to {
		return
	}
	if a.file.Truncate(to) != nil { // The writes themselves may still fit.
		a.helpers = nil
		return
	}
	for a.size = to; a.prepared < to; a.prepared += aheadBytes {
		at, helpers := a.prepared, a.helpers
		a.working.Go(func() {
			helpers <- struct{}{}
			cachePages(a.file, at, aheadBytes)
			<-helpers
		})
	}
}

// end waits for the helpers, and cuts the file to what was written.
func (a *aheadWriter) end() error {
	if a.working.Wait(); a.size <= a.written {
		return nil
	}
	return a.file.Truncate(a.written)
}
