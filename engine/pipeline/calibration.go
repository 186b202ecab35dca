package pipeline

import (
	"context"
	"errors"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/tagger"
	"egsh/engine/tagger/calibrate"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// ErrUncalibrated is the error for asking the probabilities of a tagger that has no tags to learn them from.
var ErrUncalibrated = errors.New("probabilities are learned from tagged training images, and there are none; " +
	"tag some, or leave out min")

// Calibration learns, from left-out training images, how to read the model's scores as probabilities.
// It looks beneath any norm, which favours rare words on purpose.
func (m *Model) Calibration(ctx context.Context) (*calibrate.Model, error) {
	in := m.Input
	if !slices.ContainsFunc(in.Tags, func(tags []int32) bool { return len(tags) > 0 }) {
		return nil, ErrUncalibrated
	}
	record, err := in.Learn(ctx, m.Key.With("calibration", calibrate.Version), func() (cache.Record, error) {
		images, known, err := m.leftOut(ctx)
		if err != nil {
			return nil, err
		}
		return calibrate.Fit(ctx, images, known.Shares()), nil
	})
	if err != nil {
		return nil, err
	}
	return calibrate.New(record, m.Divisors), nil
}

// calibratedCells bounds the left-out images times the words that probabilities and thresholds are learned from.
const calibratedCells = 1 << 24

// leftOut scores the training images to learn from, beneath any norm. It also returns what is known of them all.
func (m *Model) leftOut(ctx context.Context) (images calibrate.LeftOut, all dataset.Known, err error) {
	in := m.Input
	q := m.Judges(min(max(calibratedCells/in.Words, 1000), tagger.MaxLeftOut))
	all = dataset.NewKnown(in.Tags, in.Data.TrainCoverage(), in.Words)
	images = calibrate.LeftOut{Tags: dataset.Pick(in.Tags, q.LeftOut), Known: all.Pick(q.LeftOut)}
	images.Uses = m.Uses()
	if images.Scores, err = m.ScoreWithoutNorm(ctx, q); err == nil {
		images.Novelty, err = m.Novelty(ctx, q)
	}
	return images, all, err
}

// Probabilities returns, for a query's scores, the chance that each image has each word.
func (m *Model) Probabilities(ctx context.Context, q tagger.Query, scores *linalg.Matrix) (*linalg.Matrix, error) {
	calibration, err := m.Calibration(ctx)
	if err != nil {
		return nil, err
	}
	novelty, err := m.Novelty(ctx, q)
	if err != nil {
		return nil, err
	}
	chances, untried := scores.Clone(), m.UncalibratedWords()
	work.For(ctx, chances.Rows, func(i int) {
		calibration.Probabilities(chances.Row(i), novelty[i])
		for _, word := range untried {
			chances.Set(i, int(word), float32(math.NaN()))
		}
	})
	return chances, ctx.Err()
}

// UncalibratedWords lists the words whose probability is NaN: those that the tagger
// can name, but that no training image is known to have or to lack.
func (m *Model) UncalibratedWords() (words []int32) {
	if !m.Method.Can.Has(tagger.NameUnseenWords) {
		return nil
	}
	in := m.Input
	for word, mentioned := range dataset.NewKnown(in.Tags, in.Data.TrainCoverage(), in.Words).Mentioned() {
		if !mentioned {
			words = append(words, int32(word))
		}
	}
	return words
}

// Thresholds learns, from left-out training images, the least probability at which each word is worth giving.
func (m *Model) Thresholds(ctx context.Context) ([]float32, error) {
	record, err := m.Input.Learn(ctx, m.Key.With("thresholds", calibrate.Version), func() (cache.Record, error) {
		calibration, err := m.Calibration(ctx)
		if err != nil {
			return nil, err
		}
		images, _, err := m.leftOut(ctx)
		if err != nil {
			return nil, err
		}
		return cache.Record{"thresholds": linalg.Vector(calibration.Thresholds(ctx, images))}, nil
	})
	if err != nil {
		return nil, err
	}
	return record["thresholds"].Data, nil
}
