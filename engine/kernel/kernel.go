package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// Settings are the values of a projection's kernel settings.
type Settings = setting.Values

// Specs declares the settings that shape a kernel. Each takes one value for all features, or one for each.
func Specs(bandwidth float64) setting.Specs {
	return setting.Specs{
		setting.Choice("kernel", []string{"auto"}, "each feature's kernel; auto is chi2, or gaussian for a feature with negative values").Registered("kernel").List(),
		setting.Float("bandwidth", bandwidth, 1e-3, 1e3, "each feature's bandwidth, in mean distances; the paper's is 2").List().Tuned("0.5 1 2"),
		setting.Float("weights", 1, 0, 1e6, "each feature's weight in the mean kernel; auto is 1, and 6 for fisher").Or("auto").WithDefault("auto").List(),
	}
}

// A Kernel is the weighted mean of a kernel on each feature. Making one computes nothing.
type Kernel struct {
	Key cache.Key
	// sampled takes mean distances from a sample of the training images, so that all their pairs are never needed.
	sampled  bool
	trainKey cache.Key
	terms    []term
	methods  method.Registry[Method]
	settings Settings
	features *feature.Set
	data     *dataset.Dataset
}

// A term is one feature's share of a kernel.
type term struct {
	key               cache.Key // of its distances
	view              int
	kind              string
	weight, bandwidth float32
}

// New plans a kernel on the training images. A sampled one never computes all their pairs.
func New(methods method.Registry[Method], features *feature.Set, data *dataset.Dataset, s Settings, sampled bool) (*Kernel, error) {
	views := features.Views
	kinds, bandwidths, weights := s.Texts("kernel"), s.Floats("bandwidth"), s.Floats("weights")
	for _, name := range []string{"kernel", "bandwidth", "weights"} {
		if n := len(s.Texts(name)); n != 1 && n != len(views) {
			return nil, fmt.Errorf("%s has %d values for %d features (%s); give one, or one for each", name, n, len(views), strings.Join(features.Names(), ", "))
		}
	}
	k := &Kernel{sampled: sampled, trainKey: cache.ListsKey(data.Train), methods: methods, settings: s, features: features, data: data}
	for i, view := range views {
		t := term{view: i, kind: kinds[i%len(kinds)], weight: float32(weights[i%len(weights)]), bandwidth: float32(bandwidths[i%len(bandwidths)])}
		if s.Texts("weights")[i%len(weights)] == "auto" {
			t.weight = float32(view.Weight)
		}
		candidates := []string{t.kind}
		if t.kind == "auto" {
			candidates = []string{"chi2", "gaussian"}
		}
		t.key = view.Key
		for _, name := range candidates {
			m, err := methods.Find(name)
			if err != nil {
				return nil, err
			}
			t.key = t.key.With(m.Name, m.Version, s.Only(m.Settings.Names()...))
		}
		k.terms = append(k.terms, t)
	}
	if k.balance() == 0 {
		return nil, errors.New("every kernel weight is 0")
	}
	return k, nil
}

// balance scales the weights to sum to 1, sets the key, and returns what they summed to.
func (k *Kernel) balance() (total float32) {
	for _, t := range k.terms {
		total += t.weight
	}
	k.Key = cache.NewKey("kernel", k.sampled, k.trainKey, cache.ListsKey(k.data.TrainingSplit()))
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

// method settles auto, which depends on the feature's values.
func (k *Kernel) method(ctx context.Context, t term) (Method, error) {
	signed, err := k.features.Signed(ctx, t.view)
	if err != nil {
		return Method{}, err
	}
	kind := t.kind
	if kind == "auto" {
		kind = map[bool]string{false: "chi2", true: "gaussian"}[signed]
	}
	m, err := k.methods.Find(kind)
	if err == nil && m.Histogram && signed {
		err = fmt.Errorf("the %s kernel is for histograms, and %s has negative values; use kernel=auto or gaussian", kind, k.features.Views[t.view].Name)
	}
	return m, err
}
