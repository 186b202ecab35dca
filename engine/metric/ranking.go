package metric

import (
	"cmp"
	"math"
	"slices"

	"egsh/engine/linalg"
)

// A ranking orders items only as finely as their average precision needs: by the
// best score of a relevant item that each reaches. Those that reach none are left out.
type ranking struct {
	items, relevant []int32
	levels          []level // the highest first
}

// A level is one score of the relevant items. It says how many of each list reach it.
type level struct{ items, relevant int32 }

// unranked is the score of an item that does not count.
var unranked = float32(math.NaN())

func newRanking(scores []float32, relevant []int32) ranking {
	r := ranking{relevant: slices.Clone(relevant)}
	if len(relevant) == 0 {
		return r
	}
	slices.SortFunc(r.relevant, func(a, b int32) int { return cmp.Compare(scores[b], scores[a]) })
	var bars []float32
	for i, item := range r.relevant {
		if i+1 == len(relevant) || scores[r.relevant[i+1]] != scores[item] {
			bars, r.levels = append(bars, scores[item]), append(r.levels, level{0, int32(i + 1)})
		}
	}
	// A counting sort: each level's items are counted, and then placed.
	reached, starts := make([]int32, len(scores)), make([]int32, len(bars)+1)
	for item, score := range scores {
		reached[item] = int32(firstReached(bars, score))
		starts[reached[item]]++
	}
	ranked := int32(0)
	for i := range r.levels {
		starts[i], ranked = ranked, ranked+starts[i]
		r.levels[i].items = ranked
	}
	r.items = make([]int32, ranked)
	for item, i := range reached {
		if int(i) < len(bars) {
			r.items[starts[i]] = int32(item)
			starts[i]++
		}
	}
	return r
}

// firstReached returns the place of the first of some descending bars that a score reaches, or their number.
func firstReached(bars []float32, score float32) int {
	low, high := 0, len(bars)-1
	if !(score >= bars[high]) { // NaN too
		return len(bars)
	}
	for low < high {
		if middle := (low + high) / 2; score >= bars[middle] {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// averagePrecision is the mean, over the relevant items, of the precision among all that score at least as
// high. Tied items count together, as in scikit-learn. Each item counts as often as it was drawn.
func (r ranking) averagePrecision(drawn draws) (precision float64, anyRelevant bool) {
	var total float64
	var above level
	items, hits := 0, 0
	for _, l := range r.levels {
		items += drawn.count(r.items[above.items:l.items])
		found := drawn.count(r.relevant[above.relevant:l.relevant])
		hits += found
		total, above = total+float64(found)*percent(hits, items), l
	}
	return total / float64(max(hits, 1)), hits > 0
}

// draws says how often a resample has each item. If nil, it has each once.
type draws []int32

func (d draws) of(item int) int {
	if d == nil {
		return 1
	}
	return int(d[item])
}

func (d draws) count(items []int32) (total int) {
	if d == nil {
		return len(items)
	}
	for _, item := range items {
		total += int(d[item])
	}
	return total
}

// wordRankings ranks the images for each word, but for those in which it is unknown.
func (t *Tally) wordRankings() []ranking {
	images := make([][]int32, len(t.Words))
	for i, truth := range t.Truth {
		for _, word := range truth {
			images[word] = append(images[word], int32(i))
		}
	}
	columns, rankings := linalg.Transpose(t.Scores), make([]ranking, len(t.Words))
	for word, relevant := range images {
		scores := columns.Row(word)
		for image := 0; image < len(t.Coverage) && len(relevant) > 0; image++ {
			if t.Unknown(image, int32(word)) {
				scores[image] = unranked
			}
		}
		rankings[word] = newRanking(scores, relevant)
	}
	return rankings
}

// WordAveragePrecisions returns the average precision of the images ranked for each word, or 0 if none has it.
func (t *Tally) WordAveragePrecisions() []float64 {
	precisions := make([]float64, len(t.Words))
	for word, r := range t.wordRankings() {
		precisions[word], _ = r.averagePrecision(nil)
	}
	return precisions
}

func wordAveragePrecision(t *Tally) func(draws) float64 {
	rankings := t.wordRankings()
	return func(drawn draws) float64 {
		total, words := 0.0, 0
		for _, r := range rankings {
			if precision, anyRelevant := r.averagePrecision(drawn); anyRelevant {
				total, words = total+precision, words+1
			}
		}
		return total / float64(max(words, 1))
	}
}

// imageAveragePrecision ranks only the words that are judged and known.
func imageAveragePrecision(t *Tally) func(draws) float64 {
	precisions, counts := make([]float64, len(t.Truth)), make([]bool, len(t.Truth))
	for i, truth := range t.Truth {
		scores := t.Scores.Row(i)
		if t.Judged != nil || t.Coverage != nil {
			passedOver := func(word int32) bool { return !t.judges(word) || t.Unknown(i, word) }
			scores, truth = slices.Clone(scores), slices.DeleteFunc(slices.Clone(truth), passedOver)
			for word := range scores {
				if passedOver(int32(word)) {
					scores[word] = unranked
				}
			}
		}
		precisions[i], counts[i] = newRanking(scores, truth).averagePrecision(nil)
	}
	return func(drawn draws) float64 {
		total, images := 0.0, 0
		for i, precision := range precisions {
			if counts[i] {
				total, images = total+float64(drawn.of(i))*precision, images+drawn.of(i)
			}
		}
		return total / float64(max(images, 1))
	}
}
