package tagger

import (
	"context"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/method/setting"
	"egsh/engine/tagger/choose"
	"egsh/engine/work"
)

var (
	voteWeights     = []float64{0.5, 0.75, 1}
	sharpnesses     = []float64{4, 8, 16, 24}
	zeroShotWeights = []float64{0.1, 0.25, 0.5, 0.75, 0.9}
)

// judgedCells bounds the images times the words on which blends are compared.
const judgedCells = 1 << 18

// A blendTrial finds the blend whose left-out error is least, if that clearly beats having none.
type blendTrial struct {
	ridgeModel
	judges       Query
	errorOf      func(judge int, scores []float32) float64
	plain, least choose.Errors
}

// chooseBlend returns the model's settings with the weights of the votes and of zero-shot scores chosen.
func (m *ridgeModel) chooseBlend(ctx context.Context) (setting.Values, error) {
	judges := choose.Judges(m.in.Data, min(max(judgedCells/m.in.Words, 200), 2000))
	_, noCLIP := FindCLIP(m.in.Features)
	switch {
	case len(judges) < choose.Enough && noCLIP == nil:
		return m.settings.With("zeroshot", "0.5"), nil
	case len(judges) < choose.Enough:
		return m.settings, nil
	}
	// Blends differ most on rare words, so each word that is not very rare has an equal say.
	const fewUses = 5
	known, counts := m.words.Known().Pick(judges), dataset.WordCounts(m.in.Tags, m.in.Words)
	t := &blendTrial{ridgeModel: *m, judges: Query{LeftOut: judges}, errorOf: func(judge int, scores []float32) float64 {
		return choose.Error(scores, m.in.Tags[judges[judge]], func(word int32) float32 {
			if known.Has(judge, word) {
				return 1 / float32(counts[word]+fewUses)
			}
			return 0
		})
	}}
	err := t.chooseVotes(ctx)
	if err == nil && noCLIP == nil {
		err = t.chooseZeroShot(ctx)
	}
	return t.settings, err
}

func (t *blendTrial) errors(ctx context.Context, scores *linalg.Matrix) choose.Errors {
	errors := make(choose.Errors, scores.Rows)
	work.For(ctx, scores.Rows, func(i int) { errors[i] = t.errorOf(i, scores.Row(i)) })
	return errors
}

func (t *blendTrial) offer(errors choose.Errors, s setting.Values) {
	if errors.Beats(t.plain) && errors.Mean() < t.least.Mean() {
		t.settings, t.least = s, errors
	}
}

func (t *blendTrial) chooseVotes(ctx context.Context) error {
	predictions, err := t.predict(ctx, t.judges)
	if err != nil {
		return err
	}
	voters, err := t.electorate(ctx)
	if err != nil {
		return err
	}
	t.plain = t.errors(ctx, predictions)
	t.least = t.plain
	for _, sharpness := range sharpnesses {
		errors := linalg.New[float64](len(voteWeights), predictions.Rows)
		voters.poll(work.Quietly(ctx), predictions, t.excluded(t.judges), sharpness, func(i int, votes []float32) {
			blend := make([]float32, len(votes))
			for at, weight := range voteWeights {
				copy(blend, predictions.Row(i))
				blendVotes(blend, votes, weight)
				errors.Set(at, i, t.errorOf(i, blend))
			}
		})
		s := t.settings.With("sharpness", setting.FormatFloat(sharpness))
		for at, weight := range voteWeights {
			t.offer(errors.Row(at), s.With("votes", setting.FormatFloat(weight)))
		}
	}
	return ctx.Err()
}

func (t *blendTrial) chooseZeroShot(ctx context.Context) error {
	scores, err := t.learnedScores(ctx, t.judges)
	if err != nil {
		return err
	}
	shares, err := t.zeroShotShares(ctx, t.judges)
	if err != nil {
		return err
	}
	t.plain = t.least
	for _, weight := range zeroShotWeights {
		blend := linalg.Wrap(scores.Rows, scores.Cols, mixed(scores.Data, shares.Data, weight))
		t.offer(t.errors(ctx, blend), t.settings.With("zeroshot", setting.FormatFloat(weight)))
	}
	return ctx.Err()
}
