package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// stride loads an argument that counts elements, as bytes.
func (p precision) stride(name string) reg.Register {
	r := integer(name)
	SHLQ(U8(bits.TrailingZeros(uint(p.bytes))), r)
	return r
}

// sixRows addresses rows a stride apart from two registers.
type sixRows struct{ top, middle, stride reg.Register }

func newSixRows(top, stride reg.Register) sixRows {
	return sixRows{top, sum(sum(top, stride, 2), stride, 1), stride}
}

func (r sixRows) row(i int) Mem {
	base := Mem{Base: []reg.Register{r.top, r.middle}[i/3]}
	if i%3 == 0 {
		return base
	}
	return base.Idx(r.stride, uint8(i%3))
}

func (r sixRows) advance(by reg.Register, scale uint8) {
	LEAQ(Mem{Base: r.top, Index: by, Scale: scale}, r.top)
	LEAQ(Mem{Base: r.middle, Index: by, Scale: scale}, r.middle)
}

// skip moves the first n rows on by some bytes.
func (r sixRows) skip(bytes, n int) {
	ADDQ(U32(bytes), r.top)
	if n > 3 {
		ADDQ(U32(bytes), r.middle)
	}
}

// tile holds rows × width bytes of a product in registers. At six rows of four
// vectors, ten loads feed 24 multiply-adds, and the panel can stream from L2.
func (s isa) tile(p precision, name string, rows, width int) {
	const unroll, panelAhead = 4, 6 * panelBytes
	begin(fmt.Sprintf("%s%dx%s%s", name, rows, "F"+p.bits, s.name), p.signature(
		"func(depth int, alpha %[1]s, a *%[1]s, aRow, aCol int, panel, c *%[1]s, cRow int, overwrite bool)"))
	depth, aCol, panel := integer("depth"), p.stride("aCol"), Mem{Base: integer("panel")}
	a, c := newSixRows(integer("a"), p.stride("aRow")), newSixRows(integer("c"), p.stride("cRow"))
	nextA := newSixRows(sum(sum(a.top, a.stride, 4), a.stride, 2), a.stride)
	sums := make([][]vector, rows)
	for i := range sums {
		sums[i] = s.zeros(width / s.bytes)
		for offset := 0; offset < width; offset += lineBytes {
			PREFETCHT0(c.row(i).Offset(offset))
		}
	}
	terms := func(n int) {
		for k := range n {
			right := make([]vector, width/s.bytes)
			for j := range right {
				right[j] = s.load(panel.Offset(k*panelBytes + j*s.bytes))
			}
			for i := range rows {
				left := s.broadcast(p, a.row(i))
				for j := range right {
					p.fma(right[j], left, sums[i][j])
				}
				if rows > 1 && i*lineBytes < width {
					PREFETCHT0(panel.Offset(k*panelBytes + panelAhead + i*lineBytes))
				}
			}
			a.advance(aCol, 1)
		}
		ADDQ(U32(n*panelBytes), panel.Base)
	}
	countDown("unrolled", depth, unroll, func() {
		terms(unroll)
		if rows > 1 && width == panelBytes {
			Comment("Bring the next tile's rows of a as far as L2.")
			for i := range rows {
				PREFETCHT1(nextA.row(i))
			}
			nextA.advance(aCol, unroll)
		}
	})
	countDown("rest", depth, 1, func() { terms(1) })
	alpha := s.parameter(p, "alpha")
	flush := func(before func(Mem) vector) {
		for i := range rows {
			for j, total := range sums[i] {
				v := before(c.row(i).Offset(j * s.bytes))
				p.fma(total, alpha, v)
				VMOVUPS(v, c.row(i).Offset(j*s.bytes))
			}
		}
		end()
	}
	CMPB(must(Param("overwrite").Resolve()).Addr, U8(0))
	JNE(LabelRef("overwrite"))
	flush(s.load)
	Label("overwrite")
	flush(func(Mem) vector { return s.zeros(1)[0] })
}

