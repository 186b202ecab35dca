package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// Predicates of the comparison instructions.
const (
	less    = U8(1)
	notLess = U8(5)
)

func (s isa) dot(p precision) {
	begin("dot"+p.bits+s.name, p.signature("func(x, y []%[1]s) %[1]s"))
	x, y, sums := start("x"), start("y"), s.zeros(4)
	s.each(p, length("x"), len(sums), func(t step) { p.fma(t.load(t.in(x)), t.load(t.in(y)), sums[t.slot]) })
	s.finish(p, p.add, sums)
}

func (s isa) axpy(p precision) {
	begin("axpy"+p.bits+s.name, p.signature("func(a %[1]s, x, y []%[1]s)"))
	a, x, y := s.parameter(p, "a"), start("x"), start("y")
	s.each(p, length("x"), 4, func(t step) {
		v := t.load(t.in(y))
		p.fma(t.load(t.in(x)), a, v)
		t.store(v, t.in(y))
	})
	end()
}

// apply emits dst[i] = change(x[i]), and ends the kernel.
func (s isa) apply(dst string, change func(v vector)) {
	from, to := start("x"), start(dst)
	s.each(single, length("x"), 1, func(t step) {
		v := t.load(t.in(from))
		change(v)
		t.store(v, t.in(to))
	})
	end()
}

func (s isa) scale() {
	begin("scale"+s.name, "func(a float32, x []float32)")
	a := s.parameter(single, "a")
	s.apply("x", func(v vector) { VMULPS(a, v, v) })
}

func (s isa) sqrt() {
	begin("sqrt"+s.name, "func(dst, x []float32)")
	s.apply("dst", func(v vector) { VSQRTPS(v, v) })
}

func (s isa) sum() {
	begin("sum"+s.name, "func(x []float32) float64")
	x, sums := start("x"), s.zeros(4)
	s.each(single, length("x"), len(sums)/2, func(t step) {
		low, high := s.halves(t.load(t.in(x)))
		for i, half := range []Op{low, high} {
			wide := s.vector()
			VCVTPS2PD(half, wide)
			VADDPD(wide, sums[2*t.slot+i], sums[2*t.slot+i])
		}
	})
	s.finish(double, VADDPD, sums)
}

// addExp uses exp(x) = 2ⁿ·exp(x − n·ln 2), with a Taylor series for the small remainder.
func (s isa) addExp() {
	const ln2High, degree = 0.693359375, 7 // n·ln2High is exact
	begin("addExp"+s.name, "func(dst, x []float32, scale, weight float32)")
	dst, from, scale, weight := start("dst"), start("x"), s.parameter(single, "scale"), s.parameter(single, "weight")
	s.each(single, length("x"), 1, func(t step) {
		x, rest, n, power := t.load(t.in(from)), s.vector(), s.vector(), s.vector()
		VMULPS(scale, x, x)
		VMINPS(x, s.float(89), rest)
		VMULPS(s.float(math.Log2E), rest, n)
		VCVTPS2DQ(n, power)
		VCVTDQ2PS(power, n)
		VFNMADD231PS(s.float(ln2High), n, rest)
		VFNMADD231PS(s.float(math.Ln2-ln2High), n, rest)
		series := s.float(1 / math.Gamma(degree+1))
		for k := float64(degree); k > 0; k-- {
			VFMADD213PS(s.float(1/math.Gamma(k)), rest, series)
		}
		VPADDD(s.constant(127), power, power)
		VPSLLD(U8(23), power, power)
		VMULPS(power, series, series)
		if s == avx512 {
			keep := K()
			VCMPPS(notLess, s.float(-87), x, keep)
			VMOVAPS_Z(series, keep, series)
		} else {
			VCMPPS(notLess, s.float(-87), x, x)
			VANDPS(x, series, series)
		}
		total := t.load(t.in(dst))
		VFMADD231PS(weight, series, total)
		t.store(total, t.in(dst))
	})
	end()
}

func (s isa) indexBelow() {
	begin("indexBelow"+s.name, "func(x []float32, limit float32) int")
	limit := s.parameter(single, "limit")
	s.firstBelow(func(step) vector { return limit })
}

