package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// isa hides the differences between the two instruction sets.
type isa struct {
	name  string
	bytes int // in a vector
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
)

// precision holds the instructions for one type of element.
type precision struct {
	bits                string
	bytes               int
	broadcast, add, fma func(...Op)
}

var (
	single = precision{"32", 4, VBROADCASTSS, VADDPS, VFMADD231PS}
	double = precision{"64", 8, VBROADCASTSD, VADDPD, VFMADD231PD}
)

func (p precision) signature(format string) string { return fmt.Sprintf(format, "float"+p.bits) }

func (s isa) vector() vector {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

func (s isa) zeros(n int) []vector {
	vectors := make([]vector, n)
	for i := range vectors {
		vectors[i] = s.vector()
		VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

func (s isa) broadcast(p precision, from Op) vector {
	v := s.vector()
	p.broadcast(from, v)
	return v
}

// parameter fills a vector with a floating-point argument.
func (s isa) parameter(p precision, name string) vector {
	return s.broadcast(p, must(Param(name).Resolve()).Addr)
}

var constants = map[uint32]Mem{}

// constant fills a vector with 32 bits.
func (s isa) constant(bits uint32) vector {
	if _, ok := constants[bits]; !ok {
		constants[bits] = ConstData(fmt.Sprintf("x%08x", bits), U32(bits))
	}
	return s.broadcast(single, constants[bits])
}

func (s isa) float(value float64) vector { return s.constant(math.Float32bits(float32(value))) }

func (s isa) words(value uint32) vector { return s.constant(value<<16 | value) }

// halves returns the two halves of v.
func (s isa) halves(v vector) (low, high Op) {
	if s == avx512 {
		low, high = v.AsY(), YMM()
		VEXTRACTF64X4(U8(1), v, high)
	} else {
		low, high = v.AsX(), XMM()
		VEXTRACTF128(U8(1), v, high)
	}
	return low, high
}

// finish folds every element of the vectors into one with combine, and returns it from the kernel.
func (s isa) finish(p precision, combine func(...Op), vectors []vector) {
	v, other := vectors[0], s.vector()
	for _, next := range vectors[1:] {
		combine(next, v, v)
	}
	if s == avx512 {
		VEXTRACTF64X4(U8(1), v, other.AsY())
		combine(other.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), other.AsX())
	combine(other.AsX(), v.AsX(), v.AsX())
	for shift := 8; shift >= p.bytes; shift /= 2 {
		VPSRLDQ(U8(shift), v.AsX(), other.AsX())
		combine(other.AsX(), v.AsX(), v.AsX())
	}
	VZEROUPPER()
	Store(v.AsX(), ReturnIndex(0))
	RET()
}

// lanes reads and writes whole vectors or, given a mask, their first elements.
type lanes struct {
	isa
	mask Op
}

var maskTable *Mem

// first selects the first n 32-bit lanes.
func (s isa) first(n reg.Register) lanes {
	bits := GP64()
	if s == avx512 {
		mask := K()
		MOVQ(I32(-1), bits)
		BZHIQ(n, bits, bits)
		KMOVW(bits.As32(), mask)
		return lanes{s, mask}
	}
	if maskTable == nil {
		maskTable = new(GLOBL("masks", RODATA|NOPTR))
		for i := range 4 {
			DATA(8*i, U64(math.MaxUint64))
		}
		DATA(56, U64(0))
	}
	mask, back := YMM(), clone(n)
	NEGQ(back)
	LEAQ(*maskTable, bits)
	VMOVUPS(Mem{Base: bits, Index: back, Scale: 4, Disp: 32}, mask)
	return lanes{s, mask}
}

// load leaves zeros in the lanes that are not selected.
func (l lanes) load(from Mem) vector {
	v := l.vector()
	switch {
	case l.mask == nil:
		VMOVUPS(from, v)
	case l.isa == avx512:
		VMOVUPS_Z(from, l.mask, v)
	default:
		VMASKMOVPS(from, l.mask, v)
	}
	return v
}

func (l lanes) store(v vector, to Mem) {
	switch {
	case l.mask == nil:
		VMOVUPS(v, to)
	case l.isa == avx512:
		VMOVUPS(v, l.mask, to)
	default:
		VMASKMOVPS(v, l.mask, to)
	}
}

func (s isa) load(from Mem) vector { return lanes{isa: s}.load(from) }

// step is one vector's worth of a loop over slices.
type step struct {
	lanes
	done reg.Register // bytes before this turn of the loop
	slot int          // vectors before this one in the turn
}

func (t step) in(slice Mem) Mem { return slice.Idx(t.done, 1).Offset(t.slot * t.bytes) }

// each emits a loop over n elements. The tail runs the same instructions under a mask.
func (s isa) each(p precision, n reg.Register, unroll int, body func(step)) {
	done, left := GP64(), clone(n)
	XORQ(done, done)
	if p.bytes == 8 {
		ADDQ(left, left)
	}
	loop := func(label string, vectors int) {
		countDown(label, left, vectors*s.bytes/4, func() {
			for slot := range vectors {
				body(step{lanes{isa: s}, done, slot})
			}
			ADDQ(U32(vectors*s.bytes), done)
		})
	}
	if unroll > 1 {
		loop("unrolled", unroll)
	}
	loop("whole", 1)
	TESTQ(left, left)
	JZ(LabelRef("done"))
	body(step{s.first(left), done, 0})
	Label("done")
}
