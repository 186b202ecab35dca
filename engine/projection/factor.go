package projection

import (
	"context"
	"errors"

	"egsh/engine/linalg"
)

// singleLimit is the largest bound on the condition number, a norm of the matrix over its ridge,
// at which a float32 factor keeps coordinates to three digits. It takes half the time and memory.
const singleLimit = 2e4

// A factor is the Cholesky factor of a matrix A, in either precision.
type factor interface {
	Bytes() int64
	solve(ctx context.Context, b *linalg.Matrix) *linalg.Matrix // A⁻¹b
	inverseDiagonal(ctx context.Context) []float64
	leverages(ctx context.Context, rows *linalg.Matrix) []float64 // each row's zA⁻¹zᵀ
}

type cholesky[T linalg.Float] struct{ *linalg.Dense[T] }

// factorise overwrites the lower triangle of a.
func factorise[T linalg.Float](ctx context.Context, a *linalg.Dense[T]) (factor, error) {
	err := linalg.Cholesky(ctx, a)
	if errors.Is(err, linalg.ErrNotPositive) {
		err = errors.New("the regularised matrix is not positive definite; raise kappa or ridge")
	}
	return cholesky[T]{a}, err
}

func (c cholesky[T]) solve(ctx context.Context, b *linalg.Matrix) *linalg.Matrix {
	x := linalg.Convert[T](b)
	linalg.SolveLower(ctx, c.Dense, x)
	linalg.SolveLowerT(ctx, c.Dense, x)
	return as[float32](x)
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
