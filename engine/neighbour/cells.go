package neighbour

import (
	"context"
	"math"
	"math/rand/v2"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

const (
	// samplePerCell and cellRounds bound the k-means that places the cells. Finer ones would save less than they cost.
	samplePerCell = 32
	cellRounds    = 6
)

// cells are the Voronoi cells of some centres.
type cells struct{ centres *linalg.Packed }

// pick returns the listed points.
func (p Points) pick(which []int) Points {
	return Points{len(which), p.Dims, func(i int, point []float32) { p.Fill(which[i], point) }}
}

// spread returns count of the numbers below n, one drawn from each of equal runs.
func spread(n, count int, seed uint64) []int {
	random, chosen := rand.New(rand.NewPCG(seed, 1)), make([]int, min(n, count))
	for i := range chosen {
		from, to := i*n/len(chosen), (i+1)*n/len(chosen)
		chosen[i] = from + random.IntN(to-from)
	}
	return chosen
}

// learnCells places about 2√n centres by Lloyd's algorithm on a sample of the points.
func learnCells(ctx context.Context, points Points) cells {
	count := int(2 * math.Sqrt(float64(points.Count)))
	sample := points.pick(spread(points.Count, count*samplePerCell, 1)).Matrix(ctx)
	centres := sample.Pick(spread(sample.Rows, count, 2)).Clone()
	packed := func() cells { return cells{linalg.PackT(ctx, extend(PointsOf(centres), 0, count, false))} }
	homes := make([]int, sample.Rows)
	for range cellRounds {
		packed().each(ctx, PointsOf(sample), func(i int, distances []float32) { homes[i] = simd.ArgMin(distances) })
		sizes := make([]float32, count)
		for i, home := range homes {
			if sizes[home]++; sizes[home] == 1 {
				clear(centres.Row(home)) // A cell with no member keeps its centre.
			}
			simd.Axpy(1, sample.Row(i), centres.Row(home))
		}
		for cell, size := range sizes {
			simd.Scale(1/max(size, 1), centres.Row(cell))
		}
	}
	return packed()
}

// each shows visit, in parallel, the distances from each point to every centre.
func (c cells) each(ctx context.Context, points Points, visit func(i int, distances []float32)) {
	work.Blocks(ctx, points.Count, queryBlock, func(from, to int) {
		distances := linalg.NewMatrix(to-from, c.centres.Rows)
		c.centres.MulTRange(extend(points, from, to, true), 0, c.centres.Rows, distances)
		for i := range distances.Rows {
			visit(from+i, distances.Row(i))
		}
	})
}

// nearly returns the nearest cell, and then every other whose centre is at most ratio times as distant.
func nearly(distances []float32, ratio float32) []int32 {
	home := simd.ArgMin(distances)
	found, limit := []int32{int32(home)}, ratio*max(distances[home], 0)
	for cell := 0; ; cell++ {
		if cell += simd.IndexBelow(distances[cell:], limit); cell == len(distances) {
			return found
		}
		if cell != home {
			found = append(found, int32(cell))
		}
	}
}
