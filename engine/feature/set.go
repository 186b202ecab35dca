package feature

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// A View is one matrix of a Set.
type View struct {
	Name string
	Key  cache.Key // of the values for the dataset's images
	// Weight is in a mean kernel, unless the user gives others.
	Weight float64
	// Parts, if above 1, counts the equal runs of columns that are scaled apart.
	Parts int `json:",omitempty"`
	// Given is true of a feature from a file, and Standardise is then that of its dataset.Feature.
	Given       bool   `json:"-"`
	Standardise string `json:",omitempty"`
	// Network made the view, if it is an embedding. Otherwise it is zero.
	Network Checkpoint `json:"-"`
}

// A Set is the plan of a dataset's features.
type Set struct {
	Key   cache.Key
	Views []View // those of the methods, in order, and then the given features

	images   []dataset.Image
	size     int
	views    []plannedView // the first of Views
	given    []dataset.Feature
	training training
	latest   *atomic.Pointer[described]
}

// A plannedView is an extractor bound to a dataset.
type plannedView struct {
	extractor
	recipe  cache.Key // all that a photo's row depends on, besides the photo
	key     cache.Key // of the rows of all the dataset's images
	version string    // of its method
}

// Plan names the views of the methods and of the given features, and computes
// nothing. The settings are those of Specs(methods). A repeat counts once.
func Plan(methods []Method, given []dataset.Feature, s setting.Values, d *dataset.Dataset) (*Set, error) {
	return Weights(nil).Plan(methods, given, s, d)
}

// Plan is the function Plan for settings and weights that Resolve returned. Only models that are not pinned need that.
func (w Weights) Plan(methods []Method, given []dataset.Feature, s setting.Values, d *dataset.Dataset) (*Set, error) {
	if len(methods)+len(given) == 0 {
		return nil, errors.New("no features are named; try extract lbp")
	}
	set := &Set{images: d.Images, latest: new(atomic.Pointer[described])}
	if len(methods) > 0 {
		if err := set.addMethods(methods, s, w, d); err != nil {
			return nil, err
		}
	}
	for _, f := range given {
		if f.Values.Rows != len(d.Images) {
			return nil, fmt.Errorf("feature %s has %d rows, and %s has %d images",
				f.Name, f.Values.Rows, d.Name, len(d.Images))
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

func (s *Set) addMethods(methods []Method, values setting.Values, weights Weights, d *dataset.Dataset) error {
	if !d.HasPhotos() {
		return fmt.Errorf("%s has no photos to extract %s from; use the features that came with it, or import some",
			d.Name, methods[0].Name)
	}
	s.size = values.Int(sizeSpec.Name)
	photos := dataset.PhotosKey(d.Images)
	for _, m := range methods {
		extractors, err := m.plan(values, weights, methods)
		if err != nil {
			return err
		}
		for _, e := range extractors {
			if len(e.books) > 0 && s.training.key == "" {
				if len(d.Train)+len(d.Untagged) == 0 {
					return fmt.Errorf("%s learns a codebook from training photos, and %s has none", e.name, d.Name)
				}
				s.training = newTraining(d, s.size, values.Int(seedSpec.Name))
			}
			if err := s.addExtractor(m, e, photos); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) addExtractor(m Method, e extractor, photos cache.Key) error {
	view, size := View{Name: e.name, Weight: max(e.weight, 1), Parts: e.parts}, s.size
	var learned []cache.Key
	for _, book := range e.books {
		learned = append(learned, s.training.keyOf(book))
	}
	if e.network != nil {
		view.Network, size, learned = e.network.Checkpoint, dataset.PreviewSize, []cache.Key{e.network.Key}
	}
	recipe := []any{"feature", m.Name, m.Version, e.name, e.reads, size, learned}
	view.Key = cache.NewKey(append(recipe, photos)...)
	added, err := s.addView(view)
	if added {
		s.views = append(s.views, plannedView{e, cache.NewKey(recipe...), view.Key, m.Version})
	}
	return err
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
