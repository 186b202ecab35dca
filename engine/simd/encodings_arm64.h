// Instructions that Go's assembler lacks. They take register numbers, in Go's
// order: d = n op m.
#define ENCODE(opcode, m, n, d) WORD $((opcode) | (m)<<16 | (n)<<5 | (d))

// On four float32s.
#define FADD4(m, n, d) ENCODE(0x4e20d400, m, n, d)
#define FMUL4(m, n, d) ENCODE(0x6e20dc00, m, n, d)
#define FDIV4(m, n, d) ENCODE(0x6e20fc00, m, n, d)
#define FMIN4(m, n, d) ENCODE(0x4ea0f400, m, n, d)
#define FMLA4(m, n, d) ENCODE(0x4e20cc00, m, n, d)

// To four float32s from int32s, and to four int32s from sixteen int8s.
#define SCVTF4(n, d) ENCODE(0x4e21d800, 0, n, d)
#define SDOT4(m, n, d) ENCODE(0x4e809400, m, n, d)

// On sixteen bytes.
#define EOR16(m, n, d) ENCODE(0x6e201c00, m, n, d)
#define ORR16(m, n, d) ENCODE(0x4ea01c00, m, n, d)

// On eight int16s.
#define MUL8(m, n, d) ENCODE(0x4e609c00, m, n, d)
#define CMGE8(m, n, d) ENCODE(0x4e603c00, m, n, d)
