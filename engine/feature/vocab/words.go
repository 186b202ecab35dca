package vocab

import (
	"context"
	"math/rand/v2"

	"egsh/engine/linalg"
	"egsh/engine/simd"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

const kMeansRounds = 10

// Words assigns descriptors to the nearest of some centres, in a space of fewer dimensions.
type Words struct{ axes, distances *linalg.Packed }

// LearnWords finds count centres, by k-means on the sample's first dims principal axes.
func LearnWords(ctx context.Context, sample *linalg.Matrix, count, dims, seed int) (cache.Record, error) {
	axes, _, err := principalAxes(ctx, sample, dims)
	if err != nil {
		return nil, err
	}
	centres, _ := kMeans(ctx, linalg.PackT(ctx, axes), sample, count, seed)
	return cache.Record{"axes": axes, "centres": centres}, ctx.Err()
}

// NewWords prepares what LearnWords learned.
func NewWords(ctx context.Context, learned cache.Record) *Words {
	return &Words{linalg.PackT(ctx, learned["axes"]), distancesTo(ctx, learned["centres"])}
}

// Bytes returns the memory that w takes.
func (w *Words) Bytes() int64 { return w.axes.Bytes() + w.distances.Bytes() }

// Assign sets words[i] to the word of descriptor i.
func (w *Words) Assign(words []int32, descriptors *linalg.Matrix, s *Scratch) {
	project(&s.points, w.distances.Cols, w.axes, descriptors)
	s.nearest(words, w.distances, &s.points)
}

// distancesTo returns the weights that give ‖x−c‖² − ‖x‖² for each centre c.
func distancesTo(ctx context.Context, centres *linalg.Matrix) *linalg.Packed {
	m := linalg.NewMatrix(centres.Rows, centres.Cols+1)
	for k := range centres.Rows {
		centre := centres.Row(k)
		simd.Axpy(-2, centre, m.Row(k))
		m.Set(k, centres.Cols, simd.Dot(centre, centre))
	}
	return linalg.PackT(ctx, m)
}

func (s *Scratch) nearest(labels []int32, distances *linalg.Packed, points *linalg.Matrix) {
	for top := 0; top < points.Rows; top += blockRows {
		scores := s.score(distances, points, top)
		for i := range scores.Rows {
			labels[top+i] = int32(simd.ArgMin(scores.Row(i)))
		}
	}
}

// kMeans runs Lloyd's algorithm on the projected sample, and returns the centres and
// each point's. A centre with no points, as all are at first, moves to a random point.
func kMeans(
	ctx context.Context, axes *linalg.Packed, sample *linalg.Matrix, count, seed int,
) (centres *linalg.Matrix, labels []int32) {
	dims, points := axes.Rows, new(linalg.Matrix)
	project(points, dims+1, axes, sample)
	sums, random := linalg.NewMatrix(count, dims+1), rand.New(rand.NewPCG(uint64(seed), 0))
	centres, labels = sums.Slice(0, count, 0, dims), make([]int32, points.Rows)
	settle := func() {
		for k := range count {
			if size := sums.At(k, dims); size > 0 {
				simd.Scale(1/size, centres.Row(k))
			} else {
				copy(centres.Row(k), points.Row(random.IntN(points.Rows)))
			}
		}
	}
	settle()
	for range kMeansRounds {
		distances := distancesTo(ctx, centres)
		work.Blocks(ctx, points.Rows, taskRows, func(from, to int) {
			s := scratches.Get().(*Scratch)
			defer scratches.Put(s)
			s.nearest(labels[from:to], distances, points.RowRange(from, to))
		})
		clear(sums.Data)
		for i, k := range labels {
			simd.Axpy(1, points.Row(i), sums.Row(int(k)))
		}
		settle()
	}
	return centres.Clone(), labels
}
