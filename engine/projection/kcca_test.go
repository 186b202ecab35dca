package projection

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"egsh/engine/dataset"
	"egsh/engine/method/setting"
)

// equation7 solves the paper's N×N eigenproblem as it is written.
func equation7(kv, y *mat.Dense, kappa, kappaText float64) (correlations []float64, alpha *mat.Dense) {
	kt := product(centreColumns(y), centreColumns(y).T())
	var eigen mat.Eigen
	eigen.Factorize(product(ridgeInverse(kv, kappa), kt, ridgeInverse(kt, kappaText), kv), mat.EigenRight)
	var vectors mat.CDense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	order := dataset.Sequence(len(values))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(real(values[b]), real(values[a])) })
	for _, i := range order[:testWords] {
		correlations = append(correlations, math.Sqrt(real(values[i])))
	}
	return correlations, dense(len(values), testWords, func(i, j int) float64 { return real(vectors.At(i, order[j])) })
}

func TestKCCAMatchesEquation7(t *testing.T) {
	whole := toy(150, 9, 12, 40)
	fold := must(whole.Fold(2, 1))
	// The larger κ takes the float32 factor, and the smaller the float64 one.
	for kappa, d := range map[float64]*dataset.Dataset{0.5: whole, 0.0005: whole, 0.1: fold} {
		c := fit(t, d, "kcca", setting.Values{
			"kappa": setting.FormatFloat(kappa), "kappa_text": "3", "bandwidth": "1.5",
		})
		k := naiveKernel(d, 1.5)
		kv := centred(k, d.Train, d.Train)
		correlations, alpha := equation7(kv, tagMatrix(d), kappa, 3)
		for i, want := range correlations {
			if math.Abs(float64(c.Correlations[i])-want) > 1e-4 {
				t.Errorf("κ=%v: correlation %d is %v, want %v", kappa, i, c.Correlations[i], want)
			}
		}
		checkColumns(t, pointsOf(t, must(c.Points(t.Context(), dataset.Rows(d.Test)))),
			product(centred(k, d.Test, d.Train), alpha), false)
		checkColumns(t, pointsOf(t, must(c.ReferencePoints(t.Context(), dataset.Sequence(len(d.Train)), false))),
			product(kv, alpha), false)
	}
}

// checkLeftOut refits a kernel ridge regression without each image and its copies,
// holding the targets GV and the kernel fixed.
func checkLeftOut(t *testing.T, c *Canonical, k *mat.Dense, kappa float64) {
	t.Helper()
	d := c.data
	targets := captions(c)
	got := pointsOf(t, must(c.ReferencePoints(t.Context(), d.Train, true)))
	for out := 0; out < len(d.Train); out += 7 {
		rest := slices.DeleteFunc(slices.Clone(d.Train), func(i int) bool {
			return slices.Contains(d.TrainGroups()[out], i)
		})
		g := dense(len(rest), c.Dims, func(i, j int) float64 { return float64(targets.At(rest[i], j) * c.scales[j]) })
		want := product(centred(k, []int{out}, rest), ridgeInverse(centred(k, rest, rest), kappa), centreColumns(g))
		want.Apply(func(_, j int, v float64) float64 { return v + columnMean(g, j) }, want)
		if !mat.EqualApprox(got.Slice(out, out+1, 0, c.Dims), want, 2e-3*mat.Norm(want, 2)) {
			t.Errorf("image %d left out is at %v, and a refit puts it at %v", out, got.RawRowView(out),
				want.RawRowView(0))
		}
	}
}

func TestLeftOutProjectionsMatchRefits(t *testing.T) {
	d := toy(60, 3, 12, 40)
	d.Copies = [][]int{{2, 7}, {14, 21, 50}}
	for _, rank := range []string{"exact", "60"} {
		checkLeftOut(t, fit(t, d, "kcca", setting.Values{"kappa": "0.2", "bandwidth": "2", "rank": rank}),
			naiveKernel(d, 2),
			0.2)
	}
}

func TestPGSOAtFullRankIsTheExactFit(t *testing.T) {
	d := toy(130, 9, 12, 40)
	exact, full := fit(t, d, "kcca", nil), fit(t, d, "kcca", setting.Values{"rank": "500"})
	for i, want := range exact.Correlations {
		if math.Abs(float64(full.Correlations[i]-want)) > 1e-4 {
			t.Errorf("correlation %d is %v, want %v", i, full.Correlations[i], want)
		}
	}
	test := dataset.Rows(d.Test)
	checkColumns(t, pointsOf(t, must(full.Points(t.Context(), test))),
		pointsOf(t, must(exact.Points(t.Context(), test))),
		true)
}

func TestPGSOStopsAtItsResidualTrace(t *testing.T) {
	d := toy(130, 3, 12)
	c := fit(t, d, "kcca", setting.Values{"tolerance": "5", "bandwidth": "2"})
	// Pivoted Cholesky on the whole kernel.
	k, rank := mat.DenseCopyOf(naiveKernel(d, 2).Slice(0, 130, 0, 130)), 0
	for ; mat.Trace(k) > 5; rank++ {
		pivot := 0
		for i := range 130 {
			if k.At(i, i) > k.At(pivot, pivot)+1e-9 {
				pivot = i
			}
		}
		column := mat.VecDenseCopyOf(k.ColView(pivot))
		k.RankOne(k, -1/column.AtVec(pivot), column, column)
	}
	// Every image ties for the first pivot, so the two orders may differ a little.
	if got, residual := c.Facts[0].Value, c.Facts[1].Value; math.Abs(got-float64(rank)) > 3 || residual > 5 ||
		residual < 4 {
		t.Errorf("stopped at rank %v with residual %v; the naive one stops at rank %d", got, residual, rank)
	}
}

func TestAutoKappaMaximisesTheGapToShuffledPairs(t *testing.T) {
	d := toy(80, 3, 12)
	kv, y := centred(naiveKernel(d, 2), d.Train, d.Train), tagMatrix(d)
	order := dataset.Shuffled(d.Train, 1)
	shuffled := dense(80, testWords, func(i, j int) float64 { return y.At(order[i], j) })
	want := slices.MaxFunc(kappaGrid, func(a, b float64) int {
		gap := func(kappa float64) float64 {
			paired, _ := equation7(kv, y, kappa, 3)
			random, _ := equation7(kv, shuffled, kappa, 3)
			return floats.Distance(paired, random, 2)
		}
		return cmp.Compare(gap(a), gap(b))
	})
	if got := fit(t, d, "kcca", setting.Values{"kappa": "auto", "kappa_text": "3",
		"bandwidth": "2"}).Facts[0].Value; got != want {
		t.Errorf("chose κ=%v, want %v", got, want)
	}
}
