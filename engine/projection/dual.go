package projection

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// dual solves (K + κI)·H = G for the centred kernel K of the training images.
type dual struct {
	key   cache.Key // of the kernel
	n     int
	kappa float64
	// gram readies the uncentred kernel among the training images.
	gram func(ctx context.Context) (fillFunc, error)
	rows designFunc
}

// A fillFunc writes the kernel of the training images from a given one on,
// against the first out.Cols of them.
type fillFunc func(ctx context.Context, from int, out *linalg.Matrix)

// design gives the kernel rows as they are. Their own mean need not be taken
// off, because the columns of H sum to zero.
func (d dual) design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	return d.rows(ctx, b)
}

type kernelFactor struct {
	factor
	mean []float32
}

const gramBlock = 128

func (d dual) factor(ctx context.Context) (kernelFactor, error) {
	return cache.Memo(ctx, d.key.With("factor", d.kappa), func() (kernelFactor, error) {
		fill, err := d.gram(ctx)
		if err != nil {
			return kernelFactor{}, err
		}
		defer work.Track(ctx, "factorise", 1)(1)
		// Only the lower triangle is ever touched, so the rest takes no memory.
		a := linalg.NewMatrix(d.n, d.n)
		blocks := (d.n + gramBlock - 1) / gramBlock
		sums := linalg.NewMatrix(blocks, d.n)
		work.Blocks(ctx, d.n, gramBlock, func(from, to int) {
			fill(ctx, from, a.Slice(from, to, 0, to))
			partial := sums.Row(from / gramBlock)
			for i := from; i < to; i++ {
				simd.Axpy(1, a.Row(i)[:i], partial[:i])
				partial[i] += float32(simd.Sum(a.Row(i)[:i+1]))
			}
		})
		mean := columnMeans(ctx, sums)
		simd.Scale(float32(blocks)/float32(d.n), mean)
		norm := centre(ctx, a, mean)
		var f factor
		if norm/d.kappa <= singleLimit {
			f, err = factorise(ctx, withRidge(a, d.kappa))
		} else if err = work.Reserve(12*float64(d.n)*float64(d.n), "a fit with so little regularisation", "raise kappa or ridge"); err == nil {
			f, err = factorise(ctx, withRidge(widenLower(ctx, a), d.kappa))
		}
		return kernelFactor{f, mean}, err
	})
}

// centre turns the lower triangle of a kernel with the given row means into the centred kernel's, and returns its Frobenius norm.
func centre(ctx context.Context, a *linalg.Matrix, mean []float32) float64 {
	grand := float32(simd.Sum(mean) / float64(len(mean)))
	ones, squares := slices.Repeat([]float32{1}, len(mean)), make([]float32, len(mean))
	work.Blocks(ctx, a.Rows, gramBlock, func(from, to int) {
		for i := from; i < to; i++ {
			row := a.Row(i)[:i+1]
			simd.Axpy(-1, mean[:i+1], row)
			simd.Axpy(grand-mean[i], ones[:i+1], row)
			squares[i] = 2*simd.Dot(row, row) - row[i]*row[i]
		}
	})
	return math.Sqrt(simd.Sum(squares))
}

// widenLower converts only the lower triangle, so that the rest still takes no memory.
func widenLower(ctx context.Context, a *linalg.Matrix) *linalg.Dense[float64] {
	wide := linalg.New[float64](a.Rows, a.Cols)
	work.Blocks(ctx, a.Rows, gramBlock, func(from, to int) {
		for i := from; i < to; i++ {
			row := wide.Row(i)
			for j, value := range a.Row(i)[:i+1] {
				row[j] = float64(value)
			}
		}
	})
	return wide
}

func withRidge[T linalg.Float](a *linalg.Dense[T], kappa float64) *linalg.Dense[T] {
	for i := range a.Rows {
		a.Row(i)[i] += T(kappa)
	}
	return a
}

func (d dual) solve(ctx context.Context, text textSide, tags [][]int32) (solution, error) {
	f, err := d.factor(ctx)
	if err != nil {
		return solution{}, err
	}
	g := text.placeAll(tags)
	h := f.solve(ctx, g)
	subtract(ctx, h, columnMeans(ctx, h))
	fitted := g.Clone()
	simd.Axpy(-float32(d.kappa), h.Data, fitted.Data)
	return solution{weights: h, mean: f.mean, cross: linalg.TMul(ctx, g, fitted), fitted: fitted}, ctx.Err()
}

type diagonal []float64

func (d diagonal) Bytes() int64 { return 8 * int64(len(d)) }

func (d dual) slack(ctx context.Context, which []int) ([]float64, error) {
	inverse, err := cache.Memo(ctx, d.key.With("inverse diagonal", d.kappa), func() (diagonal, error) {
		f, err := d.factor(ctx)
		if err != nil {
			return nil, err
		}
		defer work.Track(ctx, "leave out", 1)(1)
		return f.inverseDiagonal(ctx), nil
	})
	if err != nil {
		return nil, err
	}
	slack := make([]float64, len(which))
	for at, i := range which {
		slack[at] = d.kappa*inverse[i] - 1/float64(d.n)
	}
	return slack, nil
}
