package linalg

import (
	"fmt"
	"testing"
)

const corelRows = 4500

func benchmarkFlops(b *testing.B, name string, flops int, run func(b *testing.B)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			run(b)
		}
		b.ReportMetric(float64(flops)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	})
}

func BenchmarkGemm32(b *testing.B) { benchmarkGemm[float32](b) }
func BenchmarkGemm64(b *testing.B) { benchmarkGemm[float64](b) }

func benchmarkGemm[T Float](b *testing.B) {
	for _, n := range []int{64, 371, 2000} {
		x, y, c := noise[T](1, n, n), noise[T](2, n, n), New[T](n, n)
		for i, form := range []string{"ab", "aTb", "abT"} {
			benchmarkFlops(b, fmt.Sprint(form, "/", n), 2*n*n*n,
				func(b *testing.B) { Gemm(b.Context(), i == 1, i == 2, 1, x, y, 0, c) })
		}
	}
}

func BenchmarkGram(b *testing.B) {
	a := noise[float32](1, corelRows, 1770)
	benchmarkFlops(b, "4500x1770", a.Rows*a.Cols*a.Cols, func(b *testing.B) { Gram(b.Context(), a) })
}

func BenchmarkPacked(b *testing.B) {
	packed := PackT(b.Context(), noise[float32](1, corelRows, 100))
	for _, rows := range []int{1, 256} {
		a, out := noise[float32](2, rows, packed.Cols), NewMatrix(rows, packed.Rows)
		benchmarkFlops(b, fmt.Sprint(rows), 2*rows*packed.Rows*packed.Cols,
			func(b *testing.B) { packed.MulT(b.Context(), a, out) })
	}
}

func BenchmarkCholesky32(b *testing.B) { benchmarkCholesky[float32](b) }
func BenchmarkCholesky64(b *testing.B) { benchmarkCholesky[float64](b) }

func benchmarkCholesky[T Float](b *testing.B) {
	const n = corelRows
	a, l := lowerFactor[T](n).Clone(), New[T](n, n)
	benchmarkFlops(b, "4500", n*n*n/3, func(b *testing.B) {
		b.StopTimer()
		copy(l.Data, a.Data)
		for i := range n {
			l.Set(i, i, 3)
		}
		b.StartTimer()
		if err := Cholesky(b.Context(), l); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkSolve(b *testing.B) {
	const n = corelRows
	l := lowerFactor[float64](n)
	for _, q := range []int{1, 260, 2000} {
		rhs, x := noise[float64](2, n, q).Clone(), New[float64](n, q)
		benchmarkFlops(b, fmt.Sprint("both/", q), 2*n*n*q, func(b *testing.B) {
			copy(x.Data, rhs.Data)
			SolveLower(b.Context(), l, x)
			SolveLowerT(b.Context(), l, x)
		})
	}
	benchmarkFlops(b, "InverseDiagonal", n*n*n/3, func(b *testing.B) { InverseDiagonal(b.Context(), l) })
}

func BenchmarkEigenSym(b *testing.B) {
	for _, n := range []int{260, 371, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a := Gram(b.Context(), noise[float64](1, 2*n, n))
			for b.Loop() {
				if _, _, err := EigenSym(b.Context(), a); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkChiSquared(b *testing.B) {
	for _, shape := range [][2]int{{100, 90}, {1770, 70}, {5184, 3}, {4096, 15}} {
		rows := counts(1, corelRows, shape[0], float64(shape[1])/100)
		name := fmt.Sprintf("%dbins/%dpercent/", shape[0], shape[1])
		b.Run(name+"pairs", func(b *testing.B) {
			out := NewSymmetric(rows.Rows)
			for b.Loop() {
				HistogramPairs(b.Context(), rows, ChiSquared, out, nil)
			}
		})
		b.Run(name+"query", func(b *testing.B) {
			packed := PackHistograms(b.Context(), rows, ChiSquared)
			for b.Loop() {
				packed.Distances(b.Context(), rows.RowRange(0, 1))
			}
		})
	}
}
