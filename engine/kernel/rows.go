package kernel

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// fewQueries is a batch so small that packing the training images would take most of its time.
const fewQueries = 32

// Rows returns the kernel between a batch and the training images.
func (k *Kernel) Rows(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	places := b.Within(k.data.TrainingSplit())
	if places == nil {
		return k.Between(ctx, b, k.train, b.Len() <= fewQueries)
	}
	fill, err := k.Among(ctx)
	if err != nil {
		return nil, err
	}
	out := linalg.NewMatrix(len(places), len(k.data.Train))
	fill(ctx, places, out)
	return out, ctx.Err()
}

// Between returns the kernel between a batch and some of the dataset's rows. If more batches will follow,
// again keeps the references packed for them, at the cost of a copy of their features.
func (k *Kernel) Between(ctx context.Context, queries, references dataset.Batch, again bool) (*linalg.Matrix, error) {
	size := 8 * float64(queries.Len()) * float64(references.Len())
	if err := work.Reserve(size, "the kernel of these images", lessMemory); err != nil {
		return nil, err
	}
	views, err := k.features.Of(ctx, queries)
	if err != nil {
		return nil, err
	}
	sum := linalg.NewMatrix(queries.Len(), references.Len())
	for _, t := range k.active() {
		m, err := k.measure(ctx, t)
		if err == nil && queries.Photos != nil {
			err = m.checkNew(views[t.view])
		}
		if err != nil {
			return nil, err
		}
		var distances *linalg.Matrix
		if again || queries.Photos != nil {
			distances, err = m.distances(ctx, views[t.view], references)
		} else {
			distances, err = m.kept(ctx, queries, views[t.view], references)
		}
		if err != nil {
			return nil, err
		}
		mean, err := k.meanOf(ctx, t, m, nil)
		if err != nil {
			return nil, err
		}
		work.Blocks(ctx, sum.Rows, 64, func(from, to int) {
			for i := from; i < to; i++ {
				m.add(sum.Row(i), distances.Row(i), t.weight, t.bandwidth*mean)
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
