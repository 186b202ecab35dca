package feature

import (
	"context"
	"fmt"
	"runtime"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
)

// extract computes each source's view of the images, decoding each photo once.
func (s *Set) extract(ctx context.Context, sources []source, images []dataset.Image) ([]*linalg.Matrix, error) {
	widths, err := measure(sources, images, s.size)
	if err != nil {
		return nil, err
	}
	bytes := float64(min(len(images), runtime.GOMAXPROCS(0))) * workspaceBytes(s.size)
	for _, width := range widths {
		bytes += 4 * float64(width) * float64(len(images))
	}
	if err := work.Reserve(bytes, fmt.Sprintf("describing %d photos", len(images)), "extract fewer features, or lower size"); err != nil {
		return nil, err
	}
	models, err := s.training.models(ctx, sources)
	if err != nil {
		return nil, err
	}
	matrices := make([]*linalg.Matrix, len(sources))
	for i, width := range widths {
		matrices[i] = linalg.NewMatrix(len(images), width)
	}
	err = eachPhoto(ctx, "extracting features", images, s.size, func(w *workspace, row int) error {
		for i, src := range sources {
			values, err := src.describe(w, models[i])
			if err == nil && len(values) != widths[i] {
				err = fmt.Errorf("it has %d values here and %d for another photo; every photo needs as many", len(values), widths[i])
			}
			if err != nil {
				return src.failure(images[row], err)
			}
			copy(matrices[i].Row(row), values)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return matrices, nil
}

// measure returns the width of each view, trying those that declare none on the first photo.
func measure(sources []source, images []dataset.Image, size int) ([]int, error) {
	widths := make([]int, len(sources))
	for i, src := range sources {
		if widths[i] = src.width; src.width > 0 || len(images) == 0 {
			continue
		}
		err := withPhoto(images[0], size, func(w *workspace) error {
			values, err := src.describe(w, nil)
			if err != nil {
				return src.failure(images[0], err)
			}
			widths[i] = len(values)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return widths, nil
}

// eachPhoto calls do, in parallel, with each image decoded into a workspace.
func eachPhoto(ctx context.Context, task string, images []dataset.Image, size int, do func(w *workspace, i int) error) error {
	advance := work.Track(ctx, task, len(images))
	return work.Try(ctx, len(images), func(i int) error {
		defer advance(1)
		return withPhoto(images[i], size, func(w *workspace) error { return do(w, i) })
	})
}

func (src source) failure(image dataset.Image, cause error) error {
	return fmt.Errorf("feature %s failed on photo %s: %w", src.name, image.ID, cause)
}
