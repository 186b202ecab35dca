package projection

import (
	"context"
	"errors"
	"math"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/projection/regression"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// directions returns the correlations that exist, largest first, and their eigenvectors.
func directions(ctx context.Context, cross *linalg.Matrix) ([]float32, *linalg.Matrix, error) {
	symmetric := linalg.Convert[float64](cross)
	for i := range cross.Rows {
		for j := range cross.Cols {
			symmetric.Set(i, j, float64(cross.At(i, j)+cross.At(j, i))/2)
		}
	}
	squares, vectors, err := linalg.EigenSym(ctx, symmetric)
	if err != nil {
		return nil, nil, err
	}
	var correlations []float32
	for _, square := range squares {
		// Smaller eigenvalues are the rounding of float32 products.
		if square > max(1e-5*squares[0], 1e-12) {
			correlations = append(correlations, float32(math.Sqrt(min(square, 1))))
		}
	}
	if len(correlations) == 0 {
		return nil, nil, errors.New("nothing in the features correlates with the tags: " +
			"one or the other is the same for every training image")
	}
	return correlations, linalg.Convert[float32](vectors.Slice(0, vectors.Rows, 0, len(correlations))), nil
}

// fitRecord runs the regression and rotates it onto its canonical directions.
func fitRecord(ctx context.Context, r regression.Regression, d *dataset.Dataset, textRidge func(float64) float64,
) (cache.Record, error) {
	tags := dataset.Pick(d.Tags, d.Train)
	text, err := whitenTags(ctx, tags, textRidge)
	if err != nil {
		return nil, err
	}
	size := 8 * float64(len(tags)) * float64(text.weights.Cols)
	if err := work.Reserve(size, "the projected training images",
		"load with a higher min_count, for fewer words"); err != nil {
		return nil, err
	}
	s, err := r.Solve(ctx, text.targets(tags))
	if err != nil {
		return nil, err
	}
	correlations, v, err := directions(ctx, s.Cross)
	if err != nil {
		return nil, err
	}
	record := cache.Record{
		"correlations": linalg.Vector(correlations),
		"weights":      linalg.Transpose(linalg.Mul(ctx, s.Weights, v)),
		"mean":         linalg.Vector(s.Mean),
		"text":         linalg.Mul(ctx, text.weights, v),
		"text back":    linalg.Mul(ctx, text.back, v),
		"text offset":  linalg.Mul(ctx, linalg.Vector(text.offset), v),
	}
	if s.Fitted != nil {
		record["train"] = linalg.Mul(ctx, s.Fitted, v)
		return record, ctx.Err()
	}
	packed := linalg.PackT(ctx, record["weights"])
	record["train"], err = regression.Design(r.Design).Project(ctx, dataset.Rows(d.Train), s.Mean, packed)
	return record, err
}
