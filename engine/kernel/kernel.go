package kernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/kernel/scaling"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// Settings are the values of a method's kernel settings.
type Settings = setting.Values

// Specs declares the settings that shape a kernel. Each takes one value for all features, or one for each.
func Specs(bandwidth float64) setting.Specs {
	return setting.Specs{
		setting.Choice("kernel", []string{"auto"},
			"each feature's kernel; auto is chi2 for a histogram, and otherwise gaussian").Registered("kernel").List(),
		scaling.Spec().Formerly(scaling.Unit),
		setting.Float("bandwidth", bandwidth, 1e-3, 1e3,
			"each feature's bandwidth, in mean distances; the paper's is 2").List().Tuned("0.5 1 2"),
		setting.Float("weights", 1, 0, 1e6,
			"each feature's weight in the mean kernel; auto is 1, and 6 for fisher").Or("auto").
			WithDefault("auto").List(),
	}
}

// A Kernel is the weighted mean of a kernel on each feature. Making one computes nothing.
type Kernel struct {
	Key cache.Key
	// sampled takes mean distances from a sample of the training images, so that all their pairs are never needed.
	sampled  bool
	train    dataset.Batch
	terms    []term
	methods  method.Registry[Method]
	settings Settings
	features *feature.Set
	data     *dataset.Dataset
}

// A term is one feature's share of a kernel, as the settings give it.
type term struct {
	key               cache.Key
	view              int
	kind, scaling     string
	weight, bandwidth float32
}

// CheckLists refuses a setting that has neither one value nor one for each feature.
func CheckLists(features *feature.Set, s Settings, names ...string) error {
	for _, name := range names {
		if n := len(s.Texts(name)); n != 1 && n != len(features.Views) {
			return fmt.Errorf("%s has %d values for %d features (%s); give one, or one for each",
				name, n, len(features.Views), strings.Join(features.Names(), ", "))
		}
	}
	return nil
}

// New plans a kernel on the training images. A sampled one never computes all their pairs.
func New(methods method.Registry[Method], features *feature.Set, d *dataset.Dataset, s Settings, sampled bool,
) (*Kernel, error) {
	if err := CheckLists(features, s, "kernel", "scaling", "bandwidth", "weights"); err != nil {
		return nil, err
	}
	kinds, scalings := s.Texts("kernel"), s.Texts("scaling")
	bandwidths, weights := s.Floats("bandwidth"), s.Floats("weights")
	k := &Kernel{sampled: sampled, train: dataset.Rows(d.Train), methods: methods, settings: s, features: features,
		data: d}
	for i, view := range features.Views {
		t := term{
			view: i, kind: kinds[i%len(kinds)], scaling: scalings[i%len(scalings)],
			weight: float32(weights[i%len(weights)]), bandwidth: float32(bandwidths[i%len(bandwidths)]),
		}
		if s.Texts("weights")[i%len(weights)] == "auto" {
			t.weight = float32(view.Weight)
		}
		candidates := []string{t.kind}
		if t.kind == "auto" {
			candidates = []string{"chi2", "gaussian"}
		}
		t.key = view.Key.With(t.scaling, view.Standardise, view.Parts)
		for _, name := range candidates {
			m, err := methods.Find(name)
			if err != nil {
				return nil, err
			}
			t.key = k.keyOf(m, t.key)
		}
		k.terms = append(k.terms, t)
	}
	if k.balance() == 0 {
		return nil, errors.New("every kernel weight is 0")
	}
	return k, nil
}

// keyOf identifies a method's distances between some values.
func (k *Kernel) keyOf(m Method, values cache.Key) cache.Key {
	return values.With(m.Name, m.Version, k.settings.Only(m.Settings.Names()...))
}

// balance scales the weights to sum to 1, sets the key, and returns what they summed to.
func (k *Kernel) balance() (total float32) {
	for _, t := range k.terms {
		total += t.weight
	}
	k.Key = cache.NewKey("kernel", k.sampled, k.train.Key, cache.ListsKey(k.data.TrainingSplit()))
	for i := range k.terms {
		t := &k.terms[i]
		t.weight /= max(total, 1e-30)
		k.Key = k.Key.With(t.key, t.weight, t.bandwidth)
	}
	return total
}

// Terms counts the features.
func (k *Kernel) Terms() int { return len(k.terms) }

// Reweighted multiplies each feature's weight. It returns the new mean, and the
// factor that turns it into the plain weighted sum.
func (k *Kernel) Reweighted(factors []float32) (*Kernel, float32) {
	other := *k
	other.terms = slices.Clone(k.terms)
	for i, factor := range factors {
		other.terms[i].weight *= factor
	}
	total := other.balance()
	return &other, total
}

// active returns the terms that have weight.
func (k *Kernel) active() []term {
	return slices.DeleteFunc(slices.Clone(k.terms), func(t term) bool { return t.weight == 0 })
}
