package feature

import (
	"context"
	"slices"
	"strings"

	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// Extracted is all that a set has taken from photos, under names that do not
// depend on cache keys: "values/VIEW" and "codebook/NAME/PART".
// Saved sessions hold these names, so they never change.
type Extracted = cache.Record

// Extracted returns what the cache holds of the set, and computes nothing.
func (s *Set) Extracted(ctx context.Context) Extracted {
	all := Extracted{}
	for _, src := range s.sources {
		if record, ok := cache.Find(ctx, src.key); ok {
			all["values/"+src.name] = record[valuesField]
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
