package projection

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/dataset"
	"egsh/engine/method/setting"
)

// standardise is equation 1, with the statistics of the first n rows.
func standardise(m *mat.Dense, n int) *mat.Dense {
	rows, cols := m.Dims()
	train := mat.DenseCopyOf(m.Slice(0, n, 0, cols))
	centred := centreColumns(train)
	return dense(rows, cols, func(i, j int) float64 {
		return (m.At(i, j) - columnMean(train, j)) / max(mat.Norm(centred.ColView(j), 2)/math.Sqrt(float64(n)), 1e-12)
	})
}

func inverseRoot(m *mat.Dense, ridge float64) *mat.Dense {
	n, _ := m.Dims()
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(n, m.RawMatrix().Data), true)
	var v mat.Dense
	eigen.VectorsTo(&v)
	values := eigen.Values(nil)
	return product(dense(n, n, func(i, j int) float64 { return v.At(i, j) / math.Sqrt(values[j]+ridge) }), v.T())
}

func TestCCAMatchesEquations1To4(t *testing.T) {
	const n = 50
	for _, test := range []struct {
		columns int
		ridge   float64
	}{{15, 0.3}, {15, 1e-5}, {80, 0.3}} {
		d := toy(n, 6, test.columns)
		c := fit(t, d, "cca", setting.Values{"ridge": setting.FormatFloat(test.ridge), "ridge_text": "0.05",
			"weighting": "0"})

		h := histograms(d.Features[0].Values)
		all := standardise(dense(n+6, test.columns, func(i, j int) float64 { return math.Sqrt(h.At(i, j)) }), n)
		x, y := mat.DenseCopyOf(all.Slice(0, n, 0, test.columns)), standardise(tagMatrix(d), n)
		covariance := func(a, b *mat.Dense) *mat.Dense {
			m := product(a.T(), b)
			m.Scale(1.0/(n-1), m)
			return m
		}
		whitenX, whitenY := inverseRoot(covariance(x, x), test.ridge), inverseRoot(covariance(y, y), 0.05)
		var svd mat.SVD
		svd.Factorize(product(whitenX, covariance(x, y), whitenY), mat.SVDThin)
		var u, v mat.Dense
		svd.UTo(&u)
		svd.VTo(&v)

		for i, want := range svd.Values(nil) {
			if math.Abs(float64(c.Correlations[i])-want) > 2e-4 {
				t.Errorf("%v: correlation %d is %v, want %v", test, i, c.Correlations[i], want)
			}
		}
		checkColumns(t, pointsOf(t, must(c.Points(t.Context(), dataset.Rows(d.Test)))),
			product(all.Slice(n, n+6, 0, test.columns), whitenX, &u), true)
		captions := captions(c)
		checkColumns(t, dense(n, testWords, func(i, j int) float64 { return float64(captions.At(i, j)) }),
			product(y, whitenY, &v), false)
		checkLeftOut(t, c, product(all, all.T()), test.ridge*(n-1))
	}
}

func TestOnlyDirectionsThatExistAreKept(t *testing.T) {
	// Of four columns, one is constant.
	c := fit(t, toy(50, 3, 4), "cca", setting.Values{"dims": "100", "ridge": "0"})
	if c.Dims != 3 {
		t.Fatalf("kept %d directions of %v", c.Dims, c.Correlations)
	}
	if points := pointsOf(t, must(c.ReferencePoints(t.Context(), dataset.Sequence(50),
		true))); math.IsNaN(mat.Sum(points)) {
		t.Error("a coordinate is NaN")
	}
}
