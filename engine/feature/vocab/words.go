package vocab

import (
	"context"
	"math/rand/v2"
	"sync"

	"egsh/engine/cache"
	"egsh/engine/feature/plane"
	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
)

const (
	kMeansRounds = 10
	taskRows     = 40 * blockRows // descriptors that one core takes at a time
)

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// Words assigns descriptors to the nearest of some centres, in a space of fewer dimensions.
type Words struct{ axes, distances affine }

// LearnWords finds count centres, by k-means on the sample's first dims principal axes.
func LearnWords(ctx context.Context, sample *linalg.Matrix, count, dims, seed int) (cache.Record, error) {
	axes, points, err := principalAxes(ctx, sample, dims)
	if err != nil {
		return nil, err
	}
	centres, _ := kMeans(ctx, points, count, seed)
	return cache.Record{"axes": axes, "centres": centres}, ctx.Err()
}

// NewWords prepares what LearnWords learned.
func NewWords(ctx context.Context, learned cache.Record) *Words {
	return &Words{newAffine(ctx, learned["axes"]), distancesTo(ctx, learned["centres"])}
}

// Bytes returns the memory that w takes.
func (w *Words) Bytes() int64 { return w.axes.bytes() + w.distances.bytes() }

// Assign sets words[i] to the word of descriptor i.
func (w *Words) Assign(words []int32, descriptors *linalg.Matrix, s *Scratch) {
	plane.Reshape(&s.points, descriptors.Rows, len(w.axes.bias))
	w.axes.apply(&s.points, descriptors)
	nearest(words, w.distances, &s.points, s)
}

// distancesTo gives ‖x−c‖² − ‖x‖² for each centre c.
func distancesTo(ctx context.Context, centres *linalg.Matrix) affine {
	m := linalg.NewMatrix(centres.Rows, centres.Cols+1)
	for k := range centres.Rows {
		centre := centres.Row(k)
		simd.Axpy(-2, centre, m.Row(k))
		m.Set(k, centres.Cols, simd.Dot(centre, centre))
	}
	return newAffine(ctx, m)
}

func nearest(labels []int32, distances affine, points *linalg.Matrix, s *Scratch) {
	distances.each(s, points, func(i int, scores []float32) { labels[i] = int32(simd.ArgMin(scores)) })
}

// kMeans runs Lloyd's algorithm, and returns the centres and each point's. A
// centre with no points, as all are at first, moves to a point drawn at random.
func kMeans(ctx context.Context, points *linalg.Matrix, count, seed int) (centres *linalg.Matrix, labels []int32) {
	centres, labels = linalg.NewMatrix(count, points.Cols), make([]int32, points.Rows)
	random, sizes := rand.New(rand.NewPCG(uint64(seed), 0)), make([]int, count)
	settle := func() {
		for k, size := range sizes {
			if size == 0 {
				copy(centres.Row(k), points.Row(random.IntN(points.Rows)))
			} else {
				simd.Scale(1/float32(size), centres.Row(k))
			}
		}
	}
	settle()
	for range kMeansRounds {
		distances := distancesTo(ctx, centres)
		work.Blocks(ctx, points.Rows, taskRows, func(from, to int) {
			s := scratches.Get().(*Scratch)
			defer scratches.Put(s)
			nearest(labels[from:to], distances, points.RowRange(from, to), s)
		})
		clear(centres.Data)
		clear(sizes)
		for i, k := range labels {
			simd.Axpy(1, points.Row(i), centres.Row(int(k)))
			sizes[k]++
		}
		settle()
	}
	return centres, labels
}
