package linalg

import (
	"math"
	"math/rand/v2"
	"testing"
)

// counts returns raw histograms; row 1 is all zeros.
func counts(seed uint64, rows, cols int, density float64) *Matrix {
	random, m := rand.New(rand.NewPCG(seed, 2)), NewMatrix(rows, cols)
	for i := range m.Data {
		if i/cols != 1 && random.Float64() < density {
			m.Data[i] = float32(math.Floor(math.Exp(8 * random.Float64())))
		}
	}
	return m
}

func distancesByDefinition(queries, rows *Matrix, measure Measure) *Dense[float64] {
	normalised := func(m *Matrix) *Dense[float64] {
		out := Convert[float64](m)
		for i := range out.Rows {
			total := 0.0
			for _, value := range out.Row(i) {
				total += value
			}
			scale(1/max(total, 1), out.Row(i))
		}
		return out
	}
	xs, ys, out := normalised(queries), normalised(rows), New[float64](queries.Rows, rows.Rows)
	for at := range out.Data {
		other := ys.Row(at % out.Cols)
		for bin, x := range xs.Row(at / out.Cols) {
			if y := other[bin]; measure == Intersection {
				out.Data[at] += math.Abs(x - y)
			} else if x+y > 0 {
				out.Data[at] += (x - y) * (x - y) / (x + y)
			}
		}
	}
	return out
}

func TestHistogramDistances(t *testing.T) {
	for _, shape := range []struct {
		cols    int
		density float64
	}{{0, 1}, {1, 0.5}, {100, 0.9}, {701, 0.3}, {5184, 0.03}, {5184, 0.9}} {
		rows := counts(1, 70, shape.cols, shape.density)
		queries := Stack(rows.RowRange(0, 3), counts(2, 4, shape.cols, shape.density))
		for _, measure := range []Measure{ChiSquared, Intersection} {
			want := distancesByDefinition(queries, rows, measure)
			onEachPath(t, func(t *testing.T) {
				got := HistogramDistances(t.Context(), queries, rows, measure)
				packed := PackHistograms(t.Context(), rows, measure)
				assertNear(t, "HistogramDistances", got, want, 1.5e-6)
				assertNear(t, "Distances", packed.Distances(t.Context(), queries), got, 0)
				assertNear(t, "one query", packed.Distances(t.Context(), queries.RowRange(5, 6)), got.RowRange(5, 6), 0)
			})
		}
	}
}

func TestHistogramPairs(t *testing.T) {
	const severalBands = bandTerms/1000 + 1
	for _, rows := range []*Matrix{counts(1, 1, 9, 1), counts(1, 200, 30, 0.5), counts(1, 1100, severalBands, 1)} {
		pairs, done := NewSymmetric(rows.Rows), 0
		HistogramPairs(t.Context(), rows, ChiSquared, pairs, func(rows int) { done += rows })
		if done != rows.Rows {
			t.Errorf("progress adds up to %d of %d", done, rows.Rows)
		}
		picked := []int{0, rows.Rows / 3, rows.Rows * 9 / 10, rows.Rows - 1}
		want := HistogramDistances(t.Context(), rows.Pick(picked), rows, ChiSquared)
		for at, i := range picked {
			assertNear(t, "row", Vector(pairs.Row(i)), want.Slice(at, at+1, 0, i+1), 0)
		}
	}
}

func TestSymmetric(t *testing.T) {
	const n = 150
	s, random := NewSymmetric(n), rand.New(rand.NewPCG(1, 2))
	element := func(i, j int) float32 { return float32(max(i, j)*n + min(i, j)) }
	var cols []int
	for i := range n {
		for j := range s.Row(i) {
			s.Row(i)[j] = element(i, j)
		}
		if i%3 != 1 {
			cols = append(cols, i)
		}
	}
	if want := int64(4 * (64*64 + 64*128 + 22*192)); s.Bytes() != want {
		t.Errorf("Bytes = %d, want %d", s.Bytes(), want)
	}
	rows, got := random.Perm(n), noise[float32](1, n, len(cols))
	s.Gather(t.Context(), rows, cols, got)
	for i, row := range rows {
		for j, col := range cols {
			if want := element(row, col); got.At(i, j) != want || s.At(row, col) != want {
				t.Fatalf("(%d, %d): Gather %v, At %v, want %v", row, col, got.At(i, j), s.At(row, col), want)
			}
		}
	}
}
