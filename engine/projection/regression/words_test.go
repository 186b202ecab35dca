package regression

import (
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/kernel"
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

const train, images, words, ridge = 48, 54, 6, 0.2

// toy has copies, and words that are unknown nowhere, in few images, in most, and wherever they are not present.
func toy() *dataset.Dataset {
	random, values, all := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(images, 5), dataset.Sequence(images)
	d := &dataset.Dataset{
		Images: make([]dataset.Image, images), Words: make([]string, words), Train: all[:train], Test: all[train:],
		Tags: make([][]int32, images), Coverage: make([]dataset.Coverage, images),
		Copies: [][]int{{1, 20}, {3, 4, 40}, {7, 8}, {10, 11, 12, 13}},
	}
	for i := range images {
		for j := range values.Cols {
			values.Set(i, j, float32(random.NormFloat64()))
		}
		for word, unknown := range [words]bool{false, i%7 == 3, i%7 == 3, i%5 == 0, i%4 != 0 && i != 13, false} {
			switch present := float64(values.At(i, word%5))+random.NormFloat64()/2 > 0.3; {
			case unknown || word == 5 && !present:
				d.Coverage[i].Unknown = append(d.Coverage[i].Unknown, int32(word))
			case present:
				d.Tags[i] = append(d.Tags[i], int32(word))
			default:
				d.Coverage[i].Absent = append(d.Coverage[i].Absent, int32(word))
			}
		}
		if i%2 == 0 { // The same, said the other way.
			d.Coverage[i].Partial, d.Coverage[i].Unknown = true, nil
		}
	}
	d.Features = []dataset.Feature{{Name: "f", Key: cache.MatrixKey(values), Values: values}}
	return d
}

// refit solves the bordered system of kernel ridge with an intercept, on the images that are left.
func refit(d *dataset.Dataset, k *linalg.Matrix, word int32, without []int, query int) float64 {
	rows := slices.DeleteFunc(slices.Clone(d.Train), func(i int) bool {
		return slices.Contains(without, i) || word != 5 && d.State(i, word) == dataset.Unknown
	})
	n := len(rows)
	a, y := mat.NewDense(n+1, n+1, nil), mat.NewVecDense(n+1, nil)
	for i, row := range rows {
		for j, other := range rows {
			a.Set(i, j, float64(k.At(row, other)))
		}
		a.Set(i, i, a.At(i, i)+ridge)
		a.Set(i, n, 1)
		a.Set(n, i, 1)
		if slices.Contains(d.Tags[row], word) {
			y.SetVec(i, 1)
		}
	}
	if err := y.SolveVec(a, y); err != nil {
		panic(err)
	}
	prediction := y.AtVec(n)
	for i, row := range rows {
		prediction += y.AtVec(i) * float64(k.At(query, row))
	}
	return prediction
}

func TestWordsMatchRefitsWithoutUnknownsAndCopies(t *testing.T) {
	ctx, d := t.Context(), toy()
	k := must(kernel.New(kernel.Builtins, must(feature.Plan(nil, d.Features, nil, d)), d, kernel.Specs(0.5).Defaults(),
		false))
	whole, groups := must(k.Rows(ctx, dataset.Rows(dataset.Sequence(images)))), d.TrainGroups()
	for name, form := range map[string]Kernel{"exact": Exact(k, d), "full rank": must(Nystrom(ctx, k, d, train))} {
		w := must(FitWords(ctx, form, ridge))
		got := linalg.Stack(must(w.LeftOut(ctx, d.Train)), must(w.Predict(ctx, dataset.Rows(d.Test))))
		for at, value := range got.Data {
			i, word := at/words, int32(at%words)
			var without []int
			if i < train && w.Known().Has(i, word) {
				without = groups[i]
			}
			if name != "exact" && without != nil && word >= 1 && word <= 3 {
				continue // These keep the leverages of all the images.
			}
			if want := refit(d, whole, word, without, i); math.Abs(float64(value)-want) > 1e-3 {
				t.Errorf("%s: word %d of image %d is %v, and a refit gives %v", name, word, i, value, want)
			}
		}
	}
}

func TestASavedSessionKeepsItsRank(t *testing.T) {
	d, auto := &dataset.Dataset{Train: dataset.Sequence(5000)}, setting.Values{"rank": "auto"}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(300 << 20))
	store := cache.NewStore("", 1<<20, 0)
	ctx := cache.With(t.Context(), store)
	if rank := must(ChooseRank(ctx, "f", d, auto)); rank != AutoRank {
		t.Errorf("with too little memory the rank is %d", rank)
	}
	store.Pin(map[cache.Key]cache.Record{RankKey("f", d, 0): {}}, false)
	if rank := must(ChooseRank(ctx, "f", d, auto)); rank != 0 {
		t.Errorf("a session that was saved exact opens at rank %d", rank)
	}
}

func TestATriangleInStripsMultipliesAsTheWholeDoes(t *testing.T) {
	const rank = 300
	values, all := linalg.NewMatrix(rank+5, 40), dataset.Sequence(rank+5)
	for at := range values.Data {
		values.Data[at] = float32(math.Sin(float64(at * at)))
	}
	d := &dataset.Dataset{
		Images: make([]dataset.Image, len(all)), Tags: make([][]int32, len(all)), Train: all[:rank],
		Features: []dataset.Feature{{Name: "f", Key: cache.MatrixKey(values), Values: values}},
	}
	ctx, features := t.Context(), must(feature.Plan(nil, d.Features, nil, d))
	k := must(kernel.New(kernel.Builtins, features, d, kernel.Specs(1).Defaults(), true))
	r := must(must(Nystrom(ctx, k, d, rank)).factorRows(ctx, dataset.Rows(all)))
	want := must(k.Rows(ctx, dataset.Rows(all)))
	for at, got := range linalg.MulT(ctx, r, r.RowRange(0, rank)).Data {
		if math.Abs(float64(got-want.Data[at])) > 1e-3 {
			t.Fatalf("element %d of RRᵀ is %v, and of the kernel %v", at, got, want.Data[at])
		}
	}
}

func TestPivotsReachEveryRareWord(t *testing.T) {
	d := &dataset.Dataset{
		Images: make([]dataset.Image, 500), Tags: slices.Repeat([][]int32{{0}}, 500),
		Words: make([]string, 3), Train: dataset.Sequence(500),
	}
	d.Tags[7], d.Tags[400], d.Tags[401] = []int32{0, 1}, []int32{2}, []int32{0, 2}
	pivots := pivotsByWord(d, 6)
	for _, row := range []int{7, 400, 401} {
		if len(pivots) != 6 || !slices.Contains(pivots, row) {
			t.Errorf("the pivots %v miss row %d, which has a rare word", pivots, row)
		}
	}
}
