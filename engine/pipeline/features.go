package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// ImagesKey identifies a dataset's images and their order, whatever its split.
func ImagesKey(d *dataset.Dataset) string {
	var ids []byte
	for _, image := range d.Images {
		ids = append(append(ids, image.ID...), 0)
	}
	return string(cache.BytesKey(ids))
}

// FeatureNames lists what extract takes for a dataset, which may be nil.
func (m Methods) FeatureNames(d *dataset.Dataset) []string {
	names := slices.Concat(m.Features.Names(), slices.Sorted(maps.Keys(feature.Groups)))
	if d != nil {
		for _, own := range d.Features {
			names = append(names, own.Name)
		}
	}
	return names
}

// resolveFeatures sorts a step's names into features to extract and features that are given.
func (m Methods) resolveFeatures(
	s Step, d *dataset.Dataset,
) (methods []feature.Method, given []dataset.Feature, err error) {
	for _, name := range s.Args {
		if i := slices.IndexFunc(s.Imported, func(f Imported) bool { return f.Name == name }); i >= 0 {
			if s.Imported[i].Images != ImagesKey(d) {
				return nil, nil,
					fmt.Errorf("%s was imported for other images than those of this dataset; import it again", name)
			}
			given = append(given, s.Imported[i].Feature)
			continue
		}
		if i := slices.IndexFunc(d.Features, func(f dataset.Feature) bool { return f.Name == name }); i >= 0 {
			given = append(given, d.Features[i])
			continue
		}
		if name == "all" && !d.HasPhotos() {
			given = append(given, d.Features...)
			continue
		}
		group, ok := feature.Groups[name]
		if !ok {
			group = []string{name}
		}
		for _, member := range group {
			found, err := m.Features.Find(member)
			if err != nil {
				return nil, nil, setting.Unknown("feature", member, m.FeatureNames(d))
			}
			methods = append(methods, found)
		}
	}
	if len(methods)+len(given) == 0 {
		return nil, nil, errors.New("no features are named")
	}
	return methods, given, nil
}

// DefaultFeatures returns the dataset's own features if it brings any, and else those that suit a projection.
func (m Methods) DefaultFeatures(d *dataset.Dataset, projection string) (Step, error) {
	p, err := m.Projections.Find(projection)
	if err != nil {
		return Step{}, err
	}
	step := Step{Method: "extract", Args: p.Features.Names, Settings: p.Features.Settings}
	if len(d.Features) > 0 {
		step = Step{Method: "extract"}
		for _, own := range d.Features {
			step.Args = append(step.Args, own.Name)
		}
	}
	return m.Complete(Features, step, d)
}

// Settle is Complete for a step that is being chosen or changed. It also fixes
// the weights of any networks among features, for which it may download them.
func (m Methods) Settle(ctx context.Context, stage Stage, s Step, d *dataset.Dataset) (Step, error) {
	s, err := m.Complete(stage, s, d)
	if err != nil || stage != Features || !d.HasPhotos() {
		return s, err
	}
	methods, _, err := m.resolveFeatures(s, d)
	if err != nil {
		return s, err
	}
	s.Settings, s.Weights, err = s.Weights.Resolve(ctx, methods, s.Settings)
	return s, err
}

// Plan returns the features of a step.
func (m Methods) Plan(s Step, d *dataset.Dataset) (*feature.Set, error) {
	s, err := m.Complete(Features, s, d)
	if err != nil {
		return nil, err
	}
	methods, given, err := m.resolveFeatures(s, d)
	if err != nil {
		return nil, err
	}
	return s.Weights.Plan(methods, given, s.Settings, d)
}
