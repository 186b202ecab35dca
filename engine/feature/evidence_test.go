package feature

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"egsh/engine/linalg"
	"egsh/engine/simd"
)

func TestEvidenceIsAScaledRidgeRegression(t *testing.T) {
	const rows, cols, positives = 40, 6, 9
	random, tokens := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(rows, cols)
	x, y := mat.NewDense(rows, cols, nil), mat.NewVecDense(rows, nil)
	for i := range tokens.Data {
		tokens.Data[i] = float32(3 + random.NormFloat64()*float64(1+i%cols))
		x.Set(i/cols, i%cols, float64(tokens.Data[i]))
	}
	for i := range positives {
		y.SetVec(i, 1)
	}
	raw := mat.DenseCopyOf(x)
	x.Apply(func(_, j int, value float64) float64 { return value - stat.Mean(mat.Col(nil, j, raw), nil) }, raw)
	var gram mat.Dense
	var xy, w, scores mat.VecDense
	gram.Mul(x.T(), x)
	for j, trace := 0, gram.Trace(); j < cols; j++ {
		gram.Set(j, j, gram.At(j, j)+evidenceRidge*trace)
	}
	xy.MulVec(x.T(), y)
	must(0, w.SolveVec(&gram, &xy))
	scores.MulVec(x, &w)
	with, without := stat.Mean(
		scores.RawVector().Data[:positives],
		nil,
	), stat.Mean(
		scores.RawVector().Data[positives:],
		nil,
	)

	weights, bias, err := fitEvidence(t.Context(), tokens, positives)
	for i := range rows {
		got, want := simd.Dot(tokens.Row(i), weights)+bias, (scores.AtVec(i)-without)/(with-without)
		if err != nil || math.Abs(float64(got)-want) > 1e-4 {
			t.Fatalf("row %d scores %v, want %v; %v", i, got, want, err)
		}
	}
	_, _, err = fitEvidence(t.Context(), linalg.NewMatrix(4, cols), 2)
	wantError(t, err, "look the same")

	d := sampleDataset(t, 2)
	if _, err := planned(
		builtins("rgb"),
		d,
		nil,
	).Evidence(
		t.Context(),
		d,
		0,
		d.Images[0],
	); !errors.Is(
		err,
		ErrNoPatches,
	) {
		t.Errorf("rgb gave %v", err)
	}
}
