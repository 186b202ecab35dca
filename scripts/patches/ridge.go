package main

import (
	"context"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/metric"
	"egsh/engine/simd"
)

// ridge is λ, the same for every view of the photos.
const ridge = 0.3

// leftOutMAP scores each image by kernel ridge regression on all the others, in closed form:
// with G = K + λI and α = G⁻¹y, image i gets yᵢ − αᵢ/G⁻¹ᵢᵢ (Rifkin and Lippert, 2007).
func leftOutMAP(ctx context.Context, features *linalg.Matrix, d *dataset.Dataset) (float64, error) {
	x := unitHalves(features)
	g := linalg.MulT(ctx, x, x)
	for i, product := range g.Data {
		g.Data[i] = float32(math.Exp(float64(product-2) / 2)) // exp(−‖a−b‖²/4), and 4 is about the mean
	}
	y := linalg.NewMatrix(x.Rows, len(d.Words))
	for i, tags := range d.Tags {
		g.Set(i, i, g.At(i, i)+ridge)
		for _, word := range tags {
			y.Set(i, int(word), 1)
		}
	}
	if err := linalg.Cholesky(ctx, g); err != nil {
		return 0, err
	}
	alpha := y.Clone()
	linalg.SolveLower(ctx, g, alpha)
	linalg.SolveLowerT(ctx, g, alpha)
	for i, inverse := range linalg.InverseDiagonal(ctx, g) {
		simd.Axpy(float32(-1/inverse), alpha.Row(i), y.Row(i))
	}
	judged := &dataset.Dataset{Images: d.Images, Words: d.Words, Tags: d.Tags, Test: dataset.Sequence(x.Rows)}
	mAP, err := metric.Builtins.Find("mAP")
	if err != nil {
		return 0, err
	}
	outcome := metric.NewOutcome(judged, metric.Scored(d.Images, d.Words, y), metric.Choice{N: 5})
	return mAP.Compute(ctx, outcome.Count())
}

// unitHalves centres the features, and scales the class token and the mean patch token each to unit length.
func unitHalves(features *linalg.Matrix) *linalg.Matrix {
	x, mean := features.Clone(), make([]float32, features.Cols)
	for i := range x.Rows {
		simd.Axpy(1/float32(x.Rows), x.Row(i), mean)
	}
	for i := range x.Rows {
		simd.Axpy(-1, mean, x.Row(i))
		linalg.Normalise(x.Row(i)[:x.Cols/2])
		linalg.Normalise(x.Row(i)[x.Cols/2:])
	}
	return x
}
