package calibrate

import (
	"testing"

	"egsh/engine/linalg"
)

func TestAFewImagesStartFromTheBaseRate(t *testing.T) {
	scores, tags := linalg.NewMatrix(8, 2), make([][]int32, 8)
	for i := range tags {
		tags[i] = []int32{int32(i % 2)}
	}
	// The scores say nothing, and each word is on half of the images.
	for _, chance := range New(Fit(t.Context(), scores, tags, []int{4, 4}), nil).Probabilities(scores.Row(0)) {
		if chance < 0.35 || chance > 0.65 {
			t.Errorf("got %v, want about a half", chance)
		}
	}
}
