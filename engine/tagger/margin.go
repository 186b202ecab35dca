package tagger

import (
	"cmp"
	"context"
	"slices"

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

func newMargins(ctx context.Context, in Input, m int) (loss margins, parts int, err error) {
	leftOut := in.LeftOut(learningImages)
	placed, err := in.Place(ctx, leftOut)
	if err != nil {
		return loss, 0, err
	}
	unions, err := placed.NearestByWord(ctx, in.Tags, in.Words, m)
	if err != nil {
		return loss, 0, err
	}
	lists := make(neighbour.Lists, len(unions))
	loss.overlap = make([][]float32, len(unions))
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
				lists[i], loss.overlap[i] = append(lists[i], n), append(loss.overlap[i], overlap)
			}
		}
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

// one is a query's smooth hinge over its targets and impostors. Distances are
// relative to their mean, so that shrinking them all gains nothing.
func (m margins) one(i int, weights []float32, gradient []float64) (loss float64) {
	parts, overlap := m.parts[i], m.overlap[i]
	distances, slopes, mean := make([]float64, parts.Rows), make([]float64, parts.Rows), 1e-12
	for j := range distances {
		distances[j] = float64(simd.Dot(weights, parts.Row(j)))
		mean += distances[j] / float64(parts.Rows)
	}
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
				throughMean -= slope * gap / float64(parts.Rows)
			}
		}
	}
	for j, slope := range slopes {
		for f, part := range parts.Row(j) {
			gradient[f] += (slope + throughMean) * float64(part)
		}
	}
	return loss
}
