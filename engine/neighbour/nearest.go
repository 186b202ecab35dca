package neighbour

import (
	"context"

	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A Neighbour is a reference and its distance from a query.
type Neighbour struct {
	Index    int32
	Distance float32
}

func (n Neighbour) isSame(other Neighbour) bool { return n.Index == other.Index }

func (n Neighbour) before(other Neighbour) bool {
	return n.Distance < other.Distance || n.Distance == other.Distance && n.Index < other.Index
}

// Lists hold some neighbours of each query.
type Lists [][]Neighbour

// Bytes returns the memory that the lists take.
func (l Lists) Bytes() int64 {
	total := 24 * len(l)
	for _, list := range l {
		total += 8 * cap(list)
	}
	return int64(total)
}

// Nearest returns each query's k nearest references, or all if there are
// fewer: nearest first, and the lower number first among equals.
func (q Queries) Nearest(ctx context.Context, k int) (Lists, error) {
	n, references := q.Source.Shape()
	k = min(k, references)
	// Searching for a round number lets a sweep over k share one search.
	depth := min(references, max(k, 20))
	deep, err := cache.Memo(ctx, q.Key.With("nearest", depth), func() (Lists, error) {
		if err := work.Reserve(16*float64(n)*float64(depth), "the list of neighbours", "lower k"); err != nil {
			return nil, err
		}
		lists := make(Lists, n)
		q.collect(ctx, func(query int) collector {
			return &shortlist{best: make([]Neighbour, 0, depth), out: &lists[query]}
		})
		return lists, nil
	})
	if err != nil {
		return nil, err
	}
	lists := make(Lists, n)
	for i, list := range deep {
		lists[i] = list[:min(k, len(list))]
	}
	return lists, nil
}

type shortlist struct {
	best []Neighbour
	out  *[]Neighbour
}

func (s *shortlist) see(left int, distances []float32) {
	for i := 0; ; i++ {
		if i += simd.IndexBelow(distances[i:], admission(s.best)); i == len(distances) {
			return
		}
		s.best = insert(s.best, Neighbour{int32(left + i), distances[i]})
	}
}

func (s *shortlist) finish() { *s.out = clamp(s.best) }

// admission is the distance to beat for a place in a list whose capacity is its limit.
func admission(best []Neighbour) float32 {
	if len(best) < cap(best) {
		return far
	}
	return best[len(best)-1].Distance
}

// insert adds n in order of distance, dropping the farthest from a full list.
func insert(best []Neighbour, n Neighbour) []Neighbour {
	if len(best) < cap(best) {
		best = best[:len(best)+1]
	}
	i := len(best) - 1
	for ; i > 0 && n.before(best[i-1]); i-- {
		best[i] = best[i-1]
	}
	best[i] = n
	return best
}

// clamp undoes the rounding that can leave a duplicate just below zero.
func clamp(list []Neighbour) []Neighbour {
	for i := range list {
		list[i].Distance = max(list[i].Distance, 0)
	}
	return list
}
