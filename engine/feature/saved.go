package feature

import (
	"context"
	"slices"
	"strings"

	"egsh/engine/cache"
	"egsh/engine/dataset"
	"egsh/engine/linalg"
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

func (s *Set) addedKey() cache.Key { return s.Key.With("added", dataset.PhotosKey(s.added)) }

// addedViews describes the added photos. They lend their tags as training
// images do, so their features are kept likewise, and outlive their files.
func (s *Set) addedViews(ctx context.Context) ([]*linalg.Matrix, error) {
	record, err := cache.Stored(ctx, s.addedKey(), func() (cache.Record, error) {
		views, err := s.Describe(ctx, s.added)
		record := cache.Record{}
		for i, view := range views {
			record[s.Views[i].Name] = view
		}
		return record, err
	})
	if err != nil {
		return nil, err
	}
	views := make([]*linalg.Matrix, len(s.Views))
	for i, view := range s.Views {
		views[i] = record[view.Name]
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
	take := func(prefix string, key cache.Key) {
		record, _ := cache.Find(ctx, key)
		for name, m := range record {
			all[prefix+name] = m
		}
	}
	for _, src := range s.sources {
		if record, ok := cache.Find(ctx, src.key); ok {
			all["values/"+src.name] = record[valuesField]
		}
		for _, book := range src.books {
			take("codebook/"+book.name+"/", s.training.keyOf(book))
		}
	}
	take("added/", s.addedKey())
	return all
}

// Versions gives the version of the method behind each extracted view.
func (s *Set) Versions() map[string]string {
	versions := map[string]string{}
	for _, src := range s.sources {
		versions[src.name] = src.version
	}
	return versions
}

// Records files what Extracted returned, in this release or an earlier one,
// under today's keys. It passes over any matrix of the wrong shape.
func (s *Set) Records(all Extracted) map[cache.Key]cache.Record {
	records, added := map[cache.Key]cache.Record{}, cache.Record{}
	for _, src := range s.sources {
		fits := func(m *linalg.Matrix, rows int) bool {
			return m != nil && m.Rows == rows && slices.Contains([]int{0, m.Cols}, src.width)
		}
		if m := all["values/"+src.name]; fits(m, len(s.images)) {
			records[src.key] = cache.Record{valuesField: m}
			records[src.shapeKey()] = cache.Record{valuesField: linalg.NewMatrix(0, m.Cols)}
		}
		if m := all["added/"+src.name]; fits(m, len(s.added)) {
			added[src.name] = m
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
	if len(added) == len(s.Views) {
		records[s.addedKey()] = added
	}
	return records
}
