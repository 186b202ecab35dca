package simd

import "golang.org/x/sys/cpu"

// Every arm64 processor has NEON. Kernels with no NEON form stay portable.
func vectorPaths() []kernels {
	neon := portable
	neon.name = "neon"
	neon.single.narrow = tileKernels[float32]{narrow6xF32NEON, narrow1xF32NEON}
	neon.double.narrow = tileKernels[float64]{narrow6xF64NEON, narrow1xF64NEON}
	neon.harmonic, neon.minima, neon.lbpRow = harmonicNEON, minimaNEON, lbpRowNEON
	neon.layerNorm, neon.gelu, neon.swish, neon.softmax = layerNormNEON, geluNEON, swishNEON, softmaxNEON
	neon.hadamard, neon.measure, neon.toQuads, neon.toPairs = hadamardNEON, measureNEON, toQuadsNEON, toPairsNEON
	neon.floatProduct = tiled(floatRowsNEON, floatRowNEON) // NEON multiplies pairs no faster
	if cpu.ARM64.HasASIMDDP {
		neon.quadProduct, neon.fastQuads = tiled(quadRowsNEON, quadRowNEON), true
	}
	return []kernels{neon}
}

//go:noescape
func narrow6xF32NEON(depth int, alpha float32, a *float32, aRow, aCol int, panel, c *float32, cRow int, overwrite bool)

//go:noescape
func narrow1xF32NEON(depth int, alpha float32, a *float32, aRow, aCol int, panel, c *float32, cRow int, overwrite bool)

//go:noescape
func narrow6xF64NEON(depth int, alpha float64, a *float64, aRow, aCol int, panel, c *float64, cRow int, overwrite bool)

//go:noescape
func narrow1xF64NEON(depth int, alpha float64, a *float64, aRow, aCol int, panel, c *float64, cRow int, overwrite bool)

//go:noescape
func harmonicNEON(totals *[PanelWidth]float32, panel []float32, terms []Term)

//go:noescape
func minimaNEON(totals *[PanelWidth]float32, panel []float32, terms []Term)

//go:noescape
func lbpRowNEON(codes []uint16, centre, ring []uint8, down, across int)
