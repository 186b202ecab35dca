package pipeline

import (
	"slices"

	"egsh/engine/feature"
	"egsh/engine/graph"
	"egsh/engine/kernel"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/projection"
	"egsh/engine/tagger"
)

// Methods are the registries that a pipeline's names are looked up in. A copy can be added to freely.
type Methods struct {
	Features    method.Registry[feature.Method]
	Kernels     method.Registry[kernel.Method]
	Projections method.Registry[projection.Method]
	LinkWeights method.Registry[graph.Weight]
	Taggers     method.Registry[tagger.Method]
	Metrics     method.Registry[metric.Method]
}

// Builtins returns the methods that egsh comes with.
func Builtins() Methods {
	return Methods{
		feature.Builtins, kernel.Builtins, projection.Builtins, graph.Builtins, tagger.Builtins, metric.Builtins,
	}
}

// Specs returns a method's settings in full: a setting that picks from a
// registry gets its choices, and brings in the settings of what it can pick.
func (m Methods) Specs(info method.Info) setting.Specs {
	specs := slices.Clone(info.Settings)
	for i, spec := range info.Settings {
		var choices []method.Info
		switch spec.From {
		case m.Kernels.Kind:
			choices = m.Kernels.Infos()
		case m.LinkWeights.Kind:
			choices = m.LinkWeights.Infos()
		}
		for _, choice := range choices {
			if !slices.Contains(specs[i].Choices, choice.Name) {
				specs[i] = specs[i].Or(choice.Name)
			}
			for _, own := range choice.Settings {
				if _, declared := specs.Find(own.Name); !declared {
					specs = append(specs, own)
				}
			}
		}
	}
	return specs
}
