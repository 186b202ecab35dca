package encoder

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset/photo"
	"egsh/engine/linalg"
)

// bothPrecisions returns a seeded tower in floats and in 8 bits, whether or not they are fast here.
func bothPrecisions(t *testing.T, family Family) []*ImageTower {
	floats := must(LoadImageTower(t.Context(), tiny(t, family), Float32))
	eight, _ := floats.quantised(t.Context())
	return []*ImageTower{floats, eight}
}

func TestAPhotoHasTheSameBitsHoweverItIsRun(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, tower := range slices.Concat(bothPrecisions(t, DINO), bothPrecisions(t, CLIP)) {
		photos := []*photo.Photo{landscape(1, 90, 60), landscape(2, 20, 77), landscape(3, 1, 1), landscape(4, 50, 50)}
		for _, patches := range []int{1, 16, 90} {
			batch, parallel := linalg.NewMatrix(len(photos), tower.Width()), make([]float32, tower.Width())
			tower.EmbedBatch(t.Context(), photos, patches, batch)
			for i, p := range photos {
				alone := embedding(t, tower, p, patches)
				tower.EmbedParallel(t.Context(), p, patches, parallel)
				if !slices.Equal(alone, batch.Row(i)) || !slices.Equal(alone, parallel) {
					t.Errorf("%s in %d bits, photo %d, %d patches: alone is %g from its batch, and %g from all cores",
						tower.Family(), tower.Bits(), i, patches,
						distance(batch.Row(i), alone), distance(parallel, alone))
				}
			}
		}
	}
}

func TestATextHasTheSameBitsAloneAsInABatch(t *testing.T) {
	towers := []*TextTower{
		must(LoadTextTower(t.Context(), tiny(t, CLIP), Auto)), must(LoadTextTower(t.Context(), tiny(t, BERT), Auto)),
	}
	rapid.Check(t, func(t *rapid.T) {
		tower := rapid.SampledFrom(towers).Draw(t, "tower")
		texts := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, testVocabulary-1), 1, 77), 0, 40).Draw(t, "texts")
		batch := must(tower.Embed(t.Context(), texts))
		if batch.Rows != len(texts) {
			t.Fatalf("%d rows for %d texts", batch.Rows, len(texts))
		}
		if len(texts) > 0 {
			i := rapid.IntRange(0, len(texts)-1).Draw(t, "text")
			if alone := must(tower.Embed(t.Context(), texts[i:i+1])).Row(0); !slices.Equal(alone, batch.Row(i)) {
				t.Fatalf("they differ by %g", distance(alone, batch.Row(i)))
			}
		}
	})
}

func TestACancelledPassLeavesNothingForTheNext(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tower := range bothPrecisions(t, DINO) {
		p := landscape(1, 90, 60)
		want := embedding(t, tower, p, 30)
		tower.Embed(cancelled, landscape(2, 60, 90), 50, make([]float32, tower.Width()))
		if !slices.Equal(embedding(t, tower, p, 30), want) {
			t.Errorf("the embedding in %d bits changed", tower.Bits())
		}
	}
	if _, err := LoadImageTower(cancelled, tiny(t, DINO), Auto); !errors.Is(err, context.Canceled) {
		t.Errorf("loading gave %v", err)
	}
	tower := must(LoadTextTower(t.Context(), tiny(t, BERT), Auto))
	if _, err := tower.Embed(cancelled, [][]int32{{1}}); !errors.Is(err, context.Canceled) {
		t.Errorf("embedding text gave %v", err)
	}
}

func TestPatchesAverageToTheEmbedding(t *testing.T) {
	for _, tower := range bothPrecisions(t, DINO) {
		p := landscape(1, 192, 128)
		patches, rows, cols := tower.Patches(t.Context(), p, 60)
		if rows != 6 || cols != 10 || patches.Rows != 60 {
			t.Fatalf("%d patches on a grid of %d×%d", patches.Rows, rows, cols)
		}
		mean := make([]float64, patches.Cols)
		for i, value := range patches.Data {
			mean[i%patches.Cols] += float64(value) / 60
		}
		if d := distance(embedding(t, tower, p, 60)[patches.Cols:], mean); !(d < 1e-6) {
			t.Errorf("they differ by %g", d)
		}
	}
}
