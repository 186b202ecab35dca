package feature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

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
		views    []plannedView
		fillings []*cache.Filling
		err      error
	)
	for _, r := range requests {
		var f *cache.Filling
		if f, err = cache.Fill(ctx, r.table); err != nil {
			break
		}
		views, fillings = append(views, r.plannedView), append(fillings, f)
	}
	if err == nil {
		err = s.computeMissing(ctx, views, fillings, images)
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

func (s *Set) computeMissing(
	ctx context.Context, views []plannedView, fillings []*cache.Filling, images []dataset.Image,
) error {
	var unfinished, rows []int
	for i, f := range fillings {
		if len(f.Missing()) > 0 {
			unfinished, rows = append(unfinished, i), union(rows, f.Missing())
		}
	}
	if len(rows) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	views, fillings = dataset.Pick(views, unfinished), dataset.Pick(fillings, unfinished)
	describers, err := s.describers(ctx, views, len(rows))
	if err != nil {
		return err
	}
	advance := work.Track(ctx, "extracting features", len(rows))
	describe := func(row int) error {
		defer advance(1)
		return withWorkspace(images[row], func(w *workspace) error {
			for i, v := range views {
				if !fillings[i].Lacks(row) {
					continue
				}
				values, err := describers[i](w)
				if err != nil {
					return err
				}
				err = fillings[i].Put(ctx, row, values)
				if _, uneven := errors.AsType[cache.WidthError](err); uneven {
					err = v.failure(images[row], fmt.Errorf("%w; every photo needs as many", err))
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	// The first photo sets the width of a view that declares none, whichever core is faster.
	if slices.ContainsFunc(views, plannedView.needsShape) {
		if err := describe(rows[0]); err != nil {
			return err
		}
		rows = rows[1:]
	}
	return work.Try(ctx, len(rows), func(i int) error { return describe(rows[i]) })
}

// union merges ascending lists.
func union(a, b []int) []int {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

// A describer returns the row of a workspace's photo, valid until the workspace's next use.
type describer func(w *workspace) ([]float32, error)

// describers gets ready what some views need to describe so many photos.
func (s *Set) describers(ctx context.Context, views []plannedView, photos int) ([]describer, error) {
	if slices.ContainsFunc(views, func(v plannedView) bool { return v.network == nil }) {
		bytes := float64(min(photos, runtime.GOMAXPROCS(0))) * workspaceBytes(s.size)
		if err := work.Reserve(bytes, fmt.Sprintf("describing photos at size=%d", s.size), "lower size"); err != nil {
			return nil, err
		}
	}
	coders, err := s.training.coders(ctx, views)
	if err != nil {
		return nil, err
	}
	describers := make([]describer, len(views))
	for i, v := range views {
		if v.network != nil {
			if describers[i], err = v.network.describer(ctx, photos); err != nil {
				return nil, err
			}
			continue
		}
		describers[i] = func(w *workspace) ([]float32, error) {
			if err := w.decode(s.size); err != nil {
				return nil, err
			}
			values, err := v.describe(w, coders[i])
			if err != nil {
				return nil, v.failure(w.image, err)
			}
			return values, nil
		}
	}
	return describers, nil
}

// eachPhoto calls do, in parallel, with each image decoded into a workspace.
func eachPhoto(
	ctx context.Context, task string, images []dataset.Image, size int, do func(w *workspace, i int) error,
) error {
	advance := work.Track(ctx, task, len(images))
	return work.Try(ctx, len(images), func(i int) error {
		defer advance(1)
		return withPhoto(images[i], size, func(w *workspace) error { return do(w, i) })
	})
}

func (v plannedView) failure(image dataset.Image, cause error) error {
	return fmt.Errorf("feature %s failed on photo %s: %w", v.name, image.ID, cause)
}
