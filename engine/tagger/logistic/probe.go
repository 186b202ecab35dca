package logistic

import (
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// A probe is one regression on its way.
type probe struct {
	*problem
	weights           []float32
	positive, counted []float32
	logits, residuals []float32 // of each example; a residual is its chance less its outcome
	scratch           []float32
	curvature         float32 // Σ chance·(1 − chance)
	gradient, move    []float32
	slope             float64 // of the objective along the direction
	history           []secant
	done              bool
}

// A secant is a step, and the change in the gradient that it made.
type secant struct {
	move, change []float32
	product      float32
}

const historyLength = 10

func newProbe(p *problem, weights []float32, regression int, outcomes Outcomes) *probe {
	room := linalg.NewMatrix(5, p.x.Rows)
	r := &probe{
		problem: p, weights: weights,
		positive: room.Row(0), counted: room.Row(1), logits: room.Row(2), residuals: room.Row(3), scratch: room.Row(4),
	}
	outcomes(regression, r.positive, r.counted)
	positives := simd.Sum(r.positive)
	negatives := simd.Sum(r.counted) - positives
	intercept := float32(-certainty)
	if r.done = positives == 0 || negatives == 0; positives > 0 {
		intercept = float32(min(math.Log(positives/negatives), certainty))
	}
	weights[len(weights)-1] = intercept
	for i := range r.logits {
		r.logits[i] = intercept
	}
	r.evaluate(0, r.logits)
	return r
}

// evaluate sets the residuals to those at logits + t·along, and returns the loss's first two derivatives in t.
func (r *probe) evaluate(t float32, along []float32) (slope, curvature float64) {
	n := len(r.logits)
	chances, z, positive, counted, along := r.residuals[:n], r.scratch[:n], r.positive[:n], r.counted[:n], along[:n]
	for i, logit := range r.logits {
		chances[i] = 1
		if z[i] = logit + t*along[i]; z[i] < -certainty {
			z[i] = -certainty
		}
	}
	simd.AddExp(chances, z, -1, 1)
	simd.Reciprocals(chances, 1)
	for i, chance := range chances {
		z[i] = counted[i] * chance * (1 - chance)
		chances[i] = counted[i] * (chance - positive[i])
	}
	r.curvature = float32(simd.Sum(z))
	for i, u := range along {
		z[i] *= u
	}
	return float64(simd.Dot(chances, along)), float64(simd.Dot(z, along))
}

// aim turns the loss's gradient into the direction of the next step.
func (r *probe) aim(direction []float32) {
	last := len(direction) - 1
	simd.Axpy(r.penalty, r.weights[:last], direction[:last])
	gradient := slices.Clone(direction)
	if r.move != nil {
		change := r.gradient
		simd.Scale(-1, change)
		simd.Axpy(1, gradient, change)
		if product := simd.Dot(r.move, change); product > 0 {
			r.history = append(r.history[max(0, len(r.history)-historyLength+1):], secant{r.move, change, product})
		}
	}
	var amounts [historyLength]float32
	for k, s := range slices.Backward(r.history) {
		amounts[k] = simd.Dot(s.move, direction) / s.product
		simd.Axpy(-amounts[k], s.change, direction)
	}
	// The Hessian's diagonal, were every example's curvature the same, stands for what the history does not cover.
	for j, square := range r.squares[:last] {
		direction[j] /= r.curvature*square + r.penalty
	}
	direction[last] /= r.curvature + 1e-6
	for k, s := range r.history {
		simd.Axpy(amounts[k]-simd.Dot(s.change, direction)/s.product, s.move, direction)
	}
	simd.Scale(-1, direction)
	r.gradient, r.slope = gradient, float64(simd.Dot(gradient, direction))
}

// step moves to near the least point along a direction, which changes the logits by along.
func (r *probe) step(direction, along []float32) {
	if r.done = !(r.slope < -tolerance); r.done {
		return
	}
	last := len(direction) - 1
	pull := float64(r.penalty * simd.Dot(r.weights[:last], direction[:last]))
	stiffness := float64(r.penalty * simd.Dot(direction[:last], direction[:last]))
	// Newton's method on the slope, which rises with t, kept between the points known to be short and long.
	t, short, long := 1.0, 0.0, math.Inf(1)
	for tries := 1; ; tries++ {
		slope, curvature := r.evaluate(float32(t), along)
		slope, curvature = slope+pull+t*stiffness, curvature+stiffness
		if r.done = tries == 30; r.done || math.Abs(slope) <= 0.3*-r.slope {
			break
		}
		if slope < 0 {
			short = t
		} else {
			long = t
		}
		if next := t - slope/curvature; next > short && next < min(long, 4*t) {
			t = next
		} else {
			t = min((short+long)/2, 4*t)
		}
	}
	r.move = slices.Clone(direction)
	simd.Scale(float32(t), r.move)
	simd.Axpy(1, r.move, r.weights)
	simd.Axpy(float32(t), along, r.logits)
}
