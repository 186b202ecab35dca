package dataset

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// The longer sides at which a costly photo is kept once it has been decoded.
const (
	WorkingSize = 256  // at which photos are described, unless a setting says otherwise
	PreviewSize = 1024 // to show a photo large, or to resample it for a network
)

// previewLimits are the bytes on disk for each size. Each has a store of its
// own, so that neither pushes out the other, nor anything slower to compute.
var previewLimits = map[int]int64{WorkingSize: 2 << 30, PreviewSize: 4 << 30}

// previews is the process's, as whatever draws a photo has no session at hand.
// They hold exactly what decoding gives, so no result depends on them.
var previews atomic.Pointer[map[int]*cache.Store]

// KeepPreviews names the folder in which costly photos are kept at WorkingSize
// and PreviewSize, so that each is decoded once. With no folder, none are kept.
func KeepPreviews(dir string) {
	stores := map[int]*cache.Store{}
	for size, limit := range previewLimits {
		if dir != "" {
			stores[size] = cache.NewStore(filepath.Join(dir, fmt.Sprint("photos-", size)), 0, limit)
		}
	}
	previews.Store(&stores)
}

// previewsAt returns a context that keeps previews of a size, or nil.
func previewsAt(size int) context.Context {
	if stores := previews.Load(); stores != nil && (*stores)[size] != nil {
		return cache.With(context.Background(), (*stores)[size])
	}
	return nil
}

// Thumbnail is Decode for a picture that is only to be looked at, which may be reduced from a preview.
func (im Image) Thumbnail(into *photo.Photo, size int) error {
	from := size
	if size <= WorkingSize {
		from = WorkingSize
	} else if size <= PreviewSize {
		from = PreviewSize
	}
	if im.Scene != 0 || !im.findPreview(into, from) {
		return im.Decode(into, size)
	}
	into.SetImage(into.Image(), size)
	return nil
}

// decodeFile decodes the image's file, and keeps its previews if it is costly.
func (im Image) decodeFile(data []byte, header photo.Header, requests []photo.Request) error {
	isKept := func(r photo.Request) bool { return previewsAt(r.Size) != nil }
	if !header.Costly || !slices.ContainsFunc(requests, isKept) {
		return photo.DecodeAll(data, requests...)
	}
	for size := range previewLimits {
		if !slices.ContainsFunc(requests, func(r photo.Request) bool { return r.Size == size }) {
			requests = append(requests, photo.Request{Into: new(photo.Photo), Size: size})
		}
	}
	if err := photo.DecodeAll(data, requests...); err != nil {
		return err
	}
	for _, r := range requests {
		if !isKept(r) {
			continue
		}
		p := r.Into
		planes := linalg.NewMatrix(len(p.Planes), (p.Width*p.Height+3)/4)
		for c, plane := range p.Planes {
			copy(linalg.AsBytes(planes.Row(c)), plane)
		}
		sides := linalg.Wrap(1, 2, []float32{float32(p.Width), float32(p.Height)})
		cache.Keep(previewsAt(r.Size), im.Hash.With("preview"), cache.Record{"sides": sides, "planes": planes})
	}
	return nil
}

func (im Image) findPreview(into *photo.Photo, size int) bool {
	ctx := previewsAt(size)
	if ctx == nil {
		return false
	}
	kept, found := cache.Find(ctx, im.Hash.With("preview"))
	if found {
		into.Reset(int(kept["sides"].Data[0]), int(kept["sides"].Data[1]))
		for c, plane := range into.Planes {
			copy(plane, linalg.AsBytes(kept["planes"].Row(c)))
		}
	}
	return found
}
