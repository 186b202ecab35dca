// Patches compares values of dino's patches setting with the usual 224-pixel centre crop,
// by the left-out mAP of kernel ridge regression on training photos. It reads no test tag.
//
//	go run ./scripts/patches [-photos N] [-patches 128,192,256] corel5k nuswide-1800
//
// Features are kept in $EGSH_CACHE, if that is set.
package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/resample"
	"egsh/engine/feature"
	"egsh/engine/linalg"
	"egsh/engine/loader"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func main() {
	photos := flag.Int("photos", 5000, "the most training photos of each dataset")
	patches := flag.String("patches", "128,192,256", "the values to try")
	flag.Parse()
	ctx := cache.With(context.Background(), cache.NewStore(os.Getenv("EGSH_CACHE"), work.Memory()/4, 10<<30))
	for _, name := range flag.Args() {
		if err := compare(ctx, name, *photos, strings.Split(*patches, ",")); err != nil {
			log.Fatal(err)
		}
	}
}

func compare(ctx context.Context, name string, photos int, patches []string) error {
	all, err := loader.Load(ctx, name, loader.Settings.Defaults())
	if err != nil {
		return err
	}
	rows := dataset.Pick(all.Train, dataset.Subset(len(all.Train), photos))
	d := &dataset.Dataset{Images: dataset.Pick(all.Images, rows), Tags: dataset.Pick(all.Tags, rows), Words: all.Words}
	for _, view := range append([]string{"crop"}, patches...) {
		features, err := describe(ctx, d, view)
		if err != nil {
			return err
		}
		score, err := leftOutMAP(ctx, features, d)
		if err != nil {
			return err
		}
		fmt.Printf("%s\t%d photos\t%s\tmAP %.1f\n", name, len(rows), view, score)
	}
	return nil
}

func describe(ctx context.Context, d *dataset.Dataset, patches string) (*linalg.Matrix, error) {
	if patches == "crop" {
		return centreCrops(ctx, d.Images)
	}
	dino, err := feature.Builtins.Find("dino")
	if err != nil {
		return nil, err
	}
	settings, err := feature.Specs([]feature.Method{dino}).Parse(map[string]string{"patches": patches})
	if err != nil {
		return nil, err
	}
	set, err := feature.Plan([]feature.Method{dino}, nil, settings, d)
	if err != nil {
		return nil, err
	}
	return set.View(ctx, 0, dataset.Rows(dataset.Sequence(len(d.Images))))
}

// centreCrops follows DINOv2's own image processor: a shorter side of 256, and then the middle 224 × 224.
func centreCrops(ctx context.Context, images []dataset.Image) (*linalg.Matrix, error) {
	const shorter, side, patches = 256, 224, 256
	files, err := hub.Open(ctx, hub.DINO)
	if err != nil {
		return nil, err
	}
	weights, err := files.Digest(ctx)
	if err != nil {
		return nil, err
	}
	tower, err := encoder.LoadImageTower(ctx, files.Dir, encoder.Auto)
	if err != nil {
		return nil, err
	}
	hashes := make([]cache.Key, len(images))
	for i, im := range images {
		hashes[i] = im.Hash
	}
	recipe := cache.NewKey("centre crop", weights, encoder.Version)
	return cache.Rows(ctx, recipe, hashes, tower.Width(), func(i int, row []float32) error {
		var whole, crop photo.Photo
		if err := images[i].DecodeAll(dataset.ForNetwork(&whole)); err != nil {
			return err
		}
		size := image.Pt(whole.Width, whole.Height).Mul(shorter).Div(min(whole.Width, whole.Height))
		window := image.Rect(0, 0, side, side).Add(size.Sub(image.Pt(side, side)).Div(2))
		new(resample.Resizer).Resize(&crop, &whole, size, window, resample.Bicubic)
		tower.Embed(ctx, &crop, patches, row)
		return nil
	})
}
