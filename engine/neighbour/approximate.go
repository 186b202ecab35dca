package neighbour

import (
	"context"
	"math"
	"slices"

	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// ExactUpTo is the most images whose graph is always exact.
	ExactUpTo = 50000
	// aimedRecall is the share of true neighbours to find, with a margin over 0.95 for the error of the sample.
	aimedRecall = 0.96
	// recallSample is how many exact searches measure the recall.
	recallSample = 4 * queryBlock
	// leastDepth is the shortest list that leads to enough neighbours of neighbours.
	leastDepth = 20
	// joinCost is the time of a pair in a join, as a multiple of its time in an exact search.
	joinCost = 3
)

// A Graph has the neighbours of each reference among the others.
type Graph struct {
	Lists
	// Recall is the share of the true neighbours that were found, measured on a sample. It is 1 for an exact graph.
	Recall float64
	Exact  bool
}

// Graph is Nearest for queries that are the references themselves. Past ExactUpTo images with
// coordinates it is approximate, unless exact is asked for or no quicker.
//
// Points are compared within small overlapping cells, and then with their neighbours' neighbours.
// New cells are then drawn until exact searches for a sample show enough recall, whatever the data.
func (q Queries) Graph(ctx context.Context, k int, exact bool) (Graph, error) {
	source, hasPoints := q.Source.(*pointSource)
	if hasPoints && !exact && q.Len() > ExactUpTo {
		return cache.Memo(ctx, q.Key.With("approximate", k), func() (Graph, error) {
			return q.approximate(ctx, source, k)
		})
	}
	return q.exactGraph(ctx, k)
}

// Close returns about the k nearest others of each point, for when only those that stand out as close matter.
// Such a pair nearly always shares a cell, so no others are compared, however little structure the data has.
func Close(ctx context.Context, points Points, k int) (Lists, error) {
	d := newDraft(points, Themselves(points.Count), max(k, leastDepth))
	d.joinCells(ctx, 1)
	return d.finish(k), ctx.Err()
}

func (q Queries) exactGraph(ctx context.Context, k int) (Graph, error) {
	lists, err := q.Nearest(ctx, k)
	return Graph{lists, 1, true}, err
}

func (q Queries) approximate(ctx context.Context, source *pointSource, k int) (Graph, error) {
	points, depth := source.references, max(k, leastDepth)
	if err := work.Reserve(float64(points.Count)*float64(12*depth+8*points.Dims), "the graph of neighbours",
		"lower k or dims"); err != nil {
		return Graph{}, err
	}
	sample := spread(points.Count, recallSample, 0)
	truth, err := q.exactly(ctx, source, sample, k)
	if err != nil {
		return Graph{}, err
	}
	if !points.held { // Each is read dozens of times.
		points = PointsOf(points.Matrix(ctx))
	}
	d := newDraft(points, q.Excluded, depth)
	recall := func() float64 { return recallOf(d.lists, sample, truth) }
	if !d.improve(ctx, recall) {
		return q.exactGraph(ctx, k)
	}
	if err := q.fillShortLists(ctx, source, d.finish(k), k); err != nil {
		return Graph{}, err
	}
	return Graph{Lists: d.lists, Recall: recall()}, ctx.Err()
}

// improve works until the recall is enough. It gives up if, at its present pace, an exact search would finish first.
func (d *draft) improve(ctx context.Context, recall func() float64) bool {
	everyPair, missed := math.Pow(float64(d.points.Count), 2), 1.0
	for round := uint64(1); ctx.Err() == nil; round++ {
		before := missed
		d.joinCells(ctx, round)
		// After the first time, neighbours' neighbours add less than new cells do.
		if missed = 1 - recall(); round == 1 && missed > 1-aimedRecall {
			d.joinNeighbourhoods(ctx)
			missed = 1 - recall()
		}
		if missed <= 1-aimedRecall {
			return true
		}
		roundsLeft := math.Log(missed/(1-aimedRecall)) / math.Log(before/missed)
		if missed >= before || roundsLeft*joinCost*float64(d.pairs.Swap(0)) > everyPair {
			break
		}
	}
	return false
}

// exactly returns the true neighbours of some of the queries.
func (q Queries) exactly(ctx context.Context, source *pointSource, which []int, k int) (Lists, error) {
	some := *source
	some.queries = pick(source.queries, which)
	few := Queries{Source: &some}
	for _, query := range which {
		if q.Excluded != nil {
			few.Excluded = append(few.Excluded, q.Excluded[query])
		}
	}
	return few.Nearest(ctx, k)
}

// fillShortLists searches exactly for the outliers that met too few others.
func (q Queries) fillShortLists(ctx context.Context, source *pointSource, lists Lists, k int) error {
	var short []int
	for query, list := range lists {
		if len(list) < k {
			short = append(short, query)
		}
	}
	full, err := q.exactly(work.Quietly(ctx), source, short, k)
	for at, list := range full {
		lists[short[at]] = list
	}
	return err
}

// recallOf returns the share of a sample's true neighbours that lists have. A tie with the last may go either way.
func recallOf(lists Lists, sample []int, truth Lists) float64 {
	found, sought := 0, 0
	for at, nearest := range truth {
		list := lists[sample[at]]
		for _, n := range list[:min(len(list), len(nearest))] {
			if n.Distance <= nearest[len(nearest)-1].Distance || slices.ContainsFunc(nearest, n.isSame) {
				found++
			}
		}
		sought += len(nearest)
	}
	return float64(found) / float64(max(sought, 1))
}
