package metric

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"egsh/engine/work"
)

// Measure returns each metric's mean over some tallies, such as those of validation folds.
func Measure(ctx context.Context, metrics []Method, tallies []*Tally) ([]float64, error) {
	means := make([]float64, len(metrics))
	for i, m := range metrics {
		for _, t := range tallies {
			value, err := m.Compute(ctx, t)
			if err != nil {
				return nil, err
			}
			means[i] += value
		}
		means[i] /= float64(len(tallies))
	}
	return means, nil
}

// An Interval is an estimate with its 95% bounds.
type Interval struct{ Value, Low, High float64 }

// Bootstrap resamples images to bound each metric of b, less that of a if a is
// not nil. Both get the same resamples, so they must be of the same images.
//
// A resample loses words that have few images, which shifts the per-word
// metrics. The percentiles are therefore moved so that their mean is the observed value.
func Bootstrap(ctx context.Context, metrics []Method, a, b []*Tally, resamples, seed int) ([]Interval, error) {
	if a != nil && !slices.EqualFunc(a, b, func(x, y *Tally) bool { return slices.Equal(x.IDs, y.IDs) }) {
		return nil, errors.New("the two results are not of the same images, so they cannot be paired")
	}
	observed, err := difference(ctx, metrics, a, b)
	if err != nil {
		return nil, err
	}
	samples, advance := make([][]float64, resamples), work.Track(ctx, "bootstrap", resamples)
	err = work.Try(ctx, resamples, func(r int) (err error) {
		defer advance(1)
		random := rand.New(rand.NewPCG(uint64(seed), uint64(r)))
		var drawnA, drawnB []*Tally
		for fold, t := range b {
			images := make([]int, len(t.IDs))
			for i := range images {
				images[i] = random.IntN(len(images))
			}
			if drawnB = append(drawnB, t.Resample(images)); a != nil {
				drawnA = append(drawnA, a[fold].Resample(images))
			}
		}
		samples[r], err = difference(ctx, metrics, drawnA, drawnB)
		return err
	})
	if err != nil {
		return nil, err
	}
	intervals, values := make([]Interval, len(metrics)), make([]float64, resamples)
	for i, value := range observed {
		for r, sample := range samples {
			values[r] = sample[i]
		}
		slices.Sort(values)
		shift := value - stat.Mean(values, nil)
		intervals[i] = Interval{value, shift + stat.Quantile(0.025, stat.Empirical, values, nil), shift + stat.Quantile(0.975, stat.Empirical, values, nil)}
	}
	return intervals, nil
}

func difference(ctx context.Context, metrics []Method, a, b []*Tally) ([]float64, error) {
	values, err := Measure(ctx, metrics, b)
	if err != nil || a == nil {
		return values, err
	}
	base, err := Measure(ctx, metrics, a)
	for i, value := range base {
		values[i] -= value
	}
	return values, err
}
