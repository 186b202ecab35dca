package vocab

import (
	"math"

	"egsh/engine/simd"
)

// AppendFisher appends the improved Fisher vector of the summed descriptors
// (Perronnin, Sánchez and Mensink, ECCV 2010): the gradient of their
// log-likelihood by each mean and each spread, under a signed
// square root and at unit length. Before that last step each component's part is
// divided by the root of its length, so that no one kind of patch dominates.
func (m *Mixture) AppendFisher(row []float32, sums *Sums) []float32 {
	start := len(row)
	for k, prior := range m.priors {
		first, second, n := sums.of(k)
		from, means, spreads, weight := len(row), m.means.Row(k), m.spreads.Row(k), 1/sqrt(prior)
		for d, mean := range means {
			row = append(row, signedRoot(weight*(first[d]-n*mean)/spreads[d]))
		}
		for d, mean := range means {
			scatter := second[d] - 2*mean*first[d] + n*mean*mean
			row = append(row, signedRoot(weight/math.Sqrt2*(scatter/(spreads[d]*spreads[d])-n)))
		}
		part := row[from:]
		simd.Scale(1/sqrt(sqrt(1+simd.Dot(part, part))), part)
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
