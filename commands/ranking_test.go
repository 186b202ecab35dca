package commands

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset"
)

func TestBestIsTheStartOfAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		score := rapid.SampledFrom([]float64{unlisted, -1, 0, 0.25, 0.5, 1})
		scores, least := rapid.SliceOfN(score, 0, 100).Draw(t, "scores"), score.Draw(t, "least")
		n := rapid.IntRange(1, 20).Draw(t, "n")
		want := slices.DeleteFunc(dataset.Sequence(len(scores)), func(i int) bool {
			return scores[i] < least || scores[i] == unlisted
		})
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		if got := best(scores, n, least); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Errorf("got %v, want the first %d of %v", got, n, want)
		}
	})
}
