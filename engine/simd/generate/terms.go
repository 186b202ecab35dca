package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

type floatTerms struct{}

func (floatTerms) sums(t *productTile) [][]vector {
	return t.accumulate(t.zeroSums(), func(w, x, sum vector) { VFMADD231PS(w, x, sum) })
}

type pairTerms struct{}

func (pairTerms) sums(t *productTile) [][]vector {
	return toFloats(t.accumulate(t.zeroSums(), func(w, x, sum vector) {
		if t.isa == avx512 {
			VPDPWSSD(w, x, sum)
			return
		}
		products := t.vector()
		VPMADDWD(w, x, products)
		VPADDD(products, sum, sum)
	}))
}

// quadTerms reads simd's unsignedQuads with AVX-512's VNNI, and its groupedQuads with AVX2.
type quadTerms struct{}

func (quadTerms) sums(t *productTile) [][]vector {
	if t.isa == avx2 {
		return toFloats(t.groupedSums())
	}
	sums := t.startingSums(0)
	t.w.skip(cellBytes, t.rows)
	return toFloats(t.accumulate(sums, func(w, x, sum vector) { VPDPBUSD(w, x, sum) }))
}

// startingSums fills each row's sums from one of its cells.
func (t *productTile) startingSums(cell int) [][]vector {
	sums := make([][]vector, t.rows)
	for i := range sums {
		for range t.vectors() {
			sums[i] = append(sums[i], t.broadcast(single, t.w.row(i).Offset(cell*cellBytes)))
		}
	}
	return sums
}

// groupedSums adds in 16 bits, which may wrap on the way but not at the end of a group.
// The wide sums live on the stack. So it takes 9 multiplications for 8 quads, rather than 16.
func (t *productTile) groupedSums() [][]vector {
	const groupQuads = 8
	stack := GP64()
	LEAQ(t.spill.Offset(t.bytes-1), stack)
	ANDQ(I32(-t.bytes), stack)
	wide := func(i, j int) Mem { return Mem{Base: stack, Disp: (i*t.vectors() + j) * t.bytes} }
	zero := t.zeros(1)[0]
	for i := range t.rows * t.vectors() {
		VMOVDQA(zero, wide(0, i))
	}
	t.overDepth(func(int) {
		narrow := t.startingSums(groupQuads)
		for k := range groupQuads {
			t.term(k, narrow, func(w, x, sum vector) {
				products := t.vector()
				VPMADDUBSW(w, x, products)
				VPADDW(products, sum, sum)
			})
		}
		for i := range narrow {
			factors := t.broadcast(single, t.w.row(i).Offset((groupQuads+1)*cellBytes))
			for j, sum := range narrow[i] {
				VPMADDWD(factors, sum, sum)
				VPADDD(wide(i, j), sum, sum)
				VMOVDQA(sum, wide(i, j))
			}
		}
	}, 2, groupQuads)
	sums := make([][]vector, t.rows)
	for i := range sums {
		for j := range t.vectors() {
			sums[i] = append(sums[i], t.load(wide(i, j)))
		}
	}
	return sums
}

func toFloats(sums [][]vector) [][]vector {
	for _, row := range sums {
		for _, sum := range row {
			VCVTDQ2PS(sum, sum)
		}
	}
	return sums
}
