package logistic

import (
	"math"
	"math/rand/v2"
	"testing"

	"egsh/engine/linalg"
)

func TestLossAndItsSlope(t *testing.T) {
	for _, z := range []float64{-800, -3, 0, 0.5, 800} {
		for _, present := range []bool{false, true} {
			loss, slope := Loss(z, present)
			above, _ := Loss(z+1e-6, present)
			chance := Sigmoid(z)
			if !present {
				chance = Sigmoid(-z)
			}
			if math.Abs(math.Exp(-loss)-chance) > 1e-12 || !(math.Abs((above-loss)/1e-6-slope) < 1e-5) {
				t.Errorf("at %v, %v: loss %v and slope %v", z, present, loss, slope)
			}
		}
	}
}

func TestFitFindsTheOddsOfEachGroup(t *testing.T) {
	var e Examples
	e.Add(true, 30, 1, 0)
	e.Add(false, 10, 1, 0)
	e.Add(true, 1, 0, 1)
	e.Add(false, 99, 0, 1)
	b := Fit(t.Context(), e, []float64{-1, 1}, 1e-9)
	if math.Abs(b[0]-math.Log(3)) > 1e-2 || math.Abs(b[1]+math.Log(99)) > 1e-2 {
		t.Errorf("got %v", b)
	}
	if held := Fit(t.Context(), e, []float64{-8, 8}, 1e9); math.Abs(held[0]+8)+math.Abs(held[1]-8) > 1e-3 {
		t.Errorf("a strong prior gave way to %v", held)
	}
}

// At the optimum, by the objective written naively, no weight has any slope.
func TestFitManyReachesTheOptimum(t *testing.T) {
	const n, d, count = 300, 12, 5
	random, x, y := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(n, d+1), linalg.NewMatrix(count, n)
	for i := range n {
		shared := random.NormFloat64()
		for j := range d {
			x.Set(i, j, float32((random.NormFloat64()+shared)*math.Pow(0.6, float64(j))))
		}
		x.Set(i, d, 1)
		// The second outcome is separable, the fourth is rare, and the last never happens.
		for k, happens := range [count]bool{random.Float64() < 0.5, x.At(i, 0) > 1,
			x.At(i, 3) > float32(shared), i == 7} {
			if happens {
				y.Set(k, i, 1)
			}
		}
	}
	counts := func(k, i int) bool { return k != 2 || i%3 > 0 }
	for _, c := range []float64{0.01, 1, 1000} {
		weights, unfinished := FitMany(t.Context(), x, count, func(k int, positive, counted []float32) {
			for i := range n {
				if counts(k, i) {
					positive[i], counted[i] = y.At(k, i), 1
				}
			}
		}, c)
		logits := linalg.MulT(t.Context(), weights, x)
		for k := range count {
			for j, weight := range weights.Row(k) {
				slope := float64(weight) / c
				if j == d {
					slope = 0
				}
				for i := range n {
					if counts(k, i) {
						slope += (Sigmoid(float64(logits.At(k, i))) - float64(y.At(k, i))) * float64(x.At(i, j))
					}
				}
				if !(math.Abs(slope) < 0.05) || unfinished > 0 {
					t.Errorf("c=%v: weight %d of regression %d has slope %v, and %d are unfinished", c, j, k,
						slope, unfinished)
				}
			}
		}
	}
}

func BenchmarkFitMany(b *testing.B) {
	const n, d, count = 4500, 768, 64
	random, x := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(n, d+1)
	for i := range n {
		for j := range d {
			x.Set(i, j, float32(random.NormFloat64()/math.Sqrt(7*float64(j+1))))
		}
		x.Set(i, d, 1)
	}
	for b.Loop() {
		FitMany(b.Context(), x, count, func(k int, positive, counted []float32) {
			for i := range n {
				if counted[i] = 1; x.At(i, k)+x.At(i, k+1) > 0.2 {
					positive[i] = 1
				}
			}
		}, 10)
	}
}
