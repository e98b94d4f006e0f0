//go:build !amd64 || purego

package csv

func classify(data []byte, separator, lineEnd, quote byte, out []marks) {
	classifyPortable(data, separator, lineEnd, quote, out)
}

func listEnds(marked []marks, out []int32) { listEndsPortable(marked, out) }
