package logistic

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// Outcomes writes, for one of the regressions, whether each example is positive (1) or not (0),
// and whether it counts (1) or not (0). Both slices come zeroed.
type Outcomes func(regression int, positive, counted []float32)

const (
	// probesTogether bounds the regressions that share each matrix product, and probeCells those times the examples.
	probesTogether, probeCells = 192, 1 << 24
	// A regression stops when a step is expected to gain less than tolerance, or after mostSteps.
	tolerance, mostSteps = 1e-5, 1000
	// certainty bounds a logit, and is that of an outcome which never varies.
	certainty = 30
)

// FitMany fits count regressions on the n×d inputs x, whose columns should be centred but for the last, which is all
// ones. Row k of the result minimises c·Σ Loss(w·xᵢ, yᵢ) + ½‖w‖², in which the last weight, the intercept, is not
// penalised: the objective of scikit-learn's LogisticRegression.
//
// The method is L-BFGS (Nocedal and Wright, Numerical Optimization, algorithm 7.4). The regressions step together,
// so a step costs two matrix products for them all. It also returns how many had not converged when they were stopped.
func FitMany(ctx context.Context, x *linalg.Matrix, count int, outcomes Outcomes, c float64) (*linalg.Matrix, int) {
	weights, unfinished := linalg.NewMatrix(count, x.Cols), 0
	p := &problem{x, float32(1 / c), make([]float32, x.Cols)}
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			p.squares[j] += value * value / float32(x.Rows)
		}
	}
	advance := work.Track(ctx, "logistic probe", count)
	for block := range slices.Chunk(dataset.Sequence(count), min(max(probeCells/x.Rows, 16), probesTogether)) {
		probes := make([]*probe, len(block))
		work.For(ctx, len(block), func(i int) { probes[i] = newProbe(p, weights.Row(block[i]), block[i], outcomes) })
		if ctx.Err() == nil {
			unfinished += p.solve(ctx, probes, advance)
		}
	}
	return weights, unfinished
}

// A problem is what the regressions share. Their objective is divided by c.
type problem struct {
	x       *linalg.Matrix
	penalty float32
	squares []float32 // each column's mean square
}

// solve steps the probes until each has converged, and returns how many have not.
func (p *problem) solve(ctx context.Context, probes []*probe, advance func(int)) int {
	byExample, byWeight := linalg.NewMatrix(len(probes), p.x.Rows), linalg.NewMatrix(len(probes), p.x.Cols)
	for step := 0; ctx.Err() == nil; step++ {
		before := len(probes)
		probes = slices.DeleteFunc(probes, func(r *probe) bool { return r.done })
		if advance(before - len(probes)); len(probes) == 0 || step == mostSteps {
			break
		}
		examples, weights := byExample.RowRange(0, len(probes)), byWeight.RowRange(0, len(probes))
		work.For(ctx, len(probes), func(i int) { copy(examples.Row(i), probes[i].residuals) })
		linalg.Gemm(ctx, false, false, 1, examples, p.x, 0, weights)
		work.For(ctx, len(probes), func(i int) { probes[i].aim(weights.Row(i)) })
		linalg.Gemm(ctx, false, true, 1, weights, p.x, 0, examples)
		work.For(ctx, len(probes), func(i int) { probes[i].step(weights.Row(i), examples.Row(i)) })
	}
	advance(len(probes))
	return len(probes)
}