func (s isa) indexBelowEach() {
	begin("indexBelowEach"+s.name, "func(x, limits []float32) int")
	limits := start("limits")
	s.firstBelow(func(t step) vector { return t.load(t.in(limits)) })
}

// firstBelow ends a kernel that returns the first place at which x is below its limit.
func (s isa) firstBelow(limitAt func(step) vector) {
	x, n, hits, at := start("x"), length("x"), GP64(), GP64()
	s.each(single, n, 4, func(t step) {
		v, limit := t.load(t.in(x)), limitAt(t)
		if s == avx512 {
			below := K()
			VCMPPS(less, limit, v, below)
			KMOVW(below, hits.As32())
		} else {
			VCMPPS(less, limit, v, v)
			VMOVMSKPS(v, hits.As32())
		}
		LEAQ(Mem{Base: t.done, Disp: t.slot * s.bytes}, at)
		TESTL(hits.As32(), hits.As32())
		JNZ(LabelRef("found"))
	})
	Store(n, ReturnIndex(0))
	end()

	Label("found")
	SHRQ(U8(2), at)
	TZCNTL(hits.As32(), hits.As32())
	ADDQ(hits, at)
	Comment("The zeros past the end of a tail may have matched.")
	CMPQ(at, n)
	CMOVQGT(n, at)
	Store(at, ReturnIndex(0))
	end()
}

func (s isa) least() {
	begin("least"+s.name, "func(x []float32) float32")
	x, minima := start("x"), make([]vector, 4)
	for i := range minima {
		minima[i] = s.float(math.Inf(1))
	}
	s.each(single, length("x"), len(minima), func(t step) {
		v, least := t.load(t.in(x)), minima[t.slot]
		if t.mask != nil && s == avx512 {
			VBLENDMPS(v, least, t.mask, v)
		} else if t.mask != nil {
			VBLENDVPS(t.mask, v, least, v)
		}
		VMINPS(least, v, least) // in this order, a NaN in v loses
	})
	s.finish(single, VMINPS, minima)
}

// weightedRows passes over the rows once for every few vectors of dst.
func (s isa) weightedRows() {
	const most = 8
	begin("weightedRows"+s.name, "func(dst, base []float32, stride int, rows []int32, weights []float32)")
	dst, left, base, stride := start("dst"), length("dst"), start("base"), integer("stride")
	rows, count, weights := start("rows"), length("rows"), start("weights")
	TESTQ(count, count)
	JZ(LabelRef("done"))
	pass := func(label string, vectors int, last lanes) {
		sums, access := make([]vector, vectors), make([]lanes, vectors)
		for v := range sums {
			if access[v] = (lanes{isa: s}); v == vectors-1 {
				access[v] = last
			}
			sums[v] = access[v].load(dst.Offset(v * s.bytes))
		}
		i, row := GP64(), GP64()
		XORQ(i, i)
		Label(label)
		MOVLQSX(rows.Idx(i, 4), row)
		IMULQ(stride, row)
		weight, from := s.broadcast(single, weights.Idx(i, 4)), Mem{Base: sum(base.Base, row, 4)}
		for v := range sums {
			VFMADD231PS(access[v].load(from.Offset(v*s.bytes)), weight, sums[v])
		}
		INCQ(i)
		CMPQ(i, count)
		JL(LabelRef(label))
		for v := range sums {
			access[v].store(sums[v], dst.Offset(v*s.bytes))
		}
	}
	countDown("chunk", left, most*s.bytes/4, func() {
		pass("row", most, lanes{isa: s})
		ADDQ(U32(most*s.bytes), dst.Base)
		ADDQ(U32(most*s.bytes), base.Base)
	})
	TESTQ(left, left)
	JZ(LabelRef("done"))
	for vectors := 1; vectors <= most; vectors++ {
		wider := fmt.Sprint("over", vectors)
		CMPQ(left, U32(s.bytes/4))
		JG(LabelRef(wider))
		pass(fmt.Sprint("row", vectors), vectors, s.first(left))
		end()
		Label(wider)
		SUBQ(U32(s.bytes/4), left)
	}
	Label("done")
	end()
}
