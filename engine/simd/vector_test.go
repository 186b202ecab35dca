package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// onEachPath runs a test on every path, the portable one included, with the same random numbers.
func onEachPath(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	EachPath(func(name string) {
		t.Run(name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	})
}

func normals[T Float](random *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(random.NormFloat64())
	}
	return values
}

func near[T Float](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestChoose(t *testing.T) {
	for name, want := range map[string]string{"portable": "portable", "": available[0].name, "mmx": available[0].name} {
		if got := choose(name).name; got != want {
			t.Errorf("choose(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestReductions(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := range 150 {
			x, y := normals[float32](random, n+16)[:n], normals[float32](random, n+16)
			wideX, wideY := make([]float64, n), make([]float64, n)
			var dot, sum float64
			for i := range x {
				wideX[i], wideY[i] = float64(x[i]), float64(y[i])
				dot, sum = dot+wideX[i]*wideY[i], sum+wideX[i]
			}
			near(t, "Dot", Dot(x, y), dot, 2e-5)
			near(t, "double Dot", Dot(wideX, wideY), dot, 1e-13)
			near(t, "Sum", Sum(x), sum, 1e-13)
		}
	})
}

func TestElementwise(t *testing.T) {
	kernels := map[string]struct {
		run  func(dst, x []float32)
		want func(dst, x float64) float64
	}{
		"Axpy":  {func(dst, x []float32) { Axpy(3, x, dst) }, func(dst, x float64) float64 { return dst + 3*x }},
		"Scale": {func(dst, _ []float32) { Scale(3, dst) }, func(dst, _ float64) float64 { return 3 * dst }},
		"Sqrt":  {Sqrt, func(_, x float64) float64 { return math.Sqrt(x) }},
		"AddExp": {func(dst, x []float32) { AddExp(dst, x, -2, 3) },
			func(dst, x float64) float64 { return dst + 3*math.Exp(-2*x) }},
		"Remainders": {func(dst, x []float32) { Remainders(dst, dst, x, 1, 2) },
			func(dst, x float64) float64 { return max(0, float64(float32(1+dst))-2*x) }},
		"Reciprocals": {func(dst, _ []float32) { Reciprocals(dst, 3) },
			func(dst, _ float64) float64 { return 3 / dst }},
	}
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		before, x := make([]float32, 150), make([]float32, 150)
		for i := range x {
			before[i], x[i] = random.Float32(), random.Float32()
		}
		for name, kernel := range kernels {
			all := slices.Clone(before)
			kernel.run(all, x)
			for n := range all {
				want := kernel.want(float64(before[n]), float64(x[n]))
				near(t, name, all[n], want, 3e-7*want)
				part := slices.Clone(before)
				kernel.run(part[:n], x[:n])
				if !slices.Equal(part[:n], all[:n]) || !slices.Equal(part[n:], before[n:]) {
					t.Fatalf("%s: a tail at length %d differs from the body, or overruns", name, n)
				}
			}
		}
	})
}

func TestAddExpOverItsRange(t *testing.T) {
	x := []float32{-infinity, -3e38, -1e4, -87.01}
	vanishing := len(x)
	for value := float32(-87); value < 88; value += 0.013 {
		x = append(x, value)
	}
	onEachPath(t, func(t *testing.T, _ *rand.Rand) {
		got := make([]float32, len(x))
		AddExp(got, x, 1, 1)
		for i := range x {
			want := math.Exp(float64(x[i]))
			if i < vanishing {
				want = 0
			}
			near(t, "exp", got[i], want, 2e-7*want)
		}
		AddExp(got, []float32{float32(math.NaN()), 1e9}, 1, 1)
		if !math.IsNaN(float64(got[0])) || got[1] != infinity {
			t.Errorf("exp of NaN and 1e9 = %v", got[:2])
		}
	})
}

func TestSearches(t *testing.T) {
	value := rapid.SampledFrom([]float32{-infinity, -1, 0, 1, 2, 3, infinity, float32(math.NaN())})
	onEachPath(t, func(t *testing.T, _ *rand.Rand) {
		rapid.Check(t, func(t *rapid.T) {
			x := slices.Repeat([]float32{4}, rapid.IntRange(0, 150).Draw(t, "lead"))
			x = append(x, rapid.SliceOf(value).Draw(t, "rest")...)
			limit := value.Draw(t, "limit")
			below, least, lowest := len(x), 0, infinity
			for i, v := range x {
				if v < limit {
					below = min(below, i)
				}
				if v < lowest {
					least, lowest = i, v
				}
			}
			if IndexBelow(x, limit) != below || ArgMin(x) != least {
				t.Fatalf("got %d and %d, want %d and %d", IndexBelow(x, limit), ArgMin(x), below, least)
			}
		})
	})
}

func TestIndexBelowEach(t *testing.T) {
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		for n := range 150 {
			x := normals[float32](random, n+1)
			limits, first := slices.Clone(x), random.IntN(n+1)
			limits[first]++
			limits[n]++ // past the end
			if got := IndexBelowEach(x[:n], limits); got != first {
				t.Fatalf("got %d of %d, want %d", got, n, first)
			}
		}
	})
}

func TestWeightedRows(t *testing.T) {
	const stride = 301
	onEachPath(t, func(t *testing.T, random *rand.Rand) {
		base, weights := normals[float32](random, 9*stride), normals[float32](random, 5)
		for n := range stride {
			rows, got := []int32{8, 0, 3, 3, 5}[:random.IntN(6)], normals[float32](random, stride)
			want := slices.Clone(got)
			for i, row := range rows {
				Axpy(weights[i], base[row*stride:][:n], want)
			}
			if WeightedRows(got[:n], base, stride, rows, weights); !slices.Equal(got, want) {
				t.Fatalf("%d rows of length %d differ from repeated Axpy", len(rows), n)
			}
		}
	})
}

func TestShortSlicesPanic(t *testing.T) {
	short, long := make([]float32, 8), make([]float32, 9)
	for name, call := range map[string]func(){
		"Dot":          func() { Dot(long, short) },
		"WeightedRows": func() { WeightedRows(short, long, 8, []int32{1}, short) },
		"Tile":         func() { Tile(1, 8, 1, 1, long, 1, 1, long, long, 1, false) },
		"AddMinima":    func() { AddMinima(new([PanelWidth]float32), long, make([]Term, TermGroup)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
