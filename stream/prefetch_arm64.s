//go:build !purego

#include "textflag.h"

// func Prefetch(addresses []uintptr)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVD addresses_base+0(FP), R0
	MOVD addresses_len+8(FP), R1
	CBZ  R1, done

next:
	MOVD.P 8(R0), R2
	PRFM   (R2), PLDL1KEEP
	SUB    $1, R1
	CBNZ   R1, next

done:
	RET

// func PrefetchToWrite(addresses []uintptr)
TEXT ·PrefetchToWrite(SB), NOSPLIT, $0-24
	MOVD addresses_base+0(FP), R0
	MOVD addresses_len+8(FP), R1
	CBZ  R1, done

next:
	MOVD.P 8(R0), R2
	PRFM   (R2), PSTL1KEEP
	SUB    $1, R1
	CBNZ   R1, next

done:
	RET

// func PrefetchAll(buffer []byte)
TEXT ·PrefetchAll(SB), NOSPLIT, $0-24
	MOVD buffer_base+0(FP), R0
	MOVD buffer_len+8(FP), R1

next:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	SUBS $64, R1
	BGT  next
	RET
