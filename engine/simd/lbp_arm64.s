#include "textflag.h"
#include "encodings_arm64.h"

// This follows lbpRowPortable on eight pixels, in 16-bit lanes. A comparison
// gives -1 where it holds, so subtracting it counts.
//
// V0 centre, V1 code, V2 ones, V3 above, V4 total, V7 level; R7 the neighbour.

// NEIGHBOUR moves round the ring and shifts in one more bit, highest first.
#define NEIGHBOUR(MOVE, by) \
	MOVE  by, R7;                 \
	VLD1  (R7), [V5.B8];          \
	VUXTL V5.B8, V5.H8;           \
	CMGE8(0, 5, 6);               \
	VADD  V1.H8, V1.H8, V1.H8;    \
	VSUB  V6.H8, V1.H8, V1.H8;    \
	VSUB  V6.H8, V2.H8, V2.H8;    \
	VADD  V5.H8, V4.H8, V4.H8;    \
	VAND  V6.B16, V5.B16, V5.B16; \
	VADD  V5.H8, V3.H8, V3.H8

// LEVEL doubles the cut in V5, and counts the gaps in V3 that reach it.
#define LEVEL \
	VADD V5.H8, V5.H8, V5.H8; \
	CMGE8(5, 3, 6);           \
	VSUB V6.H8, V7.H8, V7.H8

TEXT ·lbpRowNEON(SB), NOSPLIT, $0-88
	MOVD codes_base+0(FP), R0
	MOVD codes_len+8(FP), R1
	MOVD centre_base+24(FP), R2
	MOVD ring_base+48(FP), R3
	MOVD down+72(FP), R4
	MOVD across+80(FP), R5
	SUB  $8, R1
	MOVD $1, R6
	VDUP R6, V16.H8
	VSHL $3, V16.H8, V17.H8
	MOVD $0, R6

pixels:
	ADD   R6, R2, R7
	VLD1  (R7), [V0.B8]
	VUXTL V0.B8, V0.H8
	VMOVI $0, V1.B16
	VMOVI $0, V2.B16
	VMOVI $0, V3.B16
	VMOVI $0, V4.B16
	VMOVI $0, V7.B16
	ADD   R6, R3, R7
	NEIGHBOUR(ADD, R4)
	NEIGHBOUR(ADD, R4)
	NEIGHBOUR(ADD, R5)
	NEIGHBOUR(ADD, R5)
	NEIGHBOUR(SUB, R4)
	NEIGHBOUR(SUB, R4)
	NEIGHBOUR(SUB, R5)
	NEIGHBOUR(SUB, R5)

	// gap = 8·above − ones·total, and span = max(ones·(8−ones), 1)
	MUL8(2, 4, 4)
	VSHL  $3, V3.H8, V3.H8
	VSUB  V4.H8, V3.H8, V3.H8
	VSUB  V2.H8, V17.H8, V5.H8
	MUL8(2, 5, 5)
	VUMAX V16.H8, V5.H8, V5.H8
	VADD  V5.H8, V5.H8, V5.H8
	LEVEL
	LEVEL
	LEVEL
	LEVEL
	VSLI  $8, V7.H8, V1.H8
	ADD   R6<<1, R0, R7
	VST1  [V1.H8], (R7)

	// The last vector overlaps the one before.
	CMP  R1, R6
	BEQ  done
	ADD  $8, R6
	CMP  R1, R6
	CSEL GT, R1, R6, R6
	B    pixels

done:
	RET
