package calibrate

import (
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/simd"
)

const (
	// leaders is how many of an image's words are told apart by rank.
	leaders = 12
	// knotStep is the rise in the log odds of a score's quantile from one knot to the next.
	knotStep = 0.25
	// knotScores is about how many scores the knots come from.
	knotScores = 100000
	// leastNoveltyStep keeps images that lie in tight clusters from making all others seem novel.
	leastNoveltyStep = 0.05
	inputs           = 12
)

// A scale turns scores of any size into the regression's inputs.
type scale struct {
	knots      []float32 // ascending scores, of which the middle one is the median
	shares     []float32 // of the training images that have each word
	commonness []float32 // the log of those, relative to their mean
	// Half of the left-out images are more novel than usualNovelty, and one in twenty than greatNovelty.
	usualNovelty, greatNovelty float32
}

func newScale(images LeftOut, shares []float32) scale {
	s, mean := scale{shares: shares}, simd.Sum(shares)/float64(len(shares))
	for _, share := range shares {
		half := 0.5 / float64(images.Scores.Rows)
		s.commonness = append(s.commonness, float32(math.Log((float64(share)+half)/(mean+half))))
	}
	var sample []float32
	for _, i := range dataset.Subset(images.Scores.Rows, max(50, knotScores/images.Scores.Cols)) {
		sample = append(sample, images.Scores.Row(i)...)
	}
	slices.Sort(sample)
	steps := int(math.Log(float64(len(sample))) / knotStep)
	for step := -steps; step <= steps; step++ {
		s.knots = append(s.knots, quantile(sample, 1/(1+math.Exp(-knotStep*float64(step)))))
	}
	novelties := slices.DeleteFunc(slices.Clone(images.Novelty), func(x float32) bool { return x != x })
	if slices.Sort(novelties); len(novelties) > 0 {
		s.usualNovelty, s.greatNovelty = quantile(novelties, 0.5), quantile(novelties, 0.95)
	}
	return s
}

func quantile(ascending []float32, share float64) float32 {
	return ascending[min(int(share*float64(len(ascending))), len(ascending)-1)]
}

// logOdds returns those of a score's quantile among the left-out scores. Tied scores stand at the lowest of theirs.
func (s scale) logOdds(score float32) float64 {
	at, exact := slices.BinarySearch(s.knots, score)
	place := float64(min(at, len(s.knots)-1))
	if exact && s.knots[0] == s.knots[len(s.knots)-1] {
		return 0
	}
	if !exact && at > 0 && at < len(s.knots) {
		place -= float64(s.knots[at]-score) / float64(s.knots[at]-s.knots[at-1])
	}
	return knotStep * (place - float64(len(s.knots)/2))
}

// noveltyStep is the unit of novelty, which is near its standard deviation.
func (s scale) noveltyStep() float64 {
	return max(float64(s.greatNovelty-s.usualNovelty)/2, leastNoveltyStep)
}

// trust is the chance that an image is of the kind that was learned from. Beyond the novelty of nearly all
// left-out images the regression has seen little, and trust falls as a normal tail does.
func (s scale) trust(novelty float32) float64 {
	if !(novelty > s.greatNovelty) {
		return 1
	}
	steps := float64(novelty-s.greatNovelty) / s.noveltyStep()
	// The floor keeps the words in their order.
	return max(math.Pow(10, -steps*steps), 1e-3)
}

// An image is what the inputs of its words share.
type image struct {
	scale
	top           []float32 // its highest scores, descending, and one more
	best, novelty float64
}

func (s scale) imageOf(scores []float32, novelty float32) image {
	im := image{scale: s}
	for _, word := range metric.Top(scores, leaders+1) {
		im.top = append(im.top, scores[word])
	}
	if im.best = s.logOdds(im.top[0]); novelty == novelty {
		im.novelty = min(max(float64(novelty-s.usualNovelty)/s.noveltyStep(), -2), 2)
	}
	return im
}

// leads reports whether a score is above all but the image's leaders.
func (im image) leads(score float32) bool { return len(im.top) <= leaders || score > im.top[leaders] }

var logRanks = func() (logs [leaders + 1]float64) {
	for rank := range logs {
		logs[rank] = math.Log(float64(rank + 1))
	}
	return logs
}()

// describe writes the regression's inputs for a word to row.
func (im image) describe(word int, score float32, row []float64) []float64 {
	rank := min(len(im.top)-1, leaders) // Tied words share the highest of their ranks.
	for rank > 0 && im.top[rank-1] <= score {
		rank--
	}
	z, common, place := im.logOdds(score), float64(im.commonness[word]), logRanks[rank]
	high := max(z, 0)
	return append(row[:0], 1, z, high, max(z-3, 0), max(z-5, 0), common, high*common, place, place*common,
		im.best-z, im.novelty, im.novelty*high/4)
}

// The places of three of the inputs.
const constantInput, scoreInput, commonnessInput = 0, 1, 5

func (s scale) baseOdds() float64 {
	mean := min(max(simd.Sum(s.shares)/float64(len(s.shares)), 1e-6), 0.99)
	return math.Log(mean / (1 - mean))
}

// prior returns the coefficients before any evidence: the odds of any word, times those of the score's quantile.
func (s scale) prior() []float64 {
	prior := make([]float64, inputs)
	prior[constantInput], prior[scoreInput] = s.baseOdds(), 1
	return prior
}

// baseRates returns the coefficients for scores that some images have found to say nothing: each word's
// own odds. A few images cannot tell, so they leave the scores most of their say.
func (s scale) baseRates(images int) []float64 {
	const doubting = 10
	coefficients := s.prior()
	coefficients[scoreInput], coefficients[commonnessInput] = doubting/float64(doubting+images), 1
	return coefficients
}
