package archive

import "egsh/engine/feature"

// weights name a pretrained network, which the file does not hold. They are listed by the model's name.
type weights struct {
	SHA256 string `json:"sha256"`
	Config string `json:"config"`
}

func encodeWeights(all feature.Weights) map[string]weights {
	saved := map[string]weights{}
	for model, found := range all {
		saved[model] = weights{found.SHA256, found.Config}
	}
	return saved
}

func decodeWeights(saved map[string]weights) feature.Weights {
	if len(saved) == 0 {
		return nil
	}
	all := feature.Weights{}
	for model, w := range saved {
		all[model] = feature.Fingerprint{SHA256: w.SHA256, Config: w.Config}
	}
	return all
}
