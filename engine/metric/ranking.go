package metric

import (
	"slices"

	"egsh/engine/linalg"
)

// averagePrecision is the mean, over the relevant items, of the precision among
// all that score at least as high. Tied items count together, as in scikit-learn.
func averagePrecision(scores []float32, relevant []int32) float64 {
	levels := make([]float32, len(relevant))
	for i, item := range relevant {
		levels[i] = scores[item]
	}
	slices.Sort(levels)
	// reaching[i] counts the items that reach level i and no higher one.
	reaching := make([]int, len(levels))
	for _, score := range scores {
		if score >= levels[0] {
			low, high := 0, len(levels)
			for high-low > 1 {
				if middle := (low + high) / 2; levels[middle] <= score {
					low = middle
				} else {
					high = middle
				}
			}
			reaching[low]++
		}
	}
	total, items := 0.0, 0
	for i := len(levels) - 1; i >= 0; i-- {
		items += reaching[i]
		lowest, _ := slices.BinarySearch(levels, levels[i])
		total += percent(len(levels)-lowest, items)
	}
	return total / float64(len(levels))
}

// WordAveragePrecisions returns the average precision of the images ranked for each word, or 0 if none has it.
func (t *Tally) WordAveragePrecisions() []float64 {
	images := make([][]int32, len(t.Words))
	for i, truth := range t.Truth {
		for _, word := range truth {
			images[word] = append(images[word], int32(i))
		}
	}
	columns, precisions := linalg.Transpose(t.Scores), make([]float64, len(t.Words))
	for word, relevant := range images {
		if len(relevant) == 0 {
			continue
		}
		scores := columns.Row(word)
		if t.Coverage != nil {
			scores, relevant = among(scores, relevant, func(image int32) bool {
				return !t.Unknown(int(image), int32(word))
			})
		}
		precisions[word] = averagePrecision(scores, relevant)
	}
	return precisions
}

// imageAveragePrecision ranks only the words that are judged and known.
func imageAveragePrecision(t *Tally) float64 {
	total, images := 0.0, 0
	for i, truth := range t.Truth {
		scores := t.Scores.Row(i)
		if t.Judged != nil || t.Coverage != nil {
			scores, truth = among(scores, truth, func(word int32) bool { return t.judges(word) && !t.Unknown(i, word) })
		}
		if len(truth) > 0 {
			total, images = total+averagePrecision(scores, truth), images+1
		}
	}
	return total / float64(max(images, 1))
}

// among returns the scores of the items that count, and the new places of the ascending relevant ones.
func among(scores []float32, relevant []int32, counts func(item int32) bool) (kept []float32, places []int32) {
	for item, score := range scores {
		if !counts(int32(item)) {
			continue
		}
		if _, isRelevant := slices.BinarySearch(relevant, int32(item)); isRelevant {
			places = append(places, int32(len(kept)))
		}
		kept = append(kept, score)
	}
	return kept, places
}
