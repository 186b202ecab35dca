package gist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"egsh/engine/linalg"
)

func drawn(rows, cols int, grey func(x, y float64) float64) *linalg.Matrix {
	m := linalg.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(grey(float64(i%cols), float64(i/cols)))
	}
	return m
}

func frequencies(scale, orientation int) (fx, fy float64) {
	sin, cos := math.Sincos(float64(orientation) * math.Pi / 8)
	f := 0.3 / math.Pow(1.85, float64(scale))
	return f * cos, f * sin
}

// gabor is the magnitude of one two-dimensional filter at one pixel.
func gabor(image *linalg.Matrix, x, y int, fx, fy float64) float64 {
	mirror := func(i int) int { return min(max(i, -1-i), 2*side-1-i) }
	sigma := 0.57 / math.Hypot(fx, fy)
	var sum complex128
	var total float64
	for dy := -int(3 * sigma); dy <= int(3*sigma); dy++ {
		for dx := -int(3 * sigma); dx <= int(3*sigma); dx++ {
			weight := math.Exp(-float64(dx*dx+dy*dy) / (2 * sigma * sigma))
			sum += cmplx.Rect(
				weight*float64(image.At(mirror(y+dy), mirror(x+dx))),
				2*math.Pi*(fx*float64(dx)+fy*float64(dy)),
			)
			total += weight
		}
	}
	return cmplx.Abs(sum) / total
}

func TestResponsesMatchPlainGaborFilters(t *testing.T) {
	var s Scratch
	row, random := make([]float32, Width), rand.New(rand.NewPCG(1, 1))
	s.Describe(row, drawn(50, 70, func(_, _ float64) float64 { return random.Float64() }))
	for filter := range scales * orientations {
		scale, block := filter/orientations, filter*7%16
		fx, fy := frequencies(scale, filter%orientations)
		step := side / samples[scale]
		var want float64
		for y := step / 2; y < 32; y += step {
			for x := step / 2; x < 32; x += step {
				want += gabor(&s.image, block%4*32+x, block/4*32+y, fx, fy) * float64(step*step) / (32 * 32)
			}
		}
		if got := float64(row[filter*16+block]); math.Abs(got-want) > 1e-3*want {
			t.Errorf("filter %d in block %d gives %v, want %v", filter, block, got, want)
		}
	}
}

func TestAGratingExcitesItsOwnFilter(t *testing.T) {
	var s Scratch
	row := make([]float32, Width)
	for filter := range scales * orientations {
		fx, fy := frequencies(filter/orientations, filter%orientations)
		s.Describe(
			row,
			drawn(side, side, func(x, y float64) float64 { return 0.5 + 0.2*math.Sin(2*math.Pi*(fx*x+fy*y)) }),
		)
		if strongest := slices.Index(row, slices.Max(row)) / 16; strongest != filter {
			t.Errorf("the grating of filter %d excites filter %d most", filter, strongest)
		}
	}
}
