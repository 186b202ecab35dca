package metric

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

func TestNoMetricMovesWhenTheVocabularyIsPermuted(t *testing.T) {
	words := []string{"a", "b", "c", "d", "e", "f", "g"}
	rapid.Check(t, func(r *rapid.T) {
		const images = 12
		levels := rapid.SliceOfN(rapid.IntRange(0, 2), images*len(words), images*len(words))
		scores, states := levels.Draw(r, "scores"), levels.Draw(r, "states")
		choice := Choice{N: rapid.IntRange(1, 7).Draw(r, "n"), Min: rapid.SampledFrom([]float64{0, 0.3}).Draw(r, "min")}
		measure := func(order []int) map[string]float64 {
			o := Outcome{Prediction: scored("a b c d e f g", make([]float32, len(scores))...), Choice: choice}
			o.Words, o.Probabilities = dataset.Pick(words, order), o.Scores
			o.Truth, o.Coverage = make([][]int32, images), make([]dataset.Coverage, images)
			for i := range images {
				for place, word := range order {
					o.Scores.Set(i, place, float32(scores[i*len(words)+word])/3)
					switch dataset.State(states[i*len(words)+word]) {
					case dataset.Present:
						o.Truth[i] = append(o.Truth[i], int32(place))
					case dataset.Unknown:
						o.Coverage[i].Unknown = append(o.Coverage[i].Unknown, int32(place))
					}
				}
			}
			return measured(t, o)
		}
		inOrder := dataset.Sequence(len(words))
		want := measure(inOrder)
		for name, got := range measure(rapid.Permutation(inOrder).Draw(r, "order")) {
			if math.Abs(got-want[name]) > 1e-9 {
				r.Errorf("%s moves from %v to %v", name, want[name], got)
			}
		}
	})
}

func TestTiesAreSpreadOverTheWords(t *testing.T) {
	o := Outcome{
		Prediction: scored("a b c d", make([]float32, 4000)...), Choice: Choice{N: 1}, Truth: make([][]int32, 1000),
	}
	if counts := o.Count().Predicted; slices.Min(counts) < 200 {
		t.Errorf("equal words are given %v times", counts)
	}
	o.FirstTies = true
	if counts := o.Count().Predicted; counts[0] != 1000 {
		t.Errorf("under ties=first, equal words are given %v times", counts)
	}
}

func TestChoiceByProbability(t *testing.T) {
	p := scored("a b c d", 4, 3, 2, 1)
	p.Probabilities, p.Thresholds = linalg.Wrap(1, 4, []float32{0.1, 0.6, 0.9, 0.3}), []float32{0.5, 0.7, 0.5, 0.2}
	for choice, want := range map[Choice][]int32{
		{N: 2}: {0, 1}, {Min: 0.3}: {2, 1, 3}, {N: 1, Min: 0.3}: {2}, {LearnedMin: true}: {2, 3}, {Min: 0.95}: nil,
	} {
		if got := p.Choose(choice, 0); !slices.Equal(got, want) {
			t.Errorf("%+v chooses %v, want %v", choice, got, want)
		}
	}
	if p.ByProbability = true; !slices.Equal(p.Choose(Choice{N: 2}, 0), []int32{2, 1}) {
		t.Errorf("by probability, it chooses %v", p.Choose(Choice{N: 2}, 0))
	}
}

func TestUnknownWordsAreNotJudged(t *testing.T) {
	// The second image's best word, a, is left open: it is neither a wrong tag nor a better-ranked negative.
	got := measured(t, Outcome{
		Prediction: scored("a b c", 5, 4, 0, 9, 8, 0), Choice: Choice{N: 2},
		Truth: [][]int32{{0, 1}, {1}}, Coverage: []dataset.Coverage{{}, {Unknown: []int32{0}}},
	})
	for _, name := range []string{"P", "iP", "OP", "mAP", "iAP"} {
		if got[name] != 100 {
			t.Errorf("%s = %v, want 100", name, got[name])
		}
	}
}
