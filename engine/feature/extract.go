package feature

import (
	"cmp"
	"context"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A request asks for one view of some photos.
type request struct {
	plannedView
	table cache.Table
}

// tableOf names a view's rows for some photos, to be held under a key.
func (v plannedView) tableOf(hashes []cache.Key, key cache.Key) cache.Table {
	return cache.Table{Recipe: v.recipe, IDs: hashes, Width: v.width, Key: key}
}

func hashesOf(images []dataset.Image) []cache.Key {
	hashes := make([]cache.Key, len(images))
	for i, image := range images {
		hashes[i] = image.Hash
	}
	return hashes
}

// extract answers requests for the same images. It computes only the rows that
// are not kept, for all views together, so that each photo is decoded once.
func (s *Set) extract(ctx context.Context, requests []request, images []dataset.Image) ([]*linalg.Matrix, error) {
	var (
		j        = job{images: images, size: s.size}
		fillings []*cache.Filling
		err      error
	)
	for _, r := range requests {
		var f *cache.Filling
		if f, err = cache.Fill(ctx, r.table); err != nil {
			break
		}
		fillings = append(fillings, f)
		j.add(r.plannedView, f)
	}
	if err = cmp.Or(err, ctx.Err()); err == nil && len(j.rows) > 0 {
		if err = j.prepare(ctx, s.training); err == nil {
			err = j.run(ctx)
		}
	}
	matrices, stopped := make([]*linalg.Matrix, len(fillings)), err
	for i, f := range fillings {
		var failure error
		matrices[i], failure = f.Finish(ctx, stopped)
		err = cmp.Or(err, failure)
	}
	if err != nil {
		return nil, err
	}
	return matrices, nil
}

// eachPhoto calls do, in parallel, with each image decoded into a workspace.
func eachPhoto(
	ctx context.Context, task string, images []dataset.Image, size int, do func(w *workspace, i int) error,
) error {
	advance := work.Track(ctx, task, len(images))
	return work.Try(ctx, len(images), func(i int) error {
		defer advance(1)
		return withPhoto(images[i], size, nil, func(w *workspace) error { return do(w, i) })
	})
}
