package regression

import (
	"context"
	"fmt"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A Kernel is a kernel to regress on: whole, or in the low-rank form K ≈ RRᵀ.
type Kernel struct {
	Key    cache.Key
	kernel *kernel.Kernel
	data   *dataset.Dataset
	basis  cache.Record // nil for the whole kernel
	// drawn names the record of Nyström's pivots, whose jitter keeps
	// the factor well enough conditioned for float32 products. Others have none.
	drawn cache.Key
}

// Exact returns the whole kernel of a dataset's training images.
func Exact(k *kernel.Kernel, d *dataset.Dataset) Kernel {
	return Kernel{Key: k.Key, kernel: k, data: d}
}

// Rank counts the pivots, and is 0 for the whole kernel.
func (k Kernel) Rank() int {
	if k.basis == nil {
		return 0
	}
	return k.basis["pivots"].Cols
}

// Records lists the stored values that it needs for a new photo.
func (k Kernel) Records() []cache.Key { return append(k.kernel.Records(), k.Key, k.drawn) }

// WithRidge returns the regression on every training image.
func (k Kernel) WithRidge(ridge float64) Regression { return k.on(k.Key, k.data.Train, ridge) }

// on returns the regression on some of the training rows. Unless
// those are all of them, the whole kernel's has a design only for others of them.
func (k Kernel) on(key cache.Key, train []int, ridge float64) Regression {
	if k.basis != nil {
		return &Primal{
			Key: key, Train: train, Rows: k.factorRows, SingleBlocks: k.drawn != "" && len(train) > 4*designBlock,
			Ridge: func(float64) float64 { return ridge }, RidgeKey: ridge,
			Precise: float64(len(train))/ridge > SingleLimit,
		}
	}
	split := k.data.TrainingSplit()
	places := dataset.Batch{Rows: train}.Within(split)
	d := &Dual{Key: key, N: len(train), Ridge: ridge, Rows: k.kernel.Rows}
	d.Gram = func(ctx context.Context) (Fill, error) {
		pairs, err := k.kernel.Pairs(ctx)
		return func(ctx context.Context, from int, out *linalg.Matrix) {
			pairs.Gather(ctx, places[from:from+out.Rows], places[:out.Cols], out)
		}, err
	}
	if len(train) < len(k.data.Train) {
		d.Rows = func(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
			pairs, err := k.kernel.Pairs(ctx)
			if err != nil {
				return nil, err
			}
			out := linalg.NewMatrix(b.Len(), len(train))
			pairs.Gather(ctx, b.Within(split), places, out)
			return out, ctx.Err()
		}
	}
	return d
}

// factorRows returns a batch's rows of R. A regression on those is the dual regression on RRᵀ.
func (k Kernel) factorRows(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	pivots := pivotsOf(k.basis)
	similarities, err := k.kernel.Between(ctx, b, dataset.Rows(pivots), true)
	if err != nil {
		return nil, err
	}
	inverse, err := cache.Memo(ctx, k.Key.With("inverse"), func() (triangle, error) {
		return packTriangle(ctx, k.basis["inverse"]), nil
	})
	if err != nil {
		return nil, err
	}
	out, left := linalg.NewMatrix(b.Len(), len(pivots)), 0
	for _, strip := range inverse {
		strip.MulT(ctx, similarities.Slice(0, out.Rows, 0, strip.Cols), out.Slice(0, out.Rows, left, strip.Cols))
		left = strip.Cols
	}
	return out, ctx.Err()
}

// A triangle is a lower triangular matrix in strips of rows, each cut off at the diagonal, which halves a product.
type triangle []*linalg.Packed

func packTriangle(ctx context.Context, lower *linalg.Matrix) (t triangle) {
	const height = 256
	for top := 0; top < lower.Rows; top += height {
		bottom := min(top+height, lower.Rows)
		t = append(t, linalg.PackT(ctx, lower.Slice(top, bottom, 0, bottom)))
	}
	return t
}

func (t triangle) Bytes() (total int64) {
	for _, strip := range t {
		total += strip.Bytes()
	}
	return total
}

// Nystrom returns the low-rank form (Williams and Seeger, 2001) whose pivots are those of pivotsByWord.
func Nystrom(ctx context.Context, k *kernel.Kernel, d *dataset.Dataset, rank int) (Kernel, error) {
	choice := d.TrainingKey().With("pivots by word", rank)
	chosen, err := cache.Stored(ctx, choice, func() (cache.Record, error) {
		return cache.Record{"pivots": vectorOf(pivotsByWord(d, rank))}, nil
	})
	if err != nil {
		return Kernel{}, err
	}
	// Most edits of tags leave the pivots as they were, and so the costly sums over the images too.
	pivots := dataset.Rows(pivotsOf(chosen))
	key := k.Key.With("nystrom", 3, pivots.Key, cache.ListsKey(d.Train))
	basis, err := cache.Stored(ctx, key, func() (cache.Record, error) {
		r := float64(pivots.Len())
		if err := work.Reserve(32*r*r, fmt.Sprintf("a fit of rank %d", rank), "lower rank"); err != nil {
			return nil, err
		}
		among, err := k.Between(ctx, pivots, pivots, true)
		if err != nil {
			return nil, err
		}
		// Pivots that are nearly the same would otherwise magnify the kernel's rounding.
		const jitter = 1e-4
		return basisRecord(ctx, factoriseBlock(ctx, withRidge(among, jitter)).Dense, pivots.Rows), nil
	})
	return Kernel{Key: key, kernel: k, data: d, basis: basis, drawn: choice}, err
}

// pivotsByWord returns the rows of a seeded image of each word, then of a second one, and so on, up to a count.
// A prediction is a sum over the pivots, so a plain sample could not express the rare words that it missed.
func pivotsByWord(d *dataset.Dataset, count int) []int {
	order, seen := dataset.Shuffled(d.Train, 0), make([]int, len(d.Words))
	turns := make([]int, len(d.Images))
	for _, row := range order {
		turns[row] = len(order)
		for _, word := range d.Tags[row] {
			turns[row] = min(turns[row], seen[word])
			seen[word]++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return turns[a] - turns[b] })
	return slices.Sorted(slices.Values(order[:min(count, len(order))]))
}

// basisRecord holds the pivots' rows, and the matrix that turns any image's kernel
// against them into its row of R. lower is the Cholesky factor of their own kernel.
func basisRecord(ctx context.Context, lower *linalg.Dense[float64], pivots []int) cache.Record {
	inverse := withRidge(linalg.New[float64](len(pivots), len(pivots)), 1)
	linalg.SolveLower(ctx, lower, inverse)
	return cache.Record{"pivots": vectorOf(pivots), "inverse": linalg.Convert[float32](inverse)}
}

func vectorOf(pivots []int) *linalg.Matrix {
	rows := make([]float32, len(pivots))
	for i, row := range pivots {
		rows[i] = float32(row)
	}
	return linalg.Vector(rows)
}

func pivotsOf(r cache.Record) []int {
	pivots := make([]int, r["pivots"].Cols)
	for i, row := range r["pivots"].Data {
		pivots[i] = int(row)
	}
	return pivots
}
