package tagger

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

const (
	marginTargets   = 10   // nearest images that share a tag, for each query
	marginImpostors = 30   // nearest images that share none
	marginWidth     = 0.1  // in mean distances
	marginRidge     = 1e-3 // pulls the log weights towards equality
)

// margins is 2PKNN-ML's loss: within each left-out image's neighbourhood, an
// image that shares its tags should be nearer than one that shares none.
type margins struct {
	parts   []*linalg.Matrix // each query's neighbours by parts of the distance, in mean distances
	overlap [][]float32      // the share of the query's tags that each neighbour has
}

func learnMargins(ctx context.Context, in Input, m int) ([]float32, error) {
	record, err := in.Learn(ctx, in.Space.Key().With("margins", 1, m), func() (cache.Record, error) {
		loss, parts, err := newMargins(ctx, in, m)
		if err != nil {
			return nil, err
		}
		x := make([]float64, parts)
		minimise(ctx, loss.at, x, 60)
		return cache.Record{"weights": linalg.Vector(meanOne(x))}, nil
	})
	if err != nil {
		return nil, err
	}
	return record["weights"].Data, nil
}

// marginNeighbours returns some left-out images, the targets and impostors of each, and the share
// of its tags that those have.
func marginNeighbours(ctx context.Context, in Input, m int,
) (leftOut Query, placed neighbour.Queries, lists neighbour.Lists, overlaps [][]float32, err error) {
	leftOut = in.LeftOut(learningImages)
	if placed, err = in.Place(ctx, leftOut); err != nil {
		return leftOut, placed, nil, nil, err
	}
	unions, err := placed.NearestByWord(ctx, in.Tags, in.Words, m)
	lists, overlaps = make(neighbour.Lists, len(unions)), make([][]float32, len(unions))
	for i, union := range unions {
		own, targets, impostors := in.Tags[leftOut.LeftOut[i]], marginTargets, marginImpostors
		for _, n := range slices.SortedStableFunc(slices.Values(union),
			func(a, b neighbour.Neighbour) int { return cmp.Compare(a.Distance, b.Distance) }) {
			var overlap float32
			for _, word := range in.Tags[n.Index] {
				if slices.Contains(own, word) {
					overlap += 1 / float32(len(own))
				}
			}
			room := &impostors
			if overlap > 0 {
				room = &targets
			}
			if *room > 0 {
				*room--
				lists[i], overlaps[i] = append(lists[i], n), append(overlaps[i], overlap)
			}
		}
	}
	return leftOut, placed, lists, overlaps, err
}

func newMargins(ctx context.Context, in Input, m int) (loss margins, parts int, err error) {
	_, placed, lists, overlaps, err := marginNeighbours(ctx, in, m)
	if loss.overlap = overlaps; err != nil {
		return loss, 0, err
	}
	if loss.parts, err = placed.Split(ctx, lists); err != nil {
		return loss, 0, err
	}
	for _, split := range loss.parts {
		if total := simd.Sum(split.Data); total > 1e-20 {
			simd.Scale(float32(float64(split.Rows)/total), split.Data)
		}
	}
	return loss, placed.Source.Parts(), nil
}

// meanOne turns log weights into weights whose mean is 1.
func meanOne(x []float64) []float32 {
	weights := exponentials(x)
	shareOut(weights)
	simd.Scale(float32(len(x)), weights)
	return weights
}

func (m margins) at(ctx context.Context, x, gradient []float64) float64 {
	weights := meanOne(x)
	loss := meanOver(ctx, len(m.parts), gradient, func(from, to int, gradient []float64) (loss float64) {
		for i := from; i < to; i++ {
			loss += m.one(i, weights, gradient)
		}
		return loss
	})
	// From the weights back to their logarithms.
	var shared float64
	for f, weight := range weights {
		shared += gradient[f] * float64(weight) / float64(len(x))
	}
	for f, weight := range weights {
		gradient[f] = float64(weight)*(gradient[f]-shared) + marginRidge*x[f]
		loss += marginRidge * x[f] * x[f] / 2
	}
	return loss
}

// one adds a query's gradient in the weights, and returns its loss.
func (m margins) one(i int, weights []float32, gradient []float64) float64 {
	parts := m.parts[i]
	distances := make([]float64, parts.Rows)
	for j := range distances {
		distances[j] = float64(simd.Dot(weights, parts.Row(j)))
	}
	loss, slopes := hinge(distances, m.overlap[i])
	for j, slope := range slopes {
		for f, part := range parts.Row(j) {
			gradient[f] += slope * float64(part)
		}
	}
	return loss
}

// hinge returns a query's smooth hinge over its targets and impostors, and its slope in each one's
// distance. Distances are relative to their mean, so that shrinking them all gains nothing.
func hinge(distances []float64, overlap []float32) (loss float64, slopes []float64) {
	count := float64(len(distances))
	slopes, mean := make([]float64, len(distances)), 1e-12+floats.Sum(distances)/max(count, 1)
	var throughMean float64
	for target, share := range overlap {
		for impostor, other := range overlap {
			gap := (distances[target] - distances[impostor]) / mean
			if excess := 1 + gap/marginWidth; share > 0 && other == 0 && excess > 0 {
				weight, bend := float64(share)/(marginTargets*marginImpostors), min(excess, 1)
				loss += weight * bend * (excess - bend/2)
				slope := weight * bend / marginWidth / mean
				slopes[target] += slope
				slopes[impostor] -= slope
				throughMean -= slope * gap / count
			}
		}
	}
	floats.AddConst(throughMean, slopes)
	return loss, slopes
}
