//go:build !full

package stream

// CodeBytes is how much of the binary may be resident.
const CodeBytes = 40 * MiB
