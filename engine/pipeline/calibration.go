package pipeline

import (
	"context"
	"errors"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/tagger"
	"egsh/engine/tagger/calibrate"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// ErrUncalibrated is the error for asking the probabilities of a tagger that has no tags to learn them from.
var ErrUncalibrated = errors.New("probabilities are learned from tagged training images, and there are none; tag some, or leave out min")

// Calibration learns, from left-out training images, how to read the model's scores as probabilities.
// It looks beneath any norm, which favours rare words on purpose.
func (m *Model) Calibration(ctx context.Context) (*calibrate.Model, error) {
	in := m.Input
	if !slices.ContainsFunc(in.Tags, func(tags []int32) bool { return len(tags) > 0 }) {
		return nil, ErrUncalibrated
	}
	record, err := in.Learn(ctx, m.Key.With("calibration", calibrate.Version), func() (cache.Record, error) {
		leftOut := in.LeftOut(tagger.MaxLeftOut)
		scores, err := m.ScoreWithoutNorm(ctx, leftOut)
		if err != nil {
			return nil, err
		}
		return calibrate.Fit(ctx, scores, dataset.Pick(in.Tags, leftOut.LeftOut), dataset.WordCounts(in.Tags, in.Words)), nil
	})
	if err != nil {
		return nil, err
	}
	return calibrate.New(record, m.Divisors), nil
}

// probabilities returns, for a query's scores, the chance that each image has each word.
func (m *Model) probabilities(ctx context.Context, _ tagger.Query, scores *linalg.Matrix) (*linalg.Matrix, error) {
	calibration, err := m.Calibration(ctx)
	if err != nil {
		return nil, err
	}
	chances := linalg.NewMatrix(scores.Rows, scores.Cols)
	work.For(ctx, scores.Rows, func(i int) { copy(chances.Row(i), calibration.Probabilities(scores.Row(i))) })
	return chances, ctx.Err()
}

// Thresholds learns, from left-out training images, the least probability at which each word is worth giving.
func (m *Model) Thresholds(ctx context.Context) ([]float32, error) {
	in := m.Input
	record, err := in.Learn(ctx, m.Key.With("thresholds", calibrate.Version), func() (cache.Record, error) {
		leftOut := in.LeftOut(tagger.MaxLeftOut)
		scores, err := m.Score(ctx, leftOut)
		if err != nil {
			return nil, err
		}
		chances, err := m.probabilities(ctx, leftOut, scores)
		if err != nil {
			return nil, err
		}
		thresholds := calibrate.Thresholds(chances, dataset.Pick(in.Tags, leftOut.LeftOut))
		return cache.Record{"thresholds": linalg.Vector(thresholds)}, nil
	})
	if err != nil {
		return nil, err
	}
	return record["thresholds"].Data, nil
}
