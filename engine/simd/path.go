// Package simd holds the inner loops of the engine, each as vector code and as
// a portable twin.
//
// The fastest path that the processor has is chosen at start-up. EGSH_SIMD
// (avx512, avx2, neon or portable) lowers it; a path that the processor lacks
// is ignored. Integer kernels agree exactly across paths, and floating-point
// ones to within rounding. Slices that are too short are bugs, and panic.
package simd

import "os"

//go:generate go run -C generate . -pkg simd -out ../kernels_amd64.s -stubs ../kernels_amd64.go -neon ../network_arm64

// kernels is one path. The exported wrappers check every length, so kernels do not.
type kernels struct {
	name string

	single typedKernels[float32]
	double typedKernels[float64]

	scale          func(a float32, x []float32)
	sum            func(x []float32) float64
	sqrt           func(dst, x []float32)
	addExp         func(dst, x []float32, scale, weight float32)
	indexBelow     func(x []float32, limit float32) int
	indexBelowEach func(x, limits []float32) int
	least          func(x []float32) float32
	weightedRows   func(dst, base []float32, stride int, rows []int32, weights []float32)
	rotate         func(panel []float64, rotations []Rotation)

	reciprocals func(x []float32, numerator, limit float32)
	harmonic    func(totals *[PanelWidth]float32, panel []float32, terms []Term)
	minima      func(totals *[PanelWidth]float32, panel []float32, terms []Term)
	remainders  func(dst, x, y []float32, offset, weight float32)

	// The pixel kernels need rows of at least pixelRun.
	lbpRow func(codes []uint16, centre, ring []uint8, down, across int)
	toRGB  func(r, g, b, y, cb, cr []uint8, halfChroma bool)
	// blendRows needs rows of at least blendRun.
	blendRows func(dst, src []uint8, stride int, weights []int32)

	networkKernels
}

// networkKernels are those that work on blocks of tokens.
type networkKernels struct {
	floatProduct, pairProduct, quadProduct func(p productArgs)
	fastPairs, fastQuads                   bool
	quadForm                               quadForm

	layerNorm func(dst, x []Line, gain, shift []float32, perFeature, epsilon float32)
	gelu      func(x []Line)
	// swish takes the coefficients of the power of two in its denominator.
	swish   func(x []Line, linear, cubic float32)
	softmax func(x []Line, shares *Line)

	hadamard func(x []Line)
	// measure takes the reciprocals of the squares of its limits.
	measure func(steps *Line, x []Line, perSingle, perNeighbours, perLength float32)
	// toQuads adds 128 to each byte, and then flips the given bits.
	toQuads func(dst [][Lanes]Quad, x []Line, evenSteps, oddSteps *Line, flip uint32)
	toPairs func(dst [][Lanes]Pair, low, high []Line, steps *Line)
}

// typedKernels are those that exist in both precisions.
type typedKernels[T Float] struct {
	dot  func(x, y []T) T
	axpy func(a T, x, y []T)
	// copyRows needs rows of at least one cache line.
	copyRows func(dst []T, dstStride int, src []T, srcStride, rows, cols int)
	// transpose turns a square whose side is one cache line.
	transpose func(dst []T, dstStride int, src []T, srcStride int)
	// narrow covers one cache line of a panel; wide, if there is one, all four.
	narrow, wide tileKernels[T]
}

// Float is the element type of the kernels that exist in both precisions.
type Float interface{ float32 | float64 }

var portable = kernels{
	name:           "portable",
	single:         portableTyped[float32](),
	double:         portableTyped[float64](),
	scale:          scalePortable,
	sum:            sumPortable,
	sqrt:           sqrtPortable,
	addExp:         addExpPortable,
	indexBelow:     indexBelowPortable,
	indexBelowEach: indexBelowEachPortable,
	least:          leastPortable,
	weightedRows:   weightedRowsPortable,
	rotate:         rotatePortable,
	reciprocals:    reciprocalsPortable,
	harmonic:       harmonicPortable,
	minima:         minimaPortable,
	remainders:     remaindersPortable,
	lbpRow:         lbpRowPortable,
	toRGB:          toRGBPortable,
	blendRows:      blendRowsPortable,

	networkKernels: networkKernels{
		floatProduct: floatProductPortable,
		pairProduct:  pairProductPortable,
		quadProduct:  signedQuads.multiplyPortable,
		layerNorm:    layerNormPortable,
		gelu:         geluPortable,
		swish:        swishPortable,
		softmax:      softmaxPortable,
		hadamard:     hadamardPortable,
		measure:      measurePortable,
		toQuads:      toQuadsPortable,
		toPairs:      toPairsPortable,
	},
}

func portableTyped[T Float]() typedKernels[T] {
	return typedKernels[T]{
		dot:       dotPortable[T],
		axpy:      axpyPortable[T],
		copyRows:  copyRowsPortable[T],
		transpose: transposePortable[T],
		narrow:    tileKernels[T]{rowsPortable[T], rowPortable[T]},
	}
}

var (
	available = append(vectorPaths(), portable) // fastest first
	active    = choose(os.Getenv("EGSH_SIMD"))
)

func choose(name string) kernels {
	for _, path := range available {
		if path.name == name {
			return path
		}
	}
	return available[0]
}

// Path names the instructions in use: avx512, avx2, neon or portable.
func Path() string { return active.name }

// EachPath calls do with each of this processor's paths in use in turn. It is
// for tests and benchmarks: nothing else may use the package meanwhile.
func EachPath(do func(name string)) {
	defer func(chosen kernels) { active = chosen }(active)
	for _, active = range available {
		do(active.name)
	}
}

func typed[T Float]() *typedKernels[T] {
	if single, ok := any(&active.single).(*typedKernels[T]); ok {
		return single
	}
	return any(&active.double).(*typedKernels[T])
}
