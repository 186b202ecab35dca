package feature

import (
	"cmp"
	"context"
	"strings"

	"egsh/engine/work/cache"
)

// Extracted is all that a set has taken from photos, under names that do not
// depend on cache keys: "values/VIEW" and "codebook/NAME/PART".
// Saved sessions hold these names, so they never change.
type Extracted = cache.Record

// Extracted returns what the cache holds of the set, and computes nothing.
func (s *Set) Extracted(ctx context.Context) Extracted {
	all := Extracted{}
	for _, v := range s.views {
		_ = cache.Recall(ctx, func(ctx context.Context) error { // A view that is not whole is left out.
			values, err := s.extracted(ctx, []plannedView{v})
			if err == nil {
				all["values/"+v.name] = values[0]
			}
			return err
		})
		for _, book := range v.books {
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
	for _, v := range s.views {
		versions[v.name] = v.version
		for _, book := range v.books {
			versions[v.name] += "." + book.version
		}
	}
	return versions
}

// Records files what Extracted returned, in this release or an earlier one,
// under today's keys. It passes over any matrix of the wrong shape.
func (s *Set) Records(all Extracted) map[cache.Key]cache.Record {
	records, hashes := map[cache.Key]cache.Record{}, hashesOf(s.images)
	for _, v := range s.views {
		if m := all["values/"+v.name]; m != nil && m.Rows == len(s.images) && cmp.Or(v.width, m.Cols) == m.Cols {
			records[v.key], records[v.shapeKey()] = v.tableOf(hashes, v.key).Record(m), shapeOf(m)
		}
		for _, book := range v.books {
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
