package projection

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/projection/regression"
	"egsh/engine/work/cache"
)

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: "none", Version: "1",
			Summary:  "no projection: the distance is 1 − K, under the mean kernel of the features",
			Settings: kernel.Specs(2),
		},
		Features: quickSet,
		Tagger:   "2pknn",
		Fit: func(_ context.Context, in Input, s setting.Values) (Space, error) {
			k, err := kernel.New(in.Kernels, in.Features, in.Data, s, len(in.Data.TrainingSplit()) > regression.MostExact)
			if err != nil {
				return nil, err
			}
			return visual{k.Key.With("none", referencesKey(in.Data)), k, in.Data}, nil
		},
	})
}

// visual is the space of the kernel itself.
type visual struct {
	key    cache.Key
	kernel *kernel.Kernel
	data   *dataset.Dataset
}

func (v visual) Key() cache.Key { return v.key }

func (v visual) Records() []cache.Key { return v.kernel.Records() }

func (v visual) Place(ctx context.Context, b dataset.Batch) (neighbour.Queries, error) {
	source, err := kernelSource{kernel: v.kernel, scale: 1, data: v.data, queries: b}.ready(ctx)
	return neighbour.Queries{Key: b.Key.With(v.key), Source: source}, err
}

// PlaceReferences has nothing to leave an image out of but its own neighbours.
func (v visual) PlaceReferences(ctx context.Context, which []int, _ bool) (neighbour.Queries, error) {
	batch := dataset.Rows(dataset.Pick(v.data.Train, which))
	source, err := kernelSource{kernel: v.kernel, scale: 1, data: v.data, queries: batch, trained: true}.ready(ctx)
	excluded := dataset.Pick(v.data.TrainGroups(), which)
	return neighbour.Queries{Key: batch.Key.With(v.key, "references"), Source: source, Excluded: excluded}, err
}

// among returns the distances among some references, without those of all the others.
func (v visual) among(ctx context.Context, which []int) (*linalg.Matrix, error) {
	batch := dataset.Rows(dataset.Pick(v.data.Train, which))
	distances, err := v.kernel.Between(ctx, batch, batch, false)
	if err != nil {
		return nil, err
	}
	for at, similarity := range distances.Data {
		distances.Data[at] = 1 - similarity
	}
	return distances, nil
}

// Words places a word at the mean of its captions as they are, so that words which occur together are near.
func (v visual) Words(ctx context.Context) (*linalg.Matrix, error) {
	return cache.Memo(ctx, v.key.With("words"), func() (*linalg.Matrix, error) {
		return meanCaptions(v.data, len(v.data.Words), func(tags []int32, point []float32) {
			for _, word := range tags {
				point[word] = 1
			}
		}), nil
	})
}

// A kernelSource gives the distances scale·(1 − K) from a batch to the training images.
type kernelSource struct {
	kernel  *kernel.Kernel
	scale   float32
	data    *dataset.Dataset
	queries dataset.Batch
	// trained queries are read from the kernel of all training pairs as they are needed.
	trained bool

	fill func(ctx context.Context, from int, out *linalg.Matrix)
}

func (s kernelSource) ready(ctx context.Context) (neighbour.Source, error) {
	if s.trained {
		among, err := s.kernel.Among(ctx)
		places := s.queries.Within(s.data.TrainingSplit())
		s.fill = func(ctx context.Context, from int, out *linalg.Matrix) { among(ctx, places[from:from+out.Rows], out) }
		return s, err
	}
	rows, err := cache.Memo(ctx, s.queries.Key.With(s.kernel.Key), func() (*linalg.Matrix, error) {
		return s.kernel.Rows(ctx, s.queries)
	})
	s.fill = func(_ context.Context, from int, out *linalg.Matrix) {
		for i := range out.Rows {
			copy(out.Row(i), rows.Row(from+i))
		}
	}
	return s, err
}

func (s kernelSource) Shape() (queries, references int) { return s.queries.Len(), len(s.data.Train) }

func (s kernelSource) Scan(ctx context.Context, from, to int, visit func(int, *linalg.Matrix)) {
	tile := linalg.NewMatrix(to-from, len(s.data.Train))
	s.fill(ctx, from, tile)
	for at, similarity := range tile.Data {
		tile.Data[at] = s.scale * (1 - similarity)
	}
	visit(0, tile)
}

func (s kernelSource) Parts() int { return s.kernel.Terms() }

func (s kernelSource) Weighted(ctx context.Context, weights []float32) (neighbour.Source, error) {
	reweighted, total := s.kernel.Reweighted(weights)
	s.kernel, s.scale = reweighted, s.scale*total
	return s.ready(ctx)
}
