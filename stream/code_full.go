//go:build full

package stream

// CodeBytes is how much of the binary may be resident. Every SDK runs some code as it starts.
const CodeBytes = 68 * MiB
