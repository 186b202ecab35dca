package feature

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"egsh/engine/dataset"
	"egsh/engine/dataset/photo"
	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/seeded"
	"egsh/engine/work/cache"
)

// seededModels writes a tiny DINOv2 and a tiny CLIP, and leaves no other model within reach.
func seededModels(t *testing.T) (dino, clip string) {
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	dino, clip = t.TempDir(), t.TempDir()
	must(0, seeded.DINO(dino, 1))
	must(0, seeded.CLIP(clip, 1, 20))
	return dino, clip
}

func resolved(ctx context.Context, d *dataset.Dataset, given map[string]string, names ...string) (*Set, error) {
	methods := builtins(names...)
	s, weights, err := Weights(nil).Resolve(ctx, methods, must(Specs(methods).Parse(given)))
	if err != nil {
		return nil, err
	}
	return weights.Plan(methods, nil, s, d)
}

func TestNetworksSeeThePhotoWhateverTheWorkingSize(t *testing.T) {
	dino, clip := seededModels(t)
	ctx, d := t.Context(), saved(t, blotches(300, 200, 1), blotches(40, 60, 2), blotches(20, 9, 3))
	given := map[string]string{"model": dino, "clip_model": clip, "patches": "30", "size": "32"}
	set := must(resolved(ctx, d, given, "clip", "dino", "hsv"))
	views := must(set.All(ctx))
	for view, folder := range []string{clip, dino} {
		tower := must(encoder.LoadImageTower(ctx, folder, encoder.Auto))
		for row, image := range d.Images {
			p, want := new(photo.Photo), make([]float32, tower.Width())
			must(0, image.Decode(p, 0))
			tower.Embed(ctx, p, 30, want)
			alone := must(set.Describe(ctx, d.Images[row:row+1]))
			if !slices.Equal(views[view].Row(row), want) || !slices.Equal(alone[view].Data, want) {
				t.Errorf("%s of photo %d is not the network's", set.Views[view].Name, row)
			}
		}
	}
	if !sameMatrices(views[2:], must(planned(builtins("hsv"), d, map[string]string{"size": "32"}).All(ctx))) {
		t.Error("hsv differs beside a network")
	}
	if v := set.Views; v[0].Network.Family != encoder.CLIP || v[1].Parts != 2 || v[2].Network != (Checkpoint{}) {
		t.Errorf("the views are %v", v)
	}
}

func TestANetworkIsKnownByItsFilesAndNotItsName(t *testing.T) {
	dino, _ := seededModels(t)
	ctx, d := withStore(t, ""), sampleDataset(t, 3)
	keyOf := func(given map[string]string) cache.Key { return must(resolved(ctx, d, given, "dino")).Key }
	set := must(resolved(ctx, d, map[string]string{"model": dino}, "dino"))
	twin, other := t.TempDir(), t.TempDir()
	must(0, seeded.DINO(twin, 1))
	must(0, seeded.DINO(other, 2))
	if keyOf(map[string]string{"model": twin, "size": "64"}) != set.Key {
		t.Error("a copy of the model, or the working size, changed the key")
	}
	for _, given := range []map[string]string{
		{"model": other}, {"model": dino, "patches": "9"}, {"model": dino, "precision": "float32"}, nil,
	} {
		if keyOf(given) == set.Key {
			t.Errorf("%v left the key as it was", given)
		}
	}

	must(0, os.Rename(filepath.Join(other, "model.safetensors"), filepath.Join(dino, "model.safetensors")))
	must(0, os.Chtimes(filepath.Join(dino, "model.safetensors"), time.Time{}, time.Unix(1, 0)))
	_, err := set.All(ctx)
	wantError(t, err, "other weights", "extract again")
	must(0, os.RemoveAll(dino))
	_, err = set.All(ctx)
	wantError(t, err, "no longer in", "set model")
}

func TestModelGoesToTheNetworkThatItSuits(t *testing.T) {
	dino, clip := seededModels(t)
	ctx, d := t.Context(), sampleDataset(t, 2)
	set := must(resolved(ctx, d, map[string]string{"model": clip}, "dino", "clip"))
	if set.Views[0].Network.Model != hub.DINO || set.Views[1].Network.Model != clip {
		t.Errorf("the views are %v", set.Views)
	}
	_, err := set.All(ctx)
	wantError(t, err, hub.DINO, "HF_HUB_OFFLINE")
	_, err = resolved(ctx, d, map[string]string{"model": dino}, "clip")
	wantError(t, err, "is DINOv2 and not CLIP", "extract dino")

	must(0, os.WriteFile(filepath.Join(dino, "config.json"), []byte(`{"model_type": "resnet"}`), 0o600))
	_, err = resolved(ctx, d, map[string]string{"model": dino}, "dino")
	wantError(t, err, "resnet", "import")
}

func TestTheDefaultsPinMatchesItsFiles(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	files, found, err := openModel(t.Context(), hub.DINO, encoder.DINO)
	if files == nil || err != nil {
		t.Skip("the weights of DINOv2 are not here; fetch dino gets them")
	}
	if pinned, ok := Weights(nil).fingerprint(hub.DINO, encoder.DINO); !ok || pinned != found {
		t.Errorf("the pin is %v, and the files are %v", pinned, found)
	}
}
