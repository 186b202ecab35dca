package linalg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"egsh/engine/simd"
)

// EigenSym returns the eigenvalues of the symmetric matrix a, largest first,
// and its unit eigenvectors in columns, each with its largest element positive.
// It reads the lower triangle, and leaves a unchanged.
//
// The method is Householder reduction, then implicit QR with Wilkinson's shift
// (Golub and Van Loan, Matrix Computations, section 8.3).
func EigenSym(ctx context.Context, a *Dense[float64]) (values []float64, vectors *Dense[float64], err error) {
	mustFit(a.Rows == a.Cols)
	reflectors, exponent, err := scaledLower(a)
	if err != nil {
		return nil, nil, err
	}
	diagonal, beside := tridiagonalise(ctx, reflectors)
	basis := newBasis(ctx, reflectors)
	if err := diagonalise(ctx, diagonal, beside, basis); err != nil {
		return nil, nil, err
	}
	order := make([]int, a.Rows)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
	values, rows := make([]float64, a.Rows), reflectors
	for rank, i := range order {
		values[rank] = math.Ldexp(diagonal[i], exponent)
		basis.copyRow(rows.Row(rank), i)
		makeLargestPositive(rows.Row(rank))
	}
	return values, Transpose(rows), nil
}

// scaledLower copies a's lower triangle, divided by 2^exponent so that no square overflows.
func scaledLower(a *Dense[float64]) (scaled *Dense[float64], exponent int, err error) {
	largest := 0.0
	for i := range a.Rows {
		for _, value := range a.Row(i)[:i+1] {
			largest = max(largest, math.Abs(value))
		}
	}
	if math.IsNaN(largest) || math.IsInf(largest, 0) {
		return nil, 0, errors.New("the matrix holds a value that is not a finite number")
	}
	_, exponent = math.Frexp(max(largest, 0x1p-1000))
	stride := simd.TileCols[float64](a.Cols)
	scaled = &Dense[float64]{a.Rows, a.Cols, stride, aligned[float64](a.Rows * stride)}
	for i := range a.Rows {
		simd.Axpy(math.Ldexp(1, -exponent), a.Row(i)[:i+1], scaled.Row(i))
	}
	return scaled, exponent, nil
}

func makeLargestPositive(vector []float64) {
	largest := 0.0
	for _, value := range vector {
		if math.Abs(value) > math.Abs(largest) {
			largest = value
		}
	}
	if largest < 0 {
		scale(-1, vector)
	}
}

// negligible is far below the rounding error of a scaled matrix, and far above underflow.
const negligible = 0x1p-100

// tridiagonalise reduces a from its last row up; beside[i] links i and i+1.
// It leaves in a.Row(i)[:i] the v of step i's reflection, I − v·vᵀ.
func tridiagonalise(ctx context.Context, a *Dense[float64]) (diagonal, beside []float64) {
	n := a.Rows
	diagonal, beside = make([]float64, n), make([]float64, n)
	// Each step's update, a −= v·wᵀ + w·vᵀ, waits for the next step's pass over the rows.
	lastV, lastW, w := aligned[float64](n), aligned[float64](n), aligned[float64](n)
	updated := func(i int) []float64 {
		row := a.Row(i)[:i+1]
		simd.Axpy(-lastV[i], lastW[:i+1], row)
		simd.Axpy(-lastW[i], lastV[:i+1], row)
		return row
	}
	for i := n - 1; i >= 0 && ctx.Err() == nil; i-- {
		v := updated(i)[:i]
		diagonal[i] = a.At(i, i)
		if i == 0 {
			break
		}
		beside[i-1] = householder(v)
		clear(w)
		for j := range i {
			row := updated(j)
			simd.Axpy(v[j], row[:j], w)
			w[j] = simd.Dot(row, v)
		}
		simd.Axpy(-simd.Dot(v, w)/2, v, w)
		lastV, lastW, w = v, w, lastW
	}
	return diagonal, beside
}

// householder replaces x by the v for which (I − v·vᵀ)·x is zero but for its last element, and returns that.
func householder(x []float64) float64 {
	end := len(x) - 1
	last, others := x[end], simd.Dot(x[:end], x)
	if others < negligible*negligible {
		clear(x)
		return last
	}
	length := math.Copysign(math.Sqrt(others+last*last), last)
	x[end] += length
	scale(1/math.Sqrt(length*x[end]), x)
	return -length
}

// diagonalise drives beside to zero, and turns basis along with it.
func diagonalise(ctx context.Context, diagonal, beside []float64, basis *basis) error {
	splits := func(i int) bool {
		return math.Abs(beside[i]) <= 0x1p-53*(math.Abs(diagonal[i])+math.Abs(diagonal[i+1]))+negligible
	}
	for last, sweeps := len(diagonal)-1, 0; last > 0 && ctx.Err() == nil; {
		first := last
		for first > 0 && !splits(first-1) {
			first--
		}
		if first > 0 {
			beside[first-1] = 0
		}
		if first == last {
			last--
			continue
		}
		if sweeps++; sweeps > 30*len(diagonal) {
			return errors.New("the eigenvalues did not converge")
		}
		chase(diagonal[first:last+1], beside[first:last], basis.plan(ctx, first, last-first))
	}
	basis.turn(ctx)
	return ctx.Err()
}

// chase makes one shifted QR step on a tridiagonal matrix, and records its rotations.
func chase(d, e []float64, rotations []simd.Rotation) {
	n := len(e)
	half := (d[n-1] - d[n]) / 2
	shift := d[n] - e[n-1]*e[n-1]/(half+math.Copysign(math.Hypot(half, e[n-1]), half))
	x, bulge := d[0]-shift, e[0]
	for k := range n {
		c, s, length := 1.0, 0.0, math.Sqrt(x*x+bulge*bulge)
		if length < 0x1p-500 { // the squares underflow
			length = math.Hypot(x, bulge)
		}
		if length > 0 {
			c, s = x/length, -bulge/length
		}
		if k > 0 {
			e[k-1] = length
		}
		t := s*(d[k]-d[k+1]) + 2*c*e[k]
		d[k], d[k+1], e[k] = d[k]-s*t, d[k+1]+s*t, c*t-e[k]
		if k+1 < n {
			x, bulge = e[k], -s*e[k+1]
			e[k+1] *= c
		}
		rotations[k] = simd.Rotation{Cos: c, Sin: s}
	}
}
