package session

import (
	"context"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/pipeline"
)

// imported lists the features that were imported for the current dataset's images, the latest last.
func (s *Session) imported() (all []pipeline.Imported) {
	d, err := s.Data()
	if err != nil {
		return nil
	}
	for _, o := range s.Objects {
		for _, f := range o.Step.Imported {
			if o.Stage == pipeline.Features && f.Images == pipeline.ImagesKey(d) {
				all = append(all, f)
			}
		}
	}
	return all
}

// FeatureNames lists what can be extracted: the methods, the dataset's own features, and imported ones.
func (s *Session) FeatureNames() []string {
	d, _ := s.Data()
	names := s.Methods.FeatureNames(d)
	for _, f := range s.imported() {
		names = append(names, f.Name)
	}
	return names
}

// Extraction returns the recipe of some features. Names may be joined, as tables join them: lbp+hsv.
func (s *Session) Extraction(names ...string) pipeline.Step {
	step, known, imported := pipeline.Step{Method: "extract"}, s.FeatureNames(), s.imported()
	for _, name := range names {
		if slices.Contains(known, name) {
			step.Args = append(step.Args, name)
		} else {
			step.Args = append(step.Args,
				strings.FieldsFunc(name, func(r rune) bool { return r == '+' || r == ',' })...)
		}
	}
	for _, name := range step.Args {
		if f := find(imported, func(f pipeline.Imported) bool { return f.Name == name }); f != nil {
			step.Imported = append(step.Imported, *f)
		}
	}
	return step
}

// describesRealPhotos reports whether a dataset's default features are extracted from photos' files.
func describesRealPhotos(d *dataset.Dataset) bool {
	return len(d.Features) == 0 && d.HasPhotos() && d.Images[0].Path != ""
}

// settleWeights fixes the weights of a features object whose settings have changed.
func (s *Session) settleWeights(ctx context.Context, o *Object) (err error) {
	if o.Step.Weights != nil {
		o.Step, err = s.Methods.Settle(ctx, o.Stage, o.Step, s.ByID(o.Input).Data)
	}
	return err
}
