package regression

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// pivotCandidates bounds the seeded sample of training images that pivots are chosen from.
	pivotCandidates = 20000
	// columnBatch is how many likely pivots have their kernel columns computed together.
	columnBatch = 48
	// spentResidual is the residual below which an image adds only rounding.
	spentResidual = 1e-5
)

// PGSO returns the low-rank form by partial Gram-Schmidt orthogonalisation, that is, pivoted incomplete
// Cholesky: each step takes the image with the largest residual, until there are rank of them or the
// residual trace has fallen to tolerance. It also returns that trace.
func PGSO(ctx context.Context, k *kernel.Kernel, d *dataset.Dataset, rank int, tolerance float64,
) (Kernel, float64, error) {
	key := k.Key.With("pgso", 1, rank, tolerance)
	basis, err := cache.Stored(ctx, key, func() (cache.Record, error) {
		return choosePivots(ctx, k, d.Train, rank, tolerance)
	})
	if err != nil {
		return Kernel{}, 0, err
	}
	return Kernel{Key: key, kernel: k, data: d, basis: basis}, float64(basis["residual"].Data[0]), nil
}

func choosePivots(ctx context.Context, k *kernel.Kernel, train []int, rank int, tolerance float64,
) (cache.Record, error) {
	rows := dataset.Pick(train, dataset.Subset(len(train), pivotCandidates))
	n := len(rows)
	rank = min(rank, n)
	size := 4*float64(n)*float64(rank) + 32*float64(rank)*float64(rank)
	if err := work.Reserve(size, fmt.Sprintf("KCCA of rank %d", rank), "lower rank"); err != nil {
		return nil, err
	}
	residual, err := k.Diagonal(ctx, rows)
	if err != nil {
		return nil, err
	}
	trace := func() float64 { return simd.Sum(residual) * float64(len(train)) / float64(n) }
	var (
		basis   = linalg.NewMatrix(rank, n) // Rᵀ
		columns = map[int]column{}
		pivots  []int
		earlier []int32
		advance = work.Track(ctx, "pivots", rank)
	)
	for len(pivots) < rank && (len(pivots) == 0 || trace() > tolerance) {
		pivot := slices.Index(residual, slices.Max(residual))
		if residual[pivot] < spentResidual && len(pivots) > 0 {
			break
		}
		if columns[pivot].values == nil {
			err := fetchColumns(work.Quietly(ctx), k, rows, residual, basis.RowRange(0, len(pivots)), columns)
			if err != nil {
				return nil, err
			}
		}
		next, since := basis.Row(len(pivots)), earlier[columns[pivot].pivots:]
		weights := make([]float32, len(since))
		for i, t := range since {
			weights[i] = -basis.At(int(t), pivot)
		}
		copy(next, columns[pivot].values)
		delete(columns, pivot)
		work.Blocks(ctx, n, 2048, func(from, to int) {
			simd.WeightedRows(next[from:to], basis.Data[from:], n, since, weights)
		})
		next[pivot] = max(residual[pivot], spentResidual)
		simd.Scale(float32(1/math.Sqrt(float64(next[pivot]))), next)
		for i, value := range next {
			residual[i] = max(residual[i]-value*value, 0)
		}
		residual[pivot] = 0
		pivots, earlier = append(pivots, pivot), append(earlier, int32(len(pivots)))
		advance(1)
	}
	advance(rank - len(pivots))
	return pivotRecord(ctx, basis, pivots, rows, trace()), ctx.Err()
}

// A column is what the first so many pivots leave of an image's column of the kernel.
type column struct {
	values []float32
	pivots int
}

// fetchColumns computes the columns of the images with the largest residuals, and drops those that fell far behind.
// One product takes the basis so far off them all, which reads it once and not once for each.
func fetchColumns(ctx context.Context, k *kernel.Kernel, rows []int, residual []float32, basis *linalg.Matrix,
	columns map[int]column,
) error {
	order := dataset.Sequence(len(rows))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(residual[b], residual[a]) })
	var wanted []int
	for place, i := range order {
		if columns[i].values == nil && len(wanted) < columnBatch {
			wanted = append(wanted, i)
		} else if place > 16*columnBatch {
			delete(columns, i)
		}
	}
	block, err := k.Between(ctx, dataset.Batch{Rows: dataset.Pick(rows, wanted)}, dataset.Rows(rows), true)
	if err != nil {
		return err
	}
	weights := linalg.NewMatrix(len(wanted), basis.Rows)
	for at, i := range wanted {
		for t := range basis.Rows {
			weights.Set(at, t, basis.At(t, i))
		}
	}
	linalg.Gemm(ctx, false, false, -1, weights, basis, 1, block)
	for at, i := range wanted {
		columns[i] = column{slices.Clone(block.Row(at)), basis.Rows}
	}
	return nil
}

func pivotRecord(ctx context.Context, basis *linalg.Matrix, pivots, rows []int, residual float64) cache.Record {
	lower := linalg.New[float64](len(pivots), len(pivots))
	for i, pivot := range pivots {
		for t := range i + 1 {
			lower.Set(i, t, float64(basis.At(t, pivot)))
		}
	}
	record := basisRecord(ctx, lower, dataset.Pick(rows, pivots))
	record["residual"] = linalg.Vector([]float32{float32(residual)})
	return record
}
