// Command avo generates the AVX2 loops of the CSV scanner. It is a module of its own,
// so that the product does not depend on the generator.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	classify()
	listEnds()
	Generate()
}

// The fields of a marks value, which is four words.
const (
	endsAt, lineEndsAt, quotesAt, highAt = 0, 8, 16, 24
	marksSize, blockSize                 = 32, 64
)

// eachBlock runs body until count, which it counts down, is zero.
func eachBlock(count reg.Register, body func()) {
	Label("block")
	TESTQ(count, count)
	JZ(LabelRef("done"))
	body()
	DECQ(count)
	JMP(LabelRef("block"))
	Label("done")
}

func classify() {
	TEXT("classifyAVX2", NOSPLIT, "func(data *byte, out *uint64, blocks int, separator, lineEnd, quote byte)")
	data, out, blocks := Load(Param("data"), GP64()), Load(Param("out"), GP64()), Load(Param("blocks"), GP64())
	var wanted []reg.VecVirtual
	for _, name := range []string{"separator", "lineEnd", "quote"} {
		all := YMM()
		VMOVD(Load(Param(name), GP32()), all.AsX())
		VPBROADCASTB(all.AsX(), all)
		wanted = append(wanted, all)
	}
	eachBlock(blocks, func() {
		for half := range 2 {
			bytes, mask := YMM(), GP32()
			VMOVDQU(Mem{Base: data, Disp: 32 * half}, bytes)
			for i, at := range []int{endsAt, lineEndsAt, quotesAt} {
				equal := YMM()
				VPCMPEQB(bytes, wanted[i], equal)
				VPMOVMSKB(equal, mask)
				MOVL(mask, Mem{Base: out, Disp: at + 4*half})
			}
			VPMOVMSKB(bytes, mask)
			MOVL(mask, Mem{Base: out, Disp: highAt + 4*half})
		}
		ADDQ(U8(blockSize), data)
		ADDQ(U8(marksSize), out)
	})
	VZEROUPPER()
	RET()
}

func listEnds() {
	TEXT("listEndsBMI", NOSPLIT, "func(marked *uint64, blocks int, out *int32)")
	marked, blocks, out := Load(Param("marked"), GP64()), Load(Param("blocks"), GP64()), Load(Param("out"), GP64())
	base, ends, next, place := GP64(), GP64(), GP64(), GP64()
	write := func(count int) {
		for i := range count {
			TZCNTQ(ends, place)
			BLSRQ(ends, ends)
			ADDQ(base, place)
			MOVL(place.As32(), Mem{Base: out, Disp: 4 * i})
		}
		ADDQ(U8(4*count), out)
		TESTQ(ends, ends)
	}
	XORQ(base, base)
	eachBlock(blocks, func() {
		MOVQ(Mem{Base: marked, Disp: endsAt}, ends)
		POPCNTQ(ends, next)
		LEAQ(Mem{Base: out, Index: next, Scale: 4}, next)
		write(12)
		JZ(LabelRef("listed"))
		Label("more")
		write(8)
		JNZ(LabelRef("more"))
		Label("listed")
		MOVQ(next, out)
		ADDQ(U8(blockSize), base)
		ADDQ(U8(marksSize), marked)
	})
	RET()
}
