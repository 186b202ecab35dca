package pipeline

import (
	"maps"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/method/setting"
)

// A Stage is a place in the pipeline.
type Stage int

// The stages, in order.
const (
	Dataset Stage = iota
	Features
	Projection
	Graph
	Tagger
	Stages // how many there are
)

var stageNames = [Stages]string{"dataset", "features", "projection", "graph", "tagger"}

func (s Stage) String() string { return stageNames[s] }

// ParseStage returns the stage with a name.
func ParseStage(name string) (Stage, bool) {
	i := slices.Index(stageNames[:], name)
	return Stage(i), i >= 0
}

// A Step is the recipe of one stage. It is treated as immutable.
type Step struct {
	// Method is a projection or tagger, or else the verb: load, split, add, extract or graph.
	Method string
	// Args are what the verb acts on: a dataset, a path, or features.
	Args     []string `json:",omitempty"`
	Settings setting.Values
	Edits    []graph.Edit `json:",omitempty"`
	// Imported are the matrices among the features in Args that came from files.
	Imported []Imported `json:",omitempty"`
	// Weights are those of the pretrained networks among the features in Args.
	Weights feature.Weights `json:",omitempty"`
}

// Imported is a feature from a file, with the images that its rows belong to.
type Imported struct {
	dataset.Feature
	Images   string // the dataset's ImagesKey, or for scores its ScoresKey
	Path     string
	Settings setting.Values
}

// Equal reports whether two steps are the same recipe.
func (s Step) Equal(t Step) bool {
	return s.Method == t.Method && slices.Equal(s.Args, t.Args) && maps.Equal(s.Settings, t.Settings) &&
		maps.Equal(s.Weights, t.Weights) && slices.Equal(s.Edits, t.Edits) &&
		slices.EqualFunc(s.Imported, t.Imported, func(a, b Imported) bool {
			return a.Key == b.Key && a.Images == b.Images && a.Standardise == b.Standardise &&
				a.keepsLeaks() == b.keepsLeaks()
		})
}

// Label names the method, or the features.
func (s Step) Label() string {
	if s.Method == "extract" {
		return strings.Join(s.Args, "+")
	}
	return s.Method
}

// SpecsOf returns the settings of a step after the dataset.
func (m Methods) SpecsOf(stage Stage, s Step, d *dataset.Dataset) (setting.Specs, error) {
	switch stage {
	case Features:
		methods, _, err := m.resolveFeatures(s, d)
		if len(methods) == 0 {
			return nil, err
		}
		return feature.Specs(methods), err
	case Projection:
		p, err := m.Projections.Find(s.Method)
		return m.Specs(p.Info), err
	case Graph:
		return m.Specs(graph.Info), nil
	}
	t, err := m.TaggerOf(s)
	return m.Specs(t.Info), err
}

// Complete checks a step's settings, and fills in those not given with their defaults.
func (m Methods) Complete(stage Stage, s Step, d *dataset.Dataset) (Step, error) {
	specs, err := m.SpecsOf(stage, s, d)
	if err != nil {
		return s, err
	}
	s.Settings, err = specs.Parse(s.Settings)
	return s, err
}
