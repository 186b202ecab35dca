// Package isomap lays points out so that distances follow the paths between
// near neighbours (Tenenbaum, de Silva and Langford, Science, 2000).
package isomap

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// MaxPoints bounds an embedding, whose cost grows with the cube of its size.
const MaxPoints = 600

// Embed returns two coordinates for each point, given the symmetric matrix of distances between them.
// Each point is linked to its k nearest, and groups that this leaves apart by the shortest links that join them.
func Embed(ctx context.Context, distances *linalg.Dense[float64], k int) (*linalg.Dense[float64], error) {
	n := distances.Rows
	if n < 3 || n > MaxPoints {
		return nil, errors.New("ISOMAP takes from 3 to 600 points")
	}
	paths := nearLinks(distances, k)
	for via := 0; via < n && ctx.Err() == nil; via++ { // Floyd and Warshall's shortest paths
		work.Blocks(ctx, n, 128, func(from, to int) {
			for i := from; i < to; i++ {
				row := paths.Row(i)
				for j, onward := range paths.Row(via) {
					if length := row[via] + onward; length < row[j] {
						row[j] = length
					}
				}
			}
		})
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return scale(ctx, paths)
}

// nearLinks returns the length of each link, and infinity where there is none.
func nearLinks(distances *linalg.Dense[float64], k int) *linalg.Dense[float64] {
	n := distances.Rows
	links := linalg.Wrap(n, n, slices.Repeat([]float64{math.Inf(1)}, n*n))
	group := dataset.Sequence(n)
	link := func(i, j int) {
		links.Row(i)[j], links.Row(j)[i] = distances.At(i, j), distances.At(i, j)
		for m, old := 0, group[j]; m < n; m++ {
			if group[m] == old {
				group[m] = group[i]
			}
		}
	}
	for i := range n {
		others := slices.Delete(dataset.Sequence(n), i, i+1)
		slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(distances.At(i, a), distances.At(i, b)) })
		for _, j := range others[:min(k, n-1)] {
			link(i, j)
		}
		links.Row(i)[i] = 0
	}
	for {
		from, to := -1, -1
		for i := range n {
			for j := range i {
				if group[i] != group[j] && (from < 0 || distances.At(i, j) < distances.At(from, to)) {
					from, to = i, j
				}
			}
		}
		if from < 0 {
			return links
		}
		link(from, to)
	}
}

// scale is classical scaling: the top eigenvectors of −½ J D² J, where J centres. It overwrites lengths.
func scale(ctx context.Context, lengths *linalg.Dense[float64]) (*linalg.Dense[float64], error) {
	n := lengths.Rows
	means, grand := make([]float64, n), 0.0
	for i := range n {
		for _, length := range lengths.Row(i) {
			means[i] += length * length / float64(n)
		}
		grand += means[i] / float64(n)
	}
	for i := range n {
		for j, length := range lengths.Row(i) {
			lengths.Row(i)[j] = (means[i] + means[j] - grand - length*length) / 2
		}
	}
	values, vectors, err := linalg.EigenSym(ctx, lengths)
	if err != nil {
		return nil, err
	}
	places := linalg.New[float64](n, 2)
	for i := range n {
		for j := range 2 {
			places.Row(i)[j] = vectors.At(i, j) * math.Sqrt(max(values[j], 0))
		}
	}
	return places, nil
}
