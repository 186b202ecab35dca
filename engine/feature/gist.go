package feature

import (
	"egsh/engine/feature/gist"
	"egsh/engine/feature/plane"
	"egsh/engine/simd"
)

// gistFloor is added to every response, so that a flat photo's are equal rather than rounding noise.
const gistFloor = 1e-4

func init() {
	register("Gist: Gabor energy at 4 scales and 8 orientations on a 4×4 grid", "1",
		extractor{name: "gist", width: gist.Width, describe: describeGist})
}

func describeGist(w *workspace, _ []coder) ([]float32, error) {
	w.row = plane.Sized(w.row, gist.Width)
	w.gist.Describe(w.row, w.scales().Grey())
	for i := range w.row {
		w.row[i] += gistFloor
	}
	simd.Scale(float32(1/simd.Sum(w.row)), w.row)
	return w.row, nil
}
