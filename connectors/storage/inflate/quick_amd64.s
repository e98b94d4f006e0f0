//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R8 the reader, AX bits, CX their count, SI input, R9 its limit, DI output, R10 its goal,
// R11 its floor, BX the step, R13 the reach, R12 the bits after the step, R14 where the
// match goes, DX where it comes from, R15 its length.

#define STEP(field) (Reader_tables+tables_steps+field)(R8)(BX*8)
#define REACH(field) (Reader_tables+tables_reaches+field)(R8)(R13*8)
#define INPUT(field) (Reader_input+field)(R8)

// func quickBMI2(r *Reader)
TEXT ·quickBMI2(SB), NOSPLIT, $0-8
	MOVQ r+0(FP), R8
	MOVQ INPUT(input_bits), AX
	MOVQ INPUT(input_count), CX
	LEAQ INPUT(input_buffer), SI
	LEAQ -const_quickMargin(SI), R9
	ADDQ INPUT(input_at), SI
	ADDQ INPUT(input_end), R9
	LEAQ Reader_window(R8), DI
	MOVQ DI, R10
	MOVQ DI, R11
	ADDQ Reader_out(R8), DI
	ADDQ Reader_goal(R8), R10
	ADDQ Reader_floor(R8), R11
	JMP  more
	PCALIGN $32

step:
	MOVL  AX, BX
	ANDL  $const_stepMask, BX
	SHLXQ CX, (SI), DX
	ORQ   DX, AX
	MOVL  CX, DX
	XORL  $63, DX
	SHRL  $3, DX
	ADDQ  DX, SI
	ORL   $56, CX

	MOVBLZX STEP(step_bits), DX
	MOVWLZX STEP(step_noMatch), R13
	SHRXQ   DX, AX, R12
	ORL     R12, R13
	ANDL    $const_distMask, R13

	MOVWLZX STEP(step_text), DX
	MOVW    DX, (DI)
	MOVBLZX STEP(step_literals), R14
	ADDQ    DI, R14
	MOVBLZX REACH(distanceSymbol_wordBits), DX
	SHRXQ   DX, R12, R15
	ANDW    REACH(distanceSymbol_mask), R15
	ADDW    REACH(distanceSymbol_base), R15
	MOVWLZX R15, R15
	MOVQ    R14, DX
	SUBQ    R15, DX
	MOVOU   (DX), X0
	MOVOU   16(DX), X1
	MOVOU   X0, (R14)
	MOVOU   X1, 16(R14)
	MOVBLZX STEP(step_length), R15
	CMPB    R15, REACH(distanceSymbol_simple)
	JHI     unusual
	CMPQ    DX, R11
	JCS     early

advance:
	MOVBLZX REACH(distanceSymbol_bits), DX
	SHRXQ   DX, R12, AX
	ADDB    STEP(step_bits), DX
	SUBL    DX, CX
	LEAQ    (R14)(R15*1), DI

more:
	CMPQ SI, R9
	JHI  done
	CMPQ DI, R10
	JCS  step

done:
	BZHIQ CX, AX, AX
	MOVQ  AX, INPUT(input_bits)
	MOVQ  CX, INPUT(input_count)
	LEAQ  INPUT(input_buffer), DX
	SUBQ  DX, SI
	MOVQ  SI, INPUT(input_at)
	LEAQ  Reader_window(R8), DX
	SUBQ  DX, DI
	MOVQ  DI, Reader_out(R8)
	RET

early:
	TESTL R15, R15
	JZ    advance
	JMP   done

// From here on the step is sure to be taken, so AX and DI are free.
unusual:
	CMPB REACH(distanceSymbol_simple), $0
	JEQ  done
	CMPQ DX, R11
	JCS  done
	XORL DI, DI
	LEAQ const_wide(DX), AX
	CMPQ AX, R14
	JHI  narrow

long:
	ADDL  $const_wide, DI
	MOVOU (DX)(DI*1), X0
	MOVOU 16(DX)(DI*1), X1
	MOVOU X0, (R14)(DI*1)
	MOVOU X1, 16(R14)(DI*1)
	LEAL  const_wide(DI), AX
	CMPL  AX, R15
	JCS   long
	JMP   advance

narrow:
	MOVBLZX (DX)(DI*1), AX
	MOVB    AX, (R14)(DI*1)
	INCL    DI
	CMPL    DI, R15
	JCS     narrow
	JMP     advance
