package tagger

import (
	"context"
	"math"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/neighbour"
	"egsh/engine/projection/regression"
	"egsh/engine/work"
)

// Ridge is kernel ridge regression onto each word, which can be blended with votes.
var Ridge = Method{
	Info: method.Info{
		Name: "ridge", Version: "2",
		Summary: "kernel ridge regression from the features onto each word",
		Settings: slices.Concat(setting.Specs{
			setting.Float("ridge", 0.3, 1e-4, 1e6, "added to the kernel's diagonal").Tuned("0.03 0.1 0.3 1"),
		}, kernel.Specs(1), setting.Specs{
			regression.RankSpec("pivots of the low-rank form (Nyström)"),
			setting.Float("votes", 0, 0, 1, "the weight, in a geometric mean with the regression, "+
				"of votes by the training images that it predicts alike").Tuned("0 0.75"),
			setting.Float("sharpness", 16, 0, 64, "a vote weighs exp(sharpness·cosine)"),
			setting.Float("zeroshot", 0, 0, 1,
				"the weight, in a mean with all that, of tagger zeroshot's softmax; needs clip"),
		}),
	},
	Needs: NeedsFeatures, Can: Explain | LeaveOut, ByProbability: true,
	Fit: func(ctx context.Context, in Input, s setting.Values) (Model, error) { return fitRidge(ctx, in, s) },
}

func init() { Builtins.Add(Ridge) }

type ridgeModel struct {
	in       Input
	settings setting.Values
	kernel   *kernel.Kernel
	words    *regression.Words
	rank     int
}

func fitRidge(ctx context.Context, in Input, s setting.Values) (*ridgeModel, error) {
	d := in.Data
	rank, err := regression.ChooseRank(ctx, in.Features.Key, d, s)
	if err != nil {
		return nil, err
	}
	m := &ridgeModel{in: in, settings: s}
	if m.kernel, err = kernel.New(in.Kernels, in.Features, d, s, rank > 0); err != nil {
		return nil, err
	}
	form := regression.Exact(m.kernel, d)
	if rank > 0 {
		if form, err = regression.Nystrom(ctx, m.kernel, d, rank); err != nil {
			return nil, err
		}
	}
	if m.words, err = regression.FitWords(ctx, form, s.Float("ridge")); err != nil {
		return nil, err
	}
	m.rank = form.Rank()
	if err := m.readyZeroShot(ctx); err != nil {
		return nil, err
	}
	in.Keep(append(m.words.Records(), regression.RankKey(in.Features.Key, d, rank))...)
	return m, nil
}

// Rank implements Approximate.
func (m *ridgeModel) Rank() int { return m.rank }

// predict returns the regression's own scores.
func (m *ridgeModel) predict(ctx context.Context, q Query) (*linalg.Matrix, error) {
	if q.LeftOut != nil {
		return m.words.LeftOut(ctx, q.LeftOut)
	}
	return m.words.Predict(ctx, q.Batch)
}

// excluded returns, for each image of a query, the training images that it must not see.
func (m *ridgeModel) excluded(q Query) [][]int {
	if q.LeftOut == nil {
		return make([][]int, q.Len())
	}
	return dataset.Pick(m.in.Data.TrainGroups(), q.LeftOut)
}

func (m *ridgeModel) Score(ctx context.Context, q Query) (*linalg.Matrix, error) {
	weight := m.settings.Float("zeroshot")
	scores, err := m.learnedScores(ctx, q)
	if err != nil || weight == 0 {
		return scores, err
	}
	shares, err := m.zeroShotShares(ctx, q)
	if err != nil {
		return nil, err
	}
	return linalg.Wrap(scores.Rows, scores.Cols, mixed(scores.Data, shares.Data, weight)), nil
}

// learnedScores returns the regression's blend with the votes.
func (m *ridgeModel) learnedScores(ctx context.Context, q Query) (*linalg.Matrix, error) {
	weight := m.settings.Float("votes")
	scores, err := m.predict(ctx, q)
	if err != nil || weight == 0 {
		return scores, err
	}
	voters, err := m.electorate(ctx)
	if err != nil {
		return nil, err
	}
	voters.poll(ctx, scores, m.excluded(q), m.settings.Float("sharpness"), func(i int, votes []float32) {
		blendVotes(scores.Row(i), votes, weight)
	})
	return scores, ctx.Err()
}

// blendVotes replaces predictions by their geometric mean with votes, which have a weight above 0.
func blendVotes(predictions, votes []float32, weight float64) {
	for word, prediction := range predictions {
		predictions[word] = float32(geometricMean(max(float64(prediction), leastPrediction),
			float64(votes[word]), weight))
	}
}

// geometricMean returns a^(1 − weight)·b^weight. The usual weights need only square roots, which are far quicker.
func geometricMean(a, b, weight float64) float64 {
	switch weight {
	case 0.25:
		return math.Sqrt(math.Sqrt(a*b) * a)
	case 0.5:
		return math.Sqrt(a * b)
	case 0.75:
		return math.Sqrt(math.Sqrt(a*b) * b)
	}
	return a * math.Pow(b/a, weight)
}

// mostReasons bounds the training images of a word that an explanation weighs.
const mostReasons = 4096

// Explain weighs the training images that have the word: by their votes, or else by their terms in the regression.
func (m *ridgeModel) Explain(ctx context.Context, q Query, word int) ([]Reason, error) {
	excluded := m.excluded(q)[0]
	lends := func(i int) bool { return slices.Contains(m.in.Tags[i], int32(word)) && !slices.Contains(excluded, i) }
	if m.settings.Float("votes") > 0 {
		return m.explainVotes(ctx, q, word, lends)
	}
	lenders := slices.DeleteFunc(dataset.Sequence(len(m.in.Tags)), func(i int) bool { return !lends(i) })
	if lenders = dataset.Pick(lenders, dataset.Subset(len(lenders), mostReasons)); len(lenders) == 0 {
		return nil, nil
	}
	references := dataset.Batch{Rows: dataset.Pick(m.in.Data.Train, lenders)}
	similarities, err := m.kernel.Between(work.Quietly(ctx), m.in.Images(q), references, false)
	if err != nil {
		return nil, err
	}
	residual, err := m.words.Residuals(ctx, lenders)
	if err != nil {
		return nil, err
	}
	var reasons []Reason
	for at, i := range lenders {
		similarity := similarities.At(0, at)
		if amount := similarity * residual(i)[word]; amount > 0 {
			near := neighbour.Neighbour{Index: int32(i), Distance: max(1-similarity, 0)}
			reasons = append(reasons, Reason{near, float64(amount), word, -1})
		}
	}
	return reasons, nil
}

func (m *ridgeModel) explainVotes(ctx context.Context, q Query, word int, lends func(int) bool) ([]Reason, error) {
	predictions, err := m.predict(ctx, q)
	if err != nil {
		return nil, err
	}
	voters, err := m.electorate(ctx)
	if err != nil {
		return nil, err
	}
	var reasons []Reason
	for at, cosine := range linalg.MulT(ctx, voters.place(ctx, predictions, m.excluded(q)), voters.points).Data {
		if i := voters.images[at]; lends(i) {
			near := neighbour.Neighbour{Index: int32(i), Distance: max(1-cosine, 0)}
			reasons = append(reasons, Reason{
				near, math.Exp(m.settings.Float("sharpness") * float64(cosine-1)), word, -1,
			})
		}
	}
	return reasons, ctx.Err()
}
