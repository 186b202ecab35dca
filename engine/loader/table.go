package loader

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

const (
	// Wider features are descriptors or embeddings.
	widestTable = 256
	// unrelatedScales is the ratio of two columns' means that no common unit explains.
	unrelatedScales = 100
)

// standardised returns a feature with each column at mean 0 and variance 1 over the training rows, if it is
// a table of measurements in different units. Left as it is, its largest column would decide every distance.
func standardised(ctx context.Context, f dataset.Feature, train []int, choice string) *linalg.Matrix {
	m := f.Values
	if choice == "false" || choice == auto && (m.Cols > widestTable || !isTable(m, train)) {
		return m
	}
	if choice == auto {
		work.Note(ctx, "%s has columns on unrelated scales, so each is standardised on the training split (standardise=false keeps them)", f.Name)
	}
	out := linalg.NewMatrix(m.Rows, m.Cols)
	work.For(ctx, m.Cols, func(col int) {
		// A column that is constant in training says nothing, and stays 0.
		if values := column(m, train, col); floats.Min(values) < floats.Max(values) {
			mean, deviation := stat.PopMeanStdDev(values, nil)
			for row := range m.Rows {
				out.Set(row, col, float32((float64(m.At(row, col))-mean)/deviation))
			}
		}
	})
	return out
}

func column(m *linalg.Matrix, rows []int, col int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = float64(m.At(row, col))
	}
	return values
}

// isTable compares the scales of the columns that are never negative and seldom 0, which leaves out
// embeddings and a histogram's rare bins. Shares, and rows with one total, are histograms whatever
// their scales. So are whole numbers, unless a column holds yes or no, as no common bin does.
func isTable(m *linalg.Matrix, train []int) bool {
	least, most, largest := math.Inf(1), 0.0, 0.0
	fractions, hasFlag := false, false
	totals := make([]float64, len(train))
	for col := range m.Cols {
		values := column(m, train, col)
		floats.Add(totals, values)
		lo, hi, mean := floats.Min(values), floats.Max(values), stat.Mean(values, nil)
		if lo < 0 || lo == hi {
			continue
		}
		if 2*floats.Count(func(x float64) bool { return x > 0 }, values) >= len(values) {
			least, most = min(least, mean), max(most, mean)
		}
		largest = max(largest, hi)
		hasFlag = hasFlag || hi == 1 && mean >= 0.2
		fractions = fractions || floats.Count(func(x float64) bool { return x != math.Trunc(x) }, values) > 0
	}
	oneTotal := floats.Min(totals) >= 0.99*floats.Max(totals)
	return most >= unrelatedScales*least && largest > 1 && !oneTotal && (fractions || hasFlag)
}
