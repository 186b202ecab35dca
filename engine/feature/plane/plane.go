// Package plane filters images that are held as matrices, a row for each row of
// pixels. Every filter is a weighted sum of rows, which runs on vector code, and
// repeats the edge pixels beyond the edges.
package plane

import (
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// Sized returns a slice of n unspecified values, in the memory of s if it fits.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Reshape gives m a new shape and unspecified values, reusing its memory.
func Reshape(m *linalg.Matrix, rows, cols int) {
	*m = linalg.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: Sized(m.Data, rows*cols)}
}

// Gaussian returns the 2·radius+1 taps of a Gaussian, which sum to 1.
func Gaussian(sigma float64, radius int) []float32 {
	taps := make([]float32, 2*radius+1)
	var sum float32
	for i := range taps {
		x := float64(i-radius) / sigma
		taps[i] = float32(math.Exp(-x * x / 2))
		sum += taps[i]
	}
	simd.Scale(1/sum, taps)
	return taps
}

// A Filter is the memory that filtering reuses. The zero value is ready.
type Filter struct {
	rows         []int32
	line         []float32
	tall, turned linalg.Matrix
}

// Blur convolves src with an odd number of taps, down and across. A pixel is
// depth consecutive values, each filtered on its own.
func (f *Filter) Blur(dst, src *linalg.Matrix, taps []float32, depth int) {
	Reshape(dst, src.Rows, src.Cols)
	for y := range src.Rows {
		f.BlurRow(dst.Row(y), src, y, taps, depth)
	}
}

// BlurRow computes only row y of Blur.
func (f *Filter) BlurRow(dst []float32, src *linalg.Matrix, y int, taps []float32, depth int) {
	radius := len(taps) / 2
	margin := radius * depth
	f.line = Sized(f.line, src.Cols+2*margin)
	inner := f.line[margin : margin+src.Cols]
	f.mix(inner, src.Data, src.Stride, src.Rows, y-radius, taps)
	for at := 0; at < margin; at += depth {
		copy(f.line[at:], inner[:depth])
		copy(f.line[margin+src.Cols+at:], inner[src.Cols-depth:])
	}
	f.mix(dst, f.line, depth, len(taps), 0, taps)
}

// mix sets dst to a weighted sum of the count rows of data, from row first on.
func (f *Filter) mix(dst, data []float32, stride, count, first int, weights []float32) {
	f.rows = Sized(f.rows, len(weights))
	for i := range f.rows {
		f.rows[i] = int32(min(max(first+i, 0), count-1))
	}
	clear(dst)
	simd.WeightedRows(dst, data, stride, f.rows, weights)
}

// Resize resamples src to a new shape with a triangle filter as wide as the larger pixels.
func (f *Filter) Resize(dst, src *linalg.Matrix, rows, cols int) {
	f.resizeRows(&f.tall, src, rows)
	Transpose(&f.turned, &f.tall)
	f.resizeRows(&f.tall, &f.turned, cols)
	Transpose(dst, &f.tall)
}

func (f *Filter) resizeRows(dst, src *linalg.Matrix, rows int) {
	Reshape(dst, rows, src.Cols)
	ratio := float64(src.Rows) / float64(rows)
	radius := max(ratio, 1)
	for y := range rows {
		centre := (float64(y)+0.5)*ratio - 0.5
		top, sum := int(math.Floor(centre-radius))+1, float32(0)
		f.line = f.line[:0]
		for at := float64(top); at < centre+radius; at++ {
			weight := float32(radius - math.Abs(at-centre))
			f.line, sum = append(f.line, weight), sum+weight
		}
		for i := range f.line {
			f.line[i] /= sum
		}
		f.mix(dst.Row(y), src.Data, src.Stride, src.Rows, top, f.line)
	}
}

// Transpose makes dst the transpose of src.
func Transpose(dst, src *linalg.Matrix) {
	Reshape(dst, src.Cols, src.Rows)
	simd.Transpose(dst.Data, dst.Stride, src.Data, src.Stride, src.Rows, src.Cols)
}
