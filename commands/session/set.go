package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"egsh/engine/graph"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// An ObjectSetting is one setting of one object.
type ObjectSetting struct {
	Object Object
	Spec   setting.Spec
	// papers says that the object is current only if the papers' KCCA takes the place of the auto tagger.
	papers bool
}

// Key names the setting in a way that is never ambiguous.
func (p ObjectSetting) Key() string { return p.Object.Name + "." + p.Spec.Name }

// Settings lists the settings of the current objects, earlier stages first.
func (s *Session) Settings(ctx context.Context) ([]ObjectSetting, error) {
	chain, err := s.Current(ctx, pipeline.Tagger)
	if err != nil {
		return nil, err
	}
	var places []ObjectSetting
	for _, o := range s.Lineage(chain.Objects[pipeline.Tagger].ID) {
		specs, err := s.SpecsOf(o)
		if err != nil {
			return nil, err
		}
		for _, spec := range specs {
			places = append(places, ObjectSetting{Object: o, Spec: spec})
		}
	}
	return places, nil
}

// Locate finds a setting: "gamma" where one current object has it, "graph.k" by kind, or "lin.dims" by name.
// While all is left to the auto tagger, which has no settings, it finds those of the papers' KCCA.
func (s *Session) Locate(ctx context.Context, key string) (ObjectSetting, error) {
	if !s.leftToAuto() {
		return s.locate(ctx, key)
	}
	if place, err := s.Clone().locate(work.Observe(ctx, work.Observer{}), key); err == nil &&
		place.Object.Stage < pipeline.Projection {
		return s.locate(ctx, key)
	}
	s.DefaultProjection = usualProjection
	defer func() { s.DefaultProjection = "" }()
	place, err := s.locate(work.Observe(ctx, work.Observer{}), key)
	place.papers = true
	return place, err
}

// TunableSettings is Settings, with the papers' KCCA in place of an auto tagger that nobody chose.
func (s *Session) TunableSettings(ctx context.Context) ([]ObjectSetting, error) {
	if !s.leftToAuto() {
		return s.Settings(ctx)
	}
	papers := s.Clone()
	papers.DefaultProjection = usualProjection
	return papers.Settings(work.Observe(ctx, work.Observer{}))
}

func (s *Session) locate(ctx context.Context, key string) (ObjectSetting, error) {
	if owner, name, qualified := strings.Cut(key, "."); qualified {
		return s.locateIn(ctx, owner, name)
	}
	places, err := s.Settings(ctx)
	if err != nil {
		return ObjectSetting{}, err
	}
	var names, choices []string
	var found ObjectSetting
	for _, p := range places {
		if names = append(names, p.Spec.Name); p.Spec.Name == key {
			found, choices = p, append(choices, p.Key())
		}
	}
	switch len(choices) {
	case 0:
		return ObjectSetting{}, fmt.Errorf("no current object has a setting named %q%s", key, s.hint(key, names))
	case 1:
		return found, nil
	}
	return ObjectSetting{}, fmt.Errorf("%s is ambiguous; say %s", key, strings.Join(choices, " or "))
}

// hint suggests the commands that would bring a setting into play, or else the nearest name.
func (s *Session) hint(key string, names []string) string {
	if verb, ok := map[string]string{"features": "extract", "projection": "fit", "tagger": "tagger"}[key]; ok {
		return "; the command " + verb + " chooses that"
	}
	if _, ok := pipeline.ProtocolSpecs("").Find(key); ok {
		return "; give it to eval, sweep or tune"
	}
	var commands []string
	offer := func(verb string, methods ...method.Info) {
		for _, m := range methods {
			if _, ok := s.Methods.Specs(m).Find(key); ok {
				commands = append(commands, strings.TrimSpace(verb+" "+m.Name))
			}
		}
	}
	offer("fit", s.Methods.Projections.Infos()...)
	offer("", graph.Info)
	offer("tagger", s.Methods.Taggers.Infos()...)
	offer("extract", s.Methods.Features.Infos()...)
	if commands == nil {
		return setting.Suggest(key, names)
	}
	return "; it comes with " + strings.Join(commands, ", or ")
}

// InUse reports whether an object is part of the current pipeline. It is true if that cannot be made.
func (s *Session) InUse(id int) bool {
	view := s.Clone()
	chain, err := view.Current(context.Background(), pipeline.Tagger)
	return err != nil || slices.ContainsFunc(view.Lineage(chain.Objects[pipeline.Tagger].ID), func(o Object) bool {
		return o.ID == id
	})
}

func (s *Session) locateIn(ctx context.Context, owner, name string) (ObjectSetting, error) {
	o, err := s.Lookup(ctx, owner)
	if err != nil {
		return ObjectSetting{}, err
	}
	specs, err := s.SpecsOf(o)
	if err != nil {
		return ObjectSetting{}, err
	}
	spec, ok := specs.Find(name)
	if !ok {
		return ObjectSetting{}, setting.Unknown("setting of "+o.Name, name, specs.Names())
	}
	return ObjectSetting{Object: o, Spec: spec}, nil
}

// Lookup returns the named object, or for a stage's name the current one, having let it follow its inputs.
func (s *Session) Lookup(ctx context.Context, name string) (Object, error) {
	stage, current := pipeline.ParseStage(name)
	if !current {
		o := s.Object(name)
		if o == nil {
			return Object{}, s.Unknown(name)
		}
		if stage = o.Stage; s.Chosen[stage] != o.ID {
			return *o, nil
		}
	}
	chain, err := s.Current(ctx, stage)
	return chain.Objects[stage], err
}

// Set changes a setting where it lives. An object that was a default becomes a choice.
func (s *Session) Set(ctx context.Context, p ObjectSetting, text string) error {
	value, err := p.Spec.Parse(text)
	if err != nil {
		return err
	}
	if p.papers && s.leftToAuto() && slices.Contains([]string{usualProjection, "2pknn"}, p.Object.Step.Method) {
		s.DefaultProjection = usualProjection
		work.Note(ctx, "%s is a setting of %s, so fit kcca and its tagger take the place of auto", p.Spec.Name,
			p.Object.Step.Method)
	}
	return s.Revise(ctx, p.Object.ID, func(step *pipeline.Step) {
		step.Settings = step.Settings.With(p.Spec.Name, value)
	})
}

// Revise changes an object's recipe. change must replace the step's maps and slices, not write to them.
func (s *Session) Revise(ctx context.Context, id int, change func(*pipeline.Step)) error {
	stage := s.ByID(id).Stage
	if stage != pipeline.Dataset && s.Chosen[stage] == 0 && s.Clone().isCurrent(id) {
		s.Chosen[stage] = id
	}
	o := s.ByID(id)
	change(&o.Step)
	if o.Defaulted = false; stage != pipeline.Dataset {
		return s.settleWeights(ctx, o)
	}
	return s.rebuild(ctx, id)
}

func (s *Session) isCurrent(id int) bool {
	stage := s.ByID(id).Stage
	chain, err := s.Current(context.Background(), stage)
	return err == nil && chain.Objects[stage].ID == id
}
