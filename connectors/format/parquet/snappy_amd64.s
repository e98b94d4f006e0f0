//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R8 tags, R9 start of dst, DI output, R10 its end, SI element, R11 its end, AX tag,
// CX length, DX distance back, BX where the bytes come from.

// NEXT moves SI and AX on to the next element, and points BX at a literal's bytes. It
// does without the table, since each turn of the loop waits for the tag that it loads.
#define NEXT \
	LEAL    4(AX), R12     \
	SHRL    $2, R12        \
	INCQ    SI             \
	ANDL    $3, AX         \
	CMOVLNE AX, R12        \
	CMOVQEQ SI, BX         \
	MOVBLZX (SI)(R12*1), AX \
	ADDQ    R12, SI

// func snappyElements(tags *snappyTags, dst, src *byte, out, in, outEnd, inEnd int) (nextOut, nextIn int)
TEXT ·snappyElements(SB), NOSPLIT, $0-72
	MOVQ    tags+0(FP), R8
	MOVQ    dst+8(FP), R9
	MOVQ    src+16(FP), SI
	MOVQ    out+24(FP), DI
	MOVQ    outEnd+40(FP), R10
	MOVQ    inEnd+48(FP), R11
	ADDQ    R9, DI
	ADDQ    R9, R10
	ADDQ    SI, R11
	ADDQ    in+32(FP), SI
	MOVBLZX (SI), AX
	PCALIGN $32

element:
	MOVL 1(SI), DX
	ANDL snappyTags_mask(R8)(AX*4), DX
	ORL  snappyTags_high(R8)(AX*4), DX
	MOVL snappyTags_length(R8)(AX*4), CX
	MOVQ DI, BX
	SUBQ DX, BX
	CMPQ BX, R9
	JLT  done
	CMPL CX, DX
	JHI  overlapping
	CMPL CX, $32
	JHI  long
	NEXT
	MOVOU (BX), X0
	MOVOU 16(BX), X1
	MOVOU X0, (DI)
	MOVOU X1, 16(DI)

advance:
	ADDQ CX, DI
	CMPQ SI, R11
	JCC  done
	CMPQ DI, R10
	JCS  element

done:
	SUBQ R9, DI
	SUBQ src+16(FP), SI
	MOVQ DI, nextOut+56(FP)
	MOVQ SI, nextIn+64(FP)
	RET

long:
	NEXT
	MOVOU (BX), X0
	MOVOU 16(BX), X1
	MOVOU 32(BX), X2
	MOVOU 48(BX), X3
	MOVOU X0, (DI)
	MOVOU X1, 16(DI)
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	JMP   advance

	// Rare elements come here too, since their length is over any distance they are given.
overlapping:
	CMPL  CX, $64
	JHI   done
	TESTL DX, DX
	JEQ   done
	NEXT
	MOVQ  DI, R12
	LEAQ  (DI)(CX*1), R13

	// Each move doubles the pattern, until it is as long as a move.
widen:
	MOVQ R12, DX
	SUBQ BX, DX
	CMPQ DX, $8
	JCC  repeat
	MOVQ (BX), X0
	MOVQ X0, (R12)
	ADDQ DX, R12
	JMP  widen

repeat:
	MOVQ (BX), X0
	MOVQ X0, (R12)
	ADDQ $8, BX
	ADDQ $8, R12
	CMPQ R12, R13
	JCS  repeat
	JMP  advance
