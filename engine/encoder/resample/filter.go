// Package resample resizes photos as Pillow does, and gives the weights of
// PyTorch's interpolation. A network expects the filters that it was trained with.
package resample

import "math"

// A Filter is an interpolation kernel, and the distance beyond which it is zero.
type Filter struct {
	support float64
	at      func(distance float64) float64
}

// Pillow's filters.
var (
	Bilinear = Filter{1, func(d float64) float64 { return max(0, 1-d) }}
	Bicubic  = Filter{2, func(d float64) float64 { return cubic(-0.5, d) }}
)

// cubic is the kernel of Keys, "Cubic convolution interpolation for digital image processing" (1981).
func cubic(a, d float64) float64 {
	switch {
	case d < 1:
		return ((a+2)*d-(a+3))*d*d + 1
	case d < 2:
		return (((d-5)*d+8)*d - 4) * a
	}
	return 0
}

// Taps are the weights of the consecutive inputs, from First, that make one output.
type Taps struct {
	First   int
	Weights []float64
}

// Antialiased returns the taps of output i, when from samples become to. The
// filter widens to cover what it shrinks, and is cut off at the edges.
func (f Filter) Antialiased(from, to, i int) Taps {
	step := float64(from) / float64(to)
	centre, width := (float64(i)+0.5)*step, max(1, step)
	first, end := max(0, int(centre-f.support*width+0.5)), min(from, int(centre+f.support*width+0.5))
	weights, sum := make([]float64, end-first), 0.0
	for j := range weights {
		weights[j] = f.at(math.Abs(float64(first+j)-centre+0.5) / width)
		sum += weights[j]
	}
	for j := range weights {
		weights[j] /= sum
	}
	return Taps{first, weights}
}

// TorchBicubic returns the taps of output i in PyTorch's bicubic interpolation
// without antialiasing or aligned corners. It repeats the samples at the edges.
func TorchBicubic(from, to, i int) Taps {
	centre := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
	left := int(math.Floor(centre)) - 1
	inside := func(j int) int { return min(max(j, 0), from-1) }
	taps := Taps{inside(left), make([]float64, inside(left+3)-inside(left)+1)}
	for j := left; j <= left+3; j++ {
		taps.Weights[inside(j)-taps.First] += cubic(-0.75, math.Abs(float64(j)-centre))
	}
	return taps
}
