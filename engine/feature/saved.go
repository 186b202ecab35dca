package feature

import (
	"context"
	"slices"
	"strings"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// amongAdded returns where each photo stands among the dataset's added ones, or nil unless all of them do.
func (s *Set) amongAdded(photos []dataset.Image) (places []int) {
	at := make(map[cache.Key]int, len(s.added))
	for i, image := range s.added {
		at[image.Hash] = i
	}
	for _, photo := range photos {
		place, found := at[photo.Hash]
		if !found {
			return nil
		}
		places = append(places, place)
	}
	return places
}

// addedField names the matrix in the record of a view of the added photos.
const addedField = "added"

func (s *Set) addedKey(view cache.Key) cache.Key {
	return view.With(addedField, dataset.PhotosKey(s.added))
}

// addedViews describes the added photos. They lend their tags as training
// images do, so their features are kept likewise, and outlive their files.
func (s *Set) addedViews(ctx context.Context) ([]*linalg.Matrix, error) {
	describe := sync.OnceValues(func() ([]*linalg.Matrix, error) { return s.Describe(ctx, s.added) })
	views := make([]*linalg.Matrix, len(s.Views))
	for i, view := range s.Views {
		record, err := cache.Stored(ctx, s.addedKey(view.Key), func() (cache.Record, error) {
			described, err := describe()
			if err != nil {
				return nil, err
			}
			return cache.Record{addedField: described[i]}, nil
		})
		if err != nil {
			return nil, err
		}
		views[i] = record[addedField]
	}
	return views, nil
}

// Extracted is all that a set has taken from photos, under names that do not
// depend on cache keys: "values/VIEW", "added/VIEW" and "codebook/NAME/PART".
// Saved sessions hold these names, so they never change.
type Extracted = cache.Record

// Extracted returns what the cache holds of the set, and computes nothing.
func (s *Set) Extracted(ctx context.Context) Extracted {
	all := Extracted{}
	for _, src := range s.sources {
		if record, ok := cache.Find(ctx, src.key); ok {
			all["values/"+src.name] = record[valuesField]
		}
		if record, ok := cache.Find(ctx, s.addedKey(src.key)); ok {
			all["added/"+src.name] = record[addedField]
		}
		for _, book := range src.books {
			record, _ := cache.Find(ctx, s.training.keyOf(book))
			for part, m := range record {
				all["codebook/"+book.name+"/"+part] = m
			}
		}
	}
	return all
}

// Versions gives the version of the method and codebooks behind each extracted view.
func (s *Set) Versions() map[string]string {
	versions := map[string]string{}
	for _, src := range s.sources {
		versions[src.name] = src.version
		for _, book := range src.books {
			versions[src.name] += "." + book.version
		}
	}
	return versions
}

// Records files what Extracted returned, in this release or an earlier one,
// under today's keys. It passes over any matrix of the wrong shape.
func (s *Set) Records(all Extracted) map[cache.Key]cache.Record {
	records := map[cache.Key]cache.Record{}
	for _, src := range s.sources {
		fits := func(m *linalg.Matrix, rows int) bool {
			return m != nil && m.Rows == rows && slices.Contains([]int{0, m.Cols}, src.width)
		}
		if m := all["values/"+src.name]; fits(m, len(s.images)) {
			records[src.key] = cache.Record{valuesField: m}
			records[src.shapeKey()] = cache.Record{valuesField: linalg.NewMatrix(0, m.Cols)}
		}
		if m := all["added/"+src.name]; fits(m, len(s.added)) {
			records[s.addedKey(src.key)] = cache.Record{addedField: m}
		}
		for _, book := range src.books {
			learned := cache.Record{}
			for name, m := range all {
				if part, ok := strings.CutPrefix(name, "codebook/"+book.name+"/"); ok {
					learned[part], records[s.training.keyOf(book)] = m, learned
				}
			}
		}
	}
	return records
}
