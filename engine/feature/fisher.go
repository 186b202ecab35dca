package feature

import (
	"context"
	"fmt"
	"slices"

	"egsh/engine/cache"
	"egsh/engine/feature/vocab"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/setting"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "fisher", Version: "3", Summary: "Fisher vector of dense SIFT and local colour",
			Settings: setting.Specs{
				setting.Int("gaussians", 32, 2, 512, "components of each of the Fisher vector's two mixtures"),
				setting.Int("axes", 32, 2, 96, "principal axes that the Fisher vector keeps of each descriptor"),
				setting.Int("every", 1, 1, 64, "the Fisher vector takes one patch in so many, which is that much quicker"),
				setting.Bool("mirror", false, "pool the Fisher vector over the photo and its mirror image"),
				seedSpec,
			},
		},
		recipes: fisherRecipes,
	})
}

// fisherWeight makes up for how little the distances between long unit vectors
// vary, which would leave them almost no say beside a histogram's.
const fisherWeight = 6

func fisherRecipes(s setting.Values) []recipe {
	gaussians, axes, every, mirror := s.Int("gaussians"), s.Int("axes"), s.Int("every"), s.Bool("mirror")
	r := recipe{name: "fisher", reads: s, weight: fisherWeight}
	for _, part := range []struct {
		name string
		kind int
	}{{"fisher_sift", siftKind}, {"fisher_colour", colourKind}} {
		r.width += 2 * gaussians * axes
		r.books = append(r.books, &codebook{
			name: part.name, version: fmt.Sprint("2 ", gaussians, axes), sampling: onGrid, kind: part.kind,
			learn: func(ctx context.Context, sample *linalg.Matrix, seed int) (cache.Record, error) {
				return vocab.LearnMixture(ctx, sample, gaussians, axes, seed)
			},
			prepare: func(ctx context.Context, learned cache.Record) model { return vocab.NewMixture(ctx, learned) },
		})
	}
	r.describe = func(w *workspace, models []model) ([]float32, error) {
		sides := []*workspace{w}
		if mirror {
			sides = append(sides, w.mirrored())
		}
		w.row = w.row[:0]
		for part, m := range models {
			mixture := m.(*vocab.Mixture)
			mixture.Reset(&w.sums)
			for _, side := range sides {
				side.accumulate(&w.sums, mixture, r.books[part].kind, every)
			}
			w.row = mixture.AppendFisher(w.row, &w.sums)
		}
		vocab.Unit(w.row)
		return w.row, nil
	}
	return []recipe{r}
}

// accumulate adds the descriptors of one in every so many patches of the grid.
func (w *workspace) accumulate(sums *vocab.Sums, mixture *vocab.Mixture, kind, every int) {
	all := w.sampled(onGrid).all
	w.chosen = w.chosen[:0]
	for i := 0; i < len(all); i += every {
		w.chosen = append(w.chosen, all[i])
	}
	for batch := range slices.Chunk(w.chosen, batchPatches) {
		mixture.Accumulate(sums, w.describePatches(kind, batch), &w.coding)
	}
}

// mirrored returns a workspace that holds w's photo, flipped left to right.
func (w *workspace) mirrored() *workspace {
	if w.twin == nil {
		w.twin = new(workspace)
	}
	w.twin.forget()
	w.twin.photo.Reset(w.photo.Width, w.photo.Height)
	for c, plane := range w.twin.photo.Planes {
		copy(plane, w.photo.Planes[c])
		for row := range slices.Chunk(plane, w.photo.Width) {
			slices.Reverse(row)
		}
	}
	return w.twin
}
