package postgres

import (
	"encoding/binary"
	"math"
)

// The binary format is big-endian, and counts time from the year 2000.
const (
	epochDays   = 10957
	epochMicros = epochDays * dayMicros
	dayMicros   = 86400 * 1_000_000
)

func append32(dst []byte, n int32) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

func append64(dst []byte, n int64) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(n)) }

func binaryBytes(dst, wire []byte) ([]byte, error) { return append(dst, wire...), nil }

func binary16(dst, wire []byte) ([]byte, error) {
	if len(wire) != 2 {
		return dst, errMalformed
	}
	return append32(dst, int32(int16(binary.BigEndian.Uint16(wire)))), nil
}

func binary32(dst, wire []byte) ([]byte, error) {
	if len(wire) != 4 {
		return dst, errMalformed
	}
	return append32(dst, int32(binary.BigEndian.Uint32(wire))), nil
}

func binary64(dst, wire []byte) ([]byte, error) {
	if len(wire) != 8 {
		return dst, errMalformed
	}
	return append64(dst, int64(binary.BigEndian.Uint64(wire))), nil
}

func binaryDate(dst, wire []byte) ([]byte, error) {
	if len(wire) != 4 {
		return dst, errMalformed
	}
	switch days := int32(binary.BigEndian.Uint32(wire)); days {
	case math.MaxInt32:
		return append32(dst, math.MaxInt32), nil
	case math.MinInt32:
		return append32(dst, -math.MaxInt32), nil
	default:
		return append32(dst, days+epochDays), nil
	}
}

// lastDay is the first of the year 294247, in which microseconds since 1970 outgrow 64 bits.
const lastDay = 106_751_982

func binaryTimestamp(dst, wire []byte) ([]byte, error) {
	if len(wire) != 8 {
		return dst, errMalformed
	}
	switch micros := int64(binary.BigEndian.Uint64(wire)); {
	case micros == math.MaxInt64:
		return append64(dst, math.MaxInt64), nil
	case micros == math.MinInt64:
		return append64(dst, -math.MaxInt64), nil
	case micros >= (lastDay-epochDays)*dayMicros:
		return dst, errTooLate
	default:
		return append64(dst, micros+epochMicros), nil
	}
}
