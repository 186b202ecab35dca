package metric

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/linalg"
)

func measured(t *testing.T, o Outcome) map[string]float64 {
	values, err := Measure(t.Context(), Builtins.All(), []*Tally{o.Count()})
	if err != nil {
		t.Fatal(err)
	}
	named := map[string]float64{}
	for i, name := range Builtins.Names() {
		named[name] = values[i]
	}
	return named
}

// scored returns the prediction of some scores, image by image, for some words.
func scored(words string, scores ...float32) Prediction {
	p := Prediction{Words: strings.Fields(words)}
	p.Scores = linalg.Wrap(len(scores)/len(p.Words), len(p.Words), scores)
	for image := range p.Scores.Rows {
		p.Seeds = append(p.Seeds, strconv.Itoa(image))
	}
	return p
}

func TestWorkedExample(t *testing.T) {
	// The tags are {a, b}, {a, d} and, by the tie, {a, b}. c is never predicted, and d never true.
	got := measured(t, Outcome{
		Prediction: scored("a b c d", 9, 8, 7, 0, 5, 0, 1, 6, 2, 2, 2, 2),
		Choice:     Choice{N: 2, FirstTies: true}, Truth: [][]int32{{0, 2}, {0}, {1}},
	})
	p, r, ip, ir := 100*(2./3+1./2+0)/3, 100*(1.+1+0)/3, 50., 100*(1./2+1+1)/3
	for name, want := range map[string]float64{
		"P": p, "R": r, "F1": 2 * p * r / (p + r), "N+": 2, "iP": ip, "iR": ir, "iF1": 2 * ip * ir / (ip + ir),
		"OP": 50, "OR": 75, "OF1": 60,
		"mAP": 100 * (1 + 1./2 + 1) / 3, "iAP": 100 * ((1+2./3)/2 + 1./2 + 1./4) / 3,
		"macroF1": 100 * (4./5 + 2./3 + 0) / 3,
	} {
		if math.Abs(got[name]-want) > 1e-9 {
			t.Errorf("%s = %v, want %v", name, got[name], want)
		}
	}
}

func TestOnlyJudgedWordsAreRanked(t *testing.T) {
	got := measured(t, Outcome{
		Prediction: scored("noise a b", 3, 2, 1), Choice: Choice{N: 1}, Judged: []int32{1, 2}, Truth: [][]int32{{1}},
	})
	if got["iAP"] != 100 || got["iP"] != 0 {
		t.Errorf("iAP %v and iP %v, want 100 and 0", got["iAP"], got["iP"])
	}
}

func TestAveragePrecisionMatchesItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var scores []float32
		relevant := []int32{0}
		for i, level := range rapid.SliceOfN(rapid.IntRange(-3, 3), 1, 30).Draw(t, "scores") {
			if scores = append(scores, float32(level)); i > 0 && rapid.Bool().Draw(t, "relevant") {
				relevant = append(relevant, int32(i))
			}
		}
		want := 0.0
		for _, item := range relevant {
			var hits, all float64
			for other, score := range scores {
				if score >= scores[item] {
					if all++; slices.Contains(relevant, int32(other)) {
						hits++
					}
				}
			}
			want += 100 * hits / all / float64(len(relevant))
		}
		if got, _ := newRanking(scores, relevant).averagePrecision(nil); math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestBootstrapMatchesTheNormalInterval(t *testing.T) {
	// a is right on the first 200 of 400 images, and b on the first 240.
	tally := func(right int) []*Tally {
		o := Outcome{
			Prediction: scored("yes no", make([]float32, 800)...), Choice: Choice{N: 1}, IDs: make([]string, 400),
		}
		for i := range 400 {
			o.Truth = append(o.Truth, []int32{0})
			o.Scores.Set(i, min(i/right, 1), 1)
		}
		return []*Tally{o.Count()}
	}
	iP, _ := Builtins.Find("iP")
	got, err := Bootstrap(t.Context(), []Method{iP}, tally(200), tally(240), 2000, 1)
	if err != nil {
		t.Fatal(err)
	}
	// Paired, only the 40 images that differ add variance.
	half := 196 * math.Sqrt(0.1*0.9/400)
	if in := got[0]; in.Value != 10 || math.Abs(in.Low-10+half) > 0.4 || math.Abs(in.High-10-half) > 0.4 {
		t.Errorf("got %v, want 10 ± %.2f", in, half)
	}
}
