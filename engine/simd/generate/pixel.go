package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// whereAtLeast compares 16-bit lanes, and returns a function that adds only where a ≥ b.
func (s isa) whereAtLeast(a, b vector) (add func(x, total vector)) {
	if s == avx512 {
		mask := K()
		VPCMPW(notLess, b, a, mask)
		return func(x, total vector) { VPADDW(x, total, mask, total) }
	}
	below := s.vector()
	VPCMPGTW(a, b, below)
	return func(x, total vector) {
		kept := s.vector()
		VPANDN(x, below, kept)
		VPADDW(kept, total, total)
	}
}

// lbpRow follows lbpRowPortable in 16-bit lanes. The last vector overlaps the one before.
func (s isa) lbpRow() {
	begin("lbpRow"+s.name, "func(codes []uint16, centre, ring []uint8, down, across int)")
	codes, last, centres, top := start("codes"), length("codes"), start("centre"), start("ring").Base
	down, across, x := integer("down"), integer("across"), GP64()
	SUBQ(U8(s.bytes/2), last)
	XORQ(x, x)
	widen := func(from Mem) vector {
		v := s.vector()
		VPMOVZXBW(from, v)
		return v
	}

	Label("pixels")
	corner := sum(top, x, 1)
	rows := []reg.Register{corner, sum(corner, down, 1), sum(corner, down, 2)}
	centre, sums := widen(centres.Idx(x, 1)), s.zeros(3)
	code, above, total := sums[0], sums[1], sums[2]
	for bit, place := range [8][2]uint8{{0, 0}, {0, 1}, {0, 2}, {1, 2}, {2, 2}, {2, 1}, {2, 0}, {1, 0}} {
		from := Mem{Base: rows[place[0]]}
		if place[1] > 0 {
			from = from.Idx(across, place[1])
		}
		value := widen(from)
		add := s.whereAtLeast(value, centre)
		add(value, above)
		add(s.words(256|1<<bit), code) // the high byte counts the bits
		VPADDW(value, total, total)
	}
	ones, gap, cut := s.vector(), above, s.words(8)
	VPSRLW(U8(8), code, ones)
	VANDPS(s.words(255), code, code)
	VPMULLW(ones, total, total)
	VPSLLW(U8(3), above, gap)
	VPSUBW(total, gap, gap)
	VPSUBW(ones, cut, cut)
	VPMULLW(ones, cut, cut)
	VPMAXSW(s.words(1), cut, cut)
	VPADDW(cut, cut, cut)
	level := s.words(256)
	for range 4 {
		VPADDW(cut, cut, cut)
		s.whereAtLeast(gap, cut)(level, code)
	}
	VMOVUPS(code, codes.Idx(x, 2))

	CMPQ(x, last)
	JE(LabelRef("done"))
	ADDQ(U8(s.bytes/2), x)
	CMPQ(x, last)
	CMOVQGT(last, x)
	JMP(LabelRef("pixels"))
	Label("done")
	end()
}

// toRGB is JFIF's conversion in 16.16 fixed point, rounded as image/color rounds it.
func (s isa) toRGB() {
	begin("toRGB"+s.name, "func(r, g, b, y, cb, cr []uint8, halfChroma bool)")
	r, g, b, y, cb, cr := start("r"), start("g"), start("b"), start("y"), start("cb"), start("cr")
	left, half, x, pixels := length("y"), Load(Param("halfChroma"), GP8()), GP64(), s.bytes/4
	XORQ(x, x)
	loop := func(label string, chroma func(plane Mem) Op) {
		countDown(label, left, pixels, func() {
			luma, blue, red := s.vector(), s.vector(), s.vector()
			VPMOVZXBD(y.Idx(x, 1), luma)
			VPMOVZXBD(chroma(cb), blue)
			VPMOVZXBD(chroma(cr), red)
			VPMULLD(s.constant(0x10101), luma, luma)
			VPSUBD(s.constant(128), blue, blue)
			VPSUBD(s.constant(128), red, red)
			plus := func(total vector, weight int32, v vector) vector {
				out := s.constant(uint32(weight))
				VPMULLD(v, out, out)
				VPADDD(total, out, out)
				return out
			}
			s.storeBytes(plus(luma, 91881, red), r.Idx(x, 1))
			s.storeBytes(plus(plus(luma, -22554, blue), -46802, red), g.Idx(x, 1))
			s.storeBytes(plus(luma, 116130, blue), b.Idx(x, 1))
			ADDQ(U8(pixels), x)
		})
		end()
	}
	TESTB(half, half)
	JNZ(LabelRef("shared"))
	loop("full", func(plane Mem) Op { return plane.Idx(x, 1) })
	Label("shared")
	loop("half", func(plane Mem) Op {
		v := XMM()
		if s == avx512 {
			VMOVQ(plane, v)
		} else {
			VMOVD(plane, v)
		}
		ADDQ(U8(pixels/2), plane.Base)
		VPUNPCKLBW(v, v, v)
		return v
	})
}

// storeBytes stores the whole parts of 16.16 numbers, clamped to bytes.
func (s isa) storeBytes(v vector, to Mem) {
	VPSRAD(U8(16), v, v)
	if s == avx512 {
		VPMAXSD(s.constant(0), v, v)
		VPMOVUSDB(v, to)
		return
	}
	low, high := s.halves(v)
	VPACKSSDW(high, low, low)
	VPACKUSWB(low, low, low)
	VMOVQ(low, to)
}

// blendRows takes 16 pixels at a time; the last of them overlap those before.
func blendRows() {
	const bits, run = 22, 16
	begin("blendRows"+avx2.name, "func(dst, src []uint8, stride int, weights []int32)")
	dst, last, src, stride, x := start("dst"), length("dst"), start("src"), integer("stride"), GP64()
	SUBQ(U8(run), last)
	pixels := func(at reg.Register) {
		sums := []vector{avx2.constant(1 << (bits - 1)), avx2.constant(1 << (bits - 1))}
		row, weights := Mem{Base: sum(src.Base, at, 1)}, start("weights")
		countDown(newLabel("row"), length("weights"), 1, func() {
			weight := avx2.broadcast(single, weights)
			for i, total := range sums {
				v := YMM()
				VPMOVZXBD(row.Offset(i*run/2), v)
				VPMULLD(weight, v, v)
				VPADDD(v, total, total)
			}
			ADDQ(stride, row.Base)
			ADDQ(U8(4), weights.Base)
		})
		for _, total := range sums {
			VPSRAD(U8(bits), total, total)
		}
		VPACKSSDW(sums[1], sums[0], sums[0])
		VPERMQ(U8(0b11_01_10_00), sums[0], sums[0])
		low, high := avx2.halves(sums[0])
		VPACKUSWB(high, low, low)
		VMOVDQU(low, dst.Idx(at, 1))
	}
	XORQ(x, x)
	Label("pixels")
	pixels(x)
	ADDQ(U8(run), x)
	CMPQ(x, last)
	JL(LabelRef("pixels"))
	pixels(last)
	end()
}
