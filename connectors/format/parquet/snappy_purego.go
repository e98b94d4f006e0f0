//go:build !amd64 || purego

package parquet

import "github.com/klauspost/compress/snappy"

// decodeSnappy decompresses a block whose header has the length of dst.
func decodeSnappy(dst, src []byte) error {
	_, err := snappy.Decode(dst, src)
	return err
}
