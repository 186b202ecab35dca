package neighbour

import (
	"context"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// ExactUpTo is the most images whose graph is always exact.
	ExactUpTo = 50000
	// aimedRecall is the share of true neighbours to find, with a margin over 0.95 for the error of the sample.
	aimedRecall = 0.96
	// recallSample is how many exact searches set how far to look, and how many others then measure the recall.
	recallSample = 500
	// probingBlock is how many queries search together, so that each cell meets many of them in one product.
	probingBlock = 16384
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
// The search is an inverted file (Sivic and Zisserman, 2003). The references are parted into 2√n
// cells, and each searches the cells whose centres are nearly as close as its own. How nearly is
// set by exact searches for a sample, so that recall holds whatever the data.
func (q Queries) Graph(ctx context.Context, k int, exact bool) (Graph, error) {
	source, hasPoints := q.Source.(*pointSource)
	if hasPoints && !exact && q.Len() > ExactUpTo {
		return cache.Memo(ctx, q.Key.With("approximate", k), func() (Graph, error) {
			return q.approximate(ctx, source, k)
		})
	}
	lists, err := q.Nearest(ctx, k)
	return Graph{lists, 1, true}, err
}

func (q Queries) approximate(ctx context.Context, source *pointSource, k int) (Graph, error) {
	points := source.references
	if err := work.Reserve(float64(points.Count)*float64(8*k+4*points.Dims), "the graph of neighbours",
		"lower k or dims"); err != nil {
		return Graph{}, err
	}
	sample := spread(points.Count, 2*recallSample, 3)
	truth, err := q.exactly(ctx, source, sample, k)
	if err != nil {
		return Graph{}, err
	}
	var setting, measuring []int
	for at := 0; at < len(sample); at += 2 {
		setting, measuring = append(setting, at), append(measuring, at+1)
	}
	cells := learnCells(ctx, points)
	ratio := cells.ratioFor(ctx, points, sample, truth, setting)
	file, ok := newInvertedFile(ctx, cells, points, ratio)
	if !ok {
		lists, err := q.Nearest(ctx, k)
		return Graph{lists, 1, true}, err
	}
	g := Graph{Lists: file.search(ctx, q, k)}
	if err := q.fillShortLists(ctx, source, g.Lists, k); err != nil {
		return Graph{}, err
	}
	found, sought := 0, 0
	for _, at := range measuring {
		found, sought = found+countAsNear(g.Lists[sample[at]], truth[at]), sought+len(truth[at])
	}
	g.Recall = float64(found) / float64(max(sought, 1))
	return g, ctx.Err()
}

// exactly returns the true neighbours of some of the queries.
func (q Queries) exactly(ctx context.Context, source *pointSource, which []int, k int) (Lists, error) {
	some := *source
	some.queries = source.queries.pick(which)
	few := Queries{Source: &some}
	for _, query := range which {
		if q.Excluded != nil {
			few.Excluded = append(few.Excluded, q.Excluded[query])
		}
	}
	return few.Nearest(work.Quietly(ctx), k)
}

// fillShortLists searches exactly for the outliers whose cells held too few others.
func (q Queries) fillShortLists(ctx context.Context, source *pointSource, lists Lists, k int) error {
	var short []int
	for query, list := range lists {
		if len(list) < k {
			short = append(short, query)
		}
	}
	full, err := q.exactly(ctx, source, short, k)
	for at, list := range full {
		lists[short[at]] = list
	}
	return err
}

// countAsNear counts the found neighbours that are no farther than the last true one, since ties may go either way.
func countAsNear(found, truth []Neighbour) (count int) {
	for _, n := range found {
		if len(truth) > 0 && n.Distance <= truth[len(truth)-1].Distance {
			count++
		}
	}
	return count
}

// ratioFor returns the least ratio at which nearly reaches aimedRecall of the true neighbours of some sampled points.
func (c cells) ratioFor(ctx context.Context, points Points, sample []int, truth Lists, which []int) float32 {
	var queries, neighbours, starts []int
	for _, at := range which {
		queries, starts = append(queries, sample[at]), append(starts, len(neighbours))
		for _, n := range truth[at] {
			neighbours = append(neighbours, int(n.Index))
		}
	}
	homes, ratios := make([]int, len(neighbours)), make([]float32, len(neighbours))
	c.each(ctx, points.pick(neighbours), func(i int, distances []float32) { homes[i] = simd.ArgMin(distances) })
	c.each(ctx, points.pick(queries), func(i int, distances []float32) {
		least := max(distances[simd.ArgMin(distances)], 1e-30)
		for at := starts[i]; at < starts[i]+len(truth[which[i]]); at++ {
			ratios[at] = distances[homes[at]] / least
		}
	})
	slices.Sort(ratios)
	return ratios[int(aimedRecall*float64(len(ratios)))]
}

// An invertedFile has the references of each cell, and the cells that each reference searches.
type invertedFile struct {
	points  Points
	members [][]int
	packed  []*linalg.Packed
	probes  [][]int32
}

// newInvertedFile is false if the search would meet so many of the references that an exact one is as quick.
func newInvertedFile(ctx context.Context, c cells, points Points, ratio float32) (invertedFile, bool) {
	f := invertedFile{points: points, members: make([][]int, c.centres.Rows), probes: make([][]int32, points.Count)}
	trial := spread(points.Count, recallSample, 4)
	c.each(ctx, points.pick(trial), func(i int, distances []float32) { f.probes[trial[i]] = nearly(distances, ratio) })
	if len(slices.Concat(f.probes...)) > len(trial)*len(f.members)/2 {
		return f, false
	}
	advance := work.Track(ctx, "cells", points.Count)
	c.each(ctx, points, func(i int, distances []float32) {
		if f.probes[i] = nearly(distances, ratio); i%queryBlock == 0 {
			advance(min(queryBlock, points.Count-i))
		}
	})
	if ctx.Err() != nil {
		return f, false
	}
	for reference, cells := range f.probes {
		f.members[cells[0]] = append(f.members[cells[0]], reference)
	}
	f.packed = make([]*linalg.Packed, len(f.members))
	work.For(ctx, len(f.members), func(cell int) {
		f.packed[cell] = linalg.PackT(ctx, extend(points.pick(f.members[cell]), 0, len(f.members[cell]), false))
	})
	return f, ctx.Err() == nil
}

// search takes the queries in the order of their cells, since those of one cell search much the same others.
func (f invertedFile) search(ctx context.Context, q Queries, k int) Lists {
	order, lists := slices.Concat(f.members...), make(Lists, f.points.Count)
	room, advance := make([]Neighbour, k*len(lists)), work.Track(ctx, "neighbours", len(lists))
	for query := range lists {
		lists[query] = room[query*k : query*k : (query+1)*k]
	}
	work.Blocks(ctx, len(order), probingBlock, func(from, to int) {
		f.searchBlock(ctx, q, order[from:to], lists)
		advance(to - from)
	})
	return lists
}

func (f invertedFile) searchBlock(ctx context.Context, q Queries, block []int, lists Lists) {
	queries := extend(f.points.pick(block), 0, len(block), true)
	gathered, room := linalg.NewMatrix(queryBlock, queries.Cols), linalg.NewMatrix(queryBlock, tileWidth)
	// Its own cell comes first, and sets a bar that few others pass.
	own, others := make([][]int, len(f.members)), make([][]int, len(f.members))
	for at, query := range block {
		home := f.probes[query][0]
		own[home] = append(own[home], at)
		for _, cell := range f.probes[query][1:] {
			others[cell] = append(others[cell], at)
		}
	}
	for turn, visitors := range slices.Concat(own, others) {
		members, packed := f.members[turn%len(f.members)], f.packed[turn%len(f.members)]
		for group := range slices.Chunk(visitors, queryBlock) {
			if ctx.Err() != nil {
				return
			}
			for i, at := range group {
				copy(gathered.Row(i), queries.Row(at))
			}
			for left := 0; left < len(members); left += tileWidth {
				right := min(left+tileWidth, len(members))
				tile := room.Slice(0, len(group), 0, right-left)
				packed.MulTRange(gathered.RowRange(0, len(group)), left, right, tile)
				for i, at := range group {
					lists[block[at]] = q.admit(block[at], lists[block[at]], members[left:right], tile.Row(i))
				}
			}
		}
	}
	for _, query := range block {
		clamp(lists[query])
	}
}

// admit adds to a query's list those of some references that are near enough.
func (q Queries) admit(query int, best []Neighbour, references []int, distances []float32) []Neighbour {
	for i := 0; ; i++ {
		if i += simd.IndexBelow(distances[i:], admission(best)); i == len(distances) {
			return best
		}
		if q.Excluded == nil || !slices.Contains(q.Excluded[query], references[i]) {
			best = insert(best, Neighbour{int32(references[i]), distances[i]})
		}
	}
}
