package encoder

import (
	"math"
	"testing"

	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
	"egsh/engine/encoder/seeded"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const testVocabulary = 50

// tiny writes a seeded model, and returns its folder.
func tiny(t testing.TB, family Family) string {
	t.Helper()
	folder := t.TempDir()
	var err error
	switch family {
	case DINO:
		err = seeded.DINO(folder, 1)
	case CLIP:
		err = seeded.CLIP(folder, 2, testVocabulary)
	case BERT:
		err = seeded.BERT(folder, 3, testVocabulary)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// landscape returns a drawn scene, repeated to fill a size.
func landscape(seed uint64, width, height int) *photo.Photo {
	var drawn photo.Photo
	scene.Draw(seed, &drawn)
	p := photo.New(width, height)
	for c, plane := range p.Planes {
		for i := range plane {
			plane[i] = drawn.Planes[c][i/width%drawn.Height*drawn.Width+i%width%drawn.Width]
		}
	}
	return p
}

func embedding(t testing.TB, tower *ImageTower, p *photo.Photo, patches int) []float32 {
	out := make([]float32, tower.Width())
	tower.Embed(t.Context(), p, patches, out)
	return out
}

// distance returns ‖got − want‖/‖want‖.
func distance[T float32 | float64](got []float32, want []T) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var errors, squares float64
	for i, value := range want {
		errors += math.Pow(float64(got[i])-float64(value), 2)
		squares += math.Pow(float64(value), 2)
	}
	return math.Sqrt(errors / squares)
}
