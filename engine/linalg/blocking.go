package linalg

import (
	"sync"
	"unsafe"
)

// Block sizes, for 32–48 KiB of L1 cache and about 1 MiB of L2. Those marked
// "rounding" decide the order of sums, so they must not depend on the machine.
const (
	blockDepth   = 256     // terms of a product summed in registers (rounding)
	blockPanels  = 8       // panels of the right operand kept in L2: 512 KiB
	blockRows    = 1020    // rows of the left operand that share one packing of the right
	stripRows    = 48      // rows of a transposed left operand packed at once
	rowGramStrip = 48      // rows of a symmetric product that stop at the same column: whole tiles, and whole cache lines
	leastTask    = 1 << 21 // multiply-adds worth waking another core for

	triangleBlock = blockDepth // side of the diagonal blocks of factorisations and solves (rounding)
	triangleLeaf  = 32         // side of those handled by scalar code (rounding)

	histogramBins  = 128     // bins of a panel kept in L1: 32 KiB (rounding)
	leastSegment   = 64      // terms worth a call of a histogram kernel (rounding)
	histogramBlock = 64      // queries in one pass over a panel: its width, so both meet the diagonal together
	bandTerms      = 1 << 22 // compressed terms held at once: 32 MiB

	rotationBatch = 1 << 15 // plane rotations applied in one pass: 512 KiB
)

const cacheLine = 64

// aligned returns n zeros that start on a cache line, so that no vector load straddles two.
func aligned[T Float](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	data := make([]T, n+cacheLine/size)
	skip := int(-uintptr(unsafe.Pointer(&data[0]))%cacheLine) / size
	return data[skip : skip+n]
}

// scratch is reusable aligned memory, with no defined contents.
type scratch[T Float] struct{ data []T }

var scratchPools [2]sync.Pool

func scratchPool[T Float]() *sync.Pool { return &scratchPools[unsafe.Sizeof(T(0))/8] }

func borrow[T Float](n int) *scratch[T] {
	s, ok := scratchPool[T]().Get().(*scratch[T])
	if !ok || cap(s.data) < n {
		return &scratch[T]{aligned[T](n)}
	}
	s.data = s.data[:n]
	return s
}

func (s *scratch[T]) release() { scratchPool[T]().Put(s) }

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

func mustFit(shapesMatch bool) {
	if !shapesMatch {
		panic("linalg: mismatched shapes")
	}
}
