// Package gist computes the Gist of a scene (Oliva and Torralba, IJCV 2001):
// the mean response of Gabor filters in each block of a grid.
//
// The filters have round envelopes, so each is a filter across times a filter
// down, and each of those, sampled where it is needed, is a matrix.
package gist

import (
	"context"
	"math"
	"sync"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
)

const (
	side         = 128 // of the square that the photo is resized to
	scales       = 4
	orientations = 8
	grid         = 4

	// Width is the length of a Gist: by scale, then orientation, then block.
	Width = scales * orientations * grid * grid

	highestFrequency = 0.3  // cycles a pixel
	scaleRatio       = 1.85 // between the frequencies of successive scales
	envelope         = 0.57 // the Gaussian's σ, in wavelengths
)

// samples is how many places a response is taken at, each way, at each scale.
var samples = [scales]int{32, 32, 16, 16}

// surroundTaps give the neighbourhood against which brightness and contrast are judged.
var surroundTaps = plane.Gaussian(6, 14)

// waves[scale][i] is the one-dimensional filter whose frequency is the scale's
// times cos(i·π/8). It serves across for orientation i, and down for 4−i.
var waves = sync.OnceValue(func() (waves [scales][orientations/2 + 1]*linalg.Packed) {
	for scale := range waves {
		frequency := highestFrequency / math.Pow(scaleRatio, float64(scale))
		for i := range waves[scale] {
			m := wave(frequency*math.Cos(float64(i)*math.Pi/orientations), envelope/frequency, samples[scale])
			waves[scale][i] = linalg.PackT(context.Background(), m)
		}
	}
	return waves
})

// wave returns a row for the cosine filter at each place, then one for each sine.
// The image is mirrored at its edges.
func wave(frequency, sigma float64, places int) *linalg.Matrix {
	m, radius := linalg.NewMatrix(2*places, side), int(3*sigma)
	for place := range places {
		centre := (2*place + 1) * side / (2 * places)
		for i, tap := range plane.Gaussian(sigma, radius) {
			x := centre + i - radius
			x = min(max(x, -1-x), 2*side-1-x)
			sin, cos := math.Sincos(2 * math.Pi * frequency * float64(i-radius))
			m.Row(place)[x] += tap * float32(cos)
			m.Row(places + place)[x] += tap * float32(sin)
		}
	}
	return m
}

// Scratch is the memory that Describe reuses. The zero value is ready.
type Scratch struct {
	filter                   plane.Filter
	image, squares, surround linalg.Matrix
	across, turned, both     linalg.Matrix
}

// Describe fills row with the Gist of a photo, given its brightness from 0 to 1.
func (s *Scratch) Describe(row []float32, grey *linalg.Matrix) {
	s.prefilter(grey)
	clear(row)
	for scale, filters := range waves() {
		n := samples[scale]
		for i, across := range filters {
			plane.Reshape(&s.across, side, 2*n)
			across.MulTRange(&s.image, 0, 2*n, &s.across)
			plane.Transpose(&s.turned, &s.across)
			plane.Reshape(&s.both, 2*n, 2*n)
			filters[orientations/2-i].MulTRange(&s.turned, 0, 2*n, &s.both)

			blocks := row[scale*orientations*grid*grid:]
			addMagnitudes(blocks[i*grid*grid:], &s.both, 1)
			if i > 0 && i < orientations/2 { // The mirrored orientation has the same four parts.
				addMagnitudes(blocks[(orientations-i)*grid*grid:], &s.both, -1)
			}
		}
	}
}

// prefilter takes logarithms, removes slow changes of brightness, and evens out the contrast.
func (s *Scratch) prefilter(grey *linalg.Matrix) {
	s.filter.Resize(&s.image, grey, side, side)
	pixels := s.image.Data
	for i, x := range pixels {
		pixels[i] = logarithms[min(int(x*logSteps+0.5), logSteps)]
	}
	s.filter.Blur(&s.surround, &s.image, surroundTaps, 1)
	plane.Reshape(&s.squares, side, side)
	for i, mean := range s.surround.Data {
		pixels[i] -= mean
		s.squares.Data[i] = pixels[i] * pixels[i]
	}
	s.filter.Blur(&s.surround, &s.squares, surroundTaps, 1)
	for i, variance := range s.surround.Data {
		pixels[i] /= 0.2 + float32(math.Sqrt(float64(variance)))
	}
}

const logSteps = 16 * 255

// logarithms holds ln(1 + 255·x) at steps of x.
var logarithms = func() (table [logSteps + 1]float32) {
	for i := range table {
		table[i] = float32(math.Log1p(255 * float64(i) / logSteps))
	}
	return table
}()

// addMagnitudes averages a complex response over each block. The rows of parts
// are cosines then sines across, and its columns cosines then sines down.
func addMagnitudes(blocks []float32, parts *linalg.Matrix, sign float32) {
	n := parts.Rows / 2
	run := n / grid
	for x := range n {
		cos, sin := parts.Row(x), parts.Row(n+x)
		for block := range grid {
			var sum float32
			for y := block * run; y < (block+1)*run; y++ {
				re, im := cos[y]-sign*sin[n+y], sin[y]+sign*cos[n+y]
				sum += float32(math.Sqrt(float64(re*re + im*im)))
			}
			blocks[block*grid+x/run] += sum / float32(run*run)
		}
	}
}
