package linalg

import (
	"context"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// BLAS gives gonum's mat and LAPACK this package's products and solves, once a
// program passes it to blas64.Use and blas32.Use.
type BLAS struct{ gonum.Implementation }

// Dgemm sets c to alpha·a·b + beta·c.
func (BLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64,
	a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	gemm(alpha, operand(tA, m, k, a, lda), operand(tB, k, n, b, ldb), beta, operand(blas.NoTrans, m, n, c, ldc), whole)
}

// Sgemm is Dgemm for float32.
func (BLAS) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32,
	a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	gemm(alpha, operand(tA, m, k, a, lda), operand(tB, k, n, b, ldb), beta, operand(blas.NoTrans, m, n, c, ldc), whole)
}

// Dsyrk sets a triangle of c to that of alpha·a·aᵀ + beta·c.
func (BLAS) Dsyrk(uplo blas.Uplo, tA blas.Transpose, n, k int, alpha float64,
	a []float64, lda int, beta float64, c []float64, ldc int) {
	left, part := operand(tA, n, k, a, lda), lowerTriangle
	if uplo == blas.Upper {
		part = upperTriangle
	}
	gemm(alpha, left, left.t(), beta, operand(blas.NoTrans, n, n, c, ldc), part)
}

// Dtrsm solves a triangular system for alpha·b, in place.
func (impl BLAS) Dtrsm(side blas.Side, uplo blas.Uplo, tA blas.Transpose, diag blas.Diag, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int) {
	if diag == blas.Unit || alpha == 0 || min(m, n) < triangleLeaf/4 { // rare, or not worth inverting the leaves
		impl.Implementation.Dtrsm(side, uplo, tA, diag, m, n, alpha, a, lda, b, ldb)
		return
	}
	rhs := operand(blas.NoTrans, m, n, b, ldb)
	for i := 0; i < m && alpha != 1; i++ {
		scale(alpha, rhs.row(i))
	}
	rhs = rhs.tIf(side == blas.Right) // x·A = b is Aᵀ·xᵀ = bᵀ
	square := operand(tA, rhs.rows, rhs.rows, a, lda).tIf(side == blas.Right)
	triangle[float64]{view: square, upper: (uplo == blas.Upper) != square.transposed}.solve(context.Background(), rhs)
}

// operand views a BLAS argument that is rows×cols once transposed as asked.
func operand[T Float](trans blas.Transpose, rows, cols int, data []T, stride int) view[T] {
	return view[T]{data, rows, cols, stride, trans != blas.NoTrans}
}

func gemm[T Float](alpha T, a, b view[T], beta T, c view[T], part region) {
	product[T]{alpha: alpha, a: a, b: b, beta: beta, c: c, region: part}.parallel(context.Background())
}
