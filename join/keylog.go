package join

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/rowdiff/rowdiff/stream"
)

// The key log holds each key that paired before the partitions as
//
//	a byte for the size of the prefix it shares with the key before, a uvarint size and the rest
//
// which for sorted integers is three bytes. Each piece added to the log starts afresh.

// logKeys adds the keys of some runs to the log.
func (w *worker) logKeys(b *keyed, runs []run) {
	piece, l := w.scratch[:0], &w.log.lists[0]
	var rows, keyBytes int64
	flush := func() {
		l.mu.Lock()
		w.log.add(l, piece)
		l.rows, l.keyBytes = l.rows+rows, l.keyBytes+keyBytes
		l.mu.Unlock()
		piece, rows, keyBytes = piece[:0], 0, 0
	}
	var previous []byte
	for _, r := range runs {
		for i := r.from[stream.Source]; i < r.from[stream.Source]+r.rows; i++ {
			if len(piece) > w.storage.blockBytes/8 {
				flush()
				previous = nil
			}
			key := b.key(i)
			shared := sharedPrefix(previous, key)
			if rest := key[shared:]; len(rest) <= 8 { // One word holds it, with the key's slack.
				piece = binary.LittleEndian.AppendUint64(append(piece, byte(shared), byte(len(rest))), binary.LittleEndian.Uint64(rest[:8]))
				piece = piece[:len(piece)-8+len(rest)]
			} else {
				piece = append(binary.AppendUvarint(append(piece, byte(shared)), uint64(len(rest))), rest...)
			}
			previous = key
			rows, keyBytes = rows+1, keyBytes+int64(len(key))
		}
	}
	flush()
	w.scratch = stream.Keep(piece)
}

// sharedPrefix returns how many bytes two keys start with alike, up to what a byte can say. It reads into their slack.
func sharedPrefix(a, b []byte) int {
	most := min(len(a), len(b), 0xFF)
	for at := 0; at < most; at += 8 {
		if diff := binary.LittleEndian.Uint64(a[at:at+8]) ^ binary.LittleEndian.Uint64(b[at:at+8]); diff != 0 {
			return min(most, at+bits.TrailingZeros64(diff)/8)
		}
	}
	return most
}

// replayLog empties the log on every worker, passing its keys to use as rows.
func (j *join) replayLog(ctx context.Context, use func(*worker, *chunk)) error {
	return j.eachBlock(ctx, j.log, func(w *worker, block []byte) {
		j.Taken.note(LogJoined, true)
		c := &w.keyRows
		var key []byte
		for at := 0; at < len(block); {
			size, from := uvarint(block, at+1)
			key, at = append(key[:block[at]], block[from:from+size]...), from+size
			c.data = appendKeyRow(c.data, key)
			if c.ends = append(c.ends, int32(len(c.data))); len(c.data) >= stream.BatchBytes/4 || at == len(block) {
				use(w, c)
				c.data, c.ends = stream.Keep(c.data), c.ends[:0]
			}
		}
	})
}
