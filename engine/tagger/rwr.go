package tagger

import (
	"context"
	"slices"

	"egsh/engine/graph"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "rwr", Version: "1",
			Summary:  "the random walk with restart on the graph (EGCap, equation 5)",
			Settings: slices.Concat(walkSpecs(0.7), NormSpecs("none")),
		},
		Needs: NeedsGraph, Can: Explain | LeaveOut,
		Fit: func(ctx context.Context, in Input, s setting.Values) (Model, error) {
			walk, err := solveWalk(ctx, in.Key, s, func() (*graph.Graph, error) { return in.Graph.Graph, nil })
			attach := func(ctx context.Context, q Query) (neighbour.Lists, [][]float32, error) {
				placed, err := in.Place(ctx, q)
				if err != nil {
					return nil, nil, err
				}
				return in.Graph.Attach(ctx, placed)
			}
			return walker{
				walk: walk, groups: in.Data.TrainGroups(), attach: attach,
				nodesOf: func(reference int) []int32 { return []int32{int32(reference)} },
				imageOf: func(node int) int { return node },
			}, err
		},
	})
}

func walkSpecs(restart float64) setting.Specs {
	return setting.Specs{
		setting.Float("c", restart, 1e-3, 0.999, "the chance of restarting at each step").Tuned("0.1 0.3 0.5 0.7 0.9"),
		setting.Float("tolerance", 1e-4, 0, 1, "stop when an iteration changes the total by less than this share"),
		setting.Int("iterations", 500, 1, 1e6, "the most iterations"),
	}
}

func solveWalk(
	ctx context.Context, key cache.Key, s setting.Values, build func() (*graph.Graph, error),
) (*graph.Walk, error) {
	walk, err := cache.Memo(ctx, key.With("walk"), func() (*graph.Walk, error) {
		g, err := build()
		if err != nil {
			return nil, err
		}
		return graph.Solve(ctx, g, s.Float("c"), s.Float("tolerance"), s.Int("iterations"))
	})
	if err == nil && !walk.Converged {
		work.Note(ctx, "the walk stopped at its limit of %d iterations, short of its tolerance", walk.Iterations)
	}
	return walk, err
}

// walker is the model of a walk that queries link into.
type walker struct {
	walk   *graph.Walk
	groups [][]int // each reference with its copies
	// nodesOf gives the nodes that stand for a reference, and imageOf the reference that a node stands for.
	nodesOf func(reference int) []int32
	imageOf func(node int) int
	// attach returns the nodes that each query links to, and the links' weights.
	attach func(ctx context.Context, q Query) (neighbour.Lists, [][]float32, error)
}

// ownNodes returns the nodes that stand for a reference or for its copies.
func (w walker) ownNodes(reference int) (nodes []int32) {
	for _, member := range w.groups[reference] {
		nodes = append(nodes, w.nodesOf(member)...)
	}
	return nodes
}

func (w walker) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	lists, weights, err := w.attach(ctx, q)
	if err != nil {
		return nil, err
	}
	scores := linalg.NewMatrix(len(lists), w.walk.Graph.Words)
	work.Blocks(ctx, len(lists), 64, func(from, to int) {
		for i := from; i < to; i++ {
			shareOut(weights[i])
			var nodes []int32
			for _, n := range lists[i] {
				nodes = append(nodes, n.Index)
			}
			shares := slices.Clip(weights[i])
			// A left-out image is still a node of the graph, so steps straight back to it are taken off.
			for j := 0; q.LeftOut != nil && j < len(lists[i]); j++ {
				targets, steps := w.walk.Steps(int(nodes[j]))
				for _, own := range w.ownNodes(q.LeftOut[i]) {
					if at := slices.Index(targets, own); at >= 0 {
						nodes, shares = append(nodes, own), append(shares, -shares[j]*steps[at])
					}
				}
			}
			row := scores.Row(i)
			w.walk.Score(row, nodes, shares)
			for word, score := range row {
				row[word] = max(score, 0)
			}
		}
	})
	return scores, ctx.Err()
}

// Explain splits each neighbour's part between the link that carried most of it, and the rest.
func (w walker) Explain(ctx context.Context, q Query, word int) ([]Reason, error) {
	lists, weights, err := w.attach(ctx, q)
	if err != nil {
		return nil, err
	}
	shareOut(weights[0])
	g := w.walk.Graph
	var reasons []Reason
	for j, n := range lists[0] {
		best := Reason{neighbour.Neighbour{Index: int32(w.imageOf(int(n.Index))), Distance: n.Distance}, 0, -1, -1}
		rest := best
		targets, steps := w.walk.Steps(int(n.Index))
		for at, target := range targets {
			if q.LeftOut != nil && slices.Contains(w.ownNodes(q.LeftOut[0]), target) {
				continue
			}
			amount := float64(weights[0][j] * steps[at] * w.walk.Reach(int(target), word))
			if rest.Amount += amount; amount > best.Amount {
				best.Amount, best.Word, best.Image = amount, int(target)-g.Images, -1
				if best.Word < 0 || best.Word >= g.Words {
					best.Word, best.Image = -1, w.imageOf(int(target))
				}
			}
		}
		rest.Amount -= best.Amount
		reasons = append(reasons, best, rest)
	}
	return slices.DeleteFunc(reasons, func(r Reason) bool { return r.Amount <= 0 }), nil
}
