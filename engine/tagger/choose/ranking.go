package choose

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// RankingErrors shares out among some images what their scores lack of a perfect iAP and mAP, so
// that the mean error is about (1 − iAP) + (1 − mAP). Unknown words take no part in a ranking.
func RankingErrors(ctx context.Context, scores *linalg.Matrix, tags [][]int32, known dataset.Known) Errors {
	errors, images := make(Errors, scores.Rows), make([][]int32, scores.Cols)
	work.For(ctx, scores.Rows, func(i int) {
		for _, miss := range imprecisions(scores.Row(i), tags[i],
			func(word int) bool { return known.Has(i, int32(word)) }) {
			errors[i] += miss / float64(len(tags[i]))
		}
	})
	used := 0
	for i, list := range tags {
		for _, word := range list {
			if images[word] = append(images[word], int32(i)); len(images[word]) == 1 {
				used++
			}
		}
	}
	columns, misses := linalg.Transpose(scores), make([][]float64, scores.Cols)
	work.For(ctx, scores.Cols, func(word int) {
		misses[word] = imprecisions(columns.Row(word), images[word], func(i int) bool {
			return known.Has(i, int32(word))
		})
	})
	for word, list := range misses {
		for at, miss := range list {
			errors[images[word][at]] += miss * float64(scores.Rows) / float64(used*len(list))
		}
	}
	return errors
}

// imprecisions returns, for each true item, the share of false ones among those that score at least as much.
func imprecisions(scores []float32, truths []int32, counts func(item int) bool) []float64 {
	if len(truths) == 0 {
		return nil
	}
	levels := make([]float32, len(truths))
	for at, item := range truths {
		levels[at] = scores[item]
	}
	slices.Sort(levels)
	// reaching[k] comes to count the items that reach the k-th level.
	reaching := make([]int, len(levels))
	for item, score := range scores {
		if score >= levels[0] && counts(item) {
			k, tied := slices.BinarySearch(levels, score)
			if !tied {
				k--
			}
			reaching[k]++
		}
	}
	for k := len(levels) - 2; k >= 0; k-- {
		reaching[k] += reaching[k+1]
	}
	misses := make([]float64, len(truths))
	for at, item := range truths {
		k, _ := slices.BinarySearch(levels, scores[item])
		misses[at] = 1 - float64(len(levels)-k)/float64(max(reaching[k], 1))
	}
	return misses
}
