package calibrate

import (
	"context"

	"egsh/engine/work"
)

const (
	// thresholdSteps is how many equal steps of probability are told apart.
	thresholdSteps = 200
	// evidence is the number of expected uses at which a word's own threshold counts as much as the shared one.
	evidence = 1
	// leastShare is the lowest that a word's threshold can be, as a share of the shared one.
	leastShare = 0.5
)

// A histogram counts pairs of image and word by their probability, and sums that.
type histogram [thresholdSteps + 1]struct{ pairs, expected float64 }

// threshold returns the one at which the expected F1 is best, which is half of that F1 (Lipton, Elkan and
// Naryanaswamy, 2014), and the expected number of true pairs. Expectations are far steadier than a rare word's hits.
func (h *histogram) threshold() (threshold, present float64) {
	for _, bin := range h {
		present += bin.expected
	}
	given, right := 0.0, 0.0
	for step := thresholdSteps; step >= 0; step-- {
		if given, right = given+h[step].pairs, right+h[step].expected; given > 0 {
			threshold = max(threshold, right/(given+present))
		}
	}
	return threshold, present
}

// Thresholds returns, for each word, the least probability at which to give it: between the one that is best for all
// words together and the one that is best for it alone, as its evidence goes. It overwrites the images' scores.
func (m *Model) Thresholds(ctx context.Context, images LeftOut) []float32 {
	beneathNorm, chances := *m, images.Scores
	beneathNorm.divisors = nil
	work.For(ctx, chances.Rows, func(i int) { beneathNorm.Probabilities(chances.Row(i), images.Novelty[i]) })
	words := make([]histogram, chances.Cols)
	work.Blocks(ctx, chances.Cols, 64, func(left, right int) {
		for i := range chances.Rows {
			for word := left; word < right; word++ {
				if chance := chances.At(i, word); images.Known.Has(i, int32(word)) {
					bin := &words[word][int(chance*thresholdSteps)]
					bin.pairs, bin.expected = bin.pairs+1, bin.expected+float64(chance)
				}
			}
		}
	})
	var all histogram
	for word := range words {
		for step, bin := range words[word] {
			all[step].pairs, all[step].expected = all[step].pairs+bin.pairs, all[step].expected+bin.expected
		}
	}
	shared, _ := all.threshold()
	thresholds := make([]float32, len(words))
	for word := range words {
		own, uses := words[word].threshold()
		thresholds[word] = float32(max((uses*own+evidence*shared)/(uses+evidence), leastShare*shared, 1e-3))
	}
	return thresholds
}
