package metric

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
)

func TestIntervalsHoldTheirValueAndKeepToTheRange(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const words = 4
		images := rapid.IntRange(2, 12).Draw(rt, "images")
		o := Outcome{IDs: make([]string, images), Choice: Choice{N: 1, FirstTies: true}}
		o.Words = []string{"a", "b", "c", "d"}
		for range images {
			o.Truth = append(o.Truth, []int32{rapid.Int32Range(0, words-1).Draw(rt, "truth")})
		}
		mostlyRight := func() []*Tally {
			o.Scores = linalg.NewMatrix(images, words)
			for i := range images {
				o.Scores.Set(i, int(o.Truth[i][0]), 1)
				o.Scores.Set(i, rapid.IntRange(0, words-1).Draw(rt, "rival"), rapid.Float32Range(0.1, 1.3).Draw(rt,
					"score"))
			}
			return []*Tally{o.Count()}
		}
		a, b := mostlyRight(), mostlyRight()
		for _, base := range [][]*Tally{nil, a, b} {
			intervals, err := Bootstrap(t.Context(), Builtins.All(), base, b, 100, 1)
			if err != nil {
				rt.Fatal(err)
			}
			for i, in := range intervals {
				outside := in.High > 100 || in.Low < -100 || base == nil && in.Low < 0
				if outside || in.Low > in.Value+roundOff || in.High < in.Value-roundOff || in.Value == 0 && in.P < 1 {
					rt.Fatalf("%s: %+v", Builtins.Names()[i], in)
				}
			}
		}
	})
}

func TestHolm(t *testing.T) {
	got, want := Holm([]float64{0.04, 0.01, 0.03, 0.9}), []float64{0.09, 0.04, 0.09, 0.9}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWordPairMatchesEverySwap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := func() int { return rapid.IntRange(0, 3).Draw(t, "count") }
		w := WordPair{Right: Agreement{count(), count(), count()}, Wrong: Agreement{count(), count(), count()}}
		right, wrong := w.Right.OnlyA+w.Right.OnlyB, w.Wrong.OnlyA+w.Wrong.OnlyB
		w.True = w.Right.Both + right + 1
		gap := func(toA func(image int) bool) float64 {
			hits, given := [2]int{w.Right.Both, w.Right.Both}, [2]int{w.Wrong.Both, w.Wrong.Both}
			for image := range right + wrong {
				side := 1
				if toA(image) {
					side = 0
				}
				if image < right {
					hits[side]++
				} else {
					given[side]++
				}
			}
			f1 := func(s int) float64 { return Harmonic(percent(hits[s], hits[s]+given[s]), percent(hits[s], w.True)) }
			return math.Abs(f1(0) - f1(1))
		}
		observed := gap(func(image int) bool { return image < w.Right.OnlyA || image >= right+w.Wrong.OnlyB })
		want, swaps := 0.0, 1<<(right+wrong)
		for swap := range swaps {
			if gap(func(image int) bool { return swap>>image&1 == 1 }) >= observed-roundOff {
				want += 1 / float64(swaps)
			}
		}
		if got := w.P(); math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestRankingOnceGivesWhatCopyingTheScoresWould(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const images, words = 9, 4
		o := Outcome{IDs: make([]string, images), Choice: Choice{N: 2, FirstTies: true}}
		o.Words, o.Scores = []string{"a", "b", "c", "d"}, linalg.NewMatrix(images, words)
		for i := range images {
			var truth, unknown []int32
			for word := range int32(words) {
				o.Scores.Set(i, int(word), float32(rapid.IntRange(0, 4).Draw(rt, "score")))
				switch rapid.IntRange(0, 3).Draw(rt, "state") {
				case 0:
					truth = append(truth, word)
				case 1:
					unknown = append(unknown, word)
				}
			}
			o.Truth, o.Coverage = append(o.Truth, truth), append(o.Coverage, dataset.Coverage{Unknown: unknown})
		}
		drawn := rapid.SliceOfN(rapid.IntRange(0, images-1), images, images).Draw(rt, "images")
		tally, metrics := o.Count(), Builtins.All()
		want, _ := Measure(t.Context(), metrics, []*Tally{tally.resample(drawn, true)})
		got := make([]float64, len(metrics))
		if err := newResampler(metrics, tally).add(t.Context(), got, 1, drawn); err != nil ||
			!slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < roundOff }) {
			rt.Fatalf("got %v (%v), want %v", got, err, want)
		}
	})
}
