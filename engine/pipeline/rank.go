package pipeline

import (
	"context"

	"egsh/engine/projection"
	"egsh/engine/projection/regression"
	"egsh/engine/tagger"
)

// LoweredRank returns the rank of the low-rank form that a protocol is scored with. It is 0 for an exact fit, and for
// so few images that only the user can have lowered the rank.
func (p Pipeline) LoweredRank(ctx context.Context, pr Protocol) (int, error) {
	if len(p.Data.Train) <= regression.AutoRank {
		return 0, nil
	}
	p, err := p.WithVocabulary().Part(pr, 0)
	if err != nil {
		return 0, err
	}
	model, err := p.Model(ctx)
	if err != nil {
		return 0, err
	}
	if low, ok := model.Model().(tagger.Approximate); ok {
		return low.Rank(), nil
	}
	if fitted, ok := model.Input.Space.(*projection.Canonical); ok {
		for _, fact := range fitted.Facts {
			if fact.Name == "rank" {
				return int(fact.Value), nil
			}
		}
	}
	return 0, nil
}
