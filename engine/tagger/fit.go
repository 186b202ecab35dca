package tagger

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/work/cache"
)

// Fitted is a method's model with all that every tagger gets: kept scores, left-out scores, and a norm.
type Fitted struct {
	Method Method
	Input  Input
	// Divisors is what the norm divides each word's scores by, or nil.
	Divisors []float32

	model Model
	// Each of these takes a pass over the training images, which in a large table outlasts an answer.
	uses      func() []int
	landmarks func() (*dataset.Dataset, setting.Values)
}

// Fit fits a method, and scales its words if it declares the settings of NormSpecs.
func Fit(ctx context.Context, m Method, in Input, s setting.Values) (f *Fitted, err error) {
	_, hasNorm := m.Settings.Find("norm")
	beneathNorm := s
	if hasNorm {
		beneathNorm = s.With("norm", "").With("quantile", "")
	}
	in.Key, in.records = in.DataKey.With(m.Name, m.Version, beneathNorm), &cache.Keys{}
	f = &Fitted{Method: m, Input: in}
	f.uses = sync.OnceValue(func() []int { return dataset.WordCounts(in.Tags, in.Words) })
	f.landmarks = sync.OnceValues(f.chooseLandmarks)
	if f.model, err = m.Fit(ctx, in, s); err != nil {
		return nil, err
	}
	if hasNorm {
		f.Divisors, err = f.learnDivisors(ctx, s)
	}
	return f, err
}

// Uses returns how many training images have each word.
func (f *Fitted) Uses() []int { return f.uses() }

// Model returns what the method's own Fit did.
func (f *Fitted) Model() Model { return f.model }

// Score implements Model.
func (f *Fitted) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	scores, err := f.ScoreWithoutNorm(ctx, q)
	if err != nil {
		return nil, err
	}
	for i := range scores.Rows {
		row := scores.Row(i)
		for word, divisor := range f.Divisors {
			row[word] /= divisor
		}
	}
	return scores, nil
}

// ScoreWithoutNorm is Score before any norm. The scores are kept, since several later steps ask for them.
func (f *Fitted) ScoreWithoutNorm(ctx context.Context, q Query) (*linalg.Matrix, error) {
	scores, err := cache.Memo(ctx, q.Key().With(f.Input.Key, "scores"), func() (*linalg.Matrix, error) {
		if q.LeftOut != nil && !f.Method.Can.Has(LeaveOut) {
			return scoreByFolds(ctx, f.Input, q.LeftOut)
		}
		return f.model.Score(ctx, q)
	})
	if err != nil {
		return nil, err
	}
	return scores.Clone(), nil
}

// ErrNoExplanation is wrapped by the error of a tagger that cannot explain.
var ErrNoExplanation = errors.New("comes with no explanation")

// Explain implements Explainer.
func (f *Fitted) Explain(ctx context.Context, q Query, word int) ([]Reason, error) {
	if !f.Method.Can.Has(Explain) {
		return nil, fmt.Errorf("the tagger %s %w", f.Method.Name, ErrNoExplanation)
	}
	return f.model.(Explainer).Explain(ctx, q, word)
}

// Records lists the stored values that the tagger and its projection are made of.
func (f *Fitted) Records() []cache.Key {
	keys := f.Input.records.List()
	if f.Input.Space != nil {
		keys = append(keys, f.Input.Space.Records()...)
	}
	return keys
}
