package pipeline_test

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/simd"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// centroid is the least that a tagger can be: it reads features, and has no
// neighbours, no explanation and no way to leave an image out.
var centroid = tagger.Method{
	Info:  method.Info{Name: "centroid", Version: "1", Summary: "nearness to the mean of each word's images"},
	Needs: tagger.NeedsFeatures,
	Fit: func(ctx context.Context, in tagger.Input, _ setting.Values) (tagger.Model, error) {
		record, err := in.Learn(ctx, in.Key, func() (cache.Record, error) {
			rows, err := in.Features.View(ctx, 0, dataset.Rows(in.Data.Train))
			if err != nil {
				return nil, err
			}
			means, counts := linalg.NewMatrix(in.Words, rows.Cols), dataset.WordCounts(in.Tags, in.Words)
			for i, tags := range in.Tags {
				for _, word := range tags {
					simd.Axpy(1/float32(counts[word]), rows.Row(i), means.Row(int(word)))
				}
			}
			for word := range means.Rows {
				linalg.Normalise(means.Row(word))
			}
			return cache.Record{"means": means}, nil
		})
		return centroids{in, record["means"]}, err
	},
}

type centroids struct {
	in    tagger.Input
	means *linalg.Matrix
}

func (c centroids) Score(ctx context.Context, q tagger.Query) (*linalg.Matrix, error) {
	rows, err := c.in.Features.View(ctx, 0, q.Batch)
	if err != nil {
		return nil, err
	}
	return linalg.MulT(ctx, rows, c.means), ctx.Err()
}
