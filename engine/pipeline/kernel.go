package pipeline

import (
	"errors"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/method/setting"
	"egsh/engine/tagger"
)

// ErrNoFeatures is the error for comparing images through a tagger that reads no features.
var ErrNoFeatures = errors.New("this tagger reads no features to compare images by; try tagger auto")

// KernelOn returns the usual kernel of the tagger's features, with some rows for its training images.
// No tag has a part in it.
func (p Pipeline) KernelOn(rows []int, bandwidth float64) (*kernel.Kernel, error) {
	step, reads := p.FeaturesRead()
	if !reads {
		return nil, ErrNoFeatures
	}
	features, err := p.Methods.Plan(step, p.Data)
	if err != nil {
		return nil, err
	}
	roles := slices.Repeat([]dataset.Role{dataset.Untagged}, len(p.Data.Images))
	for _, row := range rows {
		roles[row] = dataset.Training
	}
	settings := p.Methods.Specs(tagger.Ridge.Info).Defaults().With("bandwidth", setting.FormatFloat(bandwidth))
	return kernel.New(p.Methods.Kernels, features, p.Data.WithRoles(roles), settings, false)
}
