package encoder

import (
	"errors"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/checkpoint"
	"egsh/engine/linalg"
)

func TestAgreesWithTransformers(t *testing.T) {
	const tolerance = 1e-4 // a cosine of 0.9999 would allow 140 times as much
	python := os.Getenv("EGSH_TORCH_PYTHON")
	if python == "" {
		t.Skip("needs EGSH_TORCH_PYTHON to name a Python with torch and transformers, which will download two models")
	}
	folder := t.TempDir()
	photos := []*photo.Photo{
		landscape(1, 192, 128), landscape(2, 333, 517), landscape(3, 31, 31), landscape(4, 700, 40),
	}
	for i, p := range photos {
		file := must(os.Create(filepath.Join(folder, fmt.Sprint(i, ".png"))))
		if err := errors.Join(png.Encode(file, p.Image()), file.Close()); err != nil {
			t.Fatal(err)
		}
	}
	script := exec.CommandContext(t.Context(), python, "testdata/answers.py", folder)
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var cases []struct {
		Name, Folder  string
		Patches       int
		IDs           [][]int32
		Photos, Texts [][]float32
	}
	if err := checkpoint.ReadJSON(filepath.Join(folder, "answers.json"), &cases); err != nil || len(cases) == 0 {
		t.Fatal("no answers:", err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			var worst float64
			if c.Photos != nil {
				tower := must(LoadImageTower(t.Context(), c.Folder, Float32))
				for i, want := range c.Photos {
					worst = max(worst, distance(embedding(t, tower, photos[i], c.Patches), want))
				}
			}
			if c.Texts != nil {
				got := must(must(LoadTextTower(t.Context(), c.Folder, Float32)).Embed(t.Context(), c.IDs))
				for i, want := range c.Texts {
					linalg.Normalise(want)
					worst = max(worst, distance(got.Row(i), want))
				}
			}
			t.Logf("the greatest relative error is %.2g", worst)
			if !(worst < tolerance) {
				t.Fail()
			}
		})
	}
}
