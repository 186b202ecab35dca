package loader

import (
	"context"
	"fmt"
	"math"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/dataset/copies"
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
	"egsh/engine/work"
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

var photoPool = sync.Pool{New: func() any { return new(photo.Photo) }}

// printPhotos decodes the photos that no earlier load has, and says why any cannot be.
func printPhotos(ctx context.Context, images []dataset.Image) (prints []*copies.Print, problems map[int]error) {
	rows := linalg.NewMatrix(len(images), copies.PrintValues)
	failures := make([]error, len(images))
	prints, problems = make([]*copies.Print, len(images)), map[int]error{}
	for row := range prints {
		prints[row] = copies.PrintIn(rows.Row(row))
	}
	advance := work.Track(ctx, "checking photos", len(images))
	work.For(ctx, len(images), func(row int) {
		defer advance(1)
		if images[row].Path != "" && images[row].Hash != "" {
			failures[row] = printPhoto(images[row], prints[row])
		}
	})
	for row, failure := range failures {
		if failure != nil {
			problems[row] = failure
		}
	}
	return prints, problems
}

func printPhoto(image dataset.Image, into *copies.Print) error {
	pixels := photoPool.Get().(*photo.Photo)
	defer photoPool.Put(pixels)
	width, height, err := image.Examine(pixels)
	if err == nil {
		into.Set(pixels, width, height)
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
					d.items[row].problem = fmt.Errorf("%s: %s, row %d (id %s), %w", d.name, f.Name, row+1, d.items[row].ID, err)
				}
			}
		})
	}
}
