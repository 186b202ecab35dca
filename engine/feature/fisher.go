package feature

import (
	"context"
	"slices"

	"egsh/engine/cache"
	"egsh/engine/feature/vocab"
	"egsh/engine/linalg"
)

// fisherParts are the mixtures of a Fisher vector.
var fisherParts = [...]struct {
	name                   string
	kind, components, dims int
}{
	{"fisher_sift", siftKind, 32, 32},
	{"fisher_colour", colourKind, 32, 32},
}

func init() {
	var books []*codebook
	means := 0
	for _, part := range fisherParts {
		means += part.components * part.dims
		books = append(books, &codebook{
			name: part.name, version: "2", sampling: onGrid, kind: part.kind,
			learn: func(ctx context.Context, sample *linalg.Matrix, seed int) (cache.Record, error) {
				return vocab.LearnMixture(ctx, sample, part.components, part.dims, seed)
			},
			prepare: func(ctx context.Context, learned cache.Record) model { return vocab.NewMixture(ctx, learned) },
		})
	}
	register("Fisher vector of dense SIFT and local colour", "2", recipe{name: "fisher", width: 2 * means, books: books, describe: wholeFisher})
	register("Fisher vectors of three horizontal bands, by the means alone", "2", recipe{name: "fisher3", width: bands * means, books: books, describe: bandedFisher})
}

// fisherSums are a photo's descriptors, summed by one mixture.
type fisherSums struct {
	of      model // nil until summed
	inBands [bands]vocab.Sums
	whole   vocab.Sums
}

func (w *workspace) summed(part int, mixture *vocab.Mixture) *fisherSums {
	sums := &w.fisher[part]
	if sums.of == model(mixture) {
		return sums
	}
	mixture.Reset(&sums.whole)
	for band, patches := range w.sampled(onGrid).inBands {
		mixture.Reset(&sums.inBands[band])
		for batch := range slices.Chunk(patches, batchPatches) {
			mixture.Accumulate(&sums.inBands[band], w.describePatches(fisherParts[part].kind, batch), &w.coding)
		}
		sums.whole.Add(&sums.inBands[band])
	}
	sums.of = mixture
	return sums
}

func wholeFisher(w *workspace, models []model) ([]float32, error) {
	w.row = w.row[:0]
	for part, m := range models {
		mixture := m.(*vocab.Mixture)
		w.row = mixture.AppendFisher(w.row, &w.summed(part, mixture).whole, true)
	}
	vocab.Unit(w.row)
	return w.row, nil
}

func bandedFisher(w *workspace, models []model) ([]float32, error) {
	w.row = w.row[:0]
	for part, m := range models {
		mixture := m.(*vocab.Mixture)
		for band := range bands {
			w.row = mixture.AppendFisher(w.row, &w.summed(part, mixture).inBands[band], false)
		}
	}
	vocab.Unit(w.row)
	return w.row, nil
}
