package tagger

import (
	"context"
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
		setting.Choice("norm", []string{"train", "batch", "none"}, "divide each word's scores by a quantile of its left-out training scores, by its maximum over the test split, or by nothing").WithDefault(norm),
		quantile,
	}
}

type scaled struct {
	Model
	divisors []float32
}

func scale(ctx context.Context, model Model, in Input, s setting.Values) (Model, error) {
	query, quantile := in.Practice(MaxPractice), s.Float("quantile")
	switch s.Text("norm") {
	case "none":
		return model, nil
	case "batch":
		query, quantile = Query{Batch: in.Test}, 1
	}
	record, err := cache.Stored(ctx, in.Key.With("divisors", query.Key(), quantile), func() (cache.Record, error) {
		scores, err := model.Score(ctx, query)
		if err != nil {
			return nil, err
		}
		return cache.Record{"divisors": linalg.Vector(columnQuantiles(ctx, scores, quantile))}, nil
	})
	if err != nil {
		return nil, err
	}
	return scaled{model, record["divisors"].Data}, nil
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

// Unscaled returns a model without its norm, and what the norm divides each word by: nil if nothing.
func Unscaled(model Model) (Model, []float32) {
	if s, ok := model.(scaled); ok {
		return s.Model, s.divisors
	}
	return model, nil
}

func (s scaled) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	scores, err := s.Model.Score(ctx, q)
	if err != nil {
		return nil, err
	}
	for i := range scores.Rows {
		row := scores.Row(i)
		for word, divisor := range s.divisors {
			row[word] /= divisor
		}
	}
	return scores, nil
}
