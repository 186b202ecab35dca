package feature

import (
	"context"
	"fmt"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// All returns a matrix for each view, with a row for each of the dataset's images.
// Large ones are mapped from files, and cannot be written to.
func (s *Set) All(ctx context.Context) ([]*linalg.Matrix, error) {
	matrices, err := s.extracted(ctx, s.views)
	if err != nil {
		return nil, err
	}
	for _, f := range s.given {
		matrices = append(matrices, f.Values)
	}
	return matrices, nil
}

// extracted returns some views of the dataset's images.
func (s *Set) extracted(ctx context.Context, views []plannedView) ([]*linalg.Matrix, error) {
	var (
		matrices = make([]*linalg.Matrix, len(views))
		hashes   = sync.OnceValue(func() []cache.Key { return hashesOf(s.images) })
		requests []request
		asked    []int
	)
	for i, v := range views {
		var held bool
		if matrices[i], held = cache.Held(ctx, v.key); !held {
			requests, asked = append(requests, request{v, v.tableOf(hashes(), v.key)}), append(asked, i)
		}
	}
	answers, err := s.extract(ctx, requests, s.images)
	if err != nil {
		return nil, err
	}
	for j, i := range asked {
		if matrices[i] = answers[j]; views[i].needsShape() {
			cache.Keep(ctx, views[i].shapeKey(), shapeOf(answers[j]))
		}
	}
	return matrices, nil
}

// Describe is All for other photos. It finds the rows of any that have been seen
// before. Once the codebooks are there it does not read the dataset's own photos.
func (s *Set) Describe(ctx context.Context, images []dataset.Image) ([]*linalg.Matrix, error) {
	if len(s.given) > 0 {
		return nil, fmt.Errorf("feature %s was not extracted here, so it cannot be computed for a new photo; "+
			"extract features from the photos instead", s.given[0].Name)
	}
	hashes, requests, bytes := hashesOf(images), make([]request, len(s.views)), 0.0
	for i, v := range s.views {
		table := v.tableOf(hashes, "")
		// Other features are quick to compute and wide, and would crowd the dataset's out of the cache.
		table.Fleeting = v.network == nil
		if isAfresh(ctx) {
			table.Recipe = ""
		}
		if v.needsShape() {
			if shape, ok := cache.Find(ctx, v.shapeKey()); ok {
				table.Width = shape[shapeField].Cols
			}
		}
		requests[i], bytes = request{v, table}, bytes+4*float64(table.Width)*float64(len(images))
	}
	what := fmt.Sprintf("describing %d photos", len(images))
	if err := work.Reserve(bytes, what, "extract fewer features"); err != nil {
		return nil, err
	}
	return s.extract(ctx, requests, images)
}

// Prepare makes sure that the codebooks are in the cache.
func (s *Set) Prepare(ctx context.Context) error {
	_, err := s.training.coders(ctx, s.views)
	return err
}

// needsShape reports whether only a photo can tell the view's width, which another photo might not match.
func (v plannedView) needsShape() bool { return v.width == 0 && v.network == nil }

// shapeKey names a matrix of no rows that records the width of a view that does not declare it.
func (v plannedView) shapeKey() cache.Key { return cache.NewKey("shape", v.key) }

const shapeField = "values"

func shapeOf(m *linalg.Matrix) cache.Record {
	return cache.Record{shapeField: linalg.NewMatrix(0, m.Cols)}
}
