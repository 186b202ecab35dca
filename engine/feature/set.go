package feature

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// A View is one matrix of a Set.
type View struct {
	Name string
	Key  cache.Key // of the values for the dataset's images
	// Weight is its share of a mean kernel, unless the user gives weights.
	Weight float64
	// Parts, if above 1, counts the equal runs of columns that are scaled apart.
	Parts int `json:",omitempty"`
	// Given is true of a feature from a file, and Standardise is then that of its dataset.Feature.
	Given       bool   `json:"-"`
	Standardise string `json:",omitempty"`
}

// A Set is the recipe of a dataset's features.
type Set struct {
	Key   cache.Key
	Views []View // those of the methods, in order, and then the given features

	images   []dataset.Image
	size     int
	sources  []source // of the first views
	given    []dataset.Feature
	training training
}

// A source is a recipe bound to a dataset.
type source struct {
	recipe
	key     cache.Key
	version string // of its method
}

// Plan names the views of the methods and of the given features, and computes
// nothing. The settings are those of Specs(methods). A repeat counts once.
func Plan(methods []Method, given []dataset.Feature, s setting.Values, d *dataset.Dataset) (*Set, error) {
	if len(methods)+len(given) == 0 {
		return nil, errors.New("no features are named; try extract lbp")
	}
	set := &Set{images: d.Images}
	if len(methods) > 0 {
		if err := set.addMethods(methods, s, d); err != nil {
			return nil, err
		}
	}
	for _, f := range given {
		if f.Values.Rows != len(d.Images) {
			return nil, fmt.Errorf("feature %s has %d rows, and %s has %d images", f.Name, f.Values.Rows, d.Name, len(d.Images))
		}
		added, err := set.addView(View{Name: f.Name, Key: f.Key, Weight: 1, Given: true, Standardise: f.Standardise})
		if err != nil {
			return nil, err
		}
		if added {
			set.given = append(set.given, f)
		}
	}
	set.Key = cache.NewKey("features", set.Views)
	return set, nil
}

func (s *Set) addMethods(methods []Method, values setting.Values, d *dataset.Dataset) error {
	if !d.HasPhotos() {
		return fmt.Errorf("%s has no photos to extract %s from; use the features that came with it, or import some", d.Name, methods[0].Name)
	}
	s.size = values.Int(sizeSpec.Name)
	photos := dataset.PhotosKey(d.Images)
	for _, m := range methods {
		recipes, err := m.plan(values)
		if err != nil {
			return err
		}
		for _, r := range recipes {
			src := source{recipe: r, version: m.Version}
			if len(r.books) > 0 && s.training.key == "" {
				if len(d.Train)+len(d.Untagged) == 0 {
					return fmt.Errorf("%s learns a codebook from training photos, and %s has none", r.name, d.Name)
				}
				s.training = newTraining(d, s.size, values.Int(seedSpec.Name))
			}
			var learned []cache.Key
			for _, book := range r.books {
				learned = append(learned, s.training.keyOf(book))
			}
			src.key = cache.NewKey("feature", m.Name, m.Version, r.name, r.reads, s.size, learned, photos)
			added, err := s.addView(View{Name: r.name, Key: src.key, Weight: max(r.weight, 1)})
			if err != nil {
				return err
			}
			if added {
				s.sources = append(s.sources, src)
			}
		}
	}
	return nil
}

func (s *Set) addView(v View) (added bool, err error) {
	if slices.Contains(s.Views, v) {
		return false, nil
	}
	if slices.ContainsFunc(s.Views, func(other View) bool { return other.Name == v.Name }) {
		return false, fmt.Errorf("two different features are named %s; rename one", v.Name)
	}
	s.Views = append(s.Views, v)
	return true, nil
}

// KeyedAs returns the set under the keys of the one that was planned before some photos
// were added, so that a fit made then is found again. Its values still cover every row.
func (s *Set) KeyedAs(earlier *Set) *Set {
	keyed := *s
	keyed.Key, keyed.Views = earlier.Key, earlier.Views
	return &keyed
}

// All returns a matrix for each view, with a row for each of the dataset's images.
func (s *Set) All(ctx context.Context) ([]*linalg.Matrix, error) {
	matrices, err := s.stored(ctx, s.sources, wholeShare)
	if err != nil {
		return nil, err
	}
	for _, f := range s.given {
		matrices = append(matrices, f.Values)
	}
	return matrices, nil
}

// Describe is All for other photos, and keeps nothing. Once the codebooks are
// there it does not read the dataset's own photos.
func (s *Set) Describe(ctx context.Context, images []dataset.Image) ([]*linalg.Matrix, error) {
	if len(s.given) > 0 {
		return nil, fmt.Errorf("feature %s was not extracted here, so it cannot be computed for a new photo; extract features from the photos instead", s.given[0].Name)
	}
	sources := slices.Clone(s.sources)
	for i, src := range sources {
		if src.width > 0 {
			continue
		}
		if shape, ok := cache.Find(ctx, src.shapeKey()); ok {
			sources[i].width = shape[valuesField].Cols
		}
	}
	return s.extract(ctx, sources, images)
}

// Prepare makes sure that the codebooks are in the cache.
func (s *Set) Prepare(ctx context.Context) error {
	_, err := s.training.models(ctx, s.sources)
	return err
}

// shapeKey names a matrix of no rows that records the width of a view that does not declare it.
func (src source) shapeKey() cache.Key { return cache.NewKey("shape", src.key) }
