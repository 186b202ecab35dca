package feature

import (
	"context"
	"slices"

	"egsh/engine/feature/plane"
	"egsh/engine/feature/vocab"
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// A bagKind is a bag of visual words: which patches, described how, and by how many words.
type bagKind struct {
	name, summary  string
	sampling, kind int
	words, dims    int // dims is how many principal axes the words lie in
}

func init() {
	for _, b := range []bagKind{
		{"sift", "1,000 SIFT words on a multi-scale grid", onChequer, siftKind, 1000, 32},
		{"hue", "100 robust hue words on a multi-scale grid", onChequer, hueKind, 100, 16},
		{"harris_sift", "1,000 SIFT words at Harris-Laplace points", atCorners, siftKind, 1000, 32},
		{"harris_hue", "100 robust hue words at Harris-Laplace points", atCorners, hueKind, 100, 16},
	} {
		books := []*codebook{b.codebook()}
		register(b.summary, "2", extractor{name: b.name, width: b.words, books: books, describe: b.whole})
		register(b.summary+", in three horizontal bands", "2",
			extractor{name: b.name + "3", width: bands * b.words, books: books, describe: b.banded})
	}
}

func (b bagKind) codebook() *codebook {
	return &codebook{
		name: b.name, version: "2", sampling: b.sampling, kind: b.kind,
		learn: func(ctx context.Context, sample *linalg.Matrix, seed int) (cache.Record, error) {
			return vocab.LearnWords(ctx, sample, b.words, b.dims, seed)
		},
		prepare: func(ctx context.Context, learned cache.Record) coder { return vocab.NewWords(ctx, learned) },
	}
}

// A bag counts a photo's words in each band.
type bag struct {
	of     coder // nil until counted
	counts []uint32
}

func (b bagKind) count(w *workspace, words coder) []uint32 {
	bag := &w.bags[b.sampling][b.kind]
	if bag.of == words {
		return bag.counts
	}
	bag.counts = plane.Sized(bag.counts, bands*b.words)
	clear(bag.counts)
	for band, patches := range w.sampled(b.sampling).inBands {
		for batch := range slices.Chunk(patches, batchPatches) {
			assigned := w.assigned[:len(batch)]
			words.(*vocab.Words).Assign(assigned, w.describePatches(b.kind, batch), &w.coding)
			for _, word := range assigned {
				bag.counts[band*b.words+int(word)]++
			}
		}
	}
	bag.of = words
	return bag.counts
}

func (b bagKind) banded(w *workspace, coders []coder) ([]float32, error) {
	return w.normalised(b.count(w, coders[0])), nil
}

func (b bagKind) whole(w *workspace, coders []coder) ([]float32, error) {
	counts := w.zeroCounts(b.words)
	for band := range slices.Chunk(b.count(w, coders[0]), b.words) {
		for word, count := range band {
			counts[word] += count
		}
	}
	return w.normalised(counts), nil
}
