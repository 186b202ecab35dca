package projection

import (
	"context"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/projection/regression"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// wide is CCA with more columns than images: the dual regression on the linear
// kernel of the standardised columns, folded back into weights on the columns.
type wide struct {
	*regression.Dual
	rows        *linalg.Matrix // standardised
	mean, scale []float32
}

func newWide(ctx context.Context, l *linear) (wide, error) {
	rows, err := l.Design(ctx, dataset.Rows(l.in.Data.Train))
	if err != nil {
		return wide{}, err
	}
	means, deviations := scaling.Moments(ctx, rows)
	w := wide{rows: rows, mean: linalg.Convert[float32](linalg.Vector(means)).Data, scale: make([]float32, rows.Cols)}
	for j, deviation := range deviations {
		if deviation > 1e-16 {
			w.scale[j] = float32(1 / deviation)
		}
	}
	work.For(ctx, rows.Rows, func(i int) {
		row := rows.Row(i)
		for j, scale := range w.scale {
			row[j] = (row[j] - w.mean[j]) * scale
		}
	})
	fill := func(ctx context.Context, from int, out *linalg.Matrix) {
		linalg.Gemm(ctx, false, true, 1, rows.RowRange(from, from+out.Rows), rows.RowRange(0, out.Cols), 0, out)
	}
	w.Dual = &regression.Dual{
		Key: l.key, N: rows.Rows, Rows: l.Design,
		// The kernel is summed in float32, and the ridge has to stand clear of its rounding.
		Ridge: max(l.ridge*float64(rows.Rows-1), 1e-6*float64(rows.Cols)*math.Sqrt(float64(rows.Rows))),
		Gram:  func(context.Context) (regression.Fill, error) { return fill, nil },
	}
	return w, ctx.Err()
}

// Solve implements regression.Regression.
func (w wide) Solve(ctx context.Context, t regression.Targets) (regression.Solution, error) {
	s, err := w.Dual.Solve(ctx, t)
	if err != nil {
		return s, err
	}
	s.Weights, s.Mean = linalg.TMul(ctx, w.rows, s.Weights), w.mean
	for j, scale := range w.scale {
		simd.Scale(scale, s.Weights.Row(j))
	}
	return s, ctx.Err()
}
