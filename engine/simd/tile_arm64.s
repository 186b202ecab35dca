#include "textflag.h"

// A row of a tile is one cache line: four vectors. T is their arrangement, S4
// or D2. V0-V3 hold a row of the panel, V4-V7 elements of a, and V8-V31 sums.
//
// R0 depth, R1 a, R2 aRow, R3 aCol, R4 panel, R5 c, R6 cRow, R7 alpha's bits,
// R13 overwrite.

#define ZERO(s0, s1, s2, s3) \
	VMOVI $0, s0.B16; \
	VMOVI $0, s1.B16; \
	VMOVI $0, s2.B16; \
	VMOVI $0, s3.B16

#define TERM(T, row, x, s0, s1, s2, s3) \
	VLD1R (row), [x.T];    \
	ADD   R3, row;         \
	VFMLA V0.T, x.T, s0.T; \
	VFMLA V1.T, x.T, s1.T; \
	VFMLA V2.T, x.T, s2.T; \
	VFMLA V3.T, x.T, s3.T

#define NEXT_PANEL_ROW \
	VLD1 (R4), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	PRFM 2048(R4), PLDL1KEEP;                    \
	ADD  $256, R4

// FLUSH adds alpha, in V4, times the sums to the next row of c.
#define FLUSH(T, s0, s1, s2, s3) \
	ZERO(V0, V1, V2, V3);                         \
	CBNZ  R13, 2(PC);                             \
	VLD1  (R5), [V0.B16, V1.B16, V2.B16, V3.B16]; \
	VFMLA s0.T, V4.T, V0.T;                       \
	VFMLA s1.T, V4.T, V1.T;                       \
	VFMLA s2.T, V4.T, V2.T;                       \
	VFMLA s3.T, V4.T, V3.T;                       \
	VST1  [V0.B16, V1.B16, V2.B16, V3.B16], (R5); \
	ADD   R6, R5

#define ARGUMENTS(shift) \
	MOVBU overwrite+64(FP), R13; \
	MOVD depth+0(FP), R0;  \
	MOVD a+16(FP), R1;     \
	MOVD aRow+24(FP), R2;  \
	MOVD aCol+32(FP), R3;  \
	MOVD panel+40(FP), R4; \
	MOVD c+48(FP), R5;     \
	MOVD cRow+56(FP), R6;  \
	LSL  $shift, R2;       \
	LSL  $shift, R3;       \
	LSL  $shift, R6

#define SIX_ROWS(T) \
	ADD  R2, R1, R8;                      \
	ADD  R2, R8, R9;                      \
	ADD  R2, R9, R10;                     \
	ADD  R2, R10, R11;                    \
	ADD  R2, R11, R12;                    \
	ZERO(V8, V9, V10, V11);               \
	ZERO(V12, V13, V14, V15);             \
	ZERO(V16, V17, V18, V19);             \
	ZERO(V20, V21, V22, V23);             \
	ZERO(V24, V25, V26, V27);             \
	ZERO(V28, V29, V30, V31);             \
term:                                     \
	NEXT_PANEL_ROW;                       \
	TERM(T, R1, V4, V8, V9, V10, V11);    \
	TERM(T, R8, V5, V12, V13, V14, V15);  \
	TERM(T, R9, V6, V16, V17, V18, V19);  \
	TERM(T, R10, V7, V20, V21, V22, V23); \
	TERM(T, R11, V4, V24, V25, V26, V27); \
	TERM(T, R12, V5, V28, V29, V30, V31); \
	SUB  $1, R0;                          \
	CBNZ R0, term;                        \
	VDUP R7, V4.T;                        \
	FLUSH(T, V8, V9, V10, V11);           \
	FLUSH(T, V12, V13, V14, V15);         \
	FLUSH(T, V16, V17, V18, V19);         \
	FLUSH(T, V20, V21, V22, V23);         \
	FLUSH(T, V24, V25, V26, V27);         \
	FLUSH(T, V28, V29, V30, V31)

#define ONE_ROW(T) \
	ZERO(V8, V9, V10, V11);            \
term:                                  \
	NEXT_PANEL_ROW;                    \
	TERM(T, R1, V4, V8, V9, V10, V11); \
	SUB  $1, R0;                       \
	CBNZ R0, term;                     \
	VDUP R7, V4.T;                     \
	FLUSH(T, V8, V9, V10, V11)

TEXT ·narrow6xF32NEON(SB), NOSPLIT, $0-65
	MOVWU alpha+8(FP), R7
	ARGUMENTS(2)
	SIX_ROWS(S4)
	RET

TEXT ·narrow1xF32NEON(SB), NOSPLIT, $0-65
	MOVWU alpha+8(FP), R7
	ARGUMENTS(2)
	ONE_ROW(S4)
	RET

TEXT ·narrow6xF64NEON(SB), NOSPLIT, $0-65
	MOVD alpha+8(FP), R7
	ARGUMENTS(3)
	SIX_ROWS(D2)
	RET

TEXT ·narrow1xF64NEON(SB), NOSPLIT, $0-65
	MOVD alpha+8(FP), R7
	ARGUMENTS(3)
	ONE_ROW(D2)
	RET
