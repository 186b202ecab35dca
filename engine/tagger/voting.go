package tagger

import (
	"context"
	"slices"

	"egsh/engine/linalg"
	"egsh/engine/neighbour"
	"egsh/engine/simd"
	"egsh/engine/work"
)

// neighbourVote is the model of every tagger in which neighbours vote for their own tags.
type neighbourVote struct {
	in Input
	// voters finds each query's neighbours.
	voters func(ctx context.Context, q neighbour.Queries) (neighbour.Lists, error)
	// weigh, unless nil, replaces the voters' weights of 1.
	weigh func(voters []neighbour.Neighbour, weights []float32)
	// finish, unless nil, turns one image's sums of votes into scores.
	finish func(sums []float32, voters []neighbour.Neighbour)
}

func nearest(k int) func(context.Context, neighbour.Queries) (neighbour.Lists, error) {
	return func(ctx context.Context, q neighbour.Queries) (neighbour.Lists, error) { return q.Nearest(ctx, k) }
}

func (v neighbourVote) find(ctx context.Context, q Query) (neighbour.Lists, error) {
	placed, err := v.in.Place(ctx, q)
	if err != nil {
		return nil, err
	}
	return v.voters(ctx, placed)
}

func (v neighbourVote) weights(voters []neighbour.Neighbour) []float32 {
	weights := slices.Repeat([]float32{1}, len(voters))
	if v.weigh != nil && len(voters) > 0 {
		v.weigh(voters, weights)
	}
	return weights
}

func (v neighbourVote) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	lists, err := v.find(ctx, q)
	if err != nil {
		return nil, err
	}
	scores := linalg.NewMatrix(len(lists), v.in.Words)
	work.Blocks(ctx, len(lists), 32, func(from, to int) {
		for i := from; i < to; i++ {
			row := scores.Row(i)
			for at, weight := range v.weights(lists[i]) {
				for _, word := range v.in.Tags[lists[i][at].Index] {
					row[word] += weight
				}
			}
			if v.finish != nil && len(lists[i]) > 0 {
				v.finish(row, lists[i])
			}
		}
	})
	return scores, ctx.Err()
}

func (v neighbourVote) Votes(ctx context.Context, q Query) (*linalg.Matrix, error) {
	v.weigh, v.finish = nil, nil
	return v.Score(ctx, q)
}

func (v neighbourVote) Explain(ctx context.Context, q Query, word int) ([]Reason, error) {
	lists, err := v.find(ctx, q)
	if err != nil {
		return nil, err
	}
	var reasons []Reason
	for at, weight := range v.weights(lists[0]) {
		if voter := lists[0][at]; slices.Contains(v.in.Tags[voter.Index], int32(word)) {
			reasons = append(reasons, Reason{voter, float64(weight), word, -1})
		}
	}
	return reasons, nil
}

// softmin replaces costs by weights in proportion to exp(−scale·cost) that sum to 1.
func softmin(costs []float32, scale float32) {
	shifted, least := slices.Clone(costs), slices.Min(costs)
	for i := range shifted {
		shifted[i] -= least
	}
	clear(costs)
	simd.AddExp(costs, shifted, -scale, 1)
	shareOut(costs)
}

// shareOut scales values to sum to 1, unless all are 0.
func shareOut(values []float32) {
	if total := simd.Sum(values); total > 1e-36 {
		simd.Scale(float32(1/total), values)
	}
}
