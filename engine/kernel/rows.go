package kernel

import (
	"context"
	"fmt"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Rows returns the kernel between a batch and the training images.
func (k *Kernel) Rows(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	places := b.Within(k.data.TrainingSplit())
	if places == nil {
		return k.Between(ctx, b, dataset.Batch{Key: k.trainKey, Rows: k.data.Train}, b.Photos != nil)
	}
	fill, err := k.Among(ctx)
	if err != nil {
		return nil, err
	}
	out := linalg.NewMatrix(len(places), len(k.data.Train))
	fill(ctx, places, out)
	return out, ctx.Err()
}

// Between returns the kernel between two batches. If more batches will follow,
// again keeps the references packed for them, at the cost of a copy of their features.
func (k *Kernel) Between(ctx context.Context, queries, references dataset.Batch, again bool) (*linalg.Matrix, error) {
	if err := work.Reserve(8*float64(queries.Len())*float64(references.Len()), "the kernel of these images", "fit kcca or fit cca needs far less"); err != nil {
		return nil, err
	}
	views, err := k.features.Of(ctx, queries)
	if err != nil {
		return nil, err
	}
	sum := linalg.NewMatrix(queries.Len(), references.Len())
	for _, t := range k.active() {
		m, err := k.method(ctx, t)
		if err != nil {
			return nil, err
		}
		if m.Histogram && queries.Photos != nil && simd.IndexBelow(views[t.view].Data, 0) < len(views[t.view].Data) {
			return nil, fmt.Errorf("%s is negative for a new photo but for no training image; fit with kernel=gaussian", k.features.Views[t.view].Name)
		}
		indexKey, distancesKey := references.Key.With(t.key), cache.Key("")
		if !again {
			if len(sum.Data) <= keptDistances/4 {
				distancesKey = queries.Key.With(indexKey)
			}
			indexKey = ""
		}
		distances, err := cache.Memo(ctx, distancesKey, func() (*linalg.Matrix, error) {
			index, err := cache.Memo(ctx, indexKey, func() (Index, error) {
				values, err := k.features.View(ctx, t.view, references)
				if err != nil {
					return nil, err
				}
				return m.Pack(ctx, values, k.settings)
			})
			if err != nil {
				return nil, err
			}
			return index.Distances(ctx, views[t.view])
		})
		if err != nil {
			return nil, err
		}
		width, err := k.width(ctx, t, nil)
		if err != nil {
			return nil, err
		}
		work.Blocks(ctx, sum.Rows, 64, func(from, to int) {
			for i := from; i < to; i++ {
				m.add(sum.Row(i), distances.Row(i), t.weight, width)
			}
		})
	}
	return sum, ctx.Err()
}

// Diagonal returns the kernel of each row with itself.
func (k *Kernel) Diagonal(ctx context.Context, rows []int) ([]float32, error) {
	var diagonal []float32
	for block := range slices.Chunk(rows, 64) {
		batch := dataset.Batch{Rows: block}
		square, err := k.Between(ctx, batch, batch, false)
		if err != nil {
			return nil, err
		}
		for i := range block {
			diagonal = append(diagonal, square.At(i, i))
		}
	}
	return diagonal, nil
}
