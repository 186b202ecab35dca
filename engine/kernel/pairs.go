package kernel

import (
	"context"
	"runtime"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// keptDistances is the most elements of one feature's distances that are
	// kept for a later bandwidth or fold. Larger ones would crowd out the fit.
	keptDistances = 1 << 26
	// meanSample is how many training images a sampled kernel's mean distance comes from.
	meanSample = 2000
	lessMemory = "a low rank= in fit kcca or tagger ridge needs far less, as does fit cca"
)

// Pairs returns the kernel among the whole training split, of which a fold uses a part.
func (k *Kernel) Pairs(ctx context.Context) (*linalg.Symmetric, error) {
	return cache.Memo(ctx, k.Key.With("pairs"), func() (*linalg.Symmetric, error) {
		rows := k.data.TrainingSplit()
		n := len(rows)
		if err := work.Reserve(4*float64(n)*float64(n), "the kernel of all training pairs", lessMemory); err != nil {
			return nil, err
		}
		if _, err := k.features.All(ctx); err != nil {
			return nil, err
		}
		sum, terms := linalg.NewSymmetric(n), k.active()
		advance := work.Track(ctx, "kernel", n*len(terms))
		for _, t := range terms {
			m, err := k.measure(ctx, t)
			if err != nil {
				return nil, err
			}
			distances, err := m.among(ctx, rows, advance)
			if err != nil {
				return nil, err
			}
			mean, err := k.meanOf(ctx, t, m, distances)
			if err != nil {
				return nil, err
			}
			work.Blocks(ctx, n, 64, func(from, to int) {
				for i := from; i < to; i++ {
					m.add(sum.Row(i), distances.Row(i), t.weight, t.bandwidth*mean)
				}
			})
			if !worthKeeping(n) {
				runtime.GC() // The next feature's distances then take the place of these.
			}
		}
		return sum, nil
	})
}

func worthKeeping(images int) bool { return images*images/2 <= keptDistances }

// meanOf returns A, the mean distance between training images. The split's distances are computed unless given.
func (k *Kernel) meanOf(ctx context.Context, t term, m measure, distances *linalg.Symmetric) (float32, error) {
	record, err := cache.Stored(ctx, k.meanKey(t), func() (cache.Record, error) {
		among, rows := k.data.TrainingSplit(), k.train.Rows
		if k.sampled {
			rows = dataset.Pick(rows, dataset.Subset(len(rows), meanSample))
			among = rows
		}
		if distances == nil || k.sampled {
			var err error
			if distances, err = m.among(ctx, among, func(int) {}); err != nil {
				return nil, err
			}
		}
		mean := meanDistance(ctx, distances, dataset.Rows(rows).Within(among))
		return cache.Record{"mean": linalg.Vector([]float32{mean})}, nil
	})
	if err != nil {
		return 0, err
	}
	return record["mean"].Data[0], nil
}

// meanDistance averages over distinct pairs of members. A feature that is the same everywhere gets 1.
func meanDistance(ctx context.Context, distances *linalg.Symmetric, members []int) float32 {
	mask, sums := make([]float32, distances.N), make([]float32, len(members))
	for _, i := range members {
		mask[i] = 1
	}
	work.Blocks(ctx, len(members), 256, func(from, to int) {
		for at := from; at < to; at++ {
			i := members[at]
			sums[at] = simd.Dot(distances.Row(i)[:i], mask[:i])
		}
	})
	n := float64(len(members))
	if mean := 2 * simd.Sum(sums) / (n * (n - 1)); mean > 1e-6 {
		return float32(mean)
	}
	return 1
}

// Among returns a function that fills out with the kernel between rows of the
// training split, given by their places in it, and the training images.
func (k *Kernel) Among(ctx context.Context) (func(ctx context.Context, places []int, out *linalg.Matrix), error) {
	pairs, err := k.Pairs(ctx)
	train := dataset.Batch{Rows: k.data.Train}.Within(k.data.TrainingSplit())
	return func(ctx context.Context, places []int, out *linalg.Matrix) {
		pairs.Gather(ctx, places, train[:out.Cols], out)
	}, err
}
