package tagger

import (
	"cmp"
	"context"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/projection/regression"
	"egsh/engine/simd"
	"egsh/engine/tagger/logistic"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "linear", Version: "1",
			Summary: "a logistic regression for each word on the scaled features side by side, as scikit-learn's",
			Settings: setting.Specs{
				setting.Float("c", 1, 1e-9, 1e9, "scikit-learn's C, the inverse of the penalty on the weights; "+
					"auto is 10 over the scaled rows' mean squared length").Or("auto").WithDefault("auto").
					Tuned("1 3 10 30 100"),
				scaling.Spec(),
			},
		},
		Needs: NeedsFeatures, ByProbability: true,
		Fit: fitLinear,
	})
}

// usualC suits rows of unit length.
const usualC = 10

// A linearModel works on rows of mean squared length 1, which is the same problem with C times the square of spread.
type linearModel struct {
	in      Input
	scalers []scaling.Scaler
	spread  float64
	mean    []float32
	weights *linalg.Matrix // a row for each word, which ends in its intercept
}

func fitLinear(ctx context.Context, in Input, s setting.Values) (Model, error) {
	if err := kernel.CheckLists(in.Features, s, "scaling"); err != nil {
		return nil, err
	}
	m, names := &linearModel{in: in}, s.Texts("scaling")
	for view := range in.Features.Views {
		source := scaling.Source{Features: in.Features, View: view, Train: dataset.Rows(in.Data.Train)}
		in.Keep(source.Records(names[view%len(names)])...)
		name, err := source.Settle(ctx, names[view%len(names)])
		if err != nil {
			return nil, err
		}
		scaler, err := source.Learn(ctx, name)
		if err != nil {
			return nil, err
		}
		m.scalers, m.spread = append(m.scalers, scaler), math.Hypot(m.spread, scaler.Spread)
	}
	c := s.Float("c") * m.spread * m.spread
	if s.Text("c") == "auto" {
		c = usualC
	}
	record, err := in.Learn(ctx, in.Key, func() (cache.Record, error) { return m.learn(ctx, c) })
	if err != nil {
		return nil, err
	}
	m.mean, m.weights = record["mean"].Data, record["weights"]
	return m, nil
}

// design returns a batch's scaled features side by side, and then a column of ones.
func (m *linearModel) design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	views, err := m.in.Features.Of(ctx, b)
	if err != nil {
		return nil, err
	}
	columns := 1
	for _, view := range views {
		columns += view.Cols
	}
	if err := work.Reserve(4*float64(b.Len())*float64(columns), "a scaled copy of the features",
		"use tagger ridge"); err != nil {
		return nil, err
	}
	out, left := linalg.NewMatrix(b.Len(), columns), 0
	for v, view := range views {
		part := out.Slice(0, out.Rows, left, left+view.Cols)
		m.scalers[v].Apply(ctx, view, part)
		for i := range part.Rows {
			simd.Scale(float32(m.scalers[v].Spread/m.spread), part.Row(i))
		}
		left += view.Cols
	}
	for i := range out.Rows {
		out.Set(i, left, 1)
	}
	return out, ctx.Err()
}

func (m *linearModel) learn(ctx context.Context, c float64) (cache.Record, error) {
	in := m.in
	x, err := m.design(ctx, dataset.Rows(in.Data.Train))
	if err != nil {
		return nil, err
	}
	means, _ := scaling.Moments(ctx, x)
	means[len(means)-1] = 0
	mean := linalg.Convert[float32](linalg.Vector(means))
	regression.Subtract(ctx, x, mean.Data)
	known, images := dataset.NewKnown(in.Tags, in.Data.TrainCoverage(), in.Words), make([][]int, in.Words)
	for i, tags := range in.Tags {
		for _, word := range tags {
			images[word] = append(images[word], i)
		}
	}
	weights, unfinished := logistic.FitMany(ctx, x, in.Words, func(word int, positive, counted []float32) {
		for _, i := range images[word] {
			positive[i] = 1
		}
		for i := range counted {
			if known.Has(i, int32(word)) {
				counted[i] = 1
			}
		}
	}, c)
	if unfinished > 0 && ctx.Err() == nil {
		work.Note(ctx,
			"the regressions of %d words were stopped before they converged; lower c, or use scaling=standard",
			unfinished)
	}
	return cache.Record{"mean": mean, "weights": weights}, nil
}

func (m *linearModel) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	scores, err := regression.Design(m.design).Project(ctx, q.Batch, m.mean, linalg.PackT(ctx, m.weights))
	work.For(ctx, scores.Rows, func(i int) {
		for word, logit := range scores.Row(i) {
			scores.Set(i, word, float32(logistic.Sigmoid(float64(logit))))
		}
	})
	return scores, cmp.Or(err, ctx.Err())
}
