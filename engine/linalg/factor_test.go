package linalg

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"
)

func fill[T Float](n int, element func(i, j int) float64) *Dense[T] {
	m := New[T](n, n)
	for at := range m.Data {
		m.Data[at] = T(element(at/n, at%n))
	}
	return m
}

func identity(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

// lowerFactor is a well-conditioned lower triangle.
func lowerFactor[T Float](n int) *Dense[T] {
	l := noise[T](1, n, n)
	for i := range n {
		scale(T(0.5/math.Sqrt(float64(n))), l.Row(i))
		clear(l.Row(i)[i:])
		l.Set(i, i, 1+T(i%3))
	}
	return l
}

func TestCholeskyAndSolves(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 32, 33, 100, 257} {
			checkCholesky[float32](t, n, 2e-5)
			checkCholesky[float64](t, n, 1e-13)
		}
	})
	checkCholesky[float64](t, 550, 1e-13)
}

func checkCholesky[T Float](t *testing.T, n int, tolerance float64) {
	ctx, l := t.Context(), lowerFactor[T](n)
	a := MulT(ctx, l, l)
	const rubbish = 1e30
	withRubbish := func(m *Dense[T]) *Dense[T] {
		return fill[T](n, func(i, j int) float64 {
			if j > i {
				return rubbish
			}
			return float64(m.At(i, j))
		})
	}
	factor := withRubbish(a)
	if err := Cholesky(ctx, factor); err != nil {
		t.Fatal(err)
	}
	assertNear(t, "L", factor, withRubbish(l), tolerance)
	for _, q := range []int{1, 70} {
		x := noise[T](2, n, q)
		b, bT := Mul(ctx, l, x), TMul(ctx, l, x)
		SolveLower(ctx, factor, b)
		SolveLowerT(ctx, factor, bT)
		assertNear(t, "SolveLower", b, x, tolerance)
		assertNear(t, "SolveLowerT", bT, x, tolerance)
	}
	inverse := fill[T](n, identity)
	SolveLower(ctx, factor, inverse)
	SolveLowerT(ctx, factor, inverse)
	diagonal := &Dense[T]{n, 1, n + 1, inverse.Data}
	assertNear(t, "InverseDiagonal", Wrap(n, 1, InverseDiagonal(ctx, factor)), diagonal, tolerance)
}

// A smooth kernel with a tiny ridge is the hard case for solving by inverted leaves.
func TestIllConditionedSolveHasASmallResidual(t *testing.T) {
	ctx := t.Context()
	a := fill[float64](
		300,
		func(i, j int) float64 { return math.Exp(-float64((i-j)*(i-j))/2000) + 1e-9*identity(i, j) },
	)
	l, b := a.Clone(), Mul(ctx, a, noise[float64](1, 300, 3))
	if err := Cholesky(ctx, l); err != nil {
		t.Fatal(err)
	}
	x := b.Clone()
	SolveLower(ctx, l, x)
	SolveLowerT(ctx, l, x)
	assertNear(t, "a·x", Mul(ctx, a, x), b, 1e-9)
}

func TestFactorisationErrors(t *testing.T) {
	for _, bad := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		a := fill[float64](300, identity)
		a.Set(290, 290, bad)
		if _, _, err := EigenSym(t.Context(), a); (err == nil) != (bad <= 0) {
			t.Errorf("EigenSym with %v on the diagonal: %v", bad, err)
		}
		if err := Cholesky(t.Context(), a); !errors.Is(err, ErrNotPositive) {
			t.Errorf("Cholesky with %v on the diagonal: %v", bad, err)
		}
	}
}

// fuse is a context that is cancelled once it has been consulted enough times.
type fuse struct {
	context.Context
	checks chan struct{}
}

func (f fuse) Err() error {
	select {
	case f.checks <- struct{}{}:
		return nil
	default:
		return context.Canceled
	}
}

func TestCancellationAtAnyPoint(t *testing.T) {
	a, rows := Gram(t.Context(), noise[float64](1, 400, 300)), counts(1, 200, 50, 0.5)
	for checks := range 40 {
		ctx := func() context.Context { return fuse{t.Context(), make(chan struct{}, checks)} }
		if err := Cholesky(ctx(), a.Clone()); !errors.Is(err, context.Canceled) {
			t.Fatalf("Cholesky after %d checks: %v", checks, err)
		}
		if _, _, err := EigenSym(ctx(), a.Slice(0, 12, 0, 12)); !errors.Is(err, context.Canceled) {
			t.Fatalf("EigenSym after %d checks: %v", checks, err)
		}
		if checks < 10 && HistogramDistances(ctx(), rows, rows, ChiSquared).At(199, 198) != 0 {
			t.Fatalf("HistogramDistances ran to the end after %d checks", checks)
		}
	}
}

