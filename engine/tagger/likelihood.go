package tagger

import (
	"context"
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/simd"
	"egsh/engine/tagger/logistic"
	"egsh/engine/work"
)

// likelihood is TagProp's objective on left-out images. Its parameters are the
// logarithms of the weights, which keeps those positive.
type likelihood struct {
	in     Input
	images []int
	lists  neighbour.Lists
	parts  []*linalg.Matrix // each image's neighbours by parts of the distance; nil to weigh by rank
	// present and absent weigh the two outcomes so that each totals one for each image.
	present, absent float64
	sigmoids        *linalg.Matrix // each word's slope and offset, or nil
}

func (l *likelihood) balance() {
	tags := 0
	for _, image := range l.images {
		tags += len(l.in.Tags[image])
	}
	n := len(l.images)
	l.present, l.absent = float64(n)/float64(max(tags, 1)), float64(n)/float64(max(n*l.in.Words-tags, 1))
}

// vote returns the weights of image i's neighbours, and writes each word's sum of them.
func (l *likelihood) vote(i int, theta, sums []float32) []float32 {
	weights := make([]float32, len(l.lists[i]))
	if l.parts == nil {
		copy(weights, theta)
		shareOut(weights)
	} else if len(weights) > 0 {
		for j := range weights {
			for f, part := range l.parts[i].Row(j) {
				weights[j] += theta[f] * part
			}
		}
		softmin(weights, 1)
	}
	clear(sums)
	for j, n := range l.lists[i] {
		for _, word := range l.in.Tags[n.Index] {
			sums[word] += weights[j]
		}
	}
	return weights
}

// term returns one word's weighted loss, and its derivative in the sum of votes.
func (l *likelihood) term(word int, sum float32, present bool) (loss, slope float64) {
	weight := l.absent
	if present {
		weight = l.present
	}
	if l.sigmoids != nil {
		a := l.sigmoids.At(word, 0)
		loss, slope = logistic.Loss(float64(a*sum+l.sigmoids.At(word, 1)), present)
		return weight * loss, weight * slope * float64(a)
	}
	p, sign := epsilon+(1-2*epsilon)*float64(sum), -1.0
	if !present {
		p, sign = 1-p, 1
	}
	return -weight * math.Log(p), weight * sign * (1 - 2*epsilon) / p
}

func (l *likelihood) at(ctx context.Context, x, gradient []float64) float64 {
	theta, unvoted := exponentials(x), make([]float64, l.in.Words)
	for word := range unvoted {
		unvoted[word], _ = l.term(word, 0, false)
	}
	return meanOver(ctx, len(l.images), gradient, func(from, to int, gradient []float64) (total float64) {
		sums, slopes := make([]float32, l.in.Words), make([]float32, l.in.Words)
		for i := from; i < to; i++ {
			weights, own := l.vote(i, theta, sums), l.in.Tags[l.images[i]]
			for word, sum := range sums {
				present := len(own) > 0 && int(own[0]) == word
				loss, slope := unvoted[word], 0.0
				if present {
					own = own[1:]
				}
				if present || sum > 0 {
					loss, slope = l.term(word, sum, present)
				}
				total, slopes[word] = total+loss, float32(slope)
			}
			l.backPropagate(i, theta, weights, slopes, simd.Dot(sums, slopes), gradient)
		}
		return total
	})
}

// backPropagate carries the words' slopes through the softmax to the log weights.
func (l *likelihood) backPropagate(i int, theta, weights, slopes []float32, mean float32, gradient []float64) {
	for j, n := range l.lists[i] {
		slope := -mean
		for _, word := range l.in.Tags[n.Index] {
			slope += slopes[word]
		}
		if slope *= weights[j]; l.parts == nil {
			gradient[j] += float64(slope)
			continue
		}
		for f, part := range l.parts[i].Row(j) {
			gradient[f] -= float64(slope * theta[f] * part)
		}
	}
}

// fitSigmoids fits each word's sigmoid, held lightly to one prior so that a word with few images stays sound.
func (l *likelihood) fitSigmoids(ctx context.Context, x []float64) {
	theta, sums := exponentials(x), linalg.NewMatrix(len(l.images), l.in.Words)
	work.For(ctx, len(l.images), func(i int) { l.vote(i, theta, sums.Row(i)) })
	sums, l.sigmoids = linalg.Transpose(sums), linalg.NewMatrix(l.in.Words, 2)
	work.For(ctx, l.in.Words, func(word int) {
		var examples logistic.Examples
		unvoted := 0.0
		for i, sum := range sums.Row(word) {
			switch {
			case slices.Contains(l.in.Tags[l.images[i]], int32(word)):
				examples.Add(true, l.present, sigmoidUnit*float64(sum), 1)
			case sum > 0:
				examples.Add(false, l.absent, sigmoidUnit*float64(sum), 1)
			default:
				unvoted += l.absent
			}
		}
		examples.Add(false, unvoted, 0, 1)
		b := logistic.Fit(ctx, examples, []float64{1, -2}, 0.1)
		l.sigmoids.Set(word, 0, float32(sigmoidUnit*b[0]))
		l.sigmoids.Set(word, 1, float32(b[1]))
	})
}

// sigmoidUnit is a typical slope, which puts slopes and offsets on one scale for the prior.
const sigmoidUnit = 20
