package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

const termGroup, termBytes = 4, 8

func (s isa) reciprocals() {
	begin("reciprocals"+s.name, "func(x []float32, numerator, limit float32)")
	numerator, limit, magnitude := s.parameter(single, "numerator"), s.parameter(single, "limit"), s.constant(1<<31-1)
	s.apply("x", func(v vector) {
		VANDPS(magnitude, v, v)
		VDIVPS(v, numerator, v)
		VMINPS(limit, v, v)
	})
}

// overTerms emits a kernel that sums, for each vector of a panel's row, what
// group makes of four terms' values and the bins that they meet.
func (s isa) overTerms(name string, group func(values []vector, bins []Mem) vector) {
	begin(name+s.name, "func(totals *[64]float32, panel []float32, terms []Term)")
	totals, panel, terms := Mem{Base: integer("totals")}, start("panel"), start("terms")
	sums := s.zeros(panelBytes / s.bytes)
	countDown("group", length("terms"), termGroup, func() {
		values, bins := make([]vector, termGroup), make([]Mem, termGroup)
		for i := range termGroup {
			row := GP64()
			MOVL(terms.Offset(i*termBytes), row.As32())
			SHLQ(U8(8), row)
			ADDQ(panel.Base, row)
			values[i], bins[i] = s.broadcast(single, terms.Offset(i*termBytes+4)), Mem{Base: row}
		}
		PREFETCHT0(terms.Offset(16 * lineBytes))
		for _, total := range sums {
			VADDPS(group(values, bins), total, total)
			for i := range bins {
				bins[i].Disp += s.bytes
			}
		}
		ADDQ(U8(termGroup*termBytes), terms.Base)
	})
	for j, total := range sums {
		VADDPS(totals.Offset(j*s.bytes), total, total)
		VMOVUPS(total, totals.Offset(j*s.bytes))
	}
	end()
}

// harmonic adds fractions by n/d + 1/x = (n·x + d)/(d·x), and divides once.
func (s isa) harmonic() {
	s.overTerms("harmonic", func(values []vector, bins []Mem) vector {
		n, d, x := s.vector(), s.vector(), s.vector()
		VADDPS(bins[0], values[0], d)
		for i := 1; i < termGroup; i++ {
			VADDPS(bins[i], values[i], x)
			if i == 1 {
				VADDPS(x, d, n)
			} else {
				VFMADD213PS(d, x, n)
			}
			VMULPS(x, d, d)
		}
		VDIVPS(d, n, n)
		return n
	})
}

func (s isa) minima() {
	s.overTerms("minima", func(values []vector, bins []Mem) vector {
		total, least := s.vector(), s.vector()
		VMINPS(bins[0], values[0], total)
		for i := 1; i < termGroup; i++ {
			VMINPS(bins[i], values[i], least)
			VADDPS(least, total, total)
		}
		return total
	})
}

func (s isa) remainders() {
	begin("remainders"+s.name, "func(dst, x, y []float32, offset, weight float32)")
	dst, x, y, zero := start("dst"), start("x"), start("y"), s.zeros(1)[0]
	offset, weight := s.parameter(single, "offset"), s.parameter(single, "weight")
	s.each(single, length("dst"), 1, func(t step) {
		v := t.load(t.in(x))
		VADDPS(offset, v, v)
		VFNMADD231PS(t.load(t.in(y)), weight, v)
		VMAXPS(v, zero, v)
		t.store(v, t.in(dst))
	})
	end()
}
