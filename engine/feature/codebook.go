package feature

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/feature/patch"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const (
	// samplePhotos is the most training photos that a codebook is learned from.
	samplePhotos = 500
	// patchesPerPhoto is the most patches that each of them gives.
	patchesPerPhoto = 100
)

// A codebook is something learned from one kind of descriptor of training photos.
type codebook struct {
	name, version  string
	sampling, kind int
	fine           bool // its patches come from the fine pyramid
	learn          func(ctx context.Context, sample *linalg.Matrix, seed int) (cache.Record, error)
	prepare        func(ctx context.Context, learned cache.Record) coder
}

// A coder is a learned codebook in the form that describes photos.
type coder = cache.Sized

// training is what a set's codebooks are learned from.
type training struct {
	key        cache.Key // empty if there are no codebooks
	photos     []dataset.Image
	size, seed int
}

func newTraining(d *dataset.Dataset, size, seed int) training {
	photos := dataset.Pick(d.Images, d.Sample(samplePhotos))
	return training{cache.NewKey(size, seed, dataset.PhotosKey(photos)), photos, size, seed}
}

func (t training) keyOf(book *codebook) cache.Key {
	return cache.NewKey("codebook", book.name, book.version, t.key)
}

// coders returns the coders of each view's codebooks. Views that share a
// codebook get the very same coder, by which a workspace knows to share its work.
func (t training) coders(ctx context.Context, views []plannedView) ([][]coder, error) {
	var books []*codebook
	for _, v := range views {
		for _, book := range v.books {
			if !slices.Contains(books, book) {
				books = append(books, book)
			}
		}
	}
	records, err := t.learn(ctx, books)
	if err != nil {
		return nil, err
	}
	prepared := map[*codebook]coder{}
	for i, book := range books {
		prepared[book], err = cache.Memo(ctx, cache.NewKey("prepared", t.keyOf(book)), func() (coder, error) {
			return book.prepare(ctx, records[i]), nil
		})
		if err != nil {
			return nil, err
		}
	}
	coders := make([][]coder, len(views))
	for i, v := range views {
		for _, book := range v.books {
			coders[i] = append(coders[i], prepared[book])
		}
	}
	return coders, nil
}

// learn finds each codebook in the cache, or else learns it.
func (t training) learn(ctx context.Context, books []*codebook) ([]cache.Record, error) {
	records := make([]cache.Record, len(books))
	var missing []int
	for i, book := range books {
		var found bool
		if records[i], found = cache.Find(ctx, t.keyOf(book)); !found {
			missing = append(missing, i)
		}
	}
	if len(missing) == 0 {
		return records, nil
	}
	bytes := float64(runtime.GOMAXPROCS(0)) * workspaceBytes(t.size)
	// Learning copies its sample twice.
	bytes += float64((len(missing) + 2) * len(t.photos) * patchesPerPhoto * patch.SIFTWidth * 4)
	if err := work.Reserve(bytes, "learning codebooks", "extract fewer features, or lower size"); err != nil {
		return nil, err
	}
	drawn, err := t.draw(ctx, dataset.Pick(books, missing))
	if err != nil {
		return nil, err
	}
	advance := work.Track(ctx, "learning codebooks", len(missing))
	for j, i := range missing {
		records[i], err = cache.Stored(ctx, t.keyOf(books[i]), func() (cache.Record, error) {
			sample := linalg.Stack(drawn[j]...)
			drawn[j] = nil
			if sample.Rows == 0 { // Flat photos have no corners.
				sample = linalg.NewMatrix(1, sample.Cols)
			}
			return books[i].learn(ctx, sample, t.seed)
		})
		if err != nil {
			return nil, err
		}
		advance(1)
	}
	return records, nil
}

// draw returns, for each codebook and each photo, the descriptors of some of its patches.
func (t training) draw(ctx context.Context, books []*codebook) ([][]*linalg.Matrix, error) {
	drawn := make([][]*linalg.Matrix, len(books))
	for i := range drawn {
		drawn[i] = make([]*linalg.Matrix, len(t.photos))
	}
	return drawn, eachPhoto(ctx, "sampling patches", t.photos, t.size, func(w *workspace, photo int) error {
		for i, book := range books {
			w := w
			if book.fine {
				w = w.variant(patch.Fine, false)
			}
			all, random := w.sampled(book.sampling).all, rand.New(rand.NewPCG(uint64(t.seed), uint64(photo)))
			chosen := make([]patch.Patch, min(len(all), patchesPerPhoto))
			for j := range chosen { // one from each of equal runs
				from, to := j*len(all)/len(chosen), (j+1)*len(all)/len(chosen)
				chosen[j] = all[from+random.IntN(to-from)]
			}
			drawn[i][photo] = w.describePatches(book.kind, chosen).Clone()
		}
		return nil
	})
}
