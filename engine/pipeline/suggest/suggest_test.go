package suggest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

func TestLazyGreedyIsGreedy(t *testing.T) {
	const n = 40
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := facilities{linalg.NewMatrix(n, n), make([]float32, n), make([]float32, n)}
		for i := range n {
			f.served[i], f.demand[i], f.similarity.Row(i)[i] = random.Float32()/2, random.Float32(), 1
			for j := range i {
				f.similarity.Row(i)[j] = random.Float32()
				f.similarity.Row(j)[i] = f.similarity.At(i, j)
			}
		}
		served := slices.Clone(f.served)
		worth := func(sites []int) (sum float64) {
			for i, most := range served {
				for _, site := range sites {
					most = max(most, f.similarity.At(i, site))
				}
				sum += float64(f.demand[i] * most)
			}
			return sum
		}
		opened := f.open(t.Context(), dataset.Sequence(n), 8)
		for step := range 8 {
			for other := range n {
				if worth(append(opened[:step:step], other)) > worth(opened[:step+1])+1e-4 {
					t.Fatalf("seed %d, step %d: %d is better than %d", seed, step, other, opened[step])
				}
			}
		}
	}
}

// clusters has a word for each cluster of points, and the first so many rows for training.
func clusters(t testing.TB, images, words, dims, tagged int) pipeline.Pipeline {
	random, values := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(images, dims)
	d := &dataset.Dataset{Tags: make([][]int32, images), Train: dataset.Sequence(tagged)}
	for word := range words {
		d.Words = append(d.Words, fmt.Sprint("w", word))
	}
	for row := range images {
		for j := range dims {
			values.Row(row)[j] = float32(random.NormFloat64()) / float32(dims)
		}
		values.Row(row)[row%words]++
		if d.Images = append(d.Images, dataset.Image{ID: fmt.Sprint(row)}); row < tagged {
			d.Tags[row] = []int32{int32(row % words)}
		}
	}
	d.Features = []dataset.Feature{{Name: "x", Key: cache.MatrixKey(values), Values: values, Standardise: "false"}}
	p, err := pipeline.New(d.WithRoles(d.Roles()), "none")
	if err != nil {
		t.Fatal(err)
	}
	return p.With(pipeline.Tagger, tagger.Auto, nil)
}

func TestCoverTakesOneOfEachClusterThatHasNoTag(t *testing.T) {
	picks, err := Next(t.Context(), clusters(t, 120, 8, 16, 3), Request{Strategy: Auto, N: 5})
	var found []int
	for _, pick := range picks {
		if found = append(found, pick.Row%8); pick.Near != 15 {
			t.Errorf("%d stands for %d images of a cluster of 15", pick.Row, pick.Near)
		}
	}
	if slices.Sort(found); err != nil || !slices.Equal(found, []int{3, 4, 5, 6, 7}) {
		t.Errorf("got the clusters %v, %v", found, err)
	}
}

func TestNoStrategyOffersATestImageOrASecondCopy(t *testing.T) {
	p := clusters(t, 40, 4, 8, 30)
	roles := p.Data.Roles()
	roles[29] = dataset.Test
	p.Data = p.Data.WithRoles(roles)
	p.Data.Copies = [][]int{{0, 30}, {29, 31}, {32, 33, 34}}
	for _, strategy := range []Strategy{Auto, Cover, Doubt, Random, Seek} {
		picks, err := Next(t.Context(), p, Request{Strategy: strategy, N: 99, Word: 1})
		var rows []int
		for _, pick := range picks {
			rows = append(rows, pick.Row)
		}
		if strategy == Seek && rows[0] != 37 {
			t.Errorf("seek starts with %d, and only 37 has the word", rows[0])
		}
		if slices.Sort(rows); err != nil || !slices.Equal(rows, []int{32, 35, 36, 37, 38, 39}) {
			t.Errorf("%s gave %v, %v", strategy, rows, err)
		}
	}
}

func TestReplayShowsOnlyTheTagsAskedFor(t *testing.T) {
	var sizes []int
	err := Replay(t.Context(), clusters(t, 60, 4, 8, 60), Request{Strategy: Auto, N: 7, Seed: 1}, []int{5, 30, 99},
		func(p pipeline.Pipeline) error {
			sizes = append(sizes, len(p.Data.Train), len(slices.Concat(p.Data.Tags...)))
			return nil
		})
	if err != nil || !slices.Equal(sizes, []int{5, 5, 30, 30}) {
		t.Errorf("got images and tags %v, %v", sizes, err)
	}
}

// BenchmarkAnswerAfterAnEdit tags one more of 5,000 photos, of which 1,000 are tagged, and asks a question.
func BenchmarkAnswerAfterAnEdit(b *testing.B) {
	for _, question := range []string{"annotate", "suggest"} {
		b.Run(question, func(b *testing.B) {
			ctx := cache.With(b.Context(), cache.NewStore("", 2<<30, 0))
			p, row := clusters(b, 5000, 100, 768, 1000), 1000
			editAndAsk := func() {
				s := dataset.Statement{Image: fmt.Sprint(row), Present: []string{p.Data.Words[row%100]}}
				edit := dataset.Edit{Statements: []dataset.Statement{s}, Origin: dataset.FromUser,
					Others: dataset.OthersAuto}
				p.Data, row = p.Data.Edited(edit), row+1
				model, err := p.Model(ctx)
				if err == nil && question == "annotate" {
					err = model.Chances(ctx, []int{4999}, func(int, []float32) {})
				} else if err == nil {
					_, err = Next(ctx, p, Request{Strategy: Auto, N: 30})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			editAndAsk()
			for b.Loop() {
				editAndAsk()
			}
		})
	}
}
