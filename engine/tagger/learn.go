package tagger

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"egsh/engine/neighbour"
	"egsh/engine/work"
)

// learningImages bounds the left-out images that a tagger's few parameters are learned from.
const learningImages = 5000

type searchFunc = func(context.Context, neighbour.Queries) (neighbour.Lists, error)

// weighted makes a search use a distance whose parts are scaled, unless weights is nil.
func weighted(weights []float32, search searchFunc) searchFunc {
	if weights == nil {
		return search
	}
	return func(ctx context.Context, q neighbour.Queries) (neighbour.Lists, error) {
		q, err := q.Weighted(ctx, weights)
		if err != nil {
			return nil, err
		}
		return search(ctx, q)
	}
}

// An objective returns a loss at x, and writes its gradient.
type objective func(ctx context.Context, x, gradient []float64) float64

// meanOver returns the mean of a loss over n examples, summed in an order that
// the cores do not affect. each adds the loss and gradient of examples [from, to).
func meanOver(
	ctx context.Context, n int, gradient []float64, each func(from, to int, gradient []float64) float64,
) (mean float64) {
	const block = 64
	losses, gradients := make([]float64, (n+block-1)/block), make([][]float64, (n+block-1)/block)
	for i := range gradients {
		gradients[i] = make([]float64, len(gradient))
	}
	work.Blocks(ctx, n, block, func(from, to int) { losses[from/block] = each(from, to, gradients[from/block]) })
	clear(gradient)
	for i, loss := range losses {
		mean += loss / float64(n)
		floats.AddScaled(gradient, 1/float64(n), gradients[i])
	}
	return mean
}

// minimise improves x in place by L-BFGS, with at most so many evaluations.
func minimise(ctx context.Context, f objective, x []float64, evaluations int) {
	var at []float64
	gradient, loss, best := make([]float64, len(x)), 0.0, math.Inf(1)
	start := slices.Clone(x)
	evaluate := func(point []float64) float64 {
		if !slices.Equal(at, point) {
			at, loss = slices.Clone(point), f(ctx, point, gradient)
			if loss < best {
				best = loss
				copy(x, point)
			}
		}
		return loss
	}
	problem := optimize.Problem{
		Func:   evaluate,
		Grad:   func(out, point []float64) { evaluate(point); copy(out, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{
		FuncEvaluations: evaluations, Converger: &optimize.FunctionConverge{Relative: 1e-4, Iterations: 2},
	}
	// A line search that stalls on rounding is an error to gonum, and to us the end: x is the best point seen.
	_, _ = optimize.Minimize(problem, start, settings, &optimize.LBFGS{})
}

// exponentials returns e^x, bounded so that no line search overflows.
func exponentials(x []float64) []float32 {
	values := make([]float32, len(x))
	for i, value := range x {
		values[i] = float32(math.Exp(min(value, 30)))
	}
	return values
}
