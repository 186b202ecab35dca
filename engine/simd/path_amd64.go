package simd

import "golang.org/x/sys/cpu"

func vectorPaths() []kernels {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasFMA {
		return nil
	}
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasBMI2 {
		wide := avx512
		if !x.HasAVX512VNNI { // AVX2's quads still outrun these floats, but its pairs do not
			wide.pairProduct, wide.fastPairs = avx2.pairProduct, false
			wide.quadProduct, wide.quadForm = avx2.quadProduct, avx2.quadForm
		}
		return []kernels{wide, avx2}
	}
	return []kernels{avx2}
}

var avx512 = kernels{
	name: "avx512",
	single: typedKernels[float32]{
		dot:       dot32AVX512,
		axpy:      axpy32AVX512,
		copyRows:  copyRows32AVX2,
		transpose: transpose32AVX2,
		narrow:    tileKernels[float32]{narrow6xF32AVX512, narrow1xF32AVX512},
		wide:      tileKernels[float32]{wide6xF32AVX512, wide1xF32AVX512},
	},
	double: typedKernels[float64]{
		dot:       dot64AVX512,
		axpy:      axpy64AVX512,
		copyRows:  copyRows64AVX2,
		transpose: transpose64AVX2,
		narrow:    tileKernels[float64]{narrow6xF64AVX512, narrow1xF64AVX512},
		wide:      tileKernels[float64]{wide6xF64AVX512, wide1xF64AVX512},
	},
	scale:          scaleAVX512,
	sum:            sumAVX512,
	sqrt:           sqrtAVX512,
	addExp:         addExpAVX512,
	indexBelow:     indexBelowAVX512,
	indexBelowEach: indexBelowEachAVX512,
	least:          leastAVX512,
	weightedRows:   weightedRowsAVX512,
	rotate:         rotateAVX512,
	reciprocals:    reciprocalsAVX512,
	harmonic:       harmonicAVX512,
	minima:         minimaAVX512,
	remainders:     remaindersAVX512,
	lbpRow:         lbpRowAVX512,
	toRGB:          toRGBAVX512,
	blendRows:      blendRowsAVX2,

	networkKernels: networkKernels{
		floatProduct: floatProductAVX512,
		pairProduct:  pairProductAVX512,
		quadProduct:  quadProductAVX512,
		fastPairs:    true,
		fastQuads:    true,
		quadForm:     unsignedQuads,
		layerNorm:    layerNormAVX512,
		gelu:         geluAVX512,
		swish:        swishAVX512,
		softmax:      softmaxAVX512,
		hadamard:     hadamardAVX512,
		measure:      measureAVX512,
		toQuads:      toQuadsAVX512,
		toPairs:      toPairsAVX512,
	},
}

var avx2 = kernels{
	name: "avx2",
	single: typedKernels[float32]{
		dot:       dot32AVX2,
		axpy:      axpy32AVX2,
		copyRows:  copyRows32AVX2,
		transpose: transpose32AVX2,
		narrow:    tileKernels[float32]{narrow6xF32AVX2, narrow1xF32AVX2},
	},
	double: typedKernels[float64]{
		dot:       dot64AVX2,
		axpy:      axpy64AVX2,
		copyRows:  copyRows64AVX2,
		transpose: transpose64AVX2,
		narrow:    tileKernels[float64]{narrow6xF64AVX2, narrow1xF64AVX2},
	},
	scale:          scaleAVX2,
	sum:            sumAVX2,
	sqrt:           sqrtAVX2,
	addExp:         addExpAVX2,
	indexBelow:     indexBelowAVX2,
	indexBelowEach: indexBelowEachAVX2,
	least:          leastAVX2,
	weightedRows:   weightedRowsAVX2,
	rotate:         rotateAVX2,
	reciprocals:    reciprocalsAVX2,
	harmonic:       harmonicAVX2,
	minima:         minimaAVX2,
	remainders:     remaindersAVX2,
	lbpRow:         lbpRowAVX2,
	toRGB:          toRGBAVX2,
	blendRows:      blendRowsAVX2,

	networkKernels: networkKernels{
		floatProduct: floatProductAVX2,
		pairProduct:  pairProductAVX2,
		quadProduct:  quadProductAVX2,
		fastPairs:    true,
		fastQuads:    true,
		quadForm:     groupedQuads,
		layerNorm:    layerNormAVX2,
		gelu:         geluAVX2,
		swish:        swishAVX2,
		softmax:      softmaxAVX2,
		hadamard:     hadamardAVX2,
		measure:      measureAVX2,
		toQuads:      toQuadsAVX2,
		toPairs:      toPairsAVX2,
	},
}
