package graph

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/method/setting"
)

// equation5 iterates U ← (1 − c)·A·U + c·V from the last node. weights[i][j] is the link from j to i.
func equation5(weights [][]float64, c float64) []float64 {
	n := len(weights)
	state, totals := make([]float64, n), make([]float64, n)
	for _, row := range weights {
		for j, weight := range row {
			totals[j] += weight
		}
	}
	for range 100 {
		next := make([]float64, n)
		next[n-1] = c
		for i, row := range weights {
			for j, weight := range row {
				if weight > 0 {
					next[i] += (1 - c) * weight / totals[j] * state[j]
				}
			}
		}
		state = next
	}
	return state
}

func TestWalkMatchesEquation5(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		images, words, c := rapid.IntRange(1, 20).Draw(t, "images"), rapid.IntRange(1, 70).Draw(t, "words"),
			rapid.Float64Range(0.2, 0.9).Draw(t, "c")
		nodes := images + words
		weights := make([][]float64, nodes+1)
		for i := range weights {
			weights[i] = make([]float64, nodes+1)
		}
		// Few enough links that some nodes are isolated, with repeats and weights far apart.
		var links []Link
		for range random.IntN(3 * nodes) {
			if l := (Link{int32(random.IntN(nodes)), int32(random.IntN(nodes)),
				float32(math.Exp(-20 * random.Float64()))}); l.From != l.To {
				links = append(links, l)
				weights[l.From][l.To] = max(weights[l.From][l.To], float64(l.Weight))
				weights[l.To][l.From] = weights[l.From][l.To]
			}
		}
		starts, shares := []int32{0, int32(images - 1)}, []float32{0.25, 0.75}
		for i, start := range starts {
			weights[start][nodes] += float64(shares[i])
		}
		walk, err := Solve(ctx, New(images, words, nodes, links), c, 1e-7, 1000)
		if err != nil || !walk.Converged {
			t.Fatalf("no convergence: %v", err)
		}
		got := make([]float32, words)
		walk.Score(got, starts, shares)
		for word, want := range equation5(weights, c)[images:nodes] {
			if math.Abs(float64(got[word])-want) > 1e-5 {
				t.Fatalf("word %d scores %v, want %v", word, got[word], want)
			}
		}
	})
}

func TestWeightsMatchEquations6To8(t *testing.T) {
	s := setting.Values{"alpha": "0.5", "beta": "off", "gamma": "0.6"}
	links := Links{
		To: []int32{0, 1, 2}, Distance: []float32{0, 1, 3}, Rank: []int32{1, 2, 3}, MeanDistance: 2,
		Counts: []int{10, 4, 2, 0},
	}
	for _, test := range []struct {
		layer  Layer
		weight string
		counts []int
		want   []float64
	}{
		{ImageLinks, "distance", links.Counts, []float64{1, math.Exp(-1), math.Exp(-3)}},
		{WordLinks, "distance", links.Counts, []float64{1, 1, 1}},
		{TagLinks, "rarity", links.Counts, []float64{0.4, 0.4 + 0.6*6/8, 1}},
		{TagLinks, "rarity", []int{3, 3, 3}, []float64{0.4, 0.4, 0.4}},
	} {
		links.Layer, links.Counts = test.layer, test.counts
		weight, _ := Builtins.Find(test.weight)
		got, _ := weight.Weigh(t.Context(), links, s)
		for i, want := range test.want {
			if math.Abs(float64(got[i])-want) > 1e-6 {
				t.Errorf("%v: got %v", test, got)
			}
		}
	}
}

func TestSummary(t *testing.T) {
	g := New(3, 3, 6, []Link{{0, 1, 1}, {1, 0, 2}, {0, 3, 1}, {3, 4, 1}, {2, 5, 0}})
	if got, want := g.Summarise(), (Summary{1, 1, 1, 0, 2, 1, 3, 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
