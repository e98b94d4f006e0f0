package avro

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

var errXZ = errors.New("it is not one xz stream of LZMA2 data")

func (e *expander) decodeXZ(packed []byte) error {
	size, err := fitDictionaries(packed)
	if err != nil {
		return err
	}
	held := int64(len(packed)) + size + size/2 // with the dictionary
	if err := e.check(held + size); err != nil {
		return err
	}
	r, err := xz.ReaderConfig{DictCap: lzma.MinDictCap, SingleStream: true}.NewReader(&e.source)
	if err != nil {
		return err
	}
	return e.drain(r, int(held))
}

// fitDictionaries returns the expanded size of an xz stream, and lowers the dictionary that
// each of its blocks asks for to what the block can fill. The library allocates what is
// asked for: usually 8 MiB for a few KiB of rows, and up to 4 GiB.
func fitDictionaries(packed []byte) (total int64, err error) {
	const streamHeader = 12
	if len(packed) < streamHeader {
		return 0, errXZ
	}
	checkBytes := 0
	if kind := int(packed[7] & 0x0F); kind > 0 {
		checkBytes = 4 << ((kind - 1) / 3)
	}
	for at := streamHeader; at < len(packed); {
		if packed[at] == 0 { // The index follows the last block.
			return total, nil
		}
		end := at + 4*(int(packed[at])+1)
		size, after := measureChunks(packed, end)
		if after < 0 {
			break
		}
		if err := fitDictionary(packed[at:end], size); err != nil {
			return 0, err
		}
		total, at = total+size, (after+3)&^3+checkBytes
	}
	return 0, errXZ
}

// measureChunks returns the expanded size of some LZMA2 chunks and their end, or an end of -1.
func measureChunks(packed []byte, at int) (size int64, end int) {
	for at+5 <= len(packed) {
		control, length := packed[at], int(binary.BigEndian.Uint16(packed[at+1:]))+1
		switch {
		case control == 0:
			return size, at + 1
		case control < 0x80: // stored as it is
			at += 3 + length
		default:
			length += int(control&0x1F) << 16
			if at += 5 + int(binary.BigEndian.Uint16(packed[at+3:])) + 1; control >= 0xC0 {
				at++ // for new properties
			}
		}
		size += int64(length)
	}
	return 0, -1
}

func fitDictionary(header []byte, size int64) error {
	body, sum := header[:len(header)-crc32.Size], header[len(header)-crc32.Size:]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(sum) {
		return errChecksum
	}
	flags, filter := body[1], body[2:]
	for _, hasSize := range []byte{0x40, 0x80} {
		if flags&hasSize != 0 {
			_, n := binary.Uvarint(filter)
			filter = filter[max(n, 0):]
		}
	}
	if flags&3 != 0 || len(filter) < 3 || string(filter[:2]) != "\x21\x01" {
		return errXZ
	}
	filter[2] = min(filter[2], lzma.EncodeDictCap(size))
	binary.LittleEndian.PutUint32(sum, crc32.ChecksumIEEE(body))
	return nil
}
