package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"egsh/engine/dataset"
	"egsh/engine/feature"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/tagger"
	"egsh/engine/work"
)

// A Protocol says what is scored.
type Protocol struct {
	Split string // "test", or "val" for folds of the training split
	metric.Choice
	Folds int
	Seed  int
}

// ProtocolSpecs declares a protocol's settings, with the given default split.
func ProtocolSpecs(split string) setting.Specs {
	splits := setting.Choice("split", []string{"test", "val"},
		"score the test split, or validation folds of the training split")
	return slices.Concat(setting.Specs{splits.WithDefault(split)}, metric.ChoiceSpecs, setting.Specs{
		setting.Int("folds", 5, 1, dataset.MaxFolds, "validation folds, each a tenth of the training split"),
		setting.Seed("picks the validation folds"),
	})
}

// NewProtocol reads the settings of ProtocolSpecs. askedForN is as for metric.NewChoice.
func NewProtocol(s setting.Values, askedForN bool) Protocol {
	return Protocol{s.Text("split"), metric.NewChoice(s, askedForN), s.Int("folds"), s.Int("seed")}
}

// Parts counts the splits that are scored.
func (pr Protocol) Parts() int {
	if pr.Split == "val" {
		return pr.Folds
	}
	return 1
}

// Part returns the pipeline whose test split is one part of a protocol. In a fold, every learned stage is refitted.
func (p Pipeline) Part(pr Protocol, part int) (Pipeline, error) {
	if pr.Split != "val" {
		return p, nil
	}
	fold, err := p.Data.Fold(part, pr.Seed)
	return p.On(fold), err
}

// Tally scores one part of a protocol.
func (p Pipeline) Tally(ctx context.Context, pr Protocol, part int) (*metric.Tally, error) {
	p, err := p.WithVocabulary().Part(pr, part)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(p.Data.Test, func(row int) bool { return len(p.Data.TruthOf(row)) > 0 }) {
		if len(p.Data.Train) == 0 {
			return nil, errors.New("no image has a tag to be scored by; tag some, or load them with tags=FILE")
		}
		return nil, errors.New("no image in the split to be scored has a tag; try split=val, " +
			"or make another split with split")
	}
	model, err := p.Model(ctx)
	if err != nil {
		return nil, err
	}
	wanted := slices.ContainsFunc(p.Methods.Metrics.All(), func(m metric.Method) bool { return m.ReadsProbabilities })
	prediction, err := model.Predict(ctx, tagger.Query{Batch: model.Input.Test}, pr.Choice, wanted)
	if err != nil {
		return nil, err
	}
	return metric.NewOutcome(p.Data, prediction, pr.Choice).Count(), nil
}

// Evaluate scores every part of a protocol.
func (p Pipeline) Evaluate(ctx context.Context, pr Protocol) (tallies []*metric.Tally, err error) {
	advance := func(int) {}
	if pr.Parts() > 1 {
		advance = work.Track(ctx, "folds", pr.Parts())
	}
	for part := range pr.Parts() {
		tally, err := p.Tally(ctx, pr, part)
		if err != nil {
			return nil, err
		}
		tallies = append(tallies, tally)
		advance(1)
	}
	return tallies, nil
}

// TimeOne measures how long a fitted pipeline takes to annotate one test photo
// from its file, with nothing about that photo kept: the quickest of three
// tries, of which the first also readies the model for single photos. It
// returns 0 where new photos cannot be annotated.
func (p Pipeline) TimeOne(ctx context.Context) time.Duration {
	model, err := p.Model(ctx)
	if err != nil || !p.Data.HasPhotos() || len(p.Data.Test) == 0 {
		return 0
	}
	query := tagger.Query{Batch: dataset.Batch{Photos: []dataset.Image{p.Data.Images[p.Data.Test[0]]}}}
	var times []time.Duration
	for range 3 {
		start := time.Now()
		if _, err := model.Score(feature.Afresh(work.Quietly(ctx)), query); err != nil {
			return 0
		}
		times = append(times, time.Since(start))
	}
	return slices.Min(times)
}
