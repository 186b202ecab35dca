package regression

import (
	"context"
	"errors"

	"egsh/engine/linalg"
)

// SingleLimit is the largest bound on the condition number, a norm of the matrix over its ridge,
// at which a float32 factor keeps coordinates to three digits. It takes half the time and memory.
const SingleLimit = 2e4

// A factor is the Cholesky factor of a matrix A, in either precision.
type factor interface {
	Bytes() int64
	solve(ctx context.Context, b *linalg.Matrix) // replaces b by A⁻¹b
	inverseDiagonal(ctx context.Context) []float64
	leverages(ctx context.Context, rows *linalg.Matrix) []float64 // each row's zA⁻¹zᵀ
}

type cholesky[T linalg.Float] struct{ *linalg.Dense[T] }

// ErrTooLittleRidge reports a ridge that rounding, or a kernel that is not one, outweighs.
var ErrTooLittleRidge = errors.New("the regularised matrix is not positive definite; raise kappa or ridge")

// factorise overwrites the lower triangle of a.
func factorise[T linalg.Float](ctx context.Context, a *linalg.Dense[T]) (factor, error) {
	err := linalg.Cholesky(ctx, a)
	if errors.Is(err, linalg.ErrNotPositive) {
		err = ErrTooLittleRidge
	}
	return cholesky[T]{a}, err
}

// solvedTogether bounds the columns of a solve, and so its copy in another precision.
const solvedTogether = 2048

func (c cholesky[T]) solve(ctx context.Context, b *linalg.Matrix) {
	for left := 0; left < b.Cols; left += solvedTogether {
		columns := b.Slice(0, b.Rows, left, min(b.Cols, left+solvedTogether))
		x := as[T](columns)
		linalg.SolveLower(ctx, c.Dense, x)
		linalg.SolveLowerT(ctx, c.Dense, x)
		if solved := as[float32](x); solved != columns {
			for i := range solved.Rows {
				copy(columns.Row(i), solved.Row(i))
			}
		}
	}
}

func (c cholesky[T]) inverseDiagonal(ctx context.Context) []float64 {
	return linalg.InverseDiagonal(ctx, c.Dense)
}

func (c cholesky[T]) leverages(ctx context.Context, rows *linalg.Matrix) []float64 {
	x := as[T](linalg.Transpose(rows))
	linalg.SolveLower(ctx, c.Dense, x)
	squares := make([]float64, x.Cols)
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			squares[j] += float64(value) * float64(value)
		}
	}
	return squares
}

// as converts m, copying only if its type differs.
func as[To, From linalg.Float](m *linalg.Dense[From]) *linalg.Dense[To] {
	if same, ok := any(m).(*linalg.Dense[To]); ok {
		return same
	}
	return linalg.Convert[To](m)
}

func withRidge[T linalg.Float](a *linalg.Dense[T], ridge float64) *linalg.Dense[T] {
	for i := range a.Rows {
		a.Row(i)[i] += T(ridge)
	}
	return a
}
