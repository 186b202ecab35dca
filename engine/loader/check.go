package loader

import (
	"context"
	"fmt"
	"math"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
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

var photoPool = sync.Pool{New: func() any { return new(photo.Photo) }}

// decodePhotos finds the photos whose header is sound but whose pixels are not.
// The cache remembers which of a set of photos were sound.
func (d *draft) decodePhotos(ctx context.Context) {
	key := cache.NewKey("sound photos", 1, dataset.PhotosKey(d.images()))
	sound := linalg.NewMatrix(1, len(d.items))
	known, wasKept := cache.Find(ctx, key)
	if wasKept {
		copy(sound.Data, known["sound"].Data)
	}
	advance := work.Track(ctx, "checking photos", len(d.items))
	work.For(ctx, len(d.items), func(row int) {
		defer advance(1)
		it := &d.items[row]
		if it.problem != nil || sound.Data[row] == 1 {
			return
		}
		pixels := photoPool.Get().(*photo.Photo)
		defer photoPool.Put(pixels)
		if it.problem = it.Decode(pixels, 0); it.problem == nil {
			sound.Data[row] = 1
		}
	})
	if !wasKept {
		cache.Keep(ctx, key, cache.Record{"sound": sound})
	}
}

// notFinite describes the first value that is NaN or infinite, if there is one.
func notFinite(values []float32) error {
	const exponent = 0x7f800000
	for col, value := range values {
		if math.Float32bits(value)&exponent == exponent {
			return fmt.Errorf("column %d is %v: missing, or not a finite 32-bit number", col, value)
		}
	}
	return nil
}

func (d *draft) checkFinite(ctx context.Context) {
	for _, f := range d.own {
		work.Blocks(ctx, len(d.items), 256, func(from, to int) {
			for row := from; row < to; row++ {
				if err := notFinite(f.Values.Row(row)); err != nil && d.items[row].problem == nil {
					d.items[row].problem = fmt.Errorf("%s: %s, row %d (id %s), %w", d.name, f.Name, row, d.items[row].ID, err)
				}
			}
		})
	}
}
