package tagger

import (
	"context"
	"errors"
	"math"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// NormSpecs declares the scaling of each word's scores, with the given default.
func NormSpecs(norm string) setting.Specs {
	quantile := setting.Float("quantile", 0.9995, 0.5, 1, "the quantile of norm=train")
	if norm == "train" {
		quantile = quantile.Tuned("0.999 0.9995 1")
	}
	return setting.Specs{
		setting.Choice("norm", []string{"train", "batch", "none"}, "divide each word's scores by a quantile of its "+
			"left-out training scores, by its maximum over the test split, or by nothing").WithDefault(norm),
		quantile,
	}
}

// ScalesByTest reports whether a tagger's settings make an image's scores depend on the rest of the test split.
func ScalesByTest(s setting.Values) bool { return s["norm"] == "batch" }

// learnDivisors returns what the norm divides each word's scores by, or nil.
func (f *Fitted) learnDivisors(ctx context.Context, s setting.Values) ([]float32, error) {
	in := f.Input
	query, quantile := in.LeftOut(MaxLeftOut), s.Float("quantile")
	switch {
	case s.Text("norm") == "none":
		return nil, nil
	case ScalesByTest(s) && in.Test.Len() == 0:
		return nil, errors.New("norm=batch scales by the test split, and there is none; use norm=train")
	case ScalesByTest(s):
		query, quantile = Query{Batch: in.Test}, 1
	}
	record, err := in.Learn(ctx, in.Key.With("divisors", query.Key(), quantile), func() (cache.Record, error) {
		scores, err := f.ScoreWithoutNorm(ctx, query)
		if err != nil {
			return nil, err
		}
		return cache.Record{"divisors": linalg.Vector(columnQuantiles(ctx, scores, quantile))}, nil
	})
	if err != nil {
		return nil, err
	}
	return record["divisors"].Data, nil
}

// columnQuantiles returns a positive quantile of each column: failing that its maximum, or 1.
func columnQuantiles(ctx context.Context, scores *linalg.Matrix, quantile float64) []float32 {
	place := min(int(math.Round((1-quantile)*float64(scores.Rows))), scores.Rows-1)
	columns, quantiles := linalg.Transpose(scores), make([]float32, scores.Cols)
	work.For(ctx, columns.Rows, func(word int) {
		top := make([]float32, 0, place+2) // ascending
		for _, score := range columns.Row(word) {
			if score > 1e-30 && (len(top) <= place || score > top[0]) {
				at, _ := slices.BinarySearch(top, score)
				if top = slices.Insert(top, at, score); len(top) > place+1 {
					top = slices.Delete(top, 0, 1)
				}
			}
		}
		switch {
		case len(top) > place:
			quantiles[word] = top[0]
		case len(top) > 0:
			quantiles[word] = top[len(top)-1]
		default:
			quantiles[word] = 1
		}
	})
	return quantiles
}
