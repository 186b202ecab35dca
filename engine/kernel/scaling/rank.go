package scaling

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

const (
	// mostKnots is how many quantiles describe a column, and rankedFrom how many rows they come from.
	mostKnots  = 129
	rankedFrom = 4000
)

// quantiles returns, for each column of m, a row of evenly spaced order statistics from its least to its greatest.
func quantiles(ctx context.Context, m *linalg.Matrix) *linalg.Matrix {
	columns := linalg.Transpose(m.Pick(dataset.Subset(m.Rows, rankedFrom)))
	knots := linalg.NewMatrix(m.Cols, max(min(columns.Cols, mostKnots), 2))
	work.For(ctx, m.Cols, func(j int) {
		column := columns.Row(j)
		slices.Sort(column)
		for k := range knots.Cols {
			knots.Set(j, k, column[k*(len(column)-1)/(knots.Cols-1)])
		}
	})
	return knots
}

// rankRow replaces each value by its place among its column's knots, from 0 to 1.
func rankRow(knots *linalg.Matrix, row []float32) {
	for j, value := range row {
		row[j] = place(knots.Row(j), value) / float32(knots.Cols-1)
	}
}

// place interpolates between ascending knots. A value that several of them equal is in the middle of those.
func place(knots []float32, value float32) float32 {
	value = min(max(value, knots[0]), knots[len(knots)-1])
	first, found := slices.BinarySearch(knots, value)
	if !found {
		return float32(first) - (knots[first]-value)/(knots[first]-knots[first-1])
	}
	end, _ := slices.BinarySearch(knots, math.Nextafter32(value, float32(math.Inf(1))))
	return float32(first+end-1) / 2
}
