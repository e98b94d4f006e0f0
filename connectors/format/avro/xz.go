package avro

import (
	"bytes"

	"github.com/rowdiff/rowdiff/connectors/format/xz"
)

// decodeXZ keeps the dictionary near the size of the block. Writers usually ask for 8 MiB, for a few KiB of rows.
func (e *expander) decodeXZ(packed []byte) error {
	size, err := xz.Size(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	dictionary := size + size/2 // Its sizes go up in steps of at most a half.
	held := int64(len(packed)) + dictionary
	if err := e.check(held + size); err != nil {
		return err
	}
	r, err := xz.NewReader(&e.source, dictionary)
	if err != nil {
		return err
	}
	return e.drain(r, int(held))
}
