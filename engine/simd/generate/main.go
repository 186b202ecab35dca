// Command generate writes the amd64 kernels of package simd. Each kernel is
// described once, and emitted for both AVX2 and AVX-512. Those that are
// written for a machine are emitted for NEON too.
//
// It is a module of its own, so that building egsh does not need avo.
package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

const (
	lineBytes  = 64
	panelBytes = 4 * lineBytes
	tileRows   = 6
)

func main() {
	Package(".")
	for _, p := range []precision{single, double} {
		copyRows(p)
		transpose(p)
		for _, rows := range []int{tileRows, 1} {
			avx512.tile(p, "wide", rows, panelBytes)
			avx512.tile(p, "narrow", rows, lineBytes)
			avx2.tile(p, "narrow", rows, lineBytes)
		}
	}
	blendRows()
	for _, s := range []isa{avx512, avx2} {
		for _, p := range []precision{single, double} {
			s.dot(p)
			s.axpy(p)
		}
		s.scale()
		s.sum()
		s.sqrt()
		s.addExp()
		s.indexBelow()
		s.indexBelowEach()
		s.least()
		s.weightedRows()
		s.rotate()
		s.reciprocals()
		s.harmonic()
		s.minima()
		s.remainders()
		s.lbpRow()
		s.toRGB()
		s.product("float", floatTerms{})
		s.product("pair", pairTerms{})
		s.product("quad", quadTerms{})
		networkKernels(x86{s})
	}
	neonFiles := flag.String("neon", "", "the path of the NEON files, without an extension")
	Generate()
	arm := &neon{}
	networkKernels(arm)
	arm.save(*neonFiles)
}

// These stand in for simd's own types in signatures.
type (
	Term struct {
		Bin   uint32
		Value float32
	}
	Rotation struct{ Cos, Sin float64 }
	Line     = [16]float32
	Pair     uint32
	Quad     uint32

	productArgs struct {
		rows, depth, blocks int
		w                   *float32
		wStride             int
		x                   *float32
		xStride             int
		out                 *float32
		outStride           int
		gain, bias, scales  *float32
		add                 bool
	}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func begin(name, signature string) {
	Function(name)
	Attributes(NOSPLIT)
	Pragma("noescape")
	SignatureExpr(signature)
}

func end() {
	VZEROUPPER()
	RET()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }
func start(name string) Mem            { return Mem{Base: Load(Param(name).Base(), GP64())} }

// sum returns a new register that holds base + scale·index.
func sum(base, index reg.Register, scale uint8) reg.Register {
	r := GP64()
	LEAQ(Mem{Base: base, Index: index, Scale: scale}, r)
	return r
}

func clone(from reg.Register) reg.Register {
	r := GP64()
	MOVQ(from, r)
	return r
}

// countDown emits: for ; n >= step; n -= step { body }.
func countDown(label string, n reg.Register, step int, body func()) {
	CMPQ(n, U32(step))
	JL(LabelRef(label + "Done"))
	Label(label)
	body()
	SUBQ(U32(step), n)
	CMPQ(n, U32(step))
	JGE(LabelRef(label))
	Label(label + "Done")
}
