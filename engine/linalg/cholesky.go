package linalg

import (
	"context"
	"errors"
	"math"
)

// ErrNotPositive reports a matrix that has no Cholesky factor.
var ErrNotPositive = errors.New("the matrix is not positive definite")

// Cholesky replaces the lower triangle of the symmetric matrix a by L, where
// a = L·Lᵀ. It never touches the rest. The error is ErrNotPositive or ctx's.
func Cholesky[T Float](ctx context.Context, a *Dense[T]) error {
	mustFit(a.Rows == a.Cols)
	positive := cholesky(ctx, a.view())
	if err := ctx.Err(); err != nil || positive {
		return err
	}
	return ErrNotPositive
}

func cholesky[T Float](ctx context.Context, a view[T]) (positive bool) {
	n, step := a.rows, triangleBlock
	if n <= triangleLeaf {
		return choleskyLeaf(a)
	}
	if n <= triangleBlock {
		step = triangleLeaf
	}
	for from := 0; from < n; from += step {
		to := min(from+step, n)
		diagonal, below, rest := a.slice(from, to, from, to), a.slice(to, n, from, to), a.slice(to, n, to, n)
		if ctx.Err() != nil || !cholesky(ctx, diagonal) {
			return false
		}
		triangle[T]{view: diagonal}.solve(ctx, below.t())
		product[T]{alpha: -1, a: below, b: below.t(), beta: 1, c: rest, region: lowerTriangle}.parallel(ctx)
	}
	return true
}

func choleskyLeaf[T Float](a view[T]) (positive bool) {
	for j := range a.rows {
		above := a.row(j)[:j]
		var pivot T
		for i := j; i < a.rows; i++ {
			row := a.row(i)
			rest := row[j]
			for k, value := range above {
				rest -= row[k] * value
			}
			if i > j {
				row[j] = rest / pivot
				continue
			}
			if rest <= 0 || math.IsNaN(float64(rest)) || math.IsInf(float64(rest), 1) {
				return false
			}
			pivot = T(math.Sqrt(float64(rest)))
			row[j] = pivot
		}
	}
	return true
}
