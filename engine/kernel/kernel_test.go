package kernel

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// table returns images with one non-negative feature, of which the first so many train.
func table(images, train, cols int) *dataset.Dataset {
	values, random := linalg.NewMatrix(images, cols), rand.New(rand.NewPCG(1, 2))
	for i := range values.Data {
		values.Data[i] = float32(max(0, random.NormFloat64()+0.5) * float64(1+i%cols))
	}
	all := dataset.Sequence(images)
	return &dataset.Dataset{
		Images: make([]dataset.Image, images), Train: all[:train], Test: all[train:],
		Features: []dataset.Feature{{Name: "f", Key: cache.MatrixKey(values), Values: values}},
	}
}

func kernelOf(d *dataset.Dataset, given setting.Values) *Kernel {
	s := Specs(3).Defaults()
	for name, text := range given {
		s[name] = text
	}
	return must(New(Builtins, must(feature.Plan(nil, d.Features, nil, d)), d, s, false))
}

func TestEachKernelMatchesItsFormula(t *testing.T) {
	whole := table(50, 44, 20)
	d, x := must(whole.Fold(3, 1)), linalg.Convert[float64](whole.Features[0].Values)
	byNorm := func(norm float64) func(int) []float64 {
		return func(i int) []float64 {
			return floats.ScaleTo(make([]float64, x.Cols), 1/floats.Norm(x.Row(i), norm), x.Row(i))
		}
	}
	standardised := func(i int) (z []float64) {
		for j, value := range x.Row(i) {
			z = append(z, value/stat.PopStdDev(linalg.Transpose(x.Pick(d.Train)).Row(j), nil))
		}
		return z
	}
	sumOf := func(row func(int) []float64, term func(x, y float64) float64) *linalg.Dense[float64] {
		rows, sums := make([][]float64, x.Rows), linalg.New[float64](x.Rows, x.Rows)
		for i := range rows {
			rows[i] = row(i)
		}
		for at := range sums.Data {
			for j, value := range rows[at/x.Rows] {
				sums.Data[at] += term(value, rows[at%x.Rows][j])
			}
		}
		return sums
	}
	exponential := func(distances *linalg.Dense[float64]) *linalg.Dense[float64] {
		n := float64(len(d.Train))
		mean := floats.Sum(linalg.Transpose(distances.Pick(d.Train)).Pick(d.Train).Clone().Data) / n / (n - 1)
		for at, distance := range distances.Data {
			distances.Data[at] = math.Exp(-distance / (3 * mean))
		}
		return distances
	}
	square := func(x, y float64) float64 { return (x - y) * (x - y) }
	for name, want := range map[string]*linalg.Dense[float64]{
		"chi2 auto": exponential(sumOf(byNorm(1), func(x, y float64) float64 {
			return square(x, y) / max(x+y, 1e-30)
		})),
		"intersection unit": sumOf(byNorm(1), math.Min),
		"linear unit":       sumOf(byNorm(2), func(x, y float64) float64 { return x * y }),
		"gaussian unit":     exponential(sumOf(byNorm(2), square)),
		"gaussian none":     exponential(sumOf(x.Row, square)),
		"auto auto":         exponential(sumOf(standardised, square)),
	} {
		kind, scaling, _ := strings.Cut(name, " ")
		k := kernelOf(d, setting.Values{"kernel": kind, "scaling": scaling})
		for _, rows := range [][]int{d.Train, d.Test, whole.Test} {
			got := must(k.Rows(t.Context(), dataset.Rows(rows)))
			for at, value := range got.Data {
				if a, b := rows[at/got.Cols], d.Train[at%got.Cols]; math.Abs(float64(value)-want.At(a, b)) > 1e-5 {
					t.Fatalf("%s of %d and %d is %v, want %v", name, a, b, value, want.At(a, b))
				}
			}
		}
	}
}

func TestAHistogramIsNotStandardised(t *testing.T) {
	d := table(20, 15, 20)
	_, err := kernelOf(d, setting.Values{"kernel": "chi2", "scaling": "standard"}).
		Rows(t.Context(), dataset.Rows(d.Test))
	if err == nil || !strings.Contains(err.Error(), "scaling=unit") {
		t.Errorf("got %v", err)
	}
}

type countingIndex struct {
	Index
	count *int
}

func (c countingIndex) Distances(ctx context.Context, queries *linalg.Matrix) (*linalg.Matrix, error) {
	distances, err := c.Index.Distances(ctx, queries)
	*c.count += len(distances.Data)
	return distances, err
}

func TestAFewMoreTrainingImagesCostOnlyTheirOwnDistances(t *testing.T) {
	before := table(400, 200, 70)
	roles := before.Roles()
	roles[17], roles[40] = dataset.Test, dataset.Test
	before = before.WithRoles(roles)
	roles[17], roles[333], roles[5] = dataset.Training, dataset.Training, dataset.Test
	after := before.WithRoles(roles)
	for _, kind := range []string{"chi2", "gaussian"} {
		count, m := 0, must(Builtins.Find(kind))
		counting := m
		counting.Pack = func(ctx context.Context, references *linalg.Matrix, s Settings) (Index, error) {
			index, err := m.Pack(ctx, references, s)
			return countingIndex{index, &count}, err
		}
		rowsOf := func(ctx context.Context, d *dataset.Dataset) []float32 {
			k := kernelOf(d, setting.Values{"kernel": kind, "scaling": "unit"})
			k.methods.Add(counting)
			return slices.Concat(must(k.Rows(ctx, dataset.Rows(d.Train))).Data,
				must(k.Rows(ctx, dataset.Rows(d.Test))).Data)
		}
		ctx := cache.With(t.Context(), cache.NewStore("", 1<<30, 0))
		rowsOf(ctx, before)
		count = 0
		grown := rowsOf(ctx, after)
		if count == 0 || count > 8*200 {
			t.Errorf("%s: %d distances were computed for three changed images", kind, count)
		}
		if !slices.Equal(grown, rowsOf(t.Context(), after)) {
			t.Errorf("%s: reused distances differ from fresh ones", kind)
		}
	}
}
