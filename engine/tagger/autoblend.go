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
	voteWeights     = []float64{0.25, 0.5, 0.75}
	sharpnesses     = []float64{4, 8, 16, 24}
	zeroShotWeights = []float64{0.1, 0.25, 0.5, 0.75, 0.9}
)

// judgedCells bounds the images times the words on which blends are compared.
const judgedCells = 1 << 19

// A blendTrial finds the blend that ranks left-out images best, if that clearly beats having none.
// Squared error would favour blends that only sharpen the scores, as their calibration does anyway.
type blendTrial struct {
	ridgeModel
	judges       Query
	known        dataset.Known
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
	t := &blendTrial{ridgeModel: *m, judges: Query{LeftOut: judges}, known: m.words.Known().Pick(judges)}
	err := t.chooseVotes(ctx)
	if err == nil && noCLIP == nil {
		err = t.chooseZeroShot(ctx)
	}
	return t.settings, err
}

func (t *blendTrial) errors(ctx context.Context, scores *linalg.Matrix) choose.Errors {
	return choose.RankingErrors(ctx, scores, dataset.Pick(t.in.Tags, t.judges.LeftOut), t.known)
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
	votes, excluded := predictions.Clone(), t.excluded(t.judges)
	for _, sharpness := range sharpnesses {
		voters.poll(work.Quietly(ctx), predictions, excluded, sharpness,
			func(i int, row []float32) { copy(votes.Row(i), row) })
		s := t.settings.With("sharpness", setting.FormatFloat(sharpness))
		for _, weight := range voteWeights {
			blend := predictions.Clone()
			work.For(ctx, blend.Rows, func(i int) { blendVotes(blend.Row(i), votes.Row(i), weight) })
			t.offer(t.errors(ctx, blend), s.With("votes", setting.FormatFloat(weight)))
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
