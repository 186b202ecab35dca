package regression

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

func TestAnEditReadsOnlyItsRunAndGivesWhatAFreshFitWould(t *testing.T) {
	const n, columns = 3*designBlock + 5, 3
	random, design := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(n, columns)
	targets := Targets{Tags: make([][]int32, n), Words: 1}
	for i := range n {
		for j := range columns {
			design.Set(i, j, float32(random.NormFloat64())+float32(i)/n)
		}
		if design.At(i, 0) > 1 {
			targets.Tags[i] = []int32{0}
		}
	}
	read := 0
	p := &Primal{Key: "design", Train: dataset.Sequence(n), Ridge: func(float64) float64 { return ridge },
		Rows: func(_ context.Context, b dataset.Batch) (*linalg.Matrix, error) {
			read += b.Len()
			return design.Pick(b.Rows).Clone(), nil
		},
	}
	ctx := cache.With(t.Context(), cache.NewStore("", 1<<30, 0))
	must(p.Solve(ctx, targets))
	read, targets.Tags[slices.IndexFunc(targets.Tags, func(tags []int32) bool { return tags == nil })] = 0, []int32{0}
	edited := must(p.Solve(ctx, targets)).Weights.Data
	if read == 0 || read > designBlock {
		t.Errorf("the edit read %d rows", read)
	}
	if fresh := must(p.Solve(t.Context(), targets)).Weights.Data; !slices.Equal(edited, fresh) {
		t.Errorf("the edit gives %v, and a fresh fit %v", edited, fresh)
	}
	// The ridge is next to nothing among so many rows, so plain least squares checks the sums.
	a, y := mat.NewDense(n, columns+1, nil), mat.NewVecDense(n, nil)
	for i := range n {
		a.SetRow(i, append(linalg.Convert[float64](design.RowRange(i, i+1)).Data, 1))
		y.SetVec(i, float64(len(targets.Tags[i])))
	}
	var want mat.VecDense
	must(0, want.SolveVec(a, y))
	for j, weight := range edited {
		if math.Abs(float64(weight)-want.AtVec(j)) > 1e-4 {
			t.Errorf("weight %d is %v, want %v", j, weight, want.AtVec(j))
		}
	}
}
