package projection

import (
	"context"
	"errors"
	"fmt"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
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
	if err := work.Reserve(48*float64(words)*float64(words), fmt.Sprintf("a projection onto %d words", words), "load with a higher min_count"); err != nil {
		return textSide{}, err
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
	inverse := linalg.New[float64](words, words)
	for a, count := range counts {
		row := scatter.Row(a)
		for b := range a + 1 {
			row[b] -= float64(count) * float64(counts[b]) / n
		}
		if count == 0 || count == len(tags) {
			row[a] = 1 // The word says nothing, and keeps a zero row of weights.
			continue
		}
		row[a] += max(ridge(float64(count)), 1e-6*row[a])
		inverse.Set(a, a, 1)
	}
	if err := linalg.Cholesky(ctx, scatter); err != nil {
		return textSide{}, err
	}
	linalg.SolveLower(ctx, scatter, inverse)
	side := textSide{linalg.Convert[float32](linalg.Transpose(inverse)), make([]float32, words), linalg.Convert[float32](scatter)}
	for word, count := range counts {
		simd.Axpy(float32(-float64(count)/n), side.weights.Row(word), side.offset)
	}
	return side, ctx.Err()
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

func (t textSide) placeAll(tags [][]int32) *linalg.Matrix {
	out := linalg.NewMatrix(len(tags), t.weights.Cols)
	for i, list := range tags {
		t.place(list, out.Row(i))
	}
	return out
}
