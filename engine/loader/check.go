package loader

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/dataset/copies"
	"egsh/engine/dataset/photo"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// hashPhotos reads the file at each item's Path.
func (d *draft) hashPhotos(ctx context.Context) {
	advance := work.Track(ctx, "reading photos", len(d.items))
	work.Blocks(ctx, len(d.items), 16, func(from, to int) {
		for row := from; row < to && ctx.Err() == nil; row++ {
			it := &d.items[row]
			if image, err := dataset.ReadImage(it.ID, it.Path); err != nil {
				it.problem = err
			} else {
				it.Image = image
			}
		}
		advance(to - from)
	})
}

var photoPool = sync.Pool{New: func() any { return new([2]photo.Photo) }}

// printPhotos decodes the photos that no earlier load has, and says why any cannot be.
// An image with no photo, or a bad one, gets a print that is a copy of nothing.
func printPhotos(ctx context.Context, images []dataset.Image) (prints []*copies.Print, problems map[int]error) {
	var (
		rows   []int
		hashes []cache.Key
	)
	for row, image := range images {
		if image.Path != "" && image.Hash != "" {
			rows, hashes = append(rows, row), append(hashes, image.Hash)
		}
	}
	recipe, failures := cache.NewKey("print", copies.Version), make([]error, len(rows))
	advance := work.Track(ctx, "checking photos", len(cache.Absent(ctx, recipe, hashes)))
	kept, err := cache.Rows(ctx, recipe, hashes, copies.PrintValues, func(i int, values []float32) error {
		defer advance(1)
		failures[i] = printPhoto(images[rows[i]], copies.PrintIn(values))
		return nil
	})
	prints, problems = slices.Repeat([]*copies.Print{{}}, len(images)), map[int]error{}
	work.For(ctx, len(rows), func(i int) {
		if err != nil {
			failures[i] = err
		} else if prints[rows[i]] = copies.PrintIn(kept.Row(i)); !prints[rows[i]].IsSet() && failures[i] == nil {
			// What failed at an earlier load is tried again, for its cause.
			failures[i] = printPhoto(images[rows[i]], prints[rows[i]])
		}
	})
	for i, failure := range failures {
		if failure != nil {
			problems[rows[i]] = failure
		}
	}
	return prints, problems
}

func printPhoto(image dataset.Image, into *copies.Print) error {
	pixels := photoPool.Get().(*[2]photo.Photo)
	defer photoPool.Put(pixels)
	header, err := image.Examine(&pixels[0], &pixels[1])
	if err == nil {
		into.Set(header, &pixels[0], &pixels[1])
	}
	return err
}

// notFinite describes the first value that is NaN or infinite, if there is one.
func notFinite(values []float32) error {
	const exponent = 0x7f800000
	for col, value := range values {
		if math.Float32bits(value)&exponent == exponent {
			return fmt.Errorf("column %d is %v: missing, or not a finite 32-bit number", col+1, value)
		}
	}
	return nil
}

func (d *draft) checkFinite(ctx context.Context) {
	for _, f := range d.own {
		work.Blocks(ctx, len(d.items), 256, func(from, to int) {
			for row := from; row < to; row++ {
				if err := notFinite(f.Values.Row(row)); err != nil && d.items[row].problem == nil {
					d.items[row].problem = fmt.Errorf("%s: %s, row %d (id %s), %w",
						d.name, f.Name, row+1, d.items[row].ID, err)
				}
			}
		})
	}
}
