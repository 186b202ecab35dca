package neighbour

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"egsh/engine/linalg"
	"egsh/engine/simd"
)

// A draft is a graph being improved. Each list holds the nearest of the points that its owner has been
// compared with, the lower number first among equals, so the order of comparisons never shows.
type draft struct {
	points   Points
	excluded [][]int
	depth    int // of a full list
	lists    Lists
	locks    []sync.Mutex
	pairs    atomic.Int64 // counts comparisons
}

func newDraft(points Points, excluded [][]int, depth int) *draft {
	d := &draft{points: points, excluded: excluded, depth: depth}
	d.lists, d.locks = make(Lists, points.Count), make([]sync.Mutex, points.Count)
	room := make([]Neighbour, depth*points.Count)
	for i := range d.lists {
		d.lists[i] = room[i*depth : i*depth : (i+1)*depth]
	}
	return d
}

// finish cuts the lists to k.
func (d *draft) finish(k int) Lists {
	for i, list := range d.lists {
		d.lists[i] = clamp(list[:min(k, len(list))])
	}
	return d.lists
}

// A workbench is the memory of one join.
type workbench struct{ points, products, halves, ones []float32 }

var workbenches = sync.Pool{New: func() any { return new(workbench) }}

// largestJoin splits the cells that a great many equal points make.
const largestJoin = 2048

// join compares every pair in a group. Any number of joins may run at once.
func (d *draft) join(ctx context.Context, group []int32) {
	for part := range slices.Chunk(group, largestJoin) {
		if ctx.Err() == nil {
			d.compare(part)
			d.pairs.Add(int64(len(part) * len(part) / 2))
		}
	}
}

func (d *draft) compare(group []int32) {
	n, bench := len(group), workbenches.Get().(*workbench)
	defer workbenches.Put(bench)
	points, products := reuse(&bench.points, n, d.points.Dims), reuse(&bench.products, n, n)
	halves, ones := reuse(&bench.halves, 1, n).Data, reuse(&bench.ones, 1, n).Data
	for at, i := range group {
		d.points.Fill(int(i), points.Row(at))
	}
	linalg.RowGram(-1, points, products)
	for at := range group {
		halves[at], ones[at] = -products.At(at, at)/2, 1
	}
	for at, i := range group {
		distances := products.Row(at)
		simd.Axpy(1, halves, distances)
		simd.Axpy(halves[at], ones, distances)
		if d.excluded != nil {
			distances[at] = far
		}
		d.offer(i, group, distances)
	}
}

// reuse returns a matrix of no defined contents in room, which grows if it must.
func reuse(room *[]float32, rows, cols int) *linalg.Matrix {
	*room = slices.Grow((*room)[:0], rows*cols)
	return linalg.Wrap(rows, cols, *room)
}

// offer adds to a point's list those of some others that are near enough.
func (d *draft) offer(owner int32, others []int32, distances []float32) {
	d.locks[owner].Lock()
	defer d.locks[owner].Unlock()
	best := d.lists[owner]
	for at, bar := 0, justAbove(admission(best)); ; at++ {
		if at += simd.IndexBelow(distances[at:], bar); at == len(distances) {
			d.lists[owner] = best
			return
		}
		n := Neighbour{others[at], distances[at]}
		if ranks(best, n) && (d.excluded == nil || !slices.Contains(d.excluded[owner], int(n.Index))) {
			best = insert(best, n)
			bar = justAbove(admission(best))
		}
	}
}

// ranks reports whether n has earned a place in a list, and does not have one yet.
func ranks(best []Neighbour, n Neighbour) bool {
	return (len(best) < cap(best) || n.before(best[len(best)-1])) && !slices.ContainsFunc(best, n.isSame)
}

// justAbove lets a tie through to be settled by number.
func justAbove(distance float32) float32 { return math.Nextafter32(distance, far) }
