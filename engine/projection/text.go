package projection

import (
	"context"
	"errors"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/projection/regression"
	"egsh/engine/simd"
)

// textSide maps a caption y to (y − mean)·weights.
type textSide struct {
	weights *linalg.Matrix // a row for each word
	offset  []float32      // −mean·weights
	// back is the transposed inverse of weights, which leads from coordinates to centred tags.
	back *linalg.Matrix
}

// wordSpan is one more than the highest word number in some tags: the words that a fit on them knows.
func wordSpan(tags [][]int32) (words int) {
	for _, list := range tags {
		if len(list) > 0 {
			words = max(words, int(list[len(list)-1])+1)
		}
	}
	return words
}

// whitenTags returns the map onto G = Y·T, where Y is the centred tags and
// TTᵀ = (YᵀY + diag(ridge))⁻¹. ridge is given each word's count.
func whitenTags(ctx context.Context, tags [][]int32, ridge func(count float64) float64) (textSide, error) {
	words := wordSpan(tags)
	if words == 0 {
		return textSide{}, errors.New("no training image has a tag")
	}
	if words > mostWords {
		return whitenManyTags(ctx, tags, words, ridge)
	}
	n, counts := float64(len(tags)), dataset.WordCounts(tags, words)
	scatter := linalg.New[float64](words, words)
	for _, list := range tags {
		for at, a := range list {
			for _, b := range list[:at+1] {
				scatter.Row(int(a))[b]++
			}
		}
	}
	inverse, ridges := linalg.New[float64](words, words), make([]float64, words)
	for a, count := range counts {
		row := scatter.Row(a)
		for b := range a + 1 {
			row[b] -= float64(count) * float64(counts[b]) / n
		}
		if count == 0 || count == len(tags) {
			row[a] = 1 // The word says nothing, and keeps a zero row of weights.
			continue
		}
		ridges[a] = max(ridge(float64(count)), 1e-6*row[a])
		row[a] += ridges[a]
		inverse.Set(a, a, 1)
	}
	if err := linalg.Cholesky(ctx, scatter); err != nil {
		return textSide{}, err
	}
	linalg.SolveLower(ctx, scatter, inverse)
	dropDependent(inverse, ridges)
	return newTextSide(linalg.Transpose(inverse), scatter, tags), ctx.Err()
}

// dropDependent clears each row of Tᵀ along which the tags do not vary, as when a word always comes with
// another. With next to no ridge such a row is huge, and would turn rounding into a direction.
func dropDependent(rows *linalg.Dense[float64], ridges []float64) {
	variances := make([]float64, rows.Rows)
	for j := range variances {
		if ridges[j] > 0 {
			variances[j] = 1
		}
		for word, weight := range rows.Row(j) {
			variances[j] -= ridges[word] * weight * weight
		}
	}
	least := 3e-5 * slices.Max(variances)
	for j, variance := range variances {
		if variance < least {
			clear(rows.Row(j))
		}
	}
}

// WhitenTags returns the map T, with a row for each word up to the last that is used,
// under which the centred tags Y have Tᵀ(YᵀY + ridge·I)T = I.
func WhitenTags(ctx context.Context, tags [][]int32, ridge float64) (*linalg.Matrix, error) {
	side, err := whitenTags(ctx, tags, func(float64) float64 { return ridge })
	return side.weights, err
}

func newTextSide(weights, back *linalg.Dense[float64], tags [][]int32) textSide {
	side := textSide{linalg.Convert[float32](weights), make([]float32, weights.Cols), linalg.Convert[float32](back)}
	for word, share := range side.targets(tags).Shares() {
		simd.Axpy(-share, side.weights.Row(word), side.offset)
	}
	return side
}

// targets returns the coordinates of some captions, as a regression takes them.
func (t textSide) targets(tags [][]int32) regression.Targets {
	return regression.Targets{Tags: tags, Words: t.weights.Rows, Codes: t.weights}
}

// place writes the first len(point) coordinates of a caption. Words that the fit never saw count for nothing.
func (t textSide) place(tags []int32, point []float32) {
	copy(point, t.offset)
	for _, word := range tags {
		if int(word) < t.weights.Rows {
			simd.Axpy(1, t.weights.Row(int(word))[:len(point)], point)
		}
	}
}
