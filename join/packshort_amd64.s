//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R15 is the call, R12 the number of the row, R13 where it starts and DI where its next byte goes.
// DX is its index in the batch, and R10 and R11 the byte and the bit for it in a bitmap.

// MOVE copies CX bytes from SI to DI in whole steps of 32, and stops the call if they are too many.
#define MOVE(more, moved) \
	MOVOU (SI), X0;              \
	MOVOU 16(SI), X1;            \
	MOVOU X0, (DI);              \
	MOVOU X1, 16(DI);            \
	CMPL  CX, $32;               \
	JHI   more;                  \
moved:                           \
	ADDQ  CX, DI

#define MOVE_MORE(more, step, moved) \
more:                               \
	CMPL  CX, $const_longestShort;  \
	JHI   done;                     \
	MOVQ  $32, AX;                  \
step:                               \
	MOVOU (SI)(AX*1), X0;           \
	MOVOU 16(SI)(AX*1), X1;         \
	MOVOU X0, (DI)(AX*1);           \
	MOVOU X1, 16(DI)(AX*1);         \
	ADDQ  $32, AX;                  \
	CMPQ  AX, CX;                   \
	JLT   step;                     \
	JMP   moved

// TUPLE notes where a tuple starts, and writes its varying cells. R8 is the column, and R9 counts them down.
#define TUPLE(tuple, cell, sized, more, moved, end) \
	MOVQ  DI, AX;                                   \
	SUBQ  shortRows_data(R15), AX;                  \
	MOVQ  (shortRows_starts+24*tuple)(R15), BX;     \
	MOVL  AX, (BX)(R12*4);                          \
	ADDQ  (shortRows_fixed+8*tuple)(R15), DI;       \
	MOVQ  (shortRows_columns+24*tuple+8)(R15), R9;  \
	TESTQ R9, R9;                                   \
	JZ    end;                                      \
	MOVQ  (shortRows_columns+24*tuple)(R15), R8;    \
cell:                                               \
	MOVQ  rawColumn_indexes(R8), AX;                \
	LEAQ  (AX)(DX*4), BX;                           \
	TESTQ AX, AX;                                   \
	CMOVQEQ R14, BX;                                \
	MOVL  (BX), BX;                                 \
	MOVQ  rawColumn_offsets(R8), AX;                \
	MOVL  (AX)(BX*4), SI;                           \
	MOVL  4(AX)(BX*4), CX;                          \
	SUBL  SI, CX;                                   \
	ADDQ  rawColumn_values(R8), SI;                 \
	MOVQ  rawColumn_valid(R8), AX;                  \
	TESTQ AX, AX;                                   \
	JZ    sized;                                    \
	XORL  BX, BX;                                   \
	TESTB R11, (AX)(R10*1);                         \
	CMOVLEQ BX, CX;                                 \
sized:                                              \
	MOVB  CX, (DI);                                 \
	INCQ  DI;                                       \
	MOVE(more, moved);                              \
	ADDQ  $rawColumn__size, R8;                     \
	DECQ  R9;                                       \
	JNZ   cell;                                     \
end:

// func writeShortRows(s *shortRows) int
TEXT ·writeShortRows(SB), NOSPLIT, $16-16
	MOVQ s+0(FP), R15
	MOVQ shortRows_data(R15), DI
	ADDQ shortRows_at(R15), DI
	XORL R12, R12

row:
	CMPQ R12, (shortRows_picked+8)(R15)
	JGE  done
	MOVQ DI, R13
	MOVQ DI, AX
	SUBQ shortRows_data(R15), AX
	CMPQ AX, shortRows_last(R15)
	JGT  done

	// R14 points at the index, which stands in for a dictionary's index where a column has none.
	MOVQ shortRows_picked(R15), AX
	LEAQ (AX)(R12*4), R14
	MOVL (R14), DX
	MOVL DX, R10
	SHRL $3, R10
	MOVL DX, AX
	ANDL $7, AX
	XORL R11, R11
	BTSL AX, R11

	MOVQ (shortRows_keys+rawColumn_offsets)(R15), AX
	MOVL (AX)(DX*4), SI
	MOVL 4(AX)(DX*4), CX
	SUBL SI, CX
	ADDQ (shortRows_keys+rawColumn_values)(R15), SI
	ADDQ $const_shortHeader, DI
	MOVE(longKey, keyMoved)
	MOVQ DI, likeAt-8(SP)
	TUPLE(0, likeCell, likeSized, longLike, likeMoved, likeEnd)
	MOVQ DI, apartAt-16(SP)
	TUPLE(1, apartCell, apartSized, longApart, apartMoved, apartEnd)

	// AX, BX and CX become the sizes of the key and the tuples, and then the header.
	MOVQ DI, CX
	MOVQ apartAt-16(SP), BX
	MOVQ likeAt-8(SP), AX
	SUBQ BX, CX
	SUBQ AX, BX
	SUBQ R13, AX
	MOVQ BX, SI
	ORQ  CX, SI
	SHRQ $12, SI
	JNZ  done
	SHLL $8, BX
	SHLL $20, CX
	LEAL (-2*const_shortHeader)(BX)(AX*2), AX
	ORL  CX, AX
	MOVL AX, (R13)

	MOVQ DI, AX
	SUBQ shortRows_data(R15), AX
	MOVQ shortRows_ends(R15), BX
	MOVL AX, (BX)(R12*4)
	INCQ R12
	JMP  row

	MOVE_MORE(longKey, keyStep, keyMoved)
	MOVE_MORE(longLike, likeStep, likeMoved)
	MOVE_MORE(longApart, apartStep, apartMoved)

done:
	MOVQ R12, ret+8(FP)
	RET
