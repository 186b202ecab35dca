package projection

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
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
			k, err := kernel.New(in.Kernels, in.Features, in.Data, s, false)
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

func (v visual) Place(ctx context.Context, b dataset.Batch) (neighbour.Queries, error) {
	source, err := newKernelSource(ctx, v.kernel, 1, v.data, nil, b)
	return neighbour.Queries{Key: b.Key.With(v.key), Source: source}, err
}

// PlaceReferences has nothing to leave an image out of but its own neighbours.
func (v visual) PlaceReferences(ctx context.Context, which []int, _ bool) (neighbour.Queries, error) {
	d := v.data
	trained, _ := slices.BinarySearch(which, len(d.Train))
	var added []dataset.Image
	for _, i := range which[trained:] {
		added = append(added, d.Reference(i))
	}
	source, err := newKernelSource(ctx, v.kernel, 1, d, dataset.Pick(d.Train, which[:trained]), dataset.Photos(added))
	return neighbour.Queries{Key: cache.ListsKey(which).With(v.key, "references"), Source: source, Self: which}, err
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

// A kernelSource has some training images as its first queries, read from the
// kernel of all training pairs as they are needed, and then any other batch.
type kernelSource struct {
	kernel *kernel.Kernel
	scale  float32
	data   *dataset.Dataset
	train  []int
	other  dataset.Batch

	fill       func(ctx context.Context, places []int, out *linalg.Matrix)
	otherTrain *linalg.Matrix // other × training images
	toAdded    *linalg.Matrix // every query × added images
}

func newKernelSource(ctx context.Context, k *kernel.Kernel, scale float32, d *dataset.Dataset, train []int, other dataset.Batch) (neighbour.Source, error) {
	s := &kernelSource{kernel: k, scale: scale, data: d, train: train, other: other}
	var err error
	if len(train) > 0 {
		if s.fill, err = k.Among(ctx); err != nil {
			return nil, err
		}
	}
	if other.Len() > 0 {
		if s.otherTrain, err = cache.Memo(ctx, other.Key.With(k.Key), func() (*linalg.Matrix, error) { return k.Rows(ctx, other) }); err != nil {
			return nil, err
		}
	}
	s.toAdded = linalg.NewMatrix(0, len(d.Added))
	for _, b := range []dataset.Batch{dataset.Rows(train), other} {
		if b.Len() > 0 && len(d.Added) > 0 {
			block, err := k.Between(ctx, b, dataset.Photos(d.Added), true)
			if err != nil {
				return nil, err
			}
			s.toAdded = linalg.Stack(s.toAdded, block)
		}
	}
	return s, nil
}

func (s *kernelSource) Shape() (queries, references int) {
	return len(s.train) + s.other.Len(), s.data.References()
}

func (s *kernelSource) Scan(ctx context.Context, from, to int, visit func(int, *linalg.Matrix)) {
	n, tile := len(s.data.Train), linalg.NewMatrix(to-from, s.data.References())
	if end := min(to, len(s.train)); from < end {
		s.fill(ctx, dataset.Batch{Rows: s.train[from:end]}.Within(s.data.Pool), tile.Slice(0, end-from, 0, n))
	}
	for i := from; i < to; i++ {
		row := tile.Row(i - from)
		if i >= len(s.train) {
			copy(row, s.otherTrain.Row(i-len(s.train)))
		}
		if len(s.data.Added) > 0 {
			copy(row[n:], s.toAdded.Row(i))
		}
		for j, similarity := range row {
			row[j] = s.scale * (1 - similarity)
		}
	}
	visit(0, tile)
}

func (s *kernelSource) Parts() int { return s.kernel.Terms() }

func (s *kernelSource) Weighted(ctx context.Context, weights []float32) (neighbour.Source, error) {
	k, total := s.kernel.Reweighted(weights)
	return newKernelSource(ctx, k, s.scale*total, s.data, s.train, s.other)
}
