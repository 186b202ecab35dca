#include "textflag.h"
#include "encodings_arm64.h"

// V0-V3 hold a line of tokens, V4-V7 weights, and V8-V31 sums: four for each row.
//
// R0 blocks left, R1 w, R2 wStride, R3 x, R4 xStride, R5 out, R6 outStride,
// R7 scales, R8-R13 the rows of w, R14 the line of x, R15 depth left,
// R19 gain, R20 bias, R21 the line of out, R22 add.

#define FOUR(DO, x, sum) DO(x, 0, sum); DO(x, 1, sum+1); DO(x, 2, sum+2); DO(x, 3, sum+3)

#define ZERO(unused, i, sum) EOR16(sum, sum, sum)

#define FLOAT(unused, i, sum)

#define INTEGER(unused, i, sum) SCVTF4(sum, sum)

#define SCALE(unused, i, sum) FMUL4(i, sum, sum)

// GAIN leaves bias + gain·sum in V0-V3, given them in V5 and V4.
#define GAIN(unused, i, sum) \
	ORR16(5, 5, i); \
	FMLA4(4, sum, i)

#define ADD_OLD(unused, i, sum) FADD4(4+i, i, i)

#define TERM(MULTIPLY, row, v, n, sum) \
	VLD1R.P 4(row), [v.S4]; \
	FOUR(MULTIPLY, n, sum)

#define FLUSH(CONVERT, sum) \
	FOUR(CONVERT, 0, sum);                       \
	VLD1    (R7), [V0.S4, V1.S4, V2.S4, V3.S4];  \
	FOUR(SCALE, 0, sum);                         \
	VLD1R.P 4(R19), [V4.S4];                     \
	VLD1R.P 4(R20), [V5.S4];                     \
	FOUR(GAIN, 0, sum);                          \
	CBZ     R22, 6(PC);                          \
	VLD1    (R21), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	FOUR(ADD_OLD, 0, 0);                         \
	VST1.P  [V0.S4, V1.S4, V2.S4, V3.S4], 64(R21)

// EACH_BLOCK skips the first bytes of each row of w.
#define EACH_BLOCK(skip, START, TERMS, FINISH, MULTIPLY, CONVERT) \
	MOVD   p_blocks+16(FP), R0;                   \
	MOVD   p_w+24(FP), R1;                        \
	MOVD   p_wStride+32(FP), R2;                  \
	MOVD   p_x+40(FP), R3;                        \
	MOVD   p_xStride+48(FP), R4;                  \
	MOVD   p_out+56(FP), R5;                      \
	MOVD   p_outStride+64(FP), R6;                \
	MOVD   p_scales+88(FP), R7;                   \
	MOVBU  p_add+96(FP), R22;                     \
block:                                            \
	MOVD   p_depth+8(FP), R15;                    \
	MOVD   p_gain+72(FP), R19;                    \
	MOVD   p_bias+80(FP), R20;                    \
	ADD    $skip, R1, R8;                         \
	MOVD   R3, R14;                               \
	MOVD   R5, R21;                               \
	START;                                        \
term:                                             \
	VLD1.P 64(R14), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	TERMS(MULTIPLY);                              \
	SUB    $1, R15;                               \
	CBNZ   R15, term;                             \
	FINISH(CONVERT);                              \
	ADD    R4<<6, R3;                             \
	ADD    R6<<6, R5;                             \
	ADD    $64, R7;                               \
	SUB    $1, R0;                                \
	CBNZ   R0, block

#define START_ONE FOUR(ZERO, 0, 8)

#define TERMS_ONE(MULTIPLY) TERM(MULTIPLY, R8, V4, 4, 8)

#define FINISH_ONE(CONVERT) FLUSH(CONVERT, 8)

#define START_SIX \
	ADD R2<<2, R8, R9;   \
	ADD R2<<2, R9, R10;  \
	ADD R2<<2, R10, R11; \
	ADD R2<<2, R11, R12; \
	ADD R2<<2, R12, R13; \
	FOUR(ZERO, 0, 8);    \
	FOUR(ZERO, 0, 12);   \
	FOUR(ZERO, 0, 16);   \
	FOUR(ZERO, 0, 20);   \
	FOUR(ZERO, 0, 24);   \
	FOUR(ZERO, 0, 28)

#define TERMS_SIX(MULTIPLY) \
	TERM(MULTIPLY, R8, V4, 4, 8);   \
	TERM(MULTIPLY, R9, V5, 5, 12);  \
	TERM(MULTIPLY, R10, V6, 6, 16); \
	TERM(MULTIPLY, R11, V7, 7, 20); \
	TERM(MULTIPLY, R12, V4, 4, 24); \
	TERM(MULTIPLY, R13, V5, 5, 28)

#define FINISH_SIX(CONVERT) \
	FLUSH(CONVERT, 8);  \
	FLUSH(CONVERT, 12); \
	FLUSH(CONVERT, 16); \
	FLUSH(CONVERT, 20); \
	FLUSH(CONVERT, 24); \
	FLUSH(CONVERT, 28)

TEXT ·floatRowsNEON(SB), NOSPLIT, $0-104
	EACH_BLOCK(0, START_SIX, TERMS_SIX, FINISH_SIX, FMLA4, FLOAT)
	RET

TEXT ·floatRowNEON(SB), NOSPLIT, $0-104
	EACH_BLOCK(0, START_ONE, TERMS_ONE, FINISH_ONE, FMLA4, FLOAT)
	RET

TEXT ·quadRowsNEON(SB), NOSPLIT, $0-104
	EACH_BLOCK(4, START_SIX, TERMS_SIX, FINISH_SIX, SDOT4, INTEGER)
	RET

TEXT ·quadRowNEON(SB), NOSPLIT, $0-104
	EACH_BLOCK(4, START_ONE, TERMS_ONE, FINISH_ONE, SDOT4, INTEGER)
	RET
