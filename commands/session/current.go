package session

import (
	"cmp"
	"context"
	"strings"

	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// A Chain is a pipeline with the objects that make it up. Stages that it does not use have ID 0.
type Chain struct {
	pipeline.Pipeline
	Objects [pipeline.Stages]Object
}

// Current returns the current objects up to a stage. Chosen ones follow their
// inputs, and the others are defaulted afresh, with a note. It computes nothing.
func (s *Session) Current(ctx context.Context, last pipeline.Stage) (Chain, error) {
	data, err := s.Data()
	if err != nil {
		return Chain{}, err
	}
	chain := Chain{Pipeline: pipeline.Pipeline{Methods: s.Methods, Data: data}}
	stages, err := s.stagesFor(last)
	if err != nil {
		return chain, err
	}
	input := s.Chosen[pipeline.Dataset]
	chain.Objects[pipeline.Dataset] = *s.ByID(input)
	chain.Steps[pipeline.Dataset] = s.ByID(input).Step
	var defaulted []string
	suggestNetwork := false
	for _, stage := range stages {
		step, err := s.StepOf(stage)
		if err != nil {
			return chain, err
		}
		id := s.Chosen[stage]
		if id == 0 {
			id = s.add(Object{Stage: stage, Step: step, Input: input, Defaulted: true})
		}
		o := s.ByID(id)
		if s.Chosen[stage] == 0 && s.announced[stage] != id {
			defaulted = append(defaulted, describeDefault(*o))
			if stage == pipeline.Features {
				suggestNetwork = s.announced[stage] == 0 && describesRealPhotos(data)
			}
		}
		o.Input, o.Step, s.announced[stage] = input, step, id
		step.Edits = s.respelt(*o)
		chain.Objects[stage], chain.Steps[stage], input = *o, step, id
	}
	if defaulted != nil {
		work.Note(ctx, "by default: %s", strings.Join(defaulted, ", "))
	}
	if suggestNetwork {
		work.Note(ctx, "extract dino usually tags photos far better; it downloads 88 MB once")
	}
	chain.Pipeline = chain.WithImportedCopies().WithVocabulary()
	return chain, nil
}

func describeDefault(o Object) string {
	if o.Stage == pipeline.Features {
		return o.Name + " (" + o.Step.Label() + ")"
	}
	return o.Name
}

// stagesFor lists the stages after the dataset that one is built from, itself included.
func (s *Session) stagesFor(last pipeline.Stage) ([]pipeline.Stage, error) {
	all := []pipeline.Stage{pipeline.Features, pipeline.Projection, pipeline.Graph, pipeline.Tagger}
	if last != pipeline.Tagger {
		return all[:last], nil
	}
	step, err := s.StepOf(pipeline.Tagger)
	if err != nil {
		return nil, err
	}
	method, err := s.Methods.TaggerOf(step)
	switch {
	case method.Needs.Any(tagger.NeedsGraph):
		return all, err
	case method.Needs.Projection():
		return []pipeline.Stage{pipeline.Features, pipeline.Projection, pipeline.Tagger}, err
	case method.Needs.Any(tagger.NeedsFeatures) && method.Features == nil:
		return []pipeline.Stage{pipeline.Features, pipeline.Tagger}, err
	}
	return []pipeline.Stage{pipeline.Tagger}, err
}

// usualProjection is the one used where something needs a projection and the user has asked for none.
const usualProjection = "kcca"

// leftToAuto reports whether the user has turned to no projection and no tagger.
func (s *Session) leftToAuto() bool {
	return s.DefaultProjection == "" && s.Chosen[pipeline.Projection] == 0 && s.Chosen[pipeline.Tagger] == 0
}

// StepOf returns a stage's chosen recipe, or else its default.
func (s *Session) StepOf(stage pipeline.Stage) (pipeline.Step, error) {
	data, err := s.Data()
	if err != nil {
		return pipeline.Step{}, err
	}
	if o := s.ByID(s.Chosen[stage]); o != nil {
		return s.Methods.Complete(stage, o.Step, data)
	}
	projection := cmp.Or(s.DefaultProjection, usualProjection)
	if o := s.ByID(s.Chosen[pipeline.Projection]); o != nil {
		projection = o.Step.Method
	}
	step := pipeline.Step{Method: "graph"}
	switch stage {
	case pipeline.Features:
		return s.Methods.DefaultFeatures(data, projection)
	case pipeline.Projection:
		step.Method = projection
	case pipeline.Tagger:
		method, err := s.Methods.Projections.Find(projection)
		if err != nil {
			return step, err
		}
		if step.Method = method.Tagger; s.leftToAuto() {
			step.Method = tagger.Auto
		}
	}
	return s.Methods.Complete(stage, step, data)
}

// Choose makes an object of a stage after the dataset, and makes it current. name may be empty.
func (s *Session) Choose(ctx context.Context, name string, stage pipeline.Stage, step pipeline.Step) (Chain, error) {
	data, err := s.Data()
	if err != nil {
		return Chain{}, err
	}
	if step, err = s.Methods.Settle(ctx, stage, step, data); err != nil {
		return Chain{}, err
	}
	s.dropFixedTagger()
	// The recipe decides the defaults before it, so it stands in while they are found.
	const standIn = -1
	s.Objects, s.Chosen[stage] = append([]Object{{ID: standIn, Stage: stage, Step: step}}, s.Objects...), standIn
	s.favourWalk(stage, step)
	chain, err := s.Current(ctx, stage)
	s.Objects, s.Chosen[stage] = s.Objects[1:], 0
	if err != nil {
		return chain, err
	}
	s.Chosen[stage] = s.add(Object{Name: name, Stage: stage, Step: step, Input: chain.Objects[stage].Input})
	chain.Objects[stage] = *s.ByID(s.Chosen[stage])
	if stage == pipeline.Graph {
		err = s.ChooseWalk(ctx)
	}
	return chain, err
}

// favourWalk makes CCA the default projection once the user turns to the graph.
func (s *Session) favourWalk(stage pipeline.Stage, step pipeline.Step) {
	if stage == pipeline.Graph || stage == pipeline.Tagger && s.needsGraph(step) {
		s.DefaultProjection = "cca"
	}
}

func (s *Session) needsGraph(step pipeline.Step) bool {
	method, err := s.Methods.TaggerOf(step)
	return err == nil && method.Needs.Any(tagger.NeedsGraph)
}

// ChooseWalk makes the walk the chosen tagger, unless one that uses the graph already is.
func (s *Session) ChooseWalk(ctx context.Context) error {
	if o := s.ByID(s.Chosen[pipeline.Tagger]); o != nil && s.needsGraph(o.Step) {
		return nil
	}
	_, err := s.Choose(ctx, "", pipeline.Tagger, pipeline.Step{Method: "rwr"})
	return err
}

// dropFixedTagger lets go of a tagger that follows no input, such as a rival's scores, when the
// user turns to something else.
func (s *Session) dropFixedTagger() {
	if o := s.ByID(s.Chosen[pipeline.Tagger]); o != nil {
		if method, err := s.Methods.TaggerOf(o.Step); err == nil && method.Needs == 0 {
			s.Chosen[pipeline.Tagger] = 0
		}
	}
}

// Use makes an object current, with the objects that it is built on.
func (s *Session) Use(name string) error {
	o := s.Object(name)
	if o == nil {
		return s.Unknown(name)
	}
	if s.Chosen[o.Stage] == o.ID {
		return nil
	}
	s.dropFixedTagger()
	before, _ := s.Data()
	lineage := s.Lineage(o.ID)
	for _, input := range lineage {
		if input.Stage == pipeline.Dataset {
			s.Chosen[pipeline.Dataset] = input.ID
		}
	}
	if after, _ := s.Data(); before == nil || pipeline.ImagesKey(before.AsOf(0)) != pipeline.ImagesKey(after.AsOf(0)) {
		s.clearChoices()
	}
	for _, input := range lineage {
		s.Chosen[input.Stage] = input.ID
	}
	// Features that were only the default stay so, and will change with the projection.
	if features := s.ByID(s.Chosen[pipeline.Features]); o.Stage > pipeline.Features && features != nil &&
		features.Defaulted {
		s.Chosen[pipeline.Features] = 0
		if step, err := s.StepOf(pipeline.Features); err != nil || !step.Equal(features.Step) {
			s.Chosen[pipeline.Features] = features.ID
		}
	}
	if o.Stage == pipeline.Graph {
		return s.ChooseWalk(context.Background())
	}
	return nil
}

func (s *Session) clearChoices() {
	clear(s.Chosen[pipeline.Features:])
	s.DefaultProjection = ""
}

// Through returns the pipeline that ends in a named object, continued to a stage by the
// current choices and defaults. An empty name or a stage's name means the current pipeline.
func (s *Session) Through(ctx context.Context, name string, last pipeline.Stage) (Chain, error) {
	if _, isStage := pipeline.ParseStage(name); isStage || name == "" {
		return s.Current(ctx, last)
	}
	trial := s.Clone()
	if err := trial.Use(name); err != nil {
		return Chain{}, err
	}
	if o := trial.Object(name); o.Stage < pipeline.Tagger {
		trial.dropFixedTagger()
	}
	return trial.Current(work.Observe(ctx, work.Observer{}), last)
}

// TurnToProjection lets go of a chosen tagger that reads the features themselves, since it would ignore a new fit.
func (s *Session) TurnToProjection(ctx context.Context) {
	o := s.ByID(s.Chosen[pipeline.Tagger])
	if o == nil {
		return
	}
	if method, err := s.Methods.TaggerOf(o.Step); err == nil && method.Needs == tagger.NeedsFeatures &&
		method.Features == nil {
		s.Chosen[pipeline.Tagger] = 0
		work.Note(ctx,
			"%s uses no projection, so the projection's own tagger takes its place; use %[1]s brings it back",
			o.Name)
	}
}
