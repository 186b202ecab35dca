// Package calibrate turns any tagger's scores into probabilities, and those into thresholds.
//
// One logistic regression serves all words, so that a word with three images borrows strength from the
// rest. It sees a score's place among all left-out scores, its rank within its image, how common the word
// is, and how novel the image. Each word then gets an offset of its own, as far as its evidence goes.
// Nothing depends on the order of the words.
package calibrate

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/tagger/logistic"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Version changes whenever the output of Fit or Thresholds does.
const Version = "9"

const (
	// sampledPairs is about how many pairs are drawn of those that neither lead their image nor are true.
	sampledPairs = 25000
	// offsetRidge is the precision of the prior on a word's own offset.
	offsetRidge = 8
)

// LeftOut are training images, each scored as if it had been left out.
type LeftOut struct {
	Scores *linalg.Matrix
	Tags   [][]int32
	Known  dataset.Known
	Uses   []int // how many of all the training images have each word
	// Novelty has each image's distance from its nearest training images, in mean distances, or NaN.
	Novelty []float32
}

// A Model gives probabilities for one tagger's scores.
type Model struct {
	scale
	coefficients []float64
	offsets      []float32
	divisors     []float32
}

// New returns the model that Fit recorded. divisors, unless nil, are what
// each word's scores will have been divided by since.
func New(r cache.Record, divisors []float32) *Model {
	s := scale{r["knots"].Data, r["shares"].Data, r["commonness"].Data, r["novelty"].Data[0], r["novelty"].Data[1]}
	return &Model{s, linalg.Convert[float64](r["coefficients"]).Data, r["offsets"].Data, divisors}
}

// Fit learns from left-out images. shares has the share of the training images that has each word.
func Fit(ctx context.Context, images LeftOut, shares []float32) cache.Record {
	s := newScale(images, shares)
	examples, words := s.examples(ctx, images)
	coefficients := s.baseRates(images.Scores.Rows)
	if images.informative() {
		coefficients = logistic.Fit(ctx, examples, s.prior(), 1)
	}
	return cache.Record{
		"knots": linalg.Vector(s.knots), "shares": linalg.Vector(shares), "commonness": linalg.Vector(s.commonness),
		"novelty":      linalg.Vector([]float32{s.usualNovelty, s.greatNovelty}),
		"coefficients": linalg.Convert[float32](linalg.Vector(coefficients)),
		"offsets":      linalg.Vector(fitOffsets(examples, words, coefficients, len(shares))),
	}
}

// alone reports whether only one image has a word. With that one left out the tagger has never
// seen the word, so its score there says nothing of how the whole tagger does on new images.
func (images LeftOut) alone(word int32) bool { return images.Uses[word] == 1 }

// informative reports whether words score higher where they are true. Leaving an image out makes its own
// words a little rarer, so scores that know nothing point the wrong way, which would not hold for new images.
func (images LeftOut) informative() bool {
	means, lift := make([]float64, images.Scores.Cols), 0.0
	for i := range images.Scores.Rows {
		for word, score := range images.Scores.Row(i) {
			means[word] += float64(score) / float64(images.Scores.Rows)
		}
	}
	for i, tags := range images.Tags {
		for _, word := range tags {
			if !images.alone(word) {
				lift += float64(images.Scores.At(i, int(word))) - means[word]
			}
		}
	}
	return lift > 0
}

// examples returns each known pair that is true or leads its image, a weighted sample of the others, and their words.
func (s scale) examples(ctx context.Context, images LeftOut) (all logistic.Examples, words []int32) {
	scores, mentioned := images.Scores, images.Known.Mentioned()
	marks := dataset.WordMarks(images.Tags, scores.Cols)
	stride := uint64(max(1, scores.Rows*scores.Cols/sampledPairs))
	parts, partWords := make([]logistic.Examples, scores.Rows), make([][]int32, scores.Rows)
	work.For(ctx, scores.Rows, func(i int) {
		image, row := s.imageOf(scores.Row(i), images.Novelty[i]), make([]float64, inputs)
		tags := images.Tags[i]
		for word, score := range scores.Row(i) {
			present, weight := len(tags) > 0 && int(tags[0]) == word, 1.0
			if present {
				tags = tags[1:]
			} else if !image.leads(score) {
				if weight = float64(stride); rand.NewPCG(uint64(i), marks[word]).Uint64()%stride != 0 {
					continue
				}
			}
			if mentioned[word] && !images.alone(int32(word)) && images.Known.Has(i, int32(word)) {
				parts[i].Add(present, weight, image.describe(word, score, row)...)
				partWords[i] = append(partWords[i], int32(word))
			}
		}
	})
	for _, part := range parts {
		all.Inputs, all.Outcomes = append(all.Inputs, part.Inputs...), append(all.Outcomes, part.Outcomes...)
		all.Weights = append(all.Weights, part.Weights...)
	}
	return all, slices.Concat(partWords...)
}

// fitOffsets takes a few Newton steps on what each word adds to the shared regression's logits.
func fitOffsets(e logistic.Examples, words []int32, coefficients []float64, count int) []float32 {
	logits, offsets := make([]float64, len(words)), make([]float32, count)
	for i := range logits {
		logits[i] = floats.Dot(coefficients, e.Inputs[i*inputs:(i+1)*inputs])
	}
	for range 3 {
		slopes, curvatures := make([]float64, count), make([]float64, count)
		for i, word := range words {
			chance := logistic.Sigmoid(logits[i] + float64(offsets[word]))
			slopes[word] += e.Weights[i] * chance
			if curvatures[word] += e.Weights[i] * chance * (1 - chance); e.Outcomes[i] {
				slopes[word] -= e.Weights[i]
			}
		}
		for word, offset := range offsets {
			step := (slopes[word] + offsetRidge*float64(offset)) / (curvatures[word] + offsetRidge)
			offsets[word] -= float32(min(max(step, -1), 1))
		}
	}
	return offsets
}

// Probabilities replaces one image's scores by the chance that each word is among its tags.
func (m *Model) Probabilities(scores []float32, novelty float32) {
	for word, divisor := range m.divisors {
		scores[word] *= divisor
	}
	image, row, trust := m.imageOf(scores, novelty), make([]float64, inputs), m.trust(novelty)
	for word, score := range scores {
		logit := floats.Dot(m.coefficients, image.describe(word, score, row)) + float64(m.offsets[word])
		scores[word] = float32(logistic.Sigmoid(logit) * trust)
	}
}
