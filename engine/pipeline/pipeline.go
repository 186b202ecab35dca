// Package pipeline runs recipes: dataset → features → projection → graph → tagger.
//
// It is the engine's front door for compiled Go. A Pipeline is a plain value
// that holds no results. With a cache.Store in the context, asking again, or
// after a change, computes only what is new.
package pipeline

import (
	"context"
	"errors"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/method/setting"
	"egsh/engine/projection"
)

// A Pipeline is a dataset and the recipe of each later stage. Settings left out take their defaults.
type Pipeline struct {
	Methods Methods
	Data    *dataset.Dataset
	Steps   [Stages]Step // the dataset's step only describes Data
}

// New returns the default pipeline for a projection: "kcca", "cca" or "none".
func New(d *dataset.Dataset, projection string) (Pipeline, error) {
	p := Pipeline{Methods: Builtins(), Data: d}
	method, err := p.Methods.Projections.Find(projection)
	if err != nil {
		return p, err
	}
	p.Steps[Projection].Method, p.Steps[Graph].Method, p.Steps[Tagger].Method = projection, "graph", method.Tagger
	p.Steps[Features], err = p.Methods.DefaultFeatures(d, projection)
	return p, err
}

// With returns the pipeline with another method, or the same one with other settings, at one stage.
func (p Pipeline) With(stage Stage, method string, settings setting.Values) Pipeline {
	p.Steps[stage] = Step{Method: method, Settings: settings}
	return p
}

// On returns the pipeline on other data, such as a validation fold.
func (p Pipeline) On(d *dataset.Dataset) Pipeline {
	p.Data = d
	return p
}

func (p Pipeline) settings(stage Stage) (setting.Values, error) {
	step, err := p.Methods.Complete(stage, p.Steps[stage], p.Data)
	return step.Settings, err
}

// Features plans the features, and computes nothing.
func (p Pipeline) Features() (*feature.Set, error) { return p.Methods.Plan(p.Steps[Features], p.Data) }

// Space fits the projection.
func (p Pipeline) Space(ctx context.Context) (projection.Space, error) {
	method, err := p.Methods.Projections.Find(p.Steps[Projection].Method)
	if err != nil {
		return nil, err
	}
	s, err := p.settings(Projection)
	if err != nil {
		return nil, err
	}
	features, err := p.Features()
	if err != nil {
		return nil, err
	}
	in := projection.Input{Data: p.Data, Grown: p.Data, Features: features, Kernels: p.Methods.Kernels}
	if _, fixed := s[projection.Additions]; fixed && s.Int(projection.Additions) < len(p.Data.Additions) {
		in.Data = p.Data.AsOf(s.Int(projection.Additions))
		earlier, err := p.On(in.Data).Features()
		if err != nil {
			return nil, err
		}
		in.Features = features.KeyedAs(earlier)
	}
	if len(in.Data.Train) < 2 {
		return nil, errors.New("a fit needs at least two training images")
	}
	return method.Fit(ctx, in, s)
}

// Coordinates fits the projection, which must be one that gives coordinates.
func (p Pipeline) Coordinates(ctx context.Context) (*projection.Canonical, error) {
	space, err := p.Space(ctx)
	if err != nil {
		return nil, err
	}
	return projection.Coordinates(space)
}

// Graph builds the graph.
func (p Pipeline) Graph(ctx context.Context) (*graph.EGCap, error) {
	space, err := p.Space(ctx)
	if err != nil {
		return nil, err
	}
	return p.graphOn(ctx, space)
}

func (p Pipeline) graphOn(ctx context.Context, space projection.Space) (*graph.EGCap, error) {
	s, err := p.settings(Graph)
	if err != nil {
		return nil, err
	}
	return graph.Build(ctx, space, p.Data, p.Methods.LinkWeights, s, p.Steps[Graph].Edits)
}
