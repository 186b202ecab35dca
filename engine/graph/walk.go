package graph

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// blockWords is how many words are solved for together: enough to fill the
// vector registers, and few enough for the state to stay in cache.
const blockWords = 64

// A Walk is the random walk with restart (equation 5), solved for every start at once.
//
// A query links one way into the graph, so its word scores are linear in its
// links. With P the transition matrix and E the indicator of the word nodes,
//
//	X = E + (1 − c)·P·X
//
// holds each node's expected visits to each word before a restart, and a query
// whose links have the shares p scores c(1 − c)·pᵀX.
type Walk struct {
	Graph *Graph
	// Iterations is the most sweeps that any word took, and Converged whether all met the tolerance.
	Iterations int
	Converged  bool

	restart float32
	steps   []float32 // (1 − c)·P, laid out like the graph's weights
	visits  []*linalg.Matrix
}

// Solve finds X by Gauss–Seidel sweeps, which stop when one adds less than tolerance of the total.
func Solve(ctx context.Context, g *Graph, restart, tolerance float64, limit int) (*Walk, error) {
	what := fmt.Sprintf("the walk on %d nodes and %d words", g.Nodes(), g.Words)
	if err := work.Reserve(4*float64(g.Nodes())*float64(g.Words), what,
		"load with a higher min_count, for fewer words"); err != nil {
		return nil, err
	}
	w := &Walk{
		Graph: g, restart: float32(restart), steps: make([]float32, len(g.weights)),
		visits: make([]*linalg.Matrix, (g.Words+blockWords-1)/blockWords),
	}
	for node := range g.Nodes() {
		_, weights := g.Links(node)
		total := 0.0
		for _, weight := range weights {
			total += float64(weight)
		}
		for i, weight := range weights {
			// Fainter steps change no score, and their products are slow subnormal numbers.
			if step := (1 - restart) * float64(weight) / total; step > 1e-18 {
				w.steps[g.starts[node]+i] = float32(step)
			}
		}
	}
	var unfinished atomic.Bool
	sweeps, advance := make([]int, len(w.visits)), work.Track(ctx, "walk", g.Words)
	work.Blocks(ctx, g.Words, blockWords, func(first, last int) {
		block := first / blockWords
		x := linalg.NewMatrix(g.Nodes(), last-first)
		w.visits[block] = x
		for word := first; word < last; word++ {
			x.Set(g.WordNode(word), word-first, 1)
		}
		for before, after := -1.0, 0.0; after-before > tolerance*after && ctx.Err() == nil; sweeps[block]++ {
			if sweeps[block] == limit {
				unfinished.Store(true)
				break
			}
			before, after = after, w.sweep(x, first)
		}
		advance(last - first)
	})
	w.Iterations, w.Converged = slices.Max(sweeps), !unfinished.Load()
	return w, ctx.Err()
}

// sweep updates every node's row in place, and returns the total, which only ever grows.
func (w *Walk) sweep(x *linalg.Matrix, firstWord int) float64 {
	g := w.Graph
	for node := range g.Nodes() {
		row := x.Row(node)
		clear(row)
		if column := node - g.WordNode(firstWord); column >= 0 && column < len(row) {
			row[column] = 1
		}
		targets, steps := w.Steps(node)
		simd.WeightedRows(row, x.Data, x.Stride, targets, steps)
	}
	return simd.Sum(x.Data)
}

// Steps returns where the walk goes from a node, and the chance of each step, restarts allowed for.
func (w *Walk) Steps(node int) ([]int32, []float32) {
	from, to := w.Graph.starts[node], w.Graph.starts[node+1]
	return w.Graph.targets[from:to], w.steps[from:to]
}

// Score adds to each word's score that of a query which steps to some nodes with the given shares.
func (w *Walk) Score(scores []float32, nodes []int32, shares []float32) {
	scaled := slices.Clone(shares)
	simd.Scale(w.restart*(1-w.restart), scaled)
	for block, x := range w.visits {
		simd.WeightedRows(scores[block*blockWords:][:x.Cols], x.Data, x.Stride, nodes, scaled)
	}
}

// Reach returns one word's score for a query that steps to one node.
func (w *Walk) Reach(node, word int) float32 {
	return w.restart * (1 - w.restart) * w.visits[word/blockWords].At(node, word%blockWords)
}

// Bytes returns the memory that the walk takes.
func (w *Walk) Bytes() int64 {
	return 4*int64(w.Graph.Nodes())*int64(w.Graph.Words) + 4*int64(len(w.steps))
}
