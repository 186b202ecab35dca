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
	samplePerCell = 12
	cellRounds    = 2
	// A point is in its few nearest regions, and within each of those in its few nearest cells.
	regionOverlap = 4
	cellOverlap   = 2
	// cellDepths is the mean size of a cell, in lengths of a list.
	cellDepths = 10
)

// pick returns the listed points.
func pick[T int | int32](p Points, which []T) Points {
	return Points{len(which), p.Dims, func(i int, point []float32) { p.Fill(int(which[i]), point) }, p.held}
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

// joinCells parts the points into overlapping regions, and those into overlapping cells, and joins each cell.
func (d *draft) joinCells(ctx context.Context, seed uint64) {
	regions := partition(ctx, d.points, int(math.Sqrt(float64(d.points.Count))/2), regionOverlap, seed)
	advance := work.Track(ctx, "cells", len(regions))
	work.For(ctx, len(regions), func(r int) {
		defer advance(1)
		region := regions[r]
		count := len(region) * cellOverlap / (cellDepths * d.depth)
		for _, cell := range partition(work.Quietly(ctx), pick(d.points, region), count, cellOverlap, seed) {
			for at, place := range cell {
				cell[at] = region[place]
			}
			d.join(ctx, cell)
		}
	})
}

// partition returns the points of about count cells, each point being in those of its overlap nearest centres.
func partition(ctx context.Context, points Points, count, overlap int, seed uint64) [][]int32 {
	var homes []int32
	if count > overlap {
		homes = nearestCentres(ctx, learnCentres(work.Quietly(ctx), points, count, seed), points, overlap)
	} else {
		homes, count, overlap = make([]int32, points.Count), 1, 1
	}
	cells := make([][]int32, count)
	for at, cell := range homes {
		cells[cell] = append(cells[cell], int32(at/overlap))
	}
	return cells
}

// learnCentres runs Lloyd's algorithm on a sample of the points.
func learnCentres(ctx context.Context, points Points, count int, seed uint64) *linalg.Matrix {
	sample := pick(points, spread(points.Count, count*samplePerCell, seed)).Matrix(ctx)
	centres := sample.Pick(spread(sample.Rows, count, seed)).Clone()
	for range cellRounds {
		sizes := make([]float32, count)
		for i, home := range nearestCentres(ctx, centres, PointsOf(sample), 1) {
			if sizes[home]++; sizes[home] == 1 {
				clear(centres.Row(int(home))) // A cell with no member keeps its centre.
			}
			simd.Axpy(1, sample.Row(i), centres.Row(int(home)))
		}
		for cell, size := range sizes {
			simd.Scale(1/max(size, 1), centres.Row(cell))
		}
	}
	return centres
}

// nearestCentres returns the numbers of the few nearest centres of each point in turn.
func nearestCentres(ctx context.Context, centres *linalg.Matrix, points Points, few int) []int32 {
	packed := linalg.PackT(ctx, extend(PointsOf(centres), 0, centres.Rows, false))
	nearest, advance := make([]int32, few*points.Count), work.Track(ctx, "regions", points.Count)
	work.Blocks(ctx, points.Count, queryBlock, func(from, to int) {
		bench := workbenches.Get().(*workbench)
		defer workbenches.Put(bench)
		queries, distances := reuse(&bench.points, to-from, packed.Cols), reuse(&bench.products, to-from, centres.Rows)
		extendInto(queries, points, from, true)
		packed.MulTRange(queries, 0, centres.Rows, distances)
		for at := few * from; at < few*to; at++ {
			row := distances.Row(at/few - from)
			centre := simd.ArgMin(row)
			nearest[at], row[centre] = int32(centre), far
		}
		advance(to - from)
	})
	return nearest
}
