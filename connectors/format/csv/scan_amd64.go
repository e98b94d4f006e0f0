//go:build !purego

package csv

import "golang.org/x/sys/cpu"

//go:generate go run -C avo . -out ../scan_amd64.s -pkg csv

//go:noescape
func classifyAVX2(data *byte, out *uint64, blocks int, separator, lineEnd, quote byte)

//go:noescape
func listEndsBMI(marked *uint64, blocks int, out *int32)

func classify(data []byte, separator, lineEnd, quote byte, out []marks) {
	if !cpu.X86.HasAVX2 || len(out) == 0 {
		classifyPortable(data, separator, lineEnd, quote, out)
		return
	}
	classifyAVX2(&data[:len(out)*blockSize][0], &out[0].ends, len(out), separator, lineEnd, quote)
}

func listEnds(marked []marks, out []int32) {
	if !cpu.X86.HasBMI1 || !cpu.X86.HasPOPCNT || len(marked) == 0 {
		listEndsPortable(marked, out)
		return
	}
	out[0] = -1
	listEndsBMI(&marked[0].ends, len(marked), &out[1])
}
