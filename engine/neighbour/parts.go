package neighbour

import (
	"cmp"
	"context"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/work"
)

// Split breaks the distances in lists into their parts. Each query gets a
// matrix with a row for each of its neighbours and a column for each part.
func (q Queries) Split(ctx context.Context, lists Lists) ([]*linalg.Matrix, error) {
	parts := q.Source.Parts()
	if err := work.Reserve(float64(lists.Bytes())/2*float64(parts), "metric learning",
		"use fewer neighbours"); err != nil {
		return nil, err
	}
	split, orders := make([]*linalg.Matrix, len(lists)), make([][]listed, len(lists))
	for i, list := range lists {
		split[i] = linalg.NewMatrix(len(list), parts)
		for place, n := range list {
			orders[i] = append(orders[i], listed{int(n.Index), place})
		}
		slices.SortFunc(orders[i], func(a, b listed) int { return cmp.Compare(a.reference, b.reference) })
	}
	advance := work.Track(ctx, "parts of distances", parts)
	for part := range parts {
		weights := make([]float32, parts)
		weights[part] = 1
		alone, err := q.Weighted(work.Quietly(ctx), weights)
		if err != nil {
			return nil, err
		}
		alone.collect(work.Quietly(ctx), func(query int) collector {
			return &picker{orders[query], split[query], part}
		})
		advance(1)
	}
	return split, ctx.Err()
}

// listed is a reference, and its place in a list of neighbours.
type listed struct{ reference, place int }

// A picker copies the distances of some references, in ascending order, into one column.
type picker struct {
	wanted []listed
	out    *linalg.Matrix
	part   int
}

func (p *picker) see(left int, distances []float32) {
	for ; len(p.wanted) > 0 && p.wanted[0].reference < left+len(distances); p.wanted = p.wanted[1:] {
		p.out.Set(p.wanted[0].place, p.part, max(distances[p.wanted[0].reference-left], 0))
	}
}

func (*picker) finish() {}

// Each shows visit all the distances of consecutive blocks of queries, in order.
// A query's distance from itself is infinite.
func (q Queries) Each(ctx context.Context, visit func(from int, distances *linalg.Matrix) error) error {
	n, references := q.Source.Shape()
	for from := 0; from < n; from += queryBlock {
		block := linalg.NewMatrix(min(queryBlock, n-from), references)
		q.scan(ctx, from, from+block.Rows, func(left int, tile *linalg.Matrix) {
			for i := range tile.Rows {
				for j, d := range tile.Row(i) {
					block.Set(i, left+j, max(d, 0))
				}
			}
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(from, block); err != nil {
			return err
		}
	}
	return nil
}
