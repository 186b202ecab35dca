package calibrate

import (
	"math"
	"math/rand/v2"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

func TestAFewImagesStartFromTheBaseRate(t *testing.T) {
	scores, tags := linalg.NewMatrix(8, 2), make([][]int32, 8)
	for i := range tags {
		tags[i] = []int32{int32(i % 2)}
	}
	// The scores say nothing, and each word is on half of the images.
	images := LeftOut{scores, tags, dataset.NewKnown(tags, nil, 2), dataset.WordCounts(tags, 2), make([]float32, 8)}
	chances := make([]float32, 2)
	New(Fit(t.Context(), images, []float32{0.5, 0.5}), nil).Probabilities(chances, 0)
	for _, chance := range chances {
		if chance < 0.35 || chance > 0.65 {
			t.Errorf("got %v, want about a half", chance)
		}
	}
}

// Two words are equally common, and the scores tell only the first.
func TestAWordThatIsHardToTellGetsALowerThreshold(t *testing.T) {
	const n = 2000
	random, scores, tags := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(n, 2), make([][]int32, n)
	for i := range n {
		for word, chance := range []float64{0.01 + 0.94*float64(i%8/7), 0.25 * random.Float64()} {
			if scores.Set(i, word, float32(chance)); random.Float64() < chance {
				tags[i] = append(tags[i], int32(word))
			}
		}
	}
	images := LeftOut{scores, tags, dataset.NewKnown(tags, nil, 2), dataset.WordCounts(tags, 2), make([]float32, n)}
	got := New(Fit(t.Context(), images, images.Known.Shares()), nil).Thresholds(t.Context(), images)
	// The best F1 of the first is 0.94, and of the second 0.30.
	if math.Abs(float64(got[0])-0.47) > 0.03 || math.Abs(float64(got[1])-0.152) > 0.03 {
		t.Errorf("the thresholds are %v", got)
	}
}
