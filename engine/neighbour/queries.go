// Package neighbour finds the training images nearest to a batch of queries.
//
// Distances pass by in tiles and are never held whole, so memory grows with
// the number of images and not with its square.
package neighbour

import (
	"context"
	"math"

	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A Source gives the distances from some queries to the references, the
// images that lend their tags. A distance is half a squared Euclidean one:
// 1 − cosine between unit vectors, and 1 − K under a kernel.
type Source interface {
	Shape() (queries, references int)
	// Scan shows visit the distances of queries [from, to), in tiles of
	// consecutive references that start at left. visit may write to a tile.
	Scan(ctx context.Context, from, to int, visit func(left int, tile *linalg.Matrix))
	// Parts counts the terms that a distance is the sum of: features, or groups of directions.
	Parts() int
	// Weighted scales each term.
	Weighted(ctx context.Context, weights []float32) (Source, error)
}

// Queries are images placed among the references.
type Queries struct {
	Key    cache.Key
	Source Source
	// Excluded, unless nil, has the references that cannot be each query's neighbours: itself and its copies.
	Excluded [][]int
}

// Len counts the queries.
func (q Queries) Len() int {
	n, _ := q.Source.Shape()
	return n
}

// Weighted returns the queries under a distance whose parts are scaled.
func (q Queries) Weighted(ctx context.Context, weights []float32) (Queries, error) {
	source, err := q.Source.Weighted(ctx, weights)
	return Queries{q.Key.With("weighted", weights), source, q.Excluded}, err
}

// Euclidean converts a distance to the length that it is half the square of.
func Euclidean(distance float32) float32 { return float32(math.Sqrt(2 * float64(distance))) }

// A collector gathers what it wants of one query's distances, a tile's row at a time.
type collector interface {
	see(left int, distances []float32)
	finish()
}

// queryBlock is large enough to repay reading the references, and small enough to share out.
const queryBlock = 192

func (q Queries) eachBlock(ctx context.Context, do func(from, to int)) {
	advance := work.Track(ctx, "neighbours", q.Len())
	work.Blocks(ctx, q.Len(), queryBlock, func(from, to int) {
		do(from, to)
		advance(to - from)
	})
}

// scan is the Source's, with each query's excluded references infinitely far off.
func (q Queries) scan(ctx context.Context, from, to int, visit func(left int, tile *linalg.Matrix)) {
	q.Source.Scan(ctx, from, to, func(left int, tile *linalg.Matrix) {
		for i := range tile.Rows {
			q.exclude(from+i, left, tile.Row(i))
		}
		visit(left, tile)
	})
}

func (q Queries) collect(ctx context.Context, start func(query int) collector) {
	q.eachBlock(ctx, func(from, to int) {
		collectors := make([]collector, to-from)
		for i := range collectors {
			collectors[i] = start(from + i)
		}
		q.scan(ctx, from, to, func(left int, tile *linalg.Matrix) {
			for i, c := range collectors {
				c.see(left, tile.Row(i))
			}
		})
		for _, c := range collectors {
			c.finish()
		}
	})
}

// exclude puts a query's excluded references infinitely far off, in distances that start at left.
func (q Queries) exclude(query, left int, distances []float32) {
	if q.Excluded == nil {
		return
	}
	for _, reference := range q.Excluded[query] {
		if at := reference - left; at >= 0 && at < len(distances) {
			distances[at] = far
		}
	}
}

// Themselves is the Excluded of n queries that are the first n references, and have no copies.
func Themselves(n int) [][]int {
	excluded := make([][]int, n)
	for i := range excluded {
		excluded[i] = []int{i}
	}
	return excluded
}

var far = float32(math.Inf(1))
