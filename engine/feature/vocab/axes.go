// Package vocab learns what local descriptors look like, as visual words or as
// a mixture of Gaussians, and codes the descriptors of a photo by it.
//
// Learning uses every core and gives the same bits on any number of them.
// Coding runs on the calling goroutine. Points end in a 1, so that a distance
// or a log-likelihood, constant included, is a plain matrix product.
package vocab

import (
	"context"
	"sync"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

const (
	blockRows = 48             // points scored at once, so that the scores stay in cache
	taskRows  = 40 * blockRows // points that one core takes at a time while learning
)

// Scratch is the memory that coding reuses. The zero value is ready.
type Scratch struct {
	points, scores linalg.Matrix
	posteriors     posteriors
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// padded shapes m with rows that start on whole vectors.
func padded(m *linalg.Matrix, rows, cols int) {
	plane.Reshape(m, rows, simd.TileCols[float32](cols))
	m.Cols = cols
}

// project makes points a matrix of the given width, whose rows start with
// the descriptors' coordinates on the axes and end with a 1.
func project(points *linalg.Matrix, width int, axes *linalg.Packed, descriptors *linalg.Matrix) {
	padded(points, descriptors.Rows, width)
	start := *points
	start.Cols = axes.Rows
	axes.MulTRange(descriptors, 0, axes.Rows, &start)
	for i := range points.Rows {
		points.Set(i, width-1, 1)
	}
}

// score returns the products of weights with a block of points, from row top on.
func (s *Scratch) score(weights *linalg.Packed, points *linalg.Matrix, top int) *linalg.Matrix {
	block := *points
	block.Rows, block.Data = min(blockRows, points.Rows-top), points.Data[top*points.Stride:]
	padded(&s.scores, block.Rows, weights.Rows)
	weights.MulTRange(&block, 0, weights.Rows, &s.scores)
	return &s.scores
}

// principalAxes returns, in rows, the sample's dims directions of greatest
// variance, and their mean variance.
func principalAxes(
	ctx context.Context, sample *linalg.Matrix, dims int,
) (axes *linalg.Matrix, variance float32, err error) {
	mean, centred := make([]float32, sample.Cols), sample.Clone()
	for i := range sample.Rows {
		simd.Axpy(1/float32(sample.Rows), sample.Row(i), mean)
	}
	for i := range sample.Rows {
		simd.Axpy(-1, mean, centred.Row(i))
	}
	values, vectors, err := linalg.EigenSym(ctx, linalg.Convert[float64](linalg.Gram(ctx, centred)))
	if err != nil {
		return nil, 0, err
	}
	for _, value := range values[:dims] {
		variance += float32(value) / float32(dims*sample.Rows)
	}
	return linalg.Convert[float32](linalg.Transpose(vectors).RowRange(0, dims)), variance, nil
}
