package feature

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"egsh/engine/encoder"
	"egsh/engine/encoder/hub"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// Weights gives the fingerprint that each model's name had when features were chosen.
// With them the features are planned, and found, without the models. It is treated as immutable.
type Weights map[string]Fingerprint

func hasFamily(methods []Method, family encoder.Family) bool {
	return slices.ContainsFunc(methods, func(m Method) bool { return m.Family == family })
}

func bothNetworks(methods []Method) bool {
	return hasFamily(methods, encoder.DINO) && hasFamily(methods, encoder.CLIP)
}

// modelSetting names the setting that has a network's model, when it is extracted among some methods.
func (m Method) modelSetting(among []Method) string {
	if m.Family == encoder.CLIP && bothNetworks(among) {
		return clipModelSpec.Name
	}
	return modelSpec.Name
}

// Resolve returns settings and weights that fix which networks some methods run.
// A folder gets its absolute path, and a model that is not in w, nor pinned, is read
// and so downloaded. Where both networks are named, model goes to the one that it suits.
func (w Weights) Resolve(ctx context.Context, methods []Method, s setting.Values) (setting.Values, Weights, error) {
	if model := s[modelSpec.Name]; bothNetworks(methods) && w[model] == (Fingerprint{}) {
		if _, pinned := hub.Pinned(model); !pinned {
			_, family, err := familyOf(ctx, model)
			if err != nil {
				return nil, nil, err
			}
			if family == encoder.CLIP {
				s = s.With(clipModelSpec.Name, model).With(modelSpec.Name, hub.DINO)
			}
		}
	}
	var resolved Weights
	for _, m := range methods {
		if m.Family == "" {
			continue
		}
		name := m.modelSetting(methods)
		model, err := absoluteIfFolder(s.Text(name))
		if err != nil {
			return nil, nil, err
		}
		found, known := w.fingerprint(model, m.Family)
		if !known {
			if _, found, err = m.Download(ctx, model); err != nil {
				return nil, nil, err
			}
		}
		if resolved == nil {
			resolved = Weights{}
		}
		s, resolved[model] = s.With(name, model), found
	}
	return s, resolved, nil
}

func absoluteIfFolder(model string) (string, error) {
	if hub.IsFolder(model) {
		return filepath.Abs(model)
	}
	return model, nil
}

func (w Weights) fingerprint(model string, family encoder.Family) (Fingerprint, bool) {
	if found, ok := w[model]; ok {
		return found, true
	}
	pin, ok := hub.Pinned(model)
	return Fingerprint{pin.SHA256, pin.Config}, ok && pin.Family == string(family)
}

// checkpoint returns the network that a method runs, among others.
func (w Weights) checkpoint(m Method, among []Method, s setting.Values) (Checkpoint, error) {
	model := s.Text(m.modelSetting(among))
	found, known := w.fingerprint(model, m.Family)
	if !known {
		return Checkpoint{}, fmt.Errorf("the weights of %s are not known yet; run extract %s again", model, m.Name)
	}
	return Checkpoint{m.Family, model, cache.NewKey("checkpoint", found), found}, nil
}
