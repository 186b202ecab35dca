package tagger

import (
	"context"
	"slices"
	"strings"

	"egsh/engine/linalg"
	"egsh/engine/method"
	"egsh/engine/method/setting"
	"egsh/engine/tagger/choose"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// Auto is the tagger of a session in which the user has chosen neither a projection nor a tagger.
const Auto = "auto"

func init() {
	Builtins.Add(Method{
		Info: method.Info{
			Name: Auto, Version: "1",
			Summary: "chooses the scalings, weights, bandwidth and ridge of tagger ridge, and its blend with votes, " +
				"on left-out training scores",
		},
		Needs: NeedsFeatures, Can: Explain | LeaveOut, ByProbability: true,
		Fit: fitAuto,
	})
}

// A Chooser is a Model that stands for another tagger, which it chose for itself.
type Chooser interface {
	// Command returns the command that gives the same scores on the same data and features.
	Command() string
}

// An Approximate Model may be a low-rank form.
type Approximate interface {
	// Rank is 0 for the exact form.
	Rank() int
}

type autoModel struct {
	*ridgeModel
	settings setting.Values
}

func fitAuto(ctx context.Context, in Input, _ setting.Values) (Model, error) {
	s := Ridge.Settings.Defaults()
	s, err := learnSettings(ctx, in, in.Key.With("kernel"), s, func() (setting.Values, error) {
		return choose.Kernel(ctx, choose.Problem{Data: in.Data, Features: in.Features, Kernels: in.Kernels}, s)
	})
	if err != nil {
		return nil, err
	}
	ridge, err := fitRidge(ctx, in, s)
	if err != nil {
		return nil, err
	}
	s, err = learnSettings(ctx, in, in.Key.With("votes", ridge.words.Key), s, func() (setting.Values, error) {
		return ridge.chooseVotes(ctx, s)
	})
	if err != nil {
		return nil, err
	}
	if ridge.votes, ridge.sharpness = s.Float("votes"), s.Float("sharpness"); ridge.rank > 0 {
		s = s.With("rank", setting.FormatFloat(float64(ridge.rank)))
	}
	model := autoModel{ridge, s}
	// A choice is told once in a session, even if it was made in another.
	_, err = cache.Memo(ctx, in.Key.With("told"), func() (cache.Record, error) {
		work.Note(ctx, "auto chose: %s", model.Command())
		return nil, nil
	})
	return model, err
}

// Command implements Chooser.
func (m autoModel) Command() string {
	words := []string{"tagger", Ridge.Name}
	for _, spec := range Ridge.Settings {
		text := m.settings[spec.Name]
		if text != spec.Default || slices.Contains([]string{"ridge", "bandwidth"}, spec.Name) {
			words = append(words, spec.Name+"="+text)
		}
	}
	return strings.Join(words, " ")
}

// learnSettings is Input.Learn for settings, which a record holds as the characters of each one's text.
func learnSettings(ctx context.Context, in Input, key cache.Key, usual setting.Values, learn func() (setting.Values, error),
) (setting.Values, error) {
	record, err := in.Learn(ctx, key, func() (cache.Record, error) {
		s, err := learn()
		record := cache.Record{}
		for name, text := range s {
			record[name] = linalg.NewMatrix(1, len(text))
			for i := range len(text) {
				record[name].Data[i] = float32(text[i])
			}
		}
		return record, err
	})
	for name, characters := range record {
		text := make([]byte, characters.Cols)
		for i, character := range characters.Data {
			text[i] = byte(character)
		}
		usual = usual.With(name, string(text))
	}
	return usual, err
}

var (
	voteWeights = []float64{0.5, 0.75, 1}
	sharpnesses = []float64{4, 8, 16, 24}
)

// judgedCells bounds the images times words on which blends are compared.
const judgedCells = 1 << 18

// chooseVotes returns the settings with the blend whose left-out error is least, if it clearly beats the regression's.
func (m *ridgeModel) chooseVotes(ctx context.Context, s setting.Values) (setting.Values, error) {
	q := Query{LeftOut: choose.Judges(m.in.Data, min(max(judgedCells/m.in.Words, 200), 2000))}
	if q.Len() < choose.Enough {
		return s, nil
	}
	predictions, err := m.predict(ctx, q)
	if err != nil {
		return nil, err
	}
	voters, err := m.electorate(ctx)
	if err != nil {
		return nil, err
	}
	known := m.words.Known().Pick(q.LeftOut)
	errorOf := func(i int, scores []float32) float64 {
		return choose.Error(scores, m.in.Tags[q.LeftOut[i]], func(word int32) bool { return known.Has(i, word) })
	}
	plain := make(choose.Errors, q.Len())
	work.For(ctx, q.Len(), func(i int) { plain[i] = errorOf(i, predictions.Row(i)) })
	best, least := s, plain
	for _, sharpness := range sharpnesses {
		errors := linalg.New[float64](len(voteWeights), q.Len())
		voters.poll(work.Quietly(ctx), predictions, m.excluded(q), sharpness, func(i int, votes []float32) {
			blend := make([]float32, len(votes))
			for at, weight := range voteWeights {
				copy(blend, predictions.Row(i))
				blendVotes(blend, votes, weight)
				errors.Set(at, i, errorOf(i, blend))
			}
		})
		for at, weight := range voteWeights {
			if e := choose.Errors(errors.Row(at)); e.Beats(plain) && e.Mean() < least.Mean() {
				best, least = s.With("votes", setting.FormatFloat(weight)).With("sharpness", setting.FormatFloat(sharpness)), e
			}
		}
	}
	return best, ctx.Err()
}
