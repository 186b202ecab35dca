package regression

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

// Dual solves (K + κI)·W = G for the centred kernel K of the training images. Then I − H = κ(K + κI)⁻¹ − 1/n.
type Dual struct {
	Key   cache.Key // of the kernel; with none, the Dual holds its own factor
	N     int
	Ridge float64
	// Gram readies the uncentred kernel among the training images.
	Gram func(ctx context.Context) (Fill, error)
	// Rows gives kernel rows as they are. Their own mean need not be taken off, because the columns of W sum to zero.
	Rows Design

	held kernelFactor
}

// A Fill writes the kernel of the training images from a given one on, against the first out.Cols of them.
type Fill func(ctx context.Context, from int, out *linalg.Matrix)

// Design implements Regression.
func (d *Dual) Design(ctx context.Context, b dataset.Batch) (*linalg.Matrix, error) {
	return d.Rows(ctx, b)
}

type kernelFactor struct {
	factor
	mean []float32
}

const gramBlock = 128

func (d *Dual) factor(ctx context.Context) (f kernelFactor, err error) {
	if d.Key != "" {
		return cache.Memo(ctx, d.Key.With("factor", d.Ridge), func() (kernelFactor, error) { return d.factorise(ctx) })
	}
	if f = d.held; f.factor == nil {
		if f, err = d.factorise(ctx); err == nil {
			d.held = f
		}
	}
	return f, err
}

func (d *Dual) factorise(ctx context.Context) (kernelFactor, error) {
	fill, err := d.Gram(ctx)
	if err != nil {
		return kernelFactor{}, err
	}
	defer work.Track(ctx, "factorise", 1)(1)
	// Only the lower triangle is ever touched, so the rest takes no memory.
	a := linalg.NewMatrix(d.N, d.N)
	blocks := (d.N + gramBlock - 1) / gramBlock
	sums := linalg.NewMatrix(blocks, d.N)
	work.Blocks(ctx, d.N, gramBlock, func(from, to int) {
		fill(ctx, from, a.Slice(from, to, 0, to))
		partial := sums.Row(from / gramBlock)
		for i := from; i < to; i++ {
			simd.Axpy(1, a.Row(i)[:i], partial[:i])
			partial[i] += float32(simd.Sum(a.Row(i)[:i+1]))
		}
	})
	mean := columnMeans(ctx, sums)
	simd.Scale(float32(blocks)/float32(d.N), mean)
	if centre(ctx, a, mean)/d.Ridge <= SingleLimit {
		f, err := factorise(ctx, withRidge(a, d.Ridge))
		return kernelFactor{f, mean}, err
	}
	size := 12 * float64(d.N) * float64(d.N)
	if err := work.Reserve(size, "a fit with so little regularisation", "raise kappa or ridge"); err != nil {
		return kernelFactor{}, err
	}
	f, err := factorise(ctx, withRidge(widenLower(ctx, a), d.Ridge))
	return kernelFactor{f, mean}, err
}

// centre turns the lower triangle of a kernel with the given row means
// into the centred kernel's, and returns its Frobenius norm.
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

// Solve implements Regression.
func (d *Dual) Solve(ctx context.Context, t Targets) (Solution, error) {
	f, err := d.factor(ctx)
	if err != nil {
		return Solution{}, err
	}
	s := Solution{Weights: t.centred(ctx), Mean: f.mean}
	f.solve(ctx, s.Weights)
	Subtract(ctx, s.Weights, columnMeans(ctx, s.Weights))
	if t.Codes != nil {
		g := t.centred(ctx)
		s.Fitted = g.Clone()
		simd.Axpy(-float32(d.Ridge), s.Weights.Data, s.Fitted.Data)
		s.Cross = linalg.TMul(ctx, g, s.Fitted)
	}
	return s, ctx.Err()
}

type diagonal []float64

func (d diagonal) Bytes() int64 { return 8 * int64(len(d)) }

// Diagonal implements Regression.
func (d *Dual) Diagonal(ctx context.Context, which []int) ([]float64, error) {
	inverse, err := cache.Memo(ctx, d.Key.With("inverse diagonal", d.Ridge), func() (diagonal, error) {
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
	values := make([]float64, len(which))
	for at, i := range which {
		values[at] = d.Ridge*inverse[i] - 1/float64(d.N)
	}
	return values, nil
}

// Block implements Regression. A column of I − H is the residual of a target that is 1 for that image alone.
func (d *Dual) Block(ctx context.Context, rows, columns []int) (*linalg.Matrix, error) {
	s, err := d.Solve(ctx, indicators(d.N, columns))
	if err != nil {
		return nil, err
	}
	block := s.Weights.Pick(rows)
	for i := range block.Rows {
		simd.Scale(float32(d.Ridge), block.Row(i))
	}
	return block, nil
}
