package encoder

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/seeded"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

func TestImageTowersFollowTheirFormulas(t *testing.T) {
	forDINO, forCLIP := landscape(1, 70, 70), landscape(2, 32, 32) // their own sizes, so that nothing is resized
	dino, clip := tiny(t, DINO), tiny(t, CLIP)
	for _, c := range []struct {
		folder string
		photo  *photo.Photo
		want   vector
	}{{dino, forDINO, readNaive(dino, 1e-6).dino(forDINO)}, {clip, forCLIP, readNaive(clip, 1e-5).clipImage(forCLIP)}} {
		simd.EachPath(func(path string) {
			floats := must(LoadImageTower(t.Context(), c.folder, Float32))
			eight, _ := floats.quantised(t.Context())
			for tower, tolerance := range map[*ImageTower]float64{floats: 1e-5, eight: 0.03} {
				if d := distance(embedding(t, tower, c.photo, 25), c.want); !(d < tolerance) {
					t.Errorf("%s in %d bits on %s is off by %g", tower.Family(), tower.Bits(), path, d)
				}
			}
		})
	}
}

func TestTextTowersFollowTheirFormulas(t *testing.T) {
	const start, end = testVocabulary - 2, testVocabulary - 1
	long := append(tabulate(76, func(i int) int32 { return int32(i * 7 % start) }), end)
	texts := [][]int32{{start, end}, {start, 5, 0, 9, end}, long, {start, 3, end, 4, end}}
	clip, bert := tiny(t, CLIP), tiny(t, BERT)
	for folder, formula := range map[string]func([]int32) vector{
		clip: readNaive(clip, 1e-5).clipText, bert: readNaive(bert, 1e-12).bert,
	} {
		tower := must(LoadTextTower(t.Context(), folder, Auto))
		want := tabulate(len(texts), func(i int) vector { return formula(texts[i]) })
		simd.EachPath(func(path string) {
			got := must(tower.Embed(t.Context(), texts))
			for i := range texts {
				if d := distance(got.Row(i), want[i]); !(d < 1e-5) {
					t.Errorf("%s on %s is off by %g for text %d", tower.Family(), path, d, i)
				}
			}
		})
	}
}

func TestGridsFollowAPhotosShape(t *testing.T) {
	tower := must(LoadImageTower(t.Context(), tiny(t, DINO), Float32))
	for _, c := range []struct{ width, height, patches, rows, cols int }{
		{192, 128, 256, 13, 19}, {128, 192, 256, 20, 12}, {50, 50, 256, 16, 16}, {5000, 1, 64, 1, 64},
		{1, 5000, 64, 64, 1}, {4, 1, 25, 2, 12}, {9, 9, 0, 1, 1}, {9, 9, math.MaxInt, 64, 64},
	} {
		if got := tower.grid(&photo.Photo{Width: c.width, Height: c.height}, c.patches); got != (grid{c.rows, c.cols}) {
			t.Errorf("%+v got %v", c, got)
		}
	}
}

func TestAutoTakesEightBitsOnlyWhereTheyAreFaithful(t *testing.T) {
	if !simd.FastQuads() {
		t.Skip("this path has no fast 8-bit products")
	}
	folder := tiny(t, DINO)
	if tower := must(LoadImageTower(t.Context(), folder, Auto)); tower.Bits() != 8 {
		t.Error("a plain model runs in floats")
	}
	if tower := must(LoadImageTower(t.Context(), folder, Float32)); tower.Bits() != 32 {
		t.Error("float32 was not kept to")
	}
	// One huge feature, which the next layer ignores, drowns the rest when it is rounded with them.
	editTensors(t, folder, func(tensors map[string][]float32) {
		tensors["encoder.layer.1.norm2.bias"][0] = 1e4
		for i, up := 0, tensors["encoder.layer.1.mlp.fc1.weight"]; i < len(up); i += seeded.Width {
			up[i] = 0
		}
	})
	if tower := must(LoadImageTower(t.Context(), folder, Auto)); tower.Bits() != 32 {
		t.Error("a model that 8 bits ruin runs in them")
	}
}

// realDINO returns the folder of DINOv2-small and some photos of Corel5k, or skips.
func realDINO(t testing.TB, n int) (folder string, photos []*photo.Photo) {
	paths := must(filepath.Glob(filepath.Join(os.Getenv("EGSH_DATA"), "corel5k", "db", "test", "*")))
	if os.Getenv("EGSH_TORCH_PYTHON") == "" || len(paths) == 0 {
		t.Skip("needs corel5k in EGSH_DATA, and EGSH_TORCH_PYTHON, which allows downloads")
	}
	model := must(hub.Open(t.Context(), hub.DINO))
	must(model.Weights(t.Context()))
	return model.Dir, tabulate(n, func(i int) *photo.Photo {
		p := new(photo.Photo)
		return must(p, photo.Decode(must(os.ReadFile(paths[i*len(paths)/n])), p, 0))
	})
}

func TestEightBitsAreFaithfulToDINO(t *testing.T) {
	if !simd.FastQuads() {
		t.Skip("this path has no fast 8-bit products")
	}
	folder, photos := realDINO(t, 24)
	floats, auto := must(LoadImageTower(t.Context(), folder, Float32)), must(LoadImageTower(t.Context(), folder, Auto))
	cosines := make([]float32, len(photos))
	work.For(t.Context(), len(photos), func(i int) {
		want, got := embedding(t, floats, photos[i], 256), embedding(t, auto, photos[i], 256)
		cosines[i] = simd.Dot(want, got) * linalg.InverseLength(want) * linalg.InverseLength(got)
	})
	mean, least := simd.Sum(cosines)/float64(len(cosines)), slices.Min(cosines)
	t.Logf("in %d bits, the mean cosine is %.5f and the least %.5f", auto.Bits(), mean, least)
	if auto.Bits() != 8 || !(mean >= 0.998 && least >= 0.99) {
		t.Fail()
	}
}

func BenchmarkDINO(b *testing.B) {
	folder, photos := realDINO(b, 1)
	for _, precision := range []Precision{Auto, Float32} {
		tower := must(LoadImageTower(b.Context(), folder, precision))
		out := make([]float32, tower.Width())
		for _, job := range []struct {
			name string
			run  func()
		}{
			{"load", func() { must(LoadImageTower(b.Context(), folder, precision)) }},
			{"one core", func() { tower.Embed(b.Context(), photos[0], 256, out) }},
			{"all cores", func() { tower.EmbedParallel(b.Context(), photos[0], 256, out) }},
		} {
			b.Run(string(precision)+"/"+job.name, func(b *testing.B) {
				for b.Loop() {
					job.run()
				}
			})
		}
	}
}
