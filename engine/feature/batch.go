package feature

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/encoder/hub"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

// Names lists the views.
func (s *Set) Names() []string {
	names := make([]string, len(s.Views))
	for i, view := range s.Views {
		names[i] = view.Name
	}
	return names
}

type matrices []*linalg.Matrix

func (m matrices) Bytes() (total int64) {
	for _, view := range m {
		total += view.Bytes()
	}
	return total
}

// Of returns each view's rows for a batch.
func (s *Set) Of(ctx context.Context, b dataset.Batch) ([]*linalg.Matrix, error) {
	if b.Photos != nil {
		return s.ofPhotos(ctx, b)
	}
	all, err := s.All(ctx)
	views := make([]*linalg.Matrix, len(all))
	for i, view := range all {
		views[i] = view.Pick(b.Rows)
	}
	return views, err
}

type afreshKey struct{}

// Afresh returns a context for timing, in which photos from outside a dataset
// are described as if never seen, and no weights are downloaded.
func Afresh(ctx context.Context) context.Context {
	return context.WithValue(hub.Local(ctx), afreshKey{}, true)
}

func isAfresh(ctx context.Context) bool { return ctx.Value(afreshKey{}) != nil }

// described is the views of a batch of photos.
type described struct {
	photos cache.Key
	views  matrices
}

// ofPhotos remembers the latest batch itself, since its views are asked for one
// by one, and the cache may have no room for them.
func (s *Set) ofPhotos(ctx context.Context, b dataset.Batch) ([]*linalg.Matrix, error) {
	if isAfresh(ctx) {
		return s.Describe(ctx, b.Photos)
	}
	photos := dataset.PhotosKey(b.Photos)
	if latest := s.latest.Load(); latest != nil && latest.photos == photos {
		return slices.Clone(latest.views), nil
	}
	views, err := cache.Memo(ctx, b.Key.With(s.Key), func() (matrices, error) { return s.Describe(ctx, b.Photos) })
	if err != nil {
		return nil, err
	}
	s.latest.Store(&described{photos, views})
	return slices.Clone(views), nil
}

// View returns one view's rows for a batch.
func (s *Set) View(ctx context.Context, view int, b dataset.Batch) (*linalg.Matrix, error) {
	if b.Photos != nil {
		views, err := s.Of(ctx, b)
		if err != nil {
			return nil, err
		}
		return views[view], nil
	}
	all, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	return all[view].Pick(b.Rows), nil
}

// Signed reports whether a view has a negative value, which a histogram never does.
func (s *Set) Signed(ctx context.Context, view int) (bool, error) {
	record, err := cache.Stored(ctx, s.Views[view].Key.With("signed"), func() (cache.Record, error) {
		all, err := s.All(ctx)
		if err != nil {
			return nil, err
		}
		signed := linalg.NewMatrix(1, 1)
		for i := 0; i < all[view].Rows && signed.Data[0] == 0; i++ {
			if row := all[view].Row(i); simd.IndexBelow(row, 0) < len(row) {
				signed.Data[0] = 1
			}
		}
		return cache.Record{"signed": signed}, nil
	})
	return err == nil && record["signed"].Data[0] == 1, err
}
