package simd

import "math"

// RotationWidth is the number of features that are rotated together before they are rounded to 8 bits.
const RotationWidth = 64

// MaxQuantised is the most features whose 8-bit products are sure to fit 32 bits.
const MaxQuantised = 1 << 14

// A quadForm is how a path lays out 8-bit products. A row of weights is signed in each.
type quadForm int

const (
	// signedQuads has signed tokens, and a row of weights begins with a cell of zero.
	signedQuads quadForm = iota
	// unsignedQuads has 128 added to tokens, and a row begins with the sum that undoes that.
	unsignedQuads
	// groupedQuads is unsignedQuads for processors that sum in 16 bits, and widen once
	// for each group. Widening takes a factor for nothing, so each group has a scale of its
	// own. Two groups share 8 quads, which their two sums to undo and their two factors follow.
	groupedQuads
)

// A group is 16 features. Quad j of two groups holds features 2j and 2j+1 of each.
const (
	groupLines = 16
	groupQuads = 2 * groupLines / 4
	signBits   = 0x80808080
)

// limits bound the size of a number, of the sum of two neighbours, and the length of a group, before rounding.
type limits struct{ single, neighbours, length float32 }

// Rounding lengthens a group by at most 2, so by Cauchy and Schwarz a group of
// tokens times one of weights is at most 217·150, which fits 16 bits. So does
// 255 times the sum of two neighbouring weights, which would otherwise saturate.
var (
	tokenLimits   = limits{127, infinity, 215}
	groupedLimits = limits{127, 127, 148}
	weightLimits  = limits{127, infinity, infinity}
)

// FastQuads reports whether products of quads are faster than those of floats.
func FastQuads() bool { return active.fastQuads }

// FastPairs reports whether products of pairs are at least as fast as those of floats.
func FastPairs() bool { return active.fastPairs }

// Quantise rounds each token of x to 8 bits, as a multiple of its step, and leaves x changed.
// The number of lines is a multiple of RotationWidth, and dst has a quarter as many.
//
// Features are first mixed by a Hadamard matrix, as QuantiseWeights mixes weights.
// That keeps their products, but spreads out the few large ones that would set the
// step (Ashkboos et al., "QuaRot: Outlier-Free 4-Bit Inference in Rotated LLMs", 2024).
func Quantise(dst [][Lanes]Quad, steps *Line, x []Line) {
	hadamard(x)
	measure(steps, x, tokenLimits)
	var flip uint32
	if active.quadForm == signedQuads {
		flip = signBits
	}
	active.toQuads(dst[:len(x)/4], x, steps, steps, flip)
}

// QuantisePairs rounds each token of x to 16 bits, as a multiple of its step, so
// that the product of two fits 32 bits. The number of lines is a multiple of 16.
func QuantisePairs(dst [][Lanes]Pair, steps *Line, x []Line) {
	length := float32(math.Sqrt(math.MaxInt32*groupLines/float64(len(x)))) - 3
	measure(steps, x, limits{math.MaxInt16, infinity, length})
	ToPairs(dst, x, steps)
}

// PairSteps sets steps to the least that keep each lane of x within 16 bits. The number of lines is a multiple of 16.
func PairSteps(steps *Line, x []Line) { measure(steps, x, limits{math.MaxInt16, infinity, infinity}) }

// ToPairs rounds x/steps, which must fit 16 bits, and pairs each line of its first half with one of its second.
func ToPairs(dst [][Lanes]Pair, x []Line, steps *Line) {
	half := len(x) / 2
	active.toPairs(dst[:half], x[:half], x[half:], steps)
}

func hadamard(x []Line) {
	if len(x)%RotationWidth != 0 {
		panic("simd: a rotation needs whole runs of features")
	}
	active.hadamard(x)
}

// measure sets steps to the least that keep x/steps within limits.
func measure(steps *Line, x []Line, l limits) {
	if len(x)%groupLines != 0 {
		panic("simd: measuring needs whole groups of features")
	}
	active.measure(steps, x, 1/(l.single*l.single), 1/(l.neighbours*l.neighbours), 1/(l.length*l.length))
}

// leastSquaredStep keeps a token of zeros from dividing by zero.
const leastSquaredStep = 1e-30

func hadamardPortable(x []Line) {
	for apart := 1; apart < RotationWidth; apart *= 2 {
		for i := range x {
			if i&apart == 0 {
				a, b := &x[i], &x[i+apart]
				for l := range a {
					a[l], b[l] = a[l]+b[l], a[l]-b[l]
				}
			}
		}
	}
}

func measurePortable(steps *Line, x []Line, perSingle, perNeighbours, perLength float32) {
	for l := range steps {
		square := float32(leastSquaredStep)
		for group := 0; group < len(x); group += groupLines {
			var length float32
			for i := group; i < group+groupLines; i += 2 {
				a, b := x[i][l], x[i+1][l]
				square, length = max(square, max(a*a, b*b)*perSingle, (a+b)*(a+b)*perNeighbours), length+a*a+b*b
			}
			square = max(square, length*perLength)
		}
		steps[l] = float32(math.Sqrt(float64(square)))
	}
}

func roundedPortable(x, step float32) uint32 {
	return uint32(int32(math.RoundToEven(float64(x) * float64(1/step))))
}

func toQuadsPortable(dst [][Lanes]Quad, x []Line, evenSteps, oddSteps *Line, flip uint32) {
	for i := range dst {
		even := x[i/groupQuads*2*groupLines+i%groupQuads*2:]
		odd := even[groupLines:]
		for l := range Lanes {
			quad := roundedPortable(even[0][l], evenSteps[l])&0xff | roundedPortable(even[1][l], evenSteps[l])&0xff<<8 |
				roundedPortable(odd[0][l], oddSteps[l])&0xff<<16 | roundedPortable(odd[1][l], oddSteps[l])<<24
			dst[i][l] = Quad(quad ^ signBits ^ flip)
		}
	}
}

func toPairsPortable(dst [][Lanes]Pair, low, high []Line, steps *Line) {
	for i := range dst {
		for l, step := range steps {
			dst[i][l] = Pair(roundedPortable(low[i][l], step)&0xffff | roundedPortable(high[i][l], step)<<16)
		}
	}
}
