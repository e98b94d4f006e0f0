//go:build !purego

#include "textflag.h"

// func Prefetch(addresses []uintptr)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX
	TESTQ CX, CX
	JZ   done

next:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next

done:
	RET

// func PrefetchToWrite(addresses []uintptr)
TEXT ·PrefetchToWrite(SB), NOSPLIT, $0-24
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX
	TESTQ CX, CX
	JZ   done

next:
	MOVQ (SI), AX
	BYTE $0x0F; BYTE $0x0D; BYTE $0x08 // PREFETCHW (AX), which the assembler lacks
	ADDQ $8, SI
	DECQ CX
	JNZ  next

done:
	RET

// func PrefetchAll(buffer []byte)
TEXT ·PrefetchAll(SB), NOSPLIT, $0-24
	MOVQ buffer_base+0(FP), SI
	MOVQ buffer_len+8(FP), CX

next:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	SUBQ       $64, CX
	JG         next
	RET
