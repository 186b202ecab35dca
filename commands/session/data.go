package session

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/loader"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

// SpecsOf returns the settings of an object.
func (s *Session) SpecsOf(o Object) (setting.Specs, error) {
	if o.Stage == pipeline.Dataset {
		return map[string]setting.Specs{"load": loader.Settings, "split": loader.SplitSettings,
			"add": loader.AddSettings}[o.Step.Method], nil
	}
	var data *dataset.Dataset
	for _, input := range s.Lineage(o.Input) {
		if input.Data != nil {
			data = input.Data
		}
	}
	return s.Methods.SpecsOf(o.Stage, o.Step, data)
}

// MakeData loads a dataset, which clears every choice, or splits or adds to the current one.
func (s *Session) MakeData(ctx context.Context, name string, step pipeline.Step) (Object, error) {
	o := Object{Name: name, Step: step}
	if step.Method != "load" {
		if o.Input = s.Chosen[pipeline.Dataset]; o.Input == 0 {
			return o, ErrNoDataset
		}
		// A split draws from all the images, so it owes nothing to the one before.
		if earlier := s.ByID(o.Input); step.Method == "split" && earlier.Step.Method == "split" {
			o.Input = earlier.Input
		}
		o.Inherited = len(s.Edits(o.Input))
	}
	var err error
	if o.Data, err = s.build(ctx, o); err != nil {
		return o, err
	}
	if s.dropFixedTagger(); step.Method == "load" {
		s.noteEditsLeft(ctx, step)
		s.clearChoices()
	}
	id := s.add(o)
	s.Chosen[pipeline.Dataset] = id
	return *s.ByID(id), s.rebuildFrom(ctx, id)
}

func (s *Session) build(ctx context.Context, o Object) (*dataset.Dataset, error) {
	specs, _ := s.SpecsOf(o)
	values, err := specs.Parse(o.Step.Settings)
	if err != nil {
		return nil, err
	}
	switch o.Step.Method {
	case "split":
		return loader.Split(s.asOf(o.Input, o.Inherited), values)
	case "add":
		return loader.Add(ctx, s.asOf(o.Input, o.Inherited), o.Step.Args[0], values)
	}
	return loader.Load(ctx, o.Step.Args[0], values)
}

// rebuild makes a dataset again, with its edits and all that comes from it.
func (s *Session) rebuild(ctx context.Context, id int) error {
	made, err := s.build(ctx, *s.ByID(id))
	if err != nil {
		return err
	}
	s.replay(id, made)
	return s.rebuildFrom(ctx, id)
}

// rebuildFrom remakes the splits and additions of a dataset that has changed.
func (s *Session) rebuildFrom(ctx context.Context, id int) error {
	for _, o := range s.Objects {
		if o.Stage == pipeline.Dataset && o.Input == id {
			if err := s.rebuild(ctx, o.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
