package copies

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/work"
)

// A Pair is two rows that are near copies, with A below B.
type Pair struct {
	A, B int
	// Ratio is their distance over the distance from them to their tenth neighbours.
	Ratio float64
}

// Near finds, among some rows of a feature, those that are far closer to each
// other than to the rest: crops, edits, or frames of a burst. A pair counts if
// its ratio is at most limit, and is one that chance would not give.
//
// Among points in m dimensions, each of the k nearest is within a ratio r of the
// kth with probability rᵐ. The estimate of m is Levina and Bickel's (NIPS 2004), over
// each row's neighbourhood: grey photos, say, fill few dimensions of a colour histogram.
// Columns of unlike units need to be standardised.
func Near(ctx context.Context, values *linalg.Matrix, rows []int, standardise bool, limit float64, exact bool,
) ([]Pair, error) {
	const neighbours, fewest, chancePairs = 10, 4, 0.1
	k := min(neighbours, len(rows)-1)
	if k < fewest {
		return nil, nil
	}
	const bytesPerRow = 4*mostColumns + 400 // its sketch, and its list
	if err := work.Reserve(bytesPerRow*float64(len(rows)), "the search for near copies", "use near=0"); err != nil {
		return nil, err
	}
	lists, err := nearest(ctx, neighbour.PointsOf(sketch(ctx, values, rows, standardise)), k, exact)
	if err != nil {
		return nil, err
	}
	length := func(n neighbour.Neighbour) float64 { return float64(neighbour.Euclidean(n.Distance)) }
	reach, flatness := make([]float64, len(rows)), make([]float64, len(rows)) // flatness is 1/m
	for i, list := range lists {
		if len(list) < k {
			continue
		}
		reach[i] = length(list[k-1])
		for _, n := range list[1 : k-1] { // Without the nearest, which may be a copy.
			flatness[i] += math.Log(max(reach[i], tiny)/max(length(n), tiny)) / float64(k-2)
		}
	}
	var pairs []Pair
	for i, list := range lists {
		around := flatness[i]
		for _, n := range list {
			around += flatness[n.Index]
		}
		limit := min(limit, math.Pow(chancePairs/float64(k*len(rows)), around/float64(k+1)))
		for _, n := range list {
			j := int(n.Index)
			if ratio := length(n) / min(reach[i], reach[j]); i < j && ratio <= limit {
				pairs = append(pairs, Pair{rows[i], rows[j], ratio})
			}
		}
	}
	return pairs, ctx.Err()
}

// exactUpTo is the most rows of which every pair is compared unasked.
const exactUpTo = 20000

func nearest(ctx context.Context, points neighbour.Points, k int, exact bool) (neighbour.Lists, error) {
	if !exact && points.Count > exactUpTo {
		work.Note(ctx, "near copies were sought only among images that are somewhat alike, so a few may be missed; "+
			"exact=true compares every pair")
		return neighbour.Close(ctx, points, k)
	}
	source, err := neighbour.Among(ctx, "", points, points)
	if err != nil {
		return nil, err
	}
	return neighbour.Queries{Source: source, Excluded: neighbour.Themselves(points.Count)}.Nearest(ctx, k)
}

const tiny = 1e-6

// mostColumns is the width of a sketch.
const mostColumns = 384

// sketch returns the rows centred, with at most mostColumns. Each
// column is added to one of those with a random sign, which keeps distances
// (Weinberger et al., ICML 2009). Histograms are compared by their square roots.
func sketch(ctx context.Context, values *linalg.Matrix, rows []int, standardise bool) *linalg.Matrix {
	const sampled = 1000
	mean, square := make([]float64, values.Cols), make([]float64, values.Cols)
	count, rooted := min(len(rows), sampled), !standardise
	sample := func(i int) []float32 { return values.Row(rows[i*len(rows)/count]) }
	for i := range count {
		rooted = rooted && slices.Min(sample(i)) >= 0
	}
	mapped := func(v float32) float64 {
		if rooted {
			return math.Sqrt(float64(max(v, 0)))
		}
		return float64(v)
	}
	for i := range count {
		for col, v := range sample(i) {
			mean[col] += mapped(v) / float64(count)
			square[col] += mapped(v) * mapped(v) / float64(count)
		}
	}
	weights, signs := make([]float64, values.Cols), rand.NewPCG(1, 1)
	for col := range weights {
		weights[col] = float64(signs.Uint64()&2) - 1
		if variance := square[col] - mean[col]*mean[col]; standardise && variance > tiny*tiny*square[col] {
			weights[col] /= math.Sqrt(variance)
		}
	}
	out := linalg.NewMatrix(len(rows), min(values.Cols, mostColumns))
	places := rand.New(signs).Perm(values.Cols)
	work.Blocks(ctx, len(rows), 256, func(from, to int) {
		for i := from; i < to; i++ {
			point := out.Row(i)
			for col, v := range values.Row(rows[i]) {
				point[places[col]%len(point)] += float32(weights[col] * (mapped(v) - mean[col]))
			}
		}
	})
	return out
}
