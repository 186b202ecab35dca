package vocab

import (
	"math"

	"egsh/engine/simd"
)

// AppendFisher appends the improved Fisher vector of the summed descriptors
// (Perronnin, Sánchez and Mensink, ECCV 2010): the gradient of their
// log-likelihood by each mean and, if asked, by each spread, under a signed
// square root and at unit length.
func (m *Mixture) AppendFisher(row []float32, sums *Sums, withSpreads bool) []float32 {
	start, dims := len(row), m.means.Cols
	for k, n := range sums.counts {
		moments, spreads, weight := sums.moments.Row(k), m.spreads.Row(k), 1/sqrt(m.priors[k])
		for d, mean := range m.means.Row(k) {
			row = append(row, signedRoot(weight*(moments[d]-n*mean)/spreads[d]))
		}
		if withSpreads {
			for d, mean := range m.means.Row(k) {
				scatter := moments[dims+d] - 2*mean*moments[d] + n*mean*mean
				row = append(row, signedRoot(weight/math.Sqrt2*(scatter/(spreads[d]*spreads[d])-n)))
			}
		}
	}
	Unit(row[start:])
	return row
}

// Unit scales x to unit length, unless it is zero.
func Unit(x []float32) {
	if squares := simd.Dot(x, x); squares > 0 {
		simd.Scale(1/sqrt(squares), x)
	}
}

func signedRoot(x float32) float32 {
	const sign = 1 << 31
	bits := math.Float32bits(x)
	return math.Float32frombits(math.Float32bits(sqrt(math.Float32frombits(bits&^sign))) | bits&sign)
}
