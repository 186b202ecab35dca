package metric

import (
	"context"
	"slices"

	"egsh/engine/dataset"
)

// A resampler measures resamples of one tally's images.
type resampler struct {
	tally   *Tally
	metrics []Method
	ranked  []func(draws) float64 // for each metric that ranks once
}

func newResampler(metrics []Method, t *Tally) resampler {
	r := resampler{t, metrics, make([]func(draws) float64, len(metrics))}
	for i, m := range metrics {
		if m.rankOnce != nil {
			r.ranked[i] = m.rankOnce(t)
		}
	}
	return r
}

// add adds to totals each metric of the listed images, which may repeat, times a weight.
func (r resampler) add(ctx context.Context, totals []float64, weight float64, images []int) error {
	drawn := make(draws, len(r.tally.IDs))
	for _, image := range images {
		drawn[image]++
	}
	readsScores := slices.ContainsFunc(r.metrics, func(m Method) bool { return !m.readsOnlyCounts && m.rankOnce == nil })
	t := r.tally.resample(images, readsScores)
	for i, m := range r.metrics {
		if r.ranked[i] != nil {
			totals[i] += weight * r.ranked[i](drawn)
			continue
		}
		value, err := m.Compute(ctx, t)
		if err != nil {
			return err
		}
		totals[i] += weight * value
	}
	return nil
}

// resample returns the tally of the listed images, with their scores and probabilities only on request.
func (t *Tally) resample(images []int, withScores bool) *Tally {
	o := t.Outcome
	o.IDs, o.Truth = dataset.Pick(o.IDs, images), dataset.Pick(o.Truth, images)
	o.Seeds, o.Scores, o.Probabilities = nil, nil, nil // The tags are already chosen.
	if withScores {
		if o.Scores = t.Scores.Pick(images); t.Probabilities != nil {
			o.Probabilities = t.Probabilities.Pick(images)
		}
	}
	if o.Coverage != nil {
		o.Coverage = dataset.Pick(o.Coverage, images)
	}
	return o.tally(dataset.Pick(t.Chosen, images))
}
