package feature

import (
	"context"
	"math/rand/v2"
	"slices"

	"egsh/engine/cache"
	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

const (
	// samplePhotos is the most training photos that a codebook is learned from.
	samplePhotos = 500
	// sampleRows is the most descriptors that it is learned from.
	sampleRows = 50_000
)

// A codebook is something learned from the local descriptors of training photos.
type codebook struct {
	name, version string
	descriptors   func(w *workspace) *linalg.Matrix // a row for each patch of the photo
	learn         func(ctx context.Context, sample *linalg.Matrix, seed int) cache.Record
	prepare       func(learned cache.Record) model
}

// A model is a learned codebook in the form that describes photos.
type model = cache.Sized

// A lesson is a codebook with all that it is learned from.
type lesson struct {
	*codebook
	key        cache.Key
	photos     []dataset.Image
	size, seed int
}

func newLesson(book *codebook, photos []dataset.Image, size, seed int) *lesson {
	key := cache.NewKey("codebook", book.name, book.version, size, seed, dataset.PhotosKey(photos))
	return &lesson{book, key, photos, size, seed}
}

// learn returns the model of each source, nil where it needs none.
func learn(ctx context.Context, sources []source) ([]model, error) {
	records := map[cache.Key]cache.Record{}
	var missing []*lesson
	for _, src := range sources {
		if src.lesson == nil {
			continue
		}
		if _, seen := records[src.lesson.key]; !seen {
			var found bool
			if records[src.lesson.key], found = cache.Find(ctx, src.lesson.key); !found {
				missing = append(missing, src.lesson)
			}
		}
	}
	samples, err := sampleDescriptors(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, l := range missing {
		records[l.key], err = cache.Stored(ctx, l.key, func() (cache.Record, error) { return l.learn(ctx, samples[i], l.seed), nil })
		if err != nil {
			return nil, err
		}
	}
	models := make([]model, len(sources))
	prepared := map[cache.Key]model{} // Views share work only if they share the very model.
	for i, src := range sources {
		l := src.lesson
		if l == nil {
			continue
		}
		if prepared[l.key] == nil {
			prepared[l.key], err = cache.Memo(ctx, cache.NewKey("prepared", l.key), func() (model, error) { return l.prepare(records[l.key]), nil })
			if err != nil {
				return nil, err
			}
		}
		models[i] = prepared[l.key]
	}
	return models, nil
}

// sampleDescriptors draws evenly from the photos, which the lessons of a set have in common.
func sampleDescriptors(ctx context.Context, lessons []*lesson) ([]*linalg.Matrix, error) {
	if len(lessons) == 0 {
		return nil, nil
	}
	photos := lessons[0].photos
	drawn := make([][]*linalg.Matrix, len(lessons))
	for i := range drawn {
		drawn[i] = make([]*linalg.Matrix, len(photos))
	}
	err := eachPhoto(ctx, "sampling patches", photos, lessons[0].size, func(w *workspace, photo int) error {
		for i, l := range lessons {
			all := l.descriptors(w)
			rows := rand.New(rand.NewPCG(uint64(l.seed), uint64(photo))).Perm(all.Rows)
			rows = rows[:min(len(rows), sampleRows/len(photos))]
			slices.Sort(rows)
			drawn[i][photo] = all.Pick(rows).Clone()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	samples := make([]*linalg.Matrix, len(lessons))
	for i := range samples {
		samples[i], drawn[i] = linalg.Stack(drawn[i]...), nil
	}
	return samples, nil
}
