package projection

import (
	"context"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// wide is CCA with more columns than images: the dual regression on the linear
// kernel of the standardised columns, folded back into weights on the columns.
type wide struct{ *linear }

type standardised struct {
	rows        *linalg.Matrix
	mean, scale []float32
}

func (w wide) standardise(ctx context.Context) (standardised, dual, error) {
	rows, err := w.design(ctx, dataset.Rows(w.in.Data.Train))
	if err != nil {
		return standardised{}, dual{}, err
	}
	z := standardised{rows, columnMeans(ctx, rows), make([]float32, rows.Cols)}
	subtract(ctx, rows, z.mean)
	for i := range rows.Rows {
		for j, value := range rows.Row(i) {
			z.scale[j] += value * value
		}
	}
	for j, squares := range z.scale {
		if z.scale[j] = 0; squares >= 1e-30 {
			z.scale[j] = float32(math.Sqrt(float64(rows.Rows) / float64(squares)))
		}
	}
	for i := range rows.Rows {
		for j, scale := range z.scale {
			rows.Row(i)[j] *= scale
		}
	}
	fill := func(ctx context.Context, from int, out *linalg.Matrix) {
		linalg.Gemm(ctx, false, true, 1, rows.RowRange(from, from+out.Rows), rows.RowRange(0, out.Cols), 0, out)
	}
	// The kernel is summed in float32, and the ridge has to stand clear of its rounding.
	kappa := max(w.ridge*float64(rows.Rows-1), 1e-6*float64(rows.Cols)*math.Sqrt(float64(rows.Rows)))
	return z, dual{key: w.key, n: rows.Rows, kappa: kappa, gram: func(context.Context) (fillFunc, error) { return fill, nil }}, ctx.Err()
}

func (w wide) solve(ctx context.Context, text textSide, tags [][]int32) (solution, error) {
	z, d, err := w.standardise(ctx)
	if err != nil {
		return solution{}, err
	}
	s, err := d.solve(ctx, text, tags)
	if err != nil {
		return solution{}, err
	}
	s.weights, s.mean = linalg.TMul(ctx, z.rows, s.weights), z.mean
	for j, scale := range z.scale {
		simd.Scale(scale, s.weights.Row(j))
	}
	return s, ctx.Err()
}

func (w wide) slack(ctx context.Context, which []int) ([]float64, error) {
	_, d, err := w.standardise(ctx)
	if err != nil {
		return nil, err
	}
	return d.slack(ctx, which)
}
