// Package calibrate turns any tagger's scores into probabilities.
//
// One logistic regression serves all words, so that a word with three images
// borrows strength from the rest. It sees how unusual a score is among all
// left-out scores, its rank within its image, and how common the word is.
package calibrate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/metric"
	"egsh/engine/tagger/logistic"
	"egsh/engine/work/cache"
)

// Version changes whenever Fit's output does.
const Version = "3"

const (
	// leaders is how many of an image's words are told apart by rank, and always learned from.
	leaders = 12
	// sampledPairs is about how many of the other, nearly all false, pairs are drawn.
	sampledPairs = 50000
	// knotStep is the fall in the log of the tail's share from one knot to the next.
	knotStep = 0.25
	// priorOffset is how far the log odds of the lowest score are presumed to lie below those of any pair.
	priorOffset = 1.7
	inputs      = 9
)

// A Model gives probabilities for one tagger's scores.
type Model struct {
	knots        []float32 // ascending scores, each with a tail e^knotStep times smaller
	commonness   []float32 // the log of each word's count, relative to the mean
	coefficients []float32
	divisors     []float32
}

// New returns the model that Fit recorded. divisors, unless nil, are what
// each word's scores will have been divided by since.
func New(r cache.Record, divisors []float32) *Model {
	return &Model{r["knots"].Data, r["commonness"].Data, r["coefficients"].Data, divisors}
}

// Fit learns from the scores of left-out images and their tags. counts has each word's training images.
func Fit(ctx context.Context, scores *linalg.Matrix, tags [][]int32, counts []int) cache.Record {
	m, total := &Model{knots: findKnots(scores)}, 0
	for _, count := range counts {
		total += count
	}
	for _, count := range counts {
		m.commonness = append(m.commonness, float32(math.Log((float64(count)+0.5)*float64(len(counts))/float64(total+1))))
	}
	var examples logistic.Examples
	stride, random := max(1, scores.Rows*scores.Cols/sampledPairs), rand.New(rand.NewPCG(1, 1))
	for i := 0; i < scores.Rows && ctx.Err() == nil; i++ {
		describe, top := m.describer(scores.Row(i))
		certain := slices.Compact(slices.Sorted(slices.Values(slices.Concat(top, tags[i]))))
		for _, word := range certain {
			examples.Add(slices.Contains(tags[i], word), 1, describe(int(word))...)
		}
		for word := random.IntN(stride); word < scores.Cols; word += stride {
			if !slices.Contains(certain, int32(word)) {
				examples.Add(false, float64(stride), describe(word)...)
			}
		}
	}
	prior := make([]float64, inputs)
	prior[0], prior[1] = baseOdds(tags, scores.Cols)-priorOffset, 1
	coefficients := linalg.Convert[float32](linalg.Vector(logistic.Fit(ctx, examples, prior, 1)))
	return cache.Record{"knots": linalg.Vector(m.knots), "commonness": linalg.Vector(m.commonness), "coefficients": coefficients}
}

// baseOdds returns the log odds that an image has a word. A few images can teach little more.
func baseOdds(tags [][]int32, words int) float64 {
	present := float64(len(slices.Concat(tags...)))
	return math.Log((present + 0.5) / (float64(len(tags)*words) - present + 0.5))
}

func findKnots(scores *linalg.Matrix) (knots []float32) {
	var sample []float32
	for _, i := range dataset.Subset(scores.Rows, max(1, 4*sampledPairs/scores.Cols)) {
		sample = append(sample, scores.Row(i)...)
	}
	slices.Sort(sample)
	for tail := float64(len(sample)); tail >= 1; tail /= math.Exp(knotStep) {
		knots = append(knots, sample[len(sample)-int(tail)])
	}
	return knots
}

// surprise is −log of the share of left-out scores that reach a score.
func (m *Model) surprise(score float32) float64 {
	at, exact := slices.BinarySearch(m.knots, score)
	if exact || at == 0 || at == len(m.knots) {
		return knotStep * float64(min(at, len(m.knots)-1))
	}
	return knotStep * (float64(at) - float64((m.knots[at]-score)/(m.knots[at]-m.knots[at-1])))
}

// describer returns the regression's inputs for each word of an image, and the image's leading words.
func (m *Model) describer(scores []float32) (describe func(word int) []float64, top []int32) {
	top = metric.Top(scores, leaders)
	best, row := m.surprise(scores[top[0]]), make([]float64, inputs)
	return func(word int) []float64 {
		// Tied words share a rank.
		rank := slices.IndexFunc(top, func(other int32) bool { return scores[other] <= scores[word] })
		if rank < 0 {
			rank = leaders
		}
		z, common, place := m.surprise(scores[word]), float64(m.commonness[word]), math.Log(float64(rank+1))
		return append(row[:0], 1, z, max(z-3, 0), max(z-5, 0), common, z*common, place, place*common, best-z)
	}, top
}

// Probabilities returns, from one image's scores, the chance that each word is among its tags.
func (m *Model) Probabilities(scores []float32) []float32 {
	scores = slices.Clone(scores)
	for word, divisor := range m.divisors {
		scores[word] *= divisor
	}
	describe, _ := m.describer(scores)
	chances := make([]float32, len(scores))
	for word := range chances {
		logit := 0.0
		for j, x := range describe(word) {
			logit += float64(m.coefficients[j]) * x
		}
		chances[word] = float32(logistic.Sigmoid(logit))
	}
	return chances
}