func TestEigenSym(t *testing.T) {
	ctx := t.Context()
	cases := map[string]*Dense[float64]{
		"one":      fill[float64](1, func(_, _ int) float64 { return -3 }),
		"swap":     fill[float64](2, func(i, j int) float64 { return 1 - identity(i, j) }),
		"zero":     New[float64](5, 5),
		"identity": fill[float64](40, identity),
		"ones":     fill[float64](70, func(_, _ int) float64 { return 1 }),
		"hilbert":  fill[float64](60, func(i, j int) float64 { return 1 / float64(i+j+1) }),
		"graded": fill[float64](
			50,
			func(i, j int) float64 { return math.Pow(1e-4, float64(i+j)) * math.Cos(float64(i*j)) },
		),
		"rising": fill[float64](
			50,
			func(i, j int) float64 { return math.Pow(1e-4, float64(98-i-j)) * math.Cos(float64(i*j)) },
		),
		"huge":     fill[float64](33, func(i, j int) float64 { return 1e200 * math.Sin(float64(i*j)) }),
		"low rank": Gram(ctx, noise[float64](1, 9, 90)),
		"full":     Gram(ctx, noise[float64](1, 300, 200)),
	}
	onEachPath(t, func(t *testing.T) {
		for name, a := range cases {
			values, vectors, err := EigenSym(ctx, a)
			var reference mat.EigenSym
			if err != nil || !reference.Factorize(mat.NewSymDense(a.Rows, a.Data), false) {
				t.Fatalf("%s: %v", name, err)
			}
			want := reference.Values(nil)
			tolerance := 1e-13 * max(-want[0], want[a.Rows-1])
			slices.Reverse(want)
			assertNear(t, name+" values", Vector(values), Vector(want), tolerance)
			stretched := fill[float64](a.Rows, func(i, j int) float64 { return vectors.At(i, j) * values[j] })
			assertNear(t, name+" a·v", Mul(ctx, a, vectors), stretched, tolerance)
			assertNear(t, name+" vᵀ·v", Gram(ctx, vectors), fill[float64](a.Rows, identity), 1e-13)
			for j, columns := 0, Transpose(vectors); j < a.Rows; j++ {
				if slices.Max(columns.Row(j)) < -slices.Min(columns.Row(j)) {
					t.Fatalf("%s: the largest element of vector %d is negative", name, j)
				}
			}
		}
	})
}

func TestBLASMatchesGonum(t *testing.T) {
	const side, m, n, k = 300, 290, 45, 37
	random := noise[float64](1, side, side)
	a := fill[float64](side, func(i, j int) float64 { return random.At(i, j)/40 + 2*identity(i, j) }).Data
	compare := func(name string, call func(impl blas.Float64, c []float64)) {
		got, want := random.Clone(), random.Clone()
		call(BLAS{}, got.Data)
		call(gonum.Implementation{}, want.Data)
		assertNear(t, name, got, want, 1e-12)
	}
	transposes := []blas.Transpose{blas.NoTrans, blas.Trans}
	for _, tA := range transposes {
		for _, tB := range transposes {
			compare("Dgemm", func(impl blas.Float64, c []float64) {
				impl.Dgemm(tA, tB, m, n, k, 2, a, side, a[7:], side, 3, c, side)
			})
			single, got, want := Convert[float32](random).Data, NewMatrix(m, n), NewMatrix(m, n)
			BLAS{}.Sgemm(tA, tB, m, n, k, 2, single, side, single[7:], side, 0, got.Data, n)
			gonum.Implementation{}.Sgemm(tA, tB, m, n, k, 2, single, side, single[7:], side, 0, want.Data, n)
			assertNear(t, "Sgemm", got, want, 1e-4)
		}
		for _, uplo := range []blas.Uplo{blas.Lower, blas.Upper} {
			compare("Dsyrk", func(impl blas.Float64, c []float64) {
				impl.Dsyrk(uplo, tA, m, k, 2, a, side, 3, c, side)
			})
			compare("left Dtrsm", func(impl blas.Float64, c []float64) {
				impl.Dtrsm(blas.Left, uplo, tA, blas.NonUnit, m, n, 2, a, side, c, side)
			})
			compare("right Dtrsm", func(impl blas.Float64, c []float64) {
				impl.Dtrsm(blas.Right, uplo, tA, blas.NonUnit, n, m, 2, a, side, c, side)
			})
		}
	}
}

func TestLAPACKOnTheTunedBLAS(t *testing.T) {
	if _, swapped := blas64.Implementation().(BLAS); swapped {
		t.Fatal("importing the package changed gonum's BLAS")
	}
	defer blas64.Use(blas64.Implementation())
	blas64.Use(BLAS{})
	const n = 200
	a := Gram(t.Context(), noise[float64](1, 2*n, n))
	var (
		factor     mat.Cholesky
		byLU       mat.Dense
		byCholesky mat.SymDense
	)
	if !factor.Factorize(mat.NewSymDense(n, a.Data)) || factor.InverseTo(&byCholesky) != nil ||
		byLU.Inverse(mat.NewDense(n, n, a.Data)) != nil {
		t.Fatal("gonum could not invert the matrix")
	}
	for _, inverse := range []mat.Matrix{&byLU, &byCholesky} {
		assertNear(t, "a·a⁻¹", Mul(t.Context(), a, fill[float64](n, inverse.At)), fill[float64](n, identity), 1e-13)
	}
}
