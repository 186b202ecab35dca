package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/simd"
)

func onEachPath(t *testing.T, test func(t *testing.T)) {
	simd.EachPath(func(name string) { t.Run(name, test) })
}

// noise returns a view with gaps between its rows.
func noise[T Float](seed uint64, rows, cols int) *Dense[T] {
	random, m := rand.New(rand.NewPCG(seed, 1)), New[T](rows, cols+3)
	for i := range m.Data {
		m.Data[i] = T(random.NormFloat64())
	}
	return m.Slice(0, rows, 1, cols+1)
}

func naiveProduct[T Float](a, b view[T]) *Dense[float64] {
	c := New[float64](a.rows, b.cols)
	for i := range a.rows {
		for k := range a.cols {
			x, row := float64(a.at(i, k)), c.Row(i)
			for j := range row {
				row[j] += x * float64(b.at(k, j))
			}
		}
	}
	return c
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func assertNear[T, U Float](t failer, what string, got *Dense[T], want *Dense[U], tolerance float64) {
	t.Helper()
	if got.Rows != want.Rows || got.Cols != want.Cols {
		t.Fatalf("%s is %d×%d, want %d×%d", what, got.Rows, got.Cols, want.Rows, want.Cols)
	}
	for i := range got.Rows {
		for j, value := range got.Row(i) {
			if !(math.Abs(float64(value)-float64(want.At(i, j))) <= tolerance) {
				t.Fatalf("%s (%d, %d) = %v, want %v", what, i, j, value, want.At(i, j))
			}
		}
	}
}

func TestGemm(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			checkGemm[float32](t, 2e-4)
			checkGemm[float64](t, 1e-12)
		})
	})
}

func checkGemm[T Float](t *rapid.T, tolerance float64) {
	m := rapid.IntRange(0, 60).Draw(t, "m")
	n, k := rapid.IntRange(0, 530).Draw(t, "n"), rapid.IntRange(0, 530).Draw(t, "k")
	transA, transB := rapid.Bool().Draw(t, "transA"), rapid.Bool().Draw(t, "transB")
	factor := rapid.SampledFrom([]T{1, 0, -0.5})
	alpha, beta := factor.Draw(t, "alpha"), factor.Draw(t, "beta")
	a, b, frame := noise[T](1, m, k), noise[T](2, k, n), noise[T](3, m+1, n+1)
	product, want := naiveProduct(a.view(), b.view()), Convert[float64](frame)
	for i := range m {
		for j := range n {
			want.Set(i, j, float64(alpha)*product.At(i, j)+float64(beta)*want.At(i, j))
			if beta == 0 {
				frame.Set(i, j, T(math.NaN()))
			}
		}
	}
	if transA {
		a = Transpose(a)
	}
	if transB {
		b = Transpose(b)
	}
	Gemm(context.Background(), transA, transB, alpha, a, b, beta, frame.Slice(0, m, 0, n))
	assertNear(t, "c and its surroundings", frame, want, tolerance)
}

func TestARowHasTheSameBitsByEveryRoute(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		ctx, a, b := t.Context(), noise[float32](1, 53, 300), noise[float32](2, 603, 300)
		want, packed, out := MulT(ctx, a, b), PackT(ctx, b), noise[float32](3, 53, 603)
		assertNear(t, "MulT", want, naiveProduct(a.view(), b.view().t()), 2e-4)
		assertNear(t, "Mul", Mul(ctx, a, Transpose(b)), want, 0)
		assertNear(t, "TMul", TMul(ctx, Transpose(a), Transpose(b)), want, 0)
		packed.MulT(ctx, a, out)
		assertNear(t, "Packed.MulT", out, want, 0)
		for _, i := range []int{0, 5, 52} {
			assertNear(t, "one row", MulT(ctx, a.RowRange(i, i+1), b), want.RowRange(i, i+1), 0)
			part := NewMatrix(1, 530)
			packed.MulTRange(a.RowRange(i, i+1), PackedAlign, PackedAlign+part.Cols, part)
			assertNear(t, "MulTRange", part, want.Slice(i, i+1, PackedAlign, PackedAlign+part.Cols), 0)
		}
	})
}

func TestGram(t *testing.T) {
	for _, n := range []int{0, 1, 64, 301} {
		a := noise[float64](1, 270, n)
		want, got := naiveProduct(a.view().t(), a.view()), Gram(t.Context(), a)
		assertNear(t, "Gram", got, want, 1e-11)
		AddGram(t.Context(), got, a)
		for i := range n {
			scale(2, want.Row(i)[:i+1])
		}
		assertNear(t, "AddGram", got, want, 1e-11)
	}
}

func TestRowGramHasTheBitsOfAProduct(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, rows := range []int{1, 7, 48, 49, 200} {
			a, got, want := noise[float32](1, rows, 300), noise[float32](2, rows, rows), NewMatrix(rows, rows)
			RowGram(-1, a, got)
			Gemm(t.Context(), false, true, -1, a, a, 0, want)
			assertNear(t, "RowGram", got, want, 0)
		}
	})
}

func TestCoreCountNeverShows(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	run := func(cores int) []float64 {
		runtime.GOMAXPROCS(cores)
		ctx, b := t.Context(), noise[float64](2, 600, 130).Clone()
		l := Gram(ctx, noise[float64](1, 700, 600))
		_, vectors, err := EigenSym(ctx, l.Slice(0, 100, 0, 100))
		if err != nil || Cholesky(ctx, l) != nil {
			t.Fatal("a factorisation failed")
		}
		SolveLower(ctx, l, b)
		SolveLowerT(ctx, l, b)
		return slices.Concat(l.Data, b.Data, vectors.Data, InverseDiagonal(ctx, l))
	}
	if !slices.Equal(run(1), run(7)) {
		t.Error("one core and seven disagree")
	}
}
