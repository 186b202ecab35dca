package pipeline

import (
	"context"
	"errors"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/projection"
	"egsh/engine/tagger"
	"egsh/engine/work/cache"
)

// A Model is a fitted pipeline.
type Model struct {
	*tagger.Fitted
	Key cache.Key
}

// ErrNoTags is the error for fitting a tagger that learns, where there is nothing to learn from.
var ErrNoTags = errors.New("no training image has a tag yet; tag some, load them with tags=FILE, " +
	"or try tagger zeroshot")

// Model fits every stage that the tagger needs.
func (p Pipeline) Model(ctx context.Context) (*Model, error) {
	if len(p.Data.Images) < LargeTable {
		return p.fit(ctx)
	}
	type recipe struct {
		data  *dataset.Dataset
		steps cache.Key
	}
	return cache.Latest(ctx, recipe{p.Data, p.key()}, func() (*Model, error) { return p.fit(ctx) })
}

// LargeTable is the number of images from which merely hashing them to find a fit takes a noticeable time.
const LargeTable = 50000

// key hashes the recipes after the dataset, and the versions of the methods that scripts can change.
func (p Pipeline) key() cache.Key {
	m := p.Methods
	var parts []any
	for _, info := range slices.Concat(m.Features.Infos(), m.Kernels.Infos(), m.LinkWeights.Infos(),
		m.Taggers.Infos()) {
		parts = append(parts, info.Name, info.Version)
	}
	for _, step := range p.Steps[Features:] {
		step.Imported = slices.Clone(step.Imported)
		for i := range step.Imported {
			step.Imported[i].Values = nil // Its key stands for it.
		}
		parts = append(parts, step)
	}
	return cache.NewKey(parts...)
}

func (p Pipeline) fit(ctx context.Context) (*Model, error) {
	method, err := p.Methods.TaggerOf(p.Steps[Tagger])
	if err != nil {
		return nil, err
	}
	s, err := p.settings(Tagger)
	if err != nil {
		return nil, err
	}
	in, err := p.WithVocabulary().input(ctx, method)
	if err != nil {
		return nil, err
	}
	fitted, err := tagger.Fit(ctx, method, in, s)
	if err != nil {
		return nil, err
	}
	return &Model{fitted, in.DataKey.With(method.Name, method.Version, s, in.Test.Key)}, nil
}

// WithVocabulary returns the pipeline on a dataset whose words are those that its tagger scores.
func (p Pipeline) WithVocabulary() Pipeline {
	method, err := p.Methods.TaggerOf(p.Steps[Tagger])
	if err != nil || method.Vocabulary == nil {
		return p
	}
	if s, err := p.settings(Tagger); err == nil && method.Vocabulary(s) != nil {
		p.Data = p.Data.WithWords(method.Vocabulary(s))
	}
	return p
}

// FeaturesRead returns the recipe of the features that the tagger is built on, and false if there are none.
func (p Pipeline) FeaturesRead() (Step, bool) {
	method, err := p.Methods.TaggerOf(p.Steps[Tagger])
	if err == nil && method.Features != nil {
		return Step{Method: "extract", Args: method.Features}, true
	}
	return p.Steps[Features], err != nil || method.Needs != 0
}

// input computes what a tagger needs.
func (p Pipeline) input(ctx context.Context, method tagger.Method) (in tagger.Input, err error) {
	d := p.Data
	in = tagger.Input{
		Data: d.WithoutTestTags(), Tags: d.TrainTags(), Words: len(d.Words), Test: dataset.Rows(d.Test),
		Kernels: p.Methods.Kernels, Refit: p.refit,
	}
	tagged := slices.ContainsFunc(in.Tags, func(tags []int32) bool { return len(tags) > 0 })
	if !tagged && !method.Can.Has(tagger.NameUnseenWords) {
		return in, ErrNoTags
	}
	var beneath cache.Key
	if step, reads := p.FeaturesRead(); reads {
		if in.Features, err = p.Methods.Plan(step, d); err != nil {
			return in, err
		}
		beneath = in.Features.Key
	}
	if method.Needs.Projection() {
		if in.Space, err = p.Space(ctx); err != nil {
			return in, err
		}
		beneath = in.Space.Key()
	}
	if method.Needs.Any(tagger.NeedsCoordinates) {
		if in.Coordinates, err = projection.Coordinates(in.Space); err != nil {
			return in, err
		}
	}
	if method.Needs.Any(tagger.NeedsGraph) {
		if in.Graph, err = p.graphOn(ctx, in.Space); err != nil {
			return in, err
		}
		beneath = in.Graph.Key
	}
	in.DataKey = d.TrainingKey().With(beneath)
	return in, nil
}

func (p Pipeline) refit(ctx context.Context, without []int) (tagger.Model, error) {
	p = p.On(p.Data.HoldOut(without))
	if s, err := p.settings(Tagger); err == nil && s["norm"] != "" { // A norm would itself ask for left-out scores.
		p.Steps[Tagger].Settings = s.With("norm", "none")
	}
	model, err := p.Model(ctx)
	if err != nil {
		return nil, err
	}
	return model.Model(), nil
}
