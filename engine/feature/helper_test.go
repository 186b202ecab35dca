package feature

import (
	"context"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
	"egsh/engine/work/cache"
)

// must fails the test, by a panic, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func builtins(names ...string) []Method {
	methods := make([]Method, len(names))
	for i, name := range names {
		methods[i] = must(Builtins.Find(name))
	}
	return methods
}

func planned(methods []Method, d *dataset.Dataset, settings map[string]string) *Set {
	return must(Plan(methods, nil, must(Specs(methods).Parse(settings)), d))
}

func withStore(t *testing.T, dir string) context.Context {
	return cache.With(t.Context(), cache.NewStore(dir, 1<<30, 1<<30))
}

// blotches draws random rectangles over faint noise: edges, corners and colours.
func blotches(width, height int, seed uint64) *photo.Photo {
	random, p := rand.New(rand.NewPCG(seed, 0)), photo.New(width, height)
	for range 30 {
		left, top := random.IntN(width), random.IntN(height)
		right, bottom := min(width, left+1+random.IntN(width/2+1)), min(height, top+1+random.IntN(height/2+1))
		for _, plane := range p.Planes {
			value := random.IntN(248)
			for y := top; y < bottom; y++ {
				for x := left; x < right; x++ {
					plane[y*width+x] = uint8(value + random.IntN(9))
				}
			}
		}
	}
	return p
}

func painted(width, height int, colour func(x, y int) [3]uint8) *photo.Photo {
	p := photo.New(width, height)
	for i := range width * height {
		for c, value := range colour(i%width, i/width) {
			p.Planes[c][i] = value
		}
	}
	return p
}

func anyPhoto(t *rapid.T) *photo.Photo {
	return blotches(
		rapid.IntRange(1, 90).Draw(t, "width"),
		rapid.IntRange(1, 40).Draw(t, "height"),
		rapid.Uint64().Draw(t, "seed"),
	)
}

// saved writes the photos to files, and makes a dataset whose last image is for test.
func saved(t testing.TB, photos ...*photo.Photo) *dataset.Dataset {
	d, dir := &dataset.Dataset{Name: "sample", Test: []int{len(photos) - 1}}, t.TempDir()
	for i, p := range photos {
		path := filepath.Join(dir, fmt.Sprintf("%d.png", i))
		file := must(os.Create(path))
		if err := png.Encode(file, p.Image()); err != nil {
			t.Fatal(err)
		}
		file.Close()
		d.Images = append(d.Images, must(dataset.ReadImage(fmt.Sprintf("p%d", i), path)))
		if i < len(photos)-1 {
			d.Train = append(d.Train, i)
		}
	}
	return d
}

func sampleDataset(t testing.TB, count int) *dataset.Dataset {
	photos := make([]*photo.Photo, count)
	for i := range photos {
		photos[i] = blotches(64+i%3*9, 56-i%2*7, uint64(i))
	}
	return saved(t, photos...)
}

// rowOf describes a photo by an extractor that learns nothing.
func rowOf(r extractor, p *photo.Photo) []float32 {
	return must(r.describe(&workspace{photo: *p}, nil))
}

func extractorOf(name string) extractor {
	methods := builtins(name)
	return must(methods[0].plan(Specs(methods).Defaults(), nil, methods))[0]
}

func sameMatrices(a, b []*linalg.Matrix) bool {
	return slices.EqualFunc(a, b, func(x, y *linalg.Matrix) bool { return cache.MatrixKey(x) == cache.MatrixKey(y) })
}

// distance is the L1 distance between a row and the expected one.
func distance(got []float32, want []float64) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var sum float64
	for i, x := range got {
		sum += math.Abs(float64(x) - want[i])
	}
	return sum
}
