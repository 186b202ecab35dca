// Package projection learns the space in which neighbours are sought.
//
// CCA, exact KCCA and low-rank KCCA are one computation on three designs: a
// ridge regression from the image side onto the whitened tags G, followed by
// the eigenvectors V of GᵀĜ, whose eigenvalues are the squared correlations.
// The regression's leverages give every left-out projection without a refit.
package projection

import (
	"context"
	"errors"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/kernel"
	"egsh/engine/kernel/scaling"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/simd"
	"egsh/engine/work/cache"
)

// A Method fits a space.
type Method struct {
	method.Info
	// Features and Tagger are what goes with the method unless the user chooses otherwise.
	Features FeatureChoice
	Tagger   string
	Fit      func(ctx context.Context, in Input, s setting.Values) (Space, error)
}

// A FeatureChoice is the arguments of an extract command.
type FeatureChoice struct {
	Names    []string
	Settings map[string]string
}

// Additions is the setting of a projection that add does not refit: how many adds came before its fit.
const Additions = "additions"

// Builtins are the projections that every session starts with.
var Builtins = method.Registry[Method]{Kind: "projection"}

// Input is what a projection is fitted on. Only the training rows of Data are learned from.
type Input struct {
	Data *dataset.Dataset
	// Grown is Data with any photos that were added after the fit. They only become neighbours.
	Grown    *dataset.Dataset
	Features *feature.Set
	Kernels  method.Registry[kernel.Method]
}

func (in Input) source(view int) scaling.Source {
	return scaling.Source{Features: in.Features, View: view, Train: dataset.Rows(in.Data.Train)}
}

// tables reports, for each view, whether it is a table of measurements.
func (in Input) tables(ctx context.Context) (tables []bool, err error) {
	tables = make([]bool, len(in.Features.Views))
	for view := 0; view < len(tables) && err == nil; view++ {
		tables[view], err = in.source(view).IsTable(ctx)
	}
	return tables, err
}

// A Space places images among the references, which are the training images.
type Space interface {
	Key() cache.Key
	// Place positions images that the fit has not seen.
	Place(ctx context.Context, b dataset.Batch) (neighbour.Queries, error)
	// PlaceReferences positions some of the references themselves: where the fit
	// put them, or as if each had been left out of it.
	PlaceReferences(ctx context.Context, which []int, leftOut bool) (neighbour.Queries, error)
	// Words returns a unit-length row for each word, or a zero row for one that has no place.
	Words(ctx context.Context) (*linalg.Matrix, error)
	// Records lists the stored values that the space is made of, for save to keep.
	Records() []cache.Key
}

// ErrNoCoordinates is the error for asking the space of a kernel where an image lies.
var ErrNoCoordinates = errors.New("this projection gives distances but no coordinates; fit kcca or fit cca gives both")

// Coordinates returns a space as one in which images have coordinates.
func Coordinates(space Space) (*Canonical, error) {
	if canonical, ok := space.(*Canonical); ok {
		return canonical, nil
	}
	return nil, ErrNoCoordinates
}

// WordNeighbours returns the k words nearest to each word. A word with no place has none, and is nobody's.
func WordNeighbours(ctx context.Context, space Space, k int) (neighbour.Lists, error) {
	return cache.Memo(ctx, space.Key().With("word neighbours", k), func() (neighbour.Lists, error) {
		words, err := space.Words(ctx)
		if err != nil {
			return nil, err
		}
		var placed []int
		for word := range words.Rows {
			if !isZero(words.Row(word)) {
				placed = append(placed, word)
			}
		}
		points := neighbour.PointsOf(words.Pick(placed))
		source, err := neighbour.Among(ctx, "", points, points)
		if err != nil {
			return nil, err
		}
		found, err := neighbour.Queries{Source: source, Excluded: neighbour.Themselves(len(placed))}.Nearest(ctx, k)
		lists := make(neighbour.Lists, words.Rows)
		for i, list := range found {
			for _, n := range list {
				lists[placed[i]] = append(lists[placed[i]],
					neighbour.Neighbour{Index: int32(placed[n.Index]), Distance: n.Distance})
			}
		}
		return lists, err
	})
}

func isZero(row []float32) bool {
	for _, x := range row {
		if x != 0 {
			return false
		}
	}
	return true
}

// meanCaptions places each word at the mean of the captions that hold it, at unit length.
func meanCaptions(d *dataset.Dataset, dims int, place func(tags []int32, point []float32)) *linalg.Matrix {
	words, point := linalg.NewMatrix(len(d.Words), dims), make([]float32, dims)
	for _, tags := range d.TrainTags() {
		clear(point)
		place(tags, point)
		for _, word := range tags {
			simd.Axpy(1, point, words.Row(int(word)))
		}
	}
	for word := range words.Rows {
		linalg.Normalise(words.Row(word))
	}
	return words
}

// referencesKey identifies what a space holds beyond its fit.
func referencesKey(d *dataset.Dataset) cache.Key {
	return cache.NewKey(dataset.PhotosKey(d.Images[d.Loaded():]), cache.ListsKey(d.TrainTags()...),
		cache.ListsKey(d.Copies...), len(d.Words))
}
