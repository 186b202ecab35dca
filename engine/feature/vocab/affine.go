// Package vocab learns what local descriptors look like, as visual words or as
// a mixture of Gaussians, and codes the descriptors of a photo by it.
//
// Learning uses every core and gives the same bits on any number of them.
// Coding runs on the calling goroutine.
package vocab

import (
	"context"

	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// blockRows is how many descriptors are scored at once, so that the scores stay in cache.
const blockRows = 48

// Scratch is the memory that coding reuses. The zero value is ready.
type Scratch struct {
	points, scores linalg.Matrix
	members        []members
	near           []int32
	gaps, shares   []float32
}

// An affine map is x·Wᵀ + b. As a matrix, each row is a row of W and then its b.
type affine struct {
	weights *linalg.Packed
	bias    []float32
}

func newAffine(ctx context.Context, m *linalg.Matrix) affine {
	last := m.Cols - 1
	return affine{linalg.PackT(ctx, m.Slice(0, m.Rows, 0, last)), m.Slice(0, m.Rows, last, m.Cols).Clone().Data}
}

func (a affine) bytes() int64 { return a.weights.Bytes() + 4*int64(len(a.bias)) }

// apply maps each row of x into the first columns of dst.
func (a affine) apply(dst, x *linalg.Matrix) {
	out := linalg.Matrix{Rows: x.Rows, Cols: len(a.bias), Stride: dst.Stride, Data: dst.Data}
	a.weights.MulTRange(x, 0, out.Cols, &out)
	for i := range out.Rows {
		simd.Axpy(1, a.bias, out.Row(i))
	}
}

// each shows see the image of every row of x.
func (a affine) each(s *Scratch, x *linalg.Matrix, see func(i int, scores []float32)) {
	for top := 0; top < x.Rows; top += blockRows {
		block := linalg.Matrix{Rows: min(blockRows, x.Rows-top), Cols: x.Cols, Stride: x.Stride, Data: x.Data[top*x.Stride:]}
		plane.Reshape(&s.scores, block.Rows, simd.TileCols[float32](len(a.bias)))
		a.apply(&s.scores, &block)
		for i := range block.Rows {
			see(top+i, s.scores.Row(i)[:len(a.bias)])
		}
	}
}

// principalAxes returns the affine map that centres the sample and keeps its
// dims directions of greatest variance, and the sample so mapped.
func principalAxes(ctx context.Context, sample *linalg.Matrix, dims int) (axes, points *linalg.Matrix, err error) {
	mean, centred := make([]float32, sample.Cols), sample.Clone()
	for i := range sample.Rows {
		simd.Axpy(1/float32(sample.Rows), sample.Row(i), mean)
	}
	for i := range sample.Rows {
		simd.Axpy(-1, mean, centred.Row(i))
	}
	_, vectors, err := linalg.EigenSym(ctx, linalg.Convert[float64](linalg.Gram(ctx, centred)))
	if err != nil {
		return nil, nil, err
	}
	axes = linalg.NewMatrix(dims, sample.Cols+1)
	for d := range dims {
		axis := axes.Row(d)
		for j := range mean {
			axis[j] = float32(vectors.At(j, d))
		}
		axis[sample.Cols] = -simd.Dot(mean, axis)
	}
	return axes, linalg.MulT(ctx, centred, axes.Slice(0, dims, 0, sample.Cols)), ctx.Err()
}
