package join

import (
	"encoding/binary"

	"github.com/rowdiff/rowdiff/stream"
)

// A changed row's source is most of its record, and is often in the resident table already. That
// table may then stay until the rows are written, and a record holds a loan in place of a copy:
//
//	8 bytes: from the lowest bit, loanMark in 8 bits, the row's size in 20, and its address in 36
//
// No packed row starts with the mark.
const (
	loanMark, loanBytes = 3, 8
	loanSizeBits        = 20
)

// offerLoans lets the sorters borrow from the resident table, if their share of the memory can pay for its rows.
// No job may be under way.
func (j *join) offerLoans() {
	size := int64(0)
	for _, block := range j.resident.blocks {
		size += int64(cap(block))
	}
	if j.Sorted == nil || size > j.storage.sorting/4*3 {
		return
	}
	j.lender = j.resident
	for _, w := range j.workers {
		w.tally.sorter.limit -= size / int64(len(j.workers))
	}
}

// retireResident frees the resident table, but for any rows that it has lent.
func (j *join) retireResident() {
	if j.lender != nil {
		j.lender = &table{pool: j.Pool, blocks: j.resident.blocks}
		j.resident.blocks = nil
	}
	j.resident.free()
}

// pairFound is pair for a source row that is in a slot of a table.
func (t *Tally) pairFound(in *table, slot uint64, source, target *row) {
	if size := len(source.whole); in == t.join.lender && size > loanBytes && size < 1<<loanSizeBits {
		t.loan = binary.LittleEndian.AppendUint64(t.loan, (slot&addressMask<<loanSizeBits|uint64(size))<<8|loanMark)
	}
	t.pair(source, target)
	t.loan = t.loan[:0]
}

// readLoan returns the address and the size of the row that a record's first tuple borrows. The size is 0 if it borrows none.
func readLoan(tuple []byte) (address uint64, size int) {
	if len(tuple) != loanBytes || tuple[0] != loanMark {
		return 0, 0
	}
	loan := binary.LittleEndian.Uint64(tuple) >> 8
	return loan >> loanSizeBits, int(loan & (1<<loanSizeBits - 1))
}

// weight is at least the size that a record has, or would have without a loan. It is the same either way.
func (r *row) weight() int {
	_, lent := readLoan(r.tuples[stream.Source])
	return longHeader + len(r.key) + max(lent, len(r.tuples[stream.Source])) + len(r.tuples[stream.Target])
}

func weigh(record []byte) int {
	var r row
	r.parse(record)
	return r.weight()
}
