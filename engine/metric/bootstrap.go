package metric

import (
	"context"
	"math"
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

// An Interval is an estimate with its 95% bounds. P is the two-sided p-value of its being 0.
type Interval struct{ Value, Low, High, P float64 }

// roundOff is what summing in another order can leave of a difference that is really 0.
const roundOff = 1e-9

// Bootstrap resamples images to bound each metric of b, less that of a if a is
// not nil. Both get the same resamples, so they must be of the same images.
func Bootstrap(ctx context.Context, metrics []Method, a, b []*Tally, resamples, seed int) ([]Interval, error) {
	if a != nil && !Paired(a, b) {
		return nil, ErrUnpaired
	}
	observed, err := difference(ctx, metrics, a, b)
	if err != nil {
		return nil, err
	}
	samples, err := resampledDifferences(ctx, metrics, a, b, resamples, seed)
	if err != nil {
		return nil, err
	}
	intervals, values := make([]Interval, len(metrics)), make([]float64, resamples)
	for i, value := range observed {
		for r, sample := range samples {
			values[r] = sample[i]
		}
		least, most := rangeOf(metrics[i], b)
		if a != nil {
			least = -most
		}
		intervals[i] = around(value, values)
		intervals[i].Low, intervals[i].High = max(intervals[i].Low, least), min(intervals[i].High, most)
	}
	return intervals, nil
}

// resampledDifferences returns, for each resample, what difference would give on it.
func resampledDifferences(ctx context.Context, metrics []Method, a, b []*Tally, resamples, seed int,
) ([][]float64, error) {
	tallies := slices.Concat(b, a)
	resamplers := make([]resampler, len(tallies))
	work.For(ctx, len(tallies), func(i int) { resamplers[i] = newResampler(metrics, tallies[i]) })
	samples, advance := make([][]float64, resamples), work.Track(ctx, "bootstrap", resamples)
	return samples, work.Try(ctx, resamples, func(r int) (err error) {
		defer advance(1)
		random, share := rand.New(rand.NewPCG(uint64(seed), uint64(r))), 1/float64(len(b))
		samples[r] = make([]float64, len(metrics))
		for fold := 0; fold < len(b) && err == nil; fold++ {
			images := make([]int, len(b[fold].IDs))
			for i := range images {
				images[i] = random.IntN(len(images))
			}
			if err = resamplers[fold].add(ctx, samples[r], share, images); err == nil && a != nil {
				err = resamplers[len(b)+fold].add(ctx, samples[r], -share, images)
			}
		}
		return err
	})
}

// around takes percentiles of some resampled values, which it reorders. A resample loses words that have few images,
// and that shifts the per-word metrics, so the values are first moved to have the observed one as their median.
// The interval therefore always holds it. P counts the observed value as a resample, and so is never 0.
func around(observed float64, values []float64) Interval {
	slices.Sort(values)
	shift := observed - stat.Quantile(0.5, stat.Empirical, values, nil)
	var below, above float64
	for r := range values {
		if values[r] = snap(values[r] + shift); values[r] <= 0 {
			below++
		}
		if values[r] >= 0 {
			above++
		}
	}
	return Interval{
		Value: observed,
		Low:   min(observed, stat.Quantile(0.025, stat.Empirical, values, nil)),
		High:  max(observed, stat.Quantile(0.975, stat.Empirical, values, nil)),
		P:     min(1, 2*(min(below, above)+1)/float64(len(values)+1)),
	}
}

func snap(x float64) float64 {
	if math.Abs(x) < roundOff {
		return 0
	}
	return x
}

// rangeOf returns the values that a metric can take. Those of a scripted one are not known.
func rangeOf(m Method, tallies []*Tally) (least, most float64) {
	if _, err := Builtins.Find(m.Name); err != nil {
		return math.Inf(-1), math.Inf(1)
	}
	if m.Name != "N+" {
		return 0, 100
	}
	for _, t := range tallies {
		for _, images := range t.True {
			most += float64(min(images, 1))
		}
	}
	return 0, most / float64(len(tallies))
}

func difference(ctx context.Context, metrics []Method, a, b []*Tally) ([]float64, error) {
	values, err := Measure(ctx, metrics, b)
	if err != nil || a == nil {
		return values, err
	}
	base, err := Measure(ctx, metrics, a)
	for i, value := range base {
		values[i] = snap(values[i] - value)
	}
	return values, err
}
