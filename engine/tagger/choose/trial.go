// Package choose picks a kernel and a ridge for some features by left-out error on the training images.
//
// A kernel's error is the squared one of predictions held to [0, 1]. It is steadier than a ranking
// metric on few images. A change from the usual settings must also stand clear of that error's own noise.
package choose

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/projection/regression"
	"egsh/engine/work"
)

// Errors are a candidate's left-out errors, one for each image.
type Errors []float64

// caution is how many standard errors a candidate must gain to replace another.
const caution = 0.5

// Beats reports whether e is clearly lower than other, on the same images.
func (e Errors) Beats(other Errors) bool {
	gain, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(e)), other, e), nil)
	return gain > caution*deviation/math.Sqrt(float64(len(e))) && gain > 1e-3*other.Mean()
}

// Mean averages over the images.
func (e Errors) Mean() float64 { return stat.Mean(e, nil) }

const (
	// A trial has a quarter of the training images, within these bounds, so that all the trials cost about one fit.
	fewestImages, mostImages = 600, 1200
	// mostWords bounds the commonest words that a trial predicts. Rarer ones hardly move its error.
	mostWords = 64
)

// A trial scores candidates on a sample of the training images that has no copies.
type trial struct {
	Problem
	sample  *dataset.Dataset
	tags    [][]int32 // renumbered
	words   []int32
	known   dataset.Known
	targets regression.Targets // the tags, with an unknown word at its mean
	results map[string]Errors
}

func newTrial(p Problem) *trial {
	d := p.Data
	places := Judges(d, min(max(len(d.Train)/4, fewestImages), mostImages))
	t := &trial{Problem: p, sample: d.TrainingOn(dataset.Pick(d.Train, places)), results: map[string]Errors{}}
	t.known = dataset.NewKnown(d.TrainTags(), d.TrainCoverage(), len(d.Words)).Pick(places)
	t.words = dataset.Commonest(t.sample.TrainTags(), len(d.Words), mostWords)
	codes := linalg.NewMatrix(len(places), len(t.words))
	t.targets = regression.Targets{Words: len(places), Codes: codes}
	for i, tags := range t.sample.TrainTags() {
		t.tags, t.targets.Tags = append(t.tags, dataset.Renumbered(tags, t.words)),
			append(t.targets.Tags, []int32{int32(i)})
		for _, j := range t.tags[i] {
			codes.Set(i, int(j), 1)
		}
	}
	for j, count := range dataset.WordCounts(t.tags, len(t.words)) {
		known, unknown := t.known.Split(t.words[j])
		for _, i := range unknown {
			codes.Set(i, j, float32(count)/float32(len(known)))
		}
	}
	return t
}

// Judges returns the ascending places of at most limit training images to choose by: a seeded
// sample with one of each group of copies, and without images that only a model has described.
func Judges(d *dataset.Dataset, limit int) []int {
	var rows []int
	for i, group := range d.TrainGroups() {
		if row := d.Train[i]; group[0] == i && !d.Guessed(row) {
			rows = append(rows, row)
		}
	}
	return dataset.Batch{Rows: dataset.Draw(rows, limit)}.Within(d.Train)
}

// errors returns the left-out errors of the ridge tagger's settings.
func (t *trial) errors(ctx context.Context, s setting.Values) (Errors, error) {
	k, err := kernel.New(t.Kernels, t.Features, t.sample, s, false)
	if err != nil {
		return nil, err
	}
	ridge := s.Float("ridge")
	key := string(k.Key.With(ridge))
	if tried, ok := t.results[key]; ok {
		return tried, nil
	}
	ctx = work.Quietly(ctx)
	r := regression.Exact(k, t.sample).WithRidge(ridge)
	solution, err := r.Solve(ctx, t.targets)
	if err != nil {
		return nil, err
	}
	diagonal, err := r.Diagonal(ctx, dataset.Sequence(len(t.tags)))
	if err != nil {
		return nil, err
	}
	t.results[key] = t.score(func(i, j int) float32 {
		return t.targets.Codes.At(i, j) - solution.Weights.At(i, j)*float32(ridge/max(diagonal[i], 1e-7))
	})
	return t.results[key], nil
}

// score returns the errors of some predictions, given by image and by word.
func (t *trial) score(predict func(i, j int) float32) Errors {
	errors := make(Errors, len(t.tags))
	for i := range errors {
		for j, word := range t.words {
			if miss := min(max(predict(i, j), 0), 1) - t.targets.Codes.At(i, j); t.known.Has(i, word) {
				errors[i] += float64(miss * miss)
			}
		}
	}
	return errors
}

// guessing returns the error of predicting each word's mean.
func (t *trial) guessing(ctx context.Context) float64 {
	means, _ := scaling.Moments(ctx, t.targets.Codes)
	return t.score(func(_, j int) float32 { return float32(means[j]) }).Mean()
}