// copyRows moves a cache line at a time; the last of a row overlaps the one before.
func copyRows(p precision) {
	begin("copyRows"+p.bits+avx2.name,
		p.signature("func(dst []%[1]s, dstStride int, src []%[1]s, srcStride, rows, cols int)"))
	dst, dstStride, src, srcStride := start("dst"), p.stride("dstStride"), start("src"), p.stride("srcStride")
	last, at := p.stride("cols"), GP64()
	SUBQ(U8(lineBytes), last)
	countDown("row", integer("rows"), 1, func() {
		ahead := Mem{Base: sum(sum(src.Base, srcStride, 8), srcStride, 8)}
		line := func(at reg.Register) {
			PREFETCHT0(ahead.Idx(at, 1))
			for offset := 0; offset < lineBytes; offset += avx2.bytes {
				VMOVUPS(avx2.load(src.Idx(at, 1).Offset(offset)), dst.Idx(at, 1).Offset(offset))
			}
		}
		XORQ(at, at)
		Label("line")
		line(at)
		ADDQ(U8(lineBytes), at)
		CMPQ(at, last)
		JL(LabelRef("line"))
		line(last)
		PREFETCHT0(ahead.Idx(last, 1).Offset(lineBytes - 1))
		ADDQ(srcStride, src.Base)
		ADDQ(dstStride, dst.Base)
	})
	end()
}

// transpose lets its loads cross the halves of vectors, which leaves only cheap shuffles within them.
func transpose(p precision) {
	begin("transpose"+p.bits+avx2.name, p.signature("func(dst []%[1]s, dstStride int, src []%[1]s, srcStride int)"))
	dst, dstStride, src, srcStride := start("dst"), p.stride("dstStride"), start("src"), p.stride("srcStride")
	side := 16 / p.bytes
	for left := 0; left < lineBytes; left += 16 {
		from := Mem{Base: clone(src.Base), Disp: left}
		var halves [2][]vector
		for half := range halves {
			v := make([]vector, side)
			for i := range 2 * side {
				if i < side {
					v[i] = YMM()
					VBROADCASTF128(from, v[i])
				} else {
					VINSERTF128(U8(1), from, v[i-side], v[i-side])
				}
				ADDQ(srcStride, from.Base)
			}
			if p.bytes == 4 {
				v = interleave(VUNPCKLPS, VUNPCKHPS, v[0], v[1], v[2], v[3])
				v[1], v[2] = v[2], v[1]
			}
			halves[half] = interleave(VUNPCKLPD, VUNPCKHPD, v...)
		}
		for i := range side {
			VMOVUPS(halves[0][i], dst)
			VMOVUPS(halves[1][i], dst.Offset(avx2.bytes))
			ADDQ(dstStride, dst.Base)
		}
	}
	end()
}

func interleave(low, high func(...Op), pairs ...vector) (out []vector) {
	for i := 0; i < len(pairs); i += 2 {
		out = append(out, YMM(), YMM())
		low(pairs[i+1], pairs[i], out[i])
		high(pairs[i+1], pairs[i], out[i+1])
	}
	return out
}

// rotate keeps in registers the row that one rotation hands to the next.
func (s isa) rotate() {
	begin("rotate"+s.name, "func(panel []float64, rotations []Rotation)")
	panel, rotation, carried := start("panel"), start("rotations"), make([]vector, panelBytes/s.bytes)
	for j := range carried {
		carried[j] = s.load(panel.Offset(j * s.bytes))
	}
	countDown("rotation", length("rotations"), 1, func() {
		cos, sin := s.broadcast(double, rotation), s.broadcast(double, rotation.Offset(8))
		for j, x := range carried {
			y, finished := s.load(panel.Offset(panelBytes+j*s.bytes)), s.vector()
			VMULPD(cos, x, finished)
			VFNMADD231PD(sin, y, finished)
			VMOVUPS(finished, panel.Offset(j*s.bytes))
			VMULPD(cos, y, y)
			VFMADD213PD(y, sin, x)
		}
		ADDQ(U8(16), rotation.Base)
		ADDQ(U32(panelBytes), panel.Base)
	})
	for j, x := range carried {
		VMOVUPS(x, panel.Offset(j*s.bytes))
	}
	end()
}
