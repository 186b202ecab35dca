// Package logistic fits logistic regressions: one small one by Newton's method, or many on the same inputs at once.
package logistic

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

// Sigmoid returns 1/(1 + e^−z).
func Sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// Loss returns −log of the chance that a logit z gives to an outcome, and its derivative in z.
func Loss(z float64, present bool) (loss, slope float64) {
	e := math.Exp(-math.Abs(z))
	p := 1 / (1 + e)
	if z < 0 {
		p = e * p
	}
	if present {
		return max(-z, 0) + math.Log1p(e), p - 1
	}
	return max(z, 0) + math.Log1p(e), p
}

// Examples are rows of inputs, each with an outcome and a weight.
type Examples struct {
	Inputs   []float64 // row after row
	Outcomes []bool
	Weights  []float64
}

// Add appends one example.
func (e *Examples) Add(present bool, weight float64, inputs ...float64) {
	e.Inputs, e.Outcomes, e.Weights = append(e.Inputs, inputs...), append(e.Outcomes, present),
		append(e.Weights, weight)
}

// Fit returns the coefficients b that minimise Σ weight·Loss(b·inputs) + ½·ridge·‖b − prior‖².
func Fit(ctx context.Context, e Examples, prior []float64, ridge float64) []float64 {
	dims := len(prior)
	b, trial, step := append([]float64(nil), prior...), make([]float64, dims), mat.NewVecDense(dims, nil)
	loss, gradient, hessian := e.expand(ctx, b, prior, ridge)
	for range 50 {
		var factor mat.Cholesky
		if ctx.Err() != nil || !factor.Factorize(hessian) || factor.SolveVecTo(step, gradient) != nil ||
			mat.Dot(step, gradient) < 1e-7*(1+loss) {
			break
		}
		// Far from the optimum a whole step can overshoot.
		for size := 1.0; ; size /= 2 {
			if size < 1e-6 {
				return b
			}
			floats.AddScaledTo(trial, b, -size, step.RawVector().Data)
			if l, g, h := e.expand(ctx, trial, prior, ridge); l <= loss {
				loss, gradient, hessian = l, g, h
				copy(b, trial)
				break
			}
		}
	}
	return b
}

// exampleBlock is how many examples are summed on one core.
const exampleBlock = 4096

// expand returns the objective at b with its first and second derivatives.
func (e Examples) expand(ctx context.Context, b, prior []float64, ridge float64,
) (float64, *mat.VecDense, *mat.SymDense) {
	dims := len(b)
	// Each block has a row of sums: the loss, the gradient, and the Hessian's upper triangle.
	sums := linalg.New[float64](1+len(e.Outcomes)/exampleBlock, 1+dims+dims*dims)
	work.Blocks(ctx, len(e.Outcomes), exampleBlock, func(from, to int) {
		row := sums.Row(from / exampleBlock)
		for i := from; i < to; i++ {
			row[0] += e.addTerm(i, b, row[1:1+dims], row[1+dims:])
		}
	})
	total := sums.Row(0)
	for block := 1; block < sums.Rows; block++ {
		floats.Add(total, sums.Row(block))
	}
	gradient, hessian := total[1:1+dims], total[1+dims:]
	for j := range b {
		gap := b[j] - prior[j]
		total[0] += ridge * gap * gap / 2
		gradient[j] += ridge * gap
		hessian[j*dims+j] += ridge
	}
	return total[0], mat.NewVecDense(dims, gradient), mat.NewSymDense(dims, hessian)
}

// addTerm adds one example's derivatives, and returns its loss.
func (e Examples) addTerm(i int, b, gradient, hessian []float64) float64 {
	dims, weight := len(b), e.Weights[i]
	inputs := e.Inputs[i*dims : (i+1)*dims]
	loss, slope := Loss(floats.Dot(b, inputs), e.Outcomes[i])
	curve := weight * math.Abs(slope) * (1 - math.Abs(slope))
	for j, x := range inputs {
		if x == 0 {
			continue
		}
		gradient[j] += weight * slope * x
		row := hessian[j*dims+j:][:dims-j]
		for k, y := range inputs[j:] {
			row[k] += curve * x * y
		}
	}
	return weight * loss
}
