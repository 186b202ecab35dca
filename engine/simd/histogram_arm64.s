#include "textflag.h"
#include "encodings_arm64.h"

// V16-V31 sum a whole row of the panel. V0-V3 hold a group's values, R4-R7
// point into the rows that they meet, and V4-V7 take those rows' next vectors.
//
// R0 totals, R1 panel, R2 terms, R3 their number.

#define EACH_SUM(DO) \
	DO(16); DO(17); DO(18); DO(19); DO(20); DO(21); DO(22); DO(23); \
	DO(24); DO(25); DO(26); DO(27); DO(28); DO(29); DO(30); DO(31)

#define ZERO(sum) EOR16(sum, sum, sum)

#define NEXT_TERM(row, value) \
	MOVWU.P 4(R2), row;        \
	VLD1R.P 4(R2), [value.S4]; \
	ADD     row<<8, R1, row

#define NEXT_BINS \
	VLD1.P 16(R4), [V4.S4]; \
	VLD1.P 16(R5), [V5.S4]; \
	VLD1.P 16(R6), [V6.S4]; \
	VLD1.P 16(R7), [V7.S4]

#define FLUSH(sum) \
	VLD1   (R0), [V4.S4]; \
	FADD4(sum, 4, 4);     \
	VST1.P [V4.S4], 16(R0)

#define OVER_TERMS(GROUP) \
	MOVD totals+0(FP), R0;      \
	MOVD panel_base+8(FP), R1;  \
	MOVD terms_base+32(FP), R2; \
	MOVD terms_len+40(FP), R3;  \
	EACH_SUM(ZERO);             \
group:                          \
	NEXT_TERM(R4, V0);          \
	NEXT_TERM(R5, V1);          \
	NEXT_TERM(R6, V2);          \
	NEXT_TERM(R7, V3);          \
	EACH_SUM(GROUP);            \
	SUB  $4, R3;                \
	CBNZ R3, group;             \
	EACH_SUM(FLUSH)

// 1/a + 1/b + 1/c + 1/d = ((a+b)·cd + (c+d)·ab) / (ab·cd)
#define HARMONIC(sum) \
	NEXT_BINS;                 \
	FADD4(0, 4, 4);            \
	FADD4(1, 5, 5);            \
	FADD4(2, 6, 6);            \
	FADD4(3, 7, 7);            \
	FMUL4(4, 5, 8);            \
	FMUL4(6, 7, 9);            \
	FADD4(4, 5, 4);            \
	FADD4(6, 7, 6);            \
	FMUL4(9, 4, 4);            \
	VFMLA V8.S4, V6.S4, V4.S4; \
	FMUL4(8, 9, 8);            \
	FDIV4(8, 4, 4);            \
	FADD4(4, sum, sum)

#define MINIMA(sum) \
	NEXT_BINS;      \
	FMIN4(0, 4, 4); \
	FMIN4(1, 5, 5); \
	FMIN4(2, 6, 6); \
	FMIN4(3, 7, 7); \
	FADD4(5, 4, 4); \
	FADD4(7, 6, 6); \
	FADD4(6, 4, 4); \
	FADD4(4, sum, sum)

TEXT ·harmonicNEON(SB), NOSPLIT, $0-56
	OVER_TERMS(HARMONIC)
	RET

TEXT ·minimaNEON(SB), NOSPLIT, $0-56
	OVER_TERMS(MINIMA)
	RET
