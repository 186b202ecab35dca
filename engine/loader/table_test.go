package loader

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

func featureOf(cols int, value func(r *rand.Rand, row, col int) float64) dataset.Feature {
	m, r := linalg.NewMatrix(200, cols), rand.New(rand.NewPCG(1, 2))
	for i := range m.Data {
		m.Data[i] = float32(value(r, i/cols, i%cols))
	}
	return dataset.Feature{Name: "f", Values: m}
}

func TestOnlyTablesAreStandardised(t *testing.T) {
	scale := func(col int) float64 { return math.Pow(10, float64(col%4)) }
	for name, c := range map[string]struct {
		table bool
		value func(r *rand.Rand, row, col int) float64
	}{
		"measurements":      {true, func(r *rand.Rand, _, col int) float64 { return r.Float64() * scale(col) }},
		"areas and flags":   {true, func(r *rand.Rand, _, col int) float64 { return math.Round(r.Float64() * scale(col)) }},
		"counts":            {false, func(r *rand.Rand, _, col int) float64 { return math.Round(5 * r.Float64() * scale(col)) }},
		"shares":            {false, func(r *rand.Rand, _, col int) float64 { return r.Float64() / scale(col) }},
		"rows of one total": {false, func(_ *rand.Rand, row, col int) float64 { return scale(col) * (0.5 + float64((row+col/4)%2)) }},
		"a 0/1 bag":         {false, func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(2)) }},
		"components":        {false, func(r *rand.Rand, _, col int) float64 { return r.NormFloat64() * scale(col) }},
		"rectified units":   {false, func(r *rand.Rand, _, col int) float64 { return max(0, r.NormFloat64()+2-float64(col)/3) }},
	} {
		f := featureOf(16, c.value)
		if got := standardised(t.Context(), f, dataset.Sequence(150), auto) != f.Values; got != c.table {
			t.Errorf("%s: standardised is %v", name, got)
		}
	}
}

func TestTestRowsHaveNoSayInTheScale(t *testing.T) {
	train := dataset.Sequence(150)
	scaled := func(testFactor float64) *linalg.Matrix {
		return standardised(t.Context(), featureOf(3, func(r *rand.Rand, row, col int) float64 {
			x := (1 + r.Float64()) * math.Pow(100, float64(col))
			if row >= len(train) {
				x *= testFactor
			}
			return x
		}), train, auto)
	}
	a, b := scaled(1), scaled(-50)
	if !slices.Equal(a.Pick(train).Data, b.Pick(train).Data) {
		t.Error("the test rows changed the training rows")
	}
	if mean, deviation := stat.PopMeanStdDev(column(a, train, 2), nil); math.Abs(mean) > 1e-5 || math.Abs(deviation-1) > 1e-5 {
		t.Errorf("mean %g, deviation %g", mean, deviation)
	}
}
