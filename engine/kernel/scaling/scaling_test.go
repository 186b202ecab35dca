package scaling

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

const rows, training = 200, 150

type cell = func(r *rand.Rand, row, col int) float64

func sourceOf(t *testing.T, cols int, value cell) (Source, *linalg.Matrix) {
	m, r := linalg.NewMatrix(rows, cols), rand.New(rand.NewPCG(1, 2))
	for i := range m.Data {
		m.Data[i] = float32(value(r, i/cols, i%cols))
	}
	given := []dataset.Feature{{Name: "f", Key: cache.MatrixKey(m), Values: m}}
	set, err := feature.Plan(nil, given, nil, &dataset.Dataset{Images: make([]dataset.Image, rows)})
	if err != nil {
		t.Fatal(err)
	}
	return Source{set, 0, dataset.Rows(dataset.Sequence(training))}, m
}

func scaled(t *testing.T, name string, s Source, m *linalg.Matrix) *linalg.Dense[float64] {
	scaler, err := s.Learn(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	out := linalg.NewMatrix(m.Rows, m.Cols)
	scaler.Apply(t.Context(), m, out)
	wide := linalg.Convert[float64](out)
	floats.Scale(scaler.Spread, wide.Data)
	return wide
}

func TestWhatIsATable(t *testing.T) {
	size := func(col int) float64 { return math.Pow(10, float64(col%4)) }
	for name, c := range map[string]struct {
		table bool
		cols  int
		value cell
	}{
		"one column":        {true, 1, func(r *rand.Rand, _, _ int) float64 { return r.Float64() }},
		"points in a plane": {true, 2, func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() }},
		"whole sizes":       {true, 3, func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(500)) }},
		"mixed units":       {true, 300, func(r *rand.Rand, _, col int) float64 { return r.Float64() * size(col) }},
		"areas and flags": {true, 40, func(r *rand.Rand, _, col int) float64 {
			return math.Round(r.Float64() * size(col))
		}},
		"one huge column": {
			true, 64, func(r *rand.Rand, _, col int) float64 { return r.NormFloat64() * size(3*(col/63)) },
		},
		"large and small": {
			true, 64, func(r *rand.Rand, row, _ int) float64 { return (1 + r.Float64()) * size(row%2) },
		},
		"counts": {false, 16, func(r *rand.Rand, _, col int) float64 {
			return math.Round(5 * r.Float64() * size(col))
		}},
		"shares": {false, 64, func(r *rand.Rand, _, col int) float64 { return r.Float64() / size(col) }},
		"rows of one total": {false, 16, func(_ *rand.Rand, row, col int) float64 {
			return size(col) * (0.5 + float64((row+col/4)%2))
		}},
		"a bag of words": {false, 16, func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(2)) }},
		"an embedding":   {false, 128, func(r *rand.Rand, _, _ int) float64 { return 0.3 * r.NormFloat64() }},
		"components": {false, 128, func(r *rand.Rand, _, col int) float64 {
			return r.NormFloat64() / math.Sqrt(float64(col+1))
		}},
		"rectified units": {false, 512, func(r *rand.Rand, _, col int) float64 {
			return max(0, r.NormFloat64()+float64(col%3))
		}},
	} {
		s, _ := sourceOf(t, c.cols, c.value)
		if got, err := s.IsTable(t.Context()); err != nil || got != c.table {
			t.Errorf("%s: a table is %v, %v", name, got, err)
		}
		s.Features.Views[0].Standardise = "true"
		if got, _ := s.IsTable(t.Context()); !got {
			t.Errorf("%s: standardise=true was not heeded", name)
		}
	}
}

func TestTestRowsHaveNoSayInAScale(t *testing.T) {
	for _, name := range []string{Unit, Centred, Standard, Rank, None} {
		with := func(testFactor float64) []float64 {
			s, m := sourceOf(t, 3, func(r *rand.Rand, row, col int) float64 {
				x := (1 + r.Float64()) * math.Pow(100, float64(col))
				if row >= training {
					x *= testFactor
				}
				return x
			})
			return scaled(t, name, s, m).Data
		}
		plain, wild := with(1), with(-1e30)
		if !slices.Equal(plain[:3*training], wild[:3*training]) || floats.HasNaN(wild) || floats.Norm(wild, 2) > 1e15 {
			t.Errorf("%s: the test rows changed the training rows, or overflowed", name)
		}
	}
}

func TestScalingsMatchTheirDefinitions(t *testing.T) {
	s, m := sourceOf(t, 4, func(r *rand.Rand, _, col int) float64 {
		return []float64{1e6 + r.NormFloat64(), math.Exp(5 * r.NormFloat64()), float64(r.IntN(2)), 7}[col]
	})
	raw := linalg.Transpose(linalg.Convert[float64](m))
	for name, formula := range map[string]func(x float64, column []float64) float64{
		None: func(x float64, column []float64) float64 { return x - stat.Mean(column, nil) },
		Standard: func(x float64, column []float64) float64 {
			return (x - stat.Mean(column, nil)) / max(stat.PopStdDev(column, nil), 1e-9)
		},
		Rank: func(x float64, column []float64) float64 {
			below := floats.Count(func(y float64) bool { return y < x }, column)
			above := floats.Count(func(y float64) bool { return y > x }, column)
			return float64(below-above) / 2 / training
		},
	} {
		got := scaled(t, name, s, m)
		for at, value := range got.Data {
			row, col := at/4, at%4
			if want := formula(raw.At(col, row),
				raw.Row(col)[:training]); math.Abs(value-want) > 0.04+1e-5*math.Abs(want) {
				t.Fatalf("%s: row %d, column %d is %v, want %v", name, row, col, value, want)
			}
		}
	}
	s.Features.Views[0].Parts = 2
	for row, got := 0, scaled(t, Centred, s, m); row < rows; row++ {
		if a, b := floats.Norm(got.Row(row)[:2], 2), floats.Norm(got.Row(row)[2:],
			2); math.Abs(a*a-0.5)+math.Abs(b*b-0.5) > 1e-5 {
			t.Fatalf("row %d has parts of lengths %v and %v", row, a, b)
		}
	}
}
