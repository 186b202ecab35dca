package pipeline

import (
	"context"
	"errors"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/tagger"
)

// Predict scores a query, with all that a choice of tags reads. It also gives probabilities
// if they are wanted, or rank the tagger's words, and the tagger has them.
func (m *Model) Predict(ctx context.Context, q tagger.Query, c metric.Choice, wanted bool) (metric.Prediction, error) {
	scores, err := m.Score(ctx, q)
	if err != nil {
		return metric.Prediction{}, err
	}
	d, batch := m.Input.Data, m.Input.Images(q)
	p := metric.Scored(append(dataset.Pick(d.Images, batch.Rows), batch.Photos...), d.Words, scores)
	if !wanted && !c.Thresholded() && !m.Method.ByProbability {
		return p, nil
	}
	p.Probabilities, err = m.Probabilities(ctx, q, scores)
	if !c.Thresholded() && Uncalibrated(err) {
		return p, nil
	}
	if p.ByProbability = m.Method.ByProbability; err == nil && c.LearnedMin {
		p.Thresholds, err = m.Thresholds(ctx)
	}
	return p, err
}

// Uncalibrated reports whether an error only says that a tagger has no probabilities.
func Uncalibrated(err error) bool {
	return errors.Is(err, ErrUncalibrated) || errors.Is(err, ErrOnlyTest)
}

// Evidence returns a test of whether anything speaks for a word in an image of a predicted query. Nothing
// does for a word that got no vote, that the tagger never saw, or that shares the image's lowest score.
func (m *Model) Evidence(ctx context.Context, q tagger.Query,
	p metric.Prediction) (func(image int, word int32) bool, error) {
	if voter, ok := m.Model().(tagger.Voter); ok {
		votes, err := voter.Votes(ctx, q)
		return func(image int, word int32) bool { return votes.At(image, int(word)) > 0 }, err
	}
	counts := m.Uses()
	return func(image int, word int32) bool {
		if counts[word] == 0 && !m.Method.Can.Has(tagger.NameUnseenWords) {
			return false
		}
		scores := p.Scores.Row(image)
		score := scores[word]
		shared := slices.Contains(scores[:word], score) || slices.Contains(scores[word+1:], score)
		return score > slices.Min(scores) || score != 0 && !shared
	}, nil
}
