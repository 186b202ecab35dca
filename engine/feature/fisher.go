package feature

import (
	"context"
	"fmt"
	"slices"

	"egsh/engine/feature/patch"
	"egsh/engine/feature/vocab"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "fisher", Version: "3", Summary: "Fisher vector of dense SIFT and local colour",
			Settings: setting.Specs{
				setting.Int("gaussians", 32, 2, 512, "components of each of the Fisher vector's two mixtures"),
				setting.Int("axes", 32, 2, 96, "principal axes that the Fisher vector keeps of each descriptor"),
				setting.Int("every", 1, 1, 64,
					"the Fisher vector takes one patch in so many, which is that much quicker"),
				setting.Bool("mirror", false, "pool the Fisher vector over the photo and its mirror image"),
				setting.Bool("fine", false,
					"take the Fisher vector's patches at eight sizes, not four, the smallest from an enlarged photo"),
				seedSpec,
			},
		},
		extractors: fisherExtractors,
	})
}

// fisherWeight makes up for how little the distances between long unit vectors
// vary, which would leave them almost no say beside a histogram's.
const fisherWeight = 6

func fisherExtractors(s setting.Values) []extractor {
	gaussians, axes, every, fine := s.Int("gaussians"), s.Int("axes"), s.Int("every"), s.Bool("fine")
	sides, scales := []bool{false}, patch.Usual
	if s.Bool("mirror") {
		sides = append(sides, true)
	}
	if fine {
		scales = patch.Fine
	}
	r := extractor{name: "fisher", reads: s, weight: fisherWeight}
	for _, part := range []struct {
		name string
		kind int
	}{{"fisher_sift", siftKind}, {"fisher_colour", colourKind}} {
		r.width += 2 * gaussians * axes
		r.books = append(r.books, &codebook{
			name: part.name, version: fmt.Sprint("2 ", gaussians, axes, fine),
			sampling: onGrid, fine: fine, kind: part.kind,
			learn: func(ctx context.Context, sample *linalg.Matrix, seed int) (cache.Record, error) {
				return vocab.LearnMixture(ctx, sample, gaussians, axes, seed)
			},
			prepare: func(ctx context.Context, learned cache.Record) coder { return vocab.NewMixture(ctx, learned) },
		})
	}
	r.describe = func(w *workspace, coders []coder) ([]float32, error) {
		for _, flipped := range sides {
			from := w
			if fine || flipped {
				from = w.variant(scales, flipped)
			}
			for part, m := range coders {
				if !flipped {
					m.(*vocab.Mixture).Reset(&w.sums[part])
				}
				from.accumulate(&w.sums[part], m.(*vocab.Mixture), r.books[part].kind, every)
			}
		}
		w.row = w.row[:0]
		for part, m := range coders {
			w.row = m.(*vocab.Mixture).AppendFisher(w.row, &w.sums[part])
		}
		vocab.Unit(w.row)
		return w.row, nil
	}
	return []extractor{r}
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

// variant returns a workspace that holds w's photo at other scales, or flipped
// left to right, or both. It is valid until the next call.
func (w *workspace) variant(scales patch.Scales, flipped bool) *workspace {
	if w.other == nil {
		w.other = new(workspace)
	}
	other := w.other
	other.forget()
	other.photo.Reset(w.photo.Width, w.photo.Height)
	for c, plane := range other.photo.Planes {
		copy(plane, w.photo.Planes[c])
		for y := 0; flipped && y < w.photo.Height; y++ {
			slices.Reverse(plane[y*w.photo.Width:][:w.photo.Width])
		}
	}
	other.pyramid.Reset(&other.photo, scales)
	other.hasPyramid = true
	return other
}
