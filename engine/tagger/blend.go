package tagger

import (
	"context"
	"errors"
	"math"

	"egsh/engine/linalg"
	"egsh/engine/projection"
	"egsh/engine/work"
)

// leastPrediction stands in for a regression's prediction below it, since those can be negative.
const leastPrediction = 1e-3

// blended is a weighted geometric mean of a model's scores and the regression that the projection already holds.
type blended struct {
	neighbourVote
	space  *projection.Canonical
	weight float64
}

func blend(model neighbourVote, in Input, weight float64) (Model, error) {
	if weight == 0 {
		return model, nil
	}
	space, err := projection.Coordinates(in.Space)
	if err != nil {
		return nil, errors.New("blend needs the regression of fit kcca or fit cca; with fit none, set blend=0")
	}
	return blended{model, space, weight}, nil
}

func (b blended) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	scores, err := b.neighbourVote.Score(ctx, q)
	if err != nil {
		return nil, err
	}
	predicted, err := b.space.Regress(ctx, q.Batch, q.LeftOut)
	if err != nil {
		return nil, err
	}
	// Words that were added since the fit have no prediction, and keep their scores.
	work.For(ctx, scores.Rows, func(i int) {
		row := scores.Row(i)
		for word, prediction := range predicted.Row(i) {
			if row[word] > 0 {
				row[word] *= float32(math.Exp(b.weight * math.Log(max(float64(prediction),
					leastPrediction)/float64(row[word]))))
			}
		}
	})
	return scores, ctx.Err()
}
