package choose

import (
	"math"
	"math/rand/v2"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

func TestRankingErrorsAreWhatAveragePrecisionLacks(t *testing.T) {
	const n, words = 30, 7
	random, scores, truth := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(n, words), linalg.NewMatrix(n, words)
	tags := make([][]int32, n)
	for at := range scores.Data {
		i, word := at/words, at%words
		if scores.Data[at] = float32(random.IntN(6)); word == i%words || random.IntN(4) == 0 { // Many scores tie.
			tags[i], truth.Data[at] = append(tags[i], int32(word)), 1
		}
	}
	meanAP := func(scores, truth *linalg.Matrix) (mean float64) {
		for i := range scores.Rows {
			var sum, present float32
			for j, score := range scores.Row(i) {
				var reaching, right float32
				for k, other := range scores.Row(i) {
					if other >= score {
						reaching, right = reaching+1, right+truth.At(i, k)
					}
				}
				sum, present = sum+truth.At(i, j)*right/reaching, present+truth.At(i, j)
			}
			mean += float64(sum/present) / float64(scores.Rows)
		}
		return mean
	}
	want := 2 - meanAP(scores, truth) - meanAP(linalg.Transpose(scores), linalg.Transpose(truth))
	if got := RankingErrors(t.Context(), scores, tags,
		dataset.NewKnown(tags, nil, words)).Mean(); math.Abs(got-want) > 1e-5 {
		t.Errorf("got %v, want %v", got, want)
	}
}
